package oracle

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

type column struct {
	name string
	kind kind
	// unique says that no two rows agree on it, and rank that it numbers the rows of a partition.
	unique, rank bool
}

// A file is a table, or a stream whose last column is its time. Its rows are in the order of their arrival.
type file struct {
	name    string
	columns []column
	rows    []row
	table   bool
	json    bool
	// lateness is negative if none is declared.
	lateness int64
}

// A dataset has every file that a query may read.
type dataset struct {
	notation
	// origin is an instant near which the streams begin.
	origin int64
	files  []file
}

// values has what a column of each kind can hold. The texts include some that need quotes, and a long one.
var values = map[kind]row{
	integer: {int64(0), int64(1), int64(2), int64(3), int64(-1), int64(4), int64(5), int64(-2), int64(7), int64(9)},
	text:    {"a", "b", "c", "a b", "", "a, \"b\"\nc", "a text that is too long for a word or two"},
	double:  {0.5, 1.0, -1.25, 2.75, 0.0, 100.25},
	decimal: {1.5, 2.0, -0.75, 0.25, 0.0, 30.5},
	boolean: {true, false},
	ratio:   {1.0, 0.5, 2.5},
}

func newDataset(t *tape) dataset {
	d := dataset{notation: notation{timestamps: t.chance(30)}}
	if d.timestamps && t.chance(70) {
		d.origin = 1767225600_000000 - 10 // just before 2026, so that every unit of date_trunc turns over
	}
	k, v, c := column{name: "k"}, column{name: "v"}, column{name: "c", kind: text}
	x, m := column{name: "x", kind: double}, column{name: "m", kind: decimal}
	id, ts := column{name: "id", unique: true}, column{name: "ts", kind: instant}
	d.files = []file{
		{name: "s", columns: []column{k, v, id, c, x, ts}},
		{name: "r", columns: []column{k, v, id, c, m, ts}},
		{name: "u", columns: []column{k, v, c, {name: "ts", kind: instant, unique: true}}},
		{name: "t", columns: []column{k, v, c, x}, table: true},
		{name: "p", columns: []column{id, k, c, m}, table: true},
	}
	for i := range d.files {
		d.files[i].fill(t, d.origin)
	}
	return d
}

func (f *file) fill(t *tape, origin int64) {
	f.json, f.lateness = t.chance(30), pick[int64](t, 0, 1, 3, 8, -1)
	steps := pick(t, []int64{0, 0, 0, 0, 1}, []int64{0, 1, 1, 2, 3}, []int64{0, 0, 1, 1, 1, 2, 0, 1, 15})
	count := pick(t, 12, 12, 20, 20, 30, 40, 6, t.below(4))
	if f.table {
		count = pick(t, 4, 6, 8, 10, 14, t.below(3))
	}
	now := origin + t.between(-12, 8)
	for id := range int64(count) {
		now += pick(t, steps...)
		f.rows = append(f.rows, each(f.columns, func(c column) any {
			switch {
			case c.kind == instant && c.unique:
				return now + id
			case c.kind == instant:
				return now
			case c.unique:
				return id
			case t.chance(12):
				return nil
			case c.name == "k" || t.chance(50):
				return pick(t, values[c.kind][:3]...)
			}
			return pick(t, values[c.kind]...)
		}))
	}
	if !f.table {
		f.disorder(t)
	}
}

// disorder delays each row by no more than the lateness.
func (f *file) disorder(t *tape) {
	most := int(f.lateness)
	if most < 0 {
		most = pick(t, 0, 3, 100)
	}
	arrivals := each(f.rows, func(r row) event { return event{timeOf(r) + t.between(0, most), r} })
	f.rows = rowsOf(inTimeOrder(arrivals))
}

func timeOf(r row) int64 { return r[len(r)-1].(int64) }

func inTimeOrder(events []event) []event {
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.time, b.time) })
	return events
}

func (f *file) path() string {
	if f.json {
		return f.name + ".jsonl"
	}
	return f.name + ".csv"
}

func (f *file) schema(n notation) string {
	return strings.Join(each(f.columns, func(c column) string { return c.name + " " + n.typeName(c.kind) }), ", ")
}

func (f *file) declaration(n notation, folder string) string {
	what, watermark, time := "STREAM", "", ""
	switch {
	case f.table:
		what = "TABLE"
	case f.lateness < 0:
		time = ", time = 'ts'"
	default:
		watermark = ", WATERMARK FOR ts AS ts - " + n.interval(f.lateness)
	}
	return fmt.Sprintf("CREATE %s %s (%s%s) WITH (path = '%s'%s)", what, f.name, f.schema(n), watermark, filepath.Join(folder, f.path()), time)
}

func (f *file) contents(n notation) string {
	var lines []string
	if !f.json {
		lines = append(lines, strings.Join(each(f.columns, func(c column) string { return c.name }), ",")+"\n")
	}
	for _, r := range f.rows {
		var cells []string
		for i, c := range f.columns {
			cells = append(cells, f.cell(n, c, r[i]))
		}
		line := strings.Join(cells, ",")
		if f.json {
			line = "{" + line + "}"
		}
		lines = append(lines, line+"\n")
	}
	return strings.Join(lines, "")
}

func (f *file) cell(n notation, c column, v any) string {
	cell := n.format(c.kind, v)
	if !f.json {
		switch {
		case v == nil:
			return ""
		case c.kind == text && len(cell) != 1:
			return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		return cell
	}
	switch {
	case v == nil:
		cell = "null"
	case c.kind == text || c.kind == instant && n.timestamps:
		cell = strconv.Quote(cell)
	}
	return strconv.Quote(c.name) + ":" + cell
}
