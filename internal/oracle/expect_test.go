package oracle

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An answer is what a run must print: runs of lines, in order, each of which may be in any order itself.
type answer struct {
	columns []column
	runs    [][]row
}

// A problem is a script, with the answers for each value of emit that it allows.
type problem struct {
	*generator
	query   string
	answers map[string]*answer
}

// pose makes a script and evaluates it. It returns nil if that is too costly.
func pose(g *generator) (p *problem) {
	defer func() {
		if cause := recover(); cause != nil {
			if err, _ := cause.(error); !errors.Is(err, errTooLarge) {
				panic(cause)
			}
		}
	}()
	g.depth = g.weighted(2, 4, 3, 2)
	converted := !g.portable && g.chance(25)
	r := g.query(shape{changing: !g.portable && (converted || !g.chance(5)), printed: !converted})
	changes := &answer{columns: append([]column{{name: "_time", kind: instant}, {name: "_diff"}}, r.columns...)}
	final := &answer{columns: r.columns}
	query, answers := r.sql, map[string]*answer{"changes": changes, "final": final}
	switch {
	case r.growth == static:
		final.add(r.rows(env{}), r.sorted)
		delete(answers, "changes")
	case converted || r.growth == grows && !r.sorted:
		s := g.convert("", r)
		if converted {
			s = g.toStream(r)
		}
		query = s.sql
		for _, events := range groupBy(s.events(), func(e event) string { return fmt.Sprint(e.time) }) {
			changes.change(events[0].time, 1, rowsOf(events), s.ordered)
			final.add(rowsOf(events), s.ordered)
		}
	default:
		var last []row
		for _, step := range g.history(r) {
			changes.change(step.time, -1, step.removed, false)
			changes.change(step.time, 1, step.added, false)
			last = step.rows
		}
		final.add(last, r.sorted)
	}
	if _, _, started := g.span(); !started && r.growth != static {
		delete(answers, "final") // a clock that never starts has no stop
	}
	return &problem{g, query, answers}
}

func (a *answer) add(rows []row, ordered bool) {
	a.runs = slices.AppendSeq(a.runs, slices.Chunk(rows, 1+when(!ordered, len(rows))))
}

func (a *answer) change(time, diff int64, rows []row, ordered bool) {
	a.add(each(rows, func(r row) row { return append(row{time, diff}, r...) }), ordered)
}

// line writes a row so that numbers compare whatever their scale, and but for their last bits.
func (a *answer) line(cells []string) string {
	cells = slices.Clone(cells)
	for i, c := range a.columns[:min(len(cells), len(a.columns))] {
		if f, err := strconv.ParseFloat(cells[i], 64); err == nil && (c.kind == double || c.kind == decimal || c.kind == ratio) {
			cells[i] = strconv.FormatFloat(f, 'g', 12, 64)
		} else if c.kind == text && cells[i] != null {
			cells[i] = strconv.Quote(cells[i])
		}
	}
	return strings.Join(cells, ",")
}

// check returns an error unless records, which have no header, are the answer.
func (a *answer) check(n notation, records [][]string) error {
	var want, got []string
	rest := each(records, a.line)
	for _, run := range a.runs {
		lines := each(run, func(r row) string {
			cells := make([]string, len(r))
			for i, v := range r {
				cells[i] = n.format(a.columns[i].kind, v)
			}
			return a.line(cells)
		})
		taken := rest[:min(len(run), len(rest))]
		slices.Sort(lines)
		slices.Sort(taken)
		want, got, rest = append(want, lines...), append(got, taken...), rest[len(taken):]
	}
	if got = append(got, rest...); !slices.Equal(want, got) {
		return fmt.Errorf("wrong rows\nwant: %s\ngot:  %s", strings.Join(want, " | "), strings.Join(got, " | "))
	}
	return nil
}

// checkCSV is check for what the engine prints.
func (a *answer) checkCSV(n notation, output string) error {
	header, body, _ := strings.Cut(output, "\n")
	if want := strings.Join(each(a.columns, func(c column) string { return c.name }), ","); header != want {
		return fmt.Errorf("wrong header\nwant: %s\ngot:  %s", want, header)
	}
	return a.check(n, parseCSV(body))
}

var csvField = regexp.MustCompile(`(?:"((?:[^"]|"")*)"|([^,\n]*))([,\n])`)

// parseCSV tells NULL from an empty text, which encoding/csv cannot.
func parseCSV(body string) (records [][]string) {
	var record []string
	for _, m := range csvField.FindAllStringSubmatch(body, -1) {
		cell := strings.ReplaceAll(m[1], `""`, `"`) + m[2]
		if m[0] == m[3] {
			cell = null
		}
		if record = append(record, cell); m[3] == "\n" {
			records, record = append(records, record), nil
		}
	}
	return records
}
