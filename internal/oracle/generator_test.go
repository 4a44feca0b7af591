package oracle

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A generator makes one script from a tape of choices.
type generator struct {
	*tape
	dataset
	// portable keeps to tables, and to what PostgreSQL can run.
	portable bool

	// depth is how many more queries may nest in the one being made.
	depth int
	names int
	// used has the files that the script reads, views its definitions, and with those of the query being made.
	used        []*file
	views, with []string
	// streams and relations are the views that can be read again.
	streams   []*stream
	relations []relation
	lastSize  int64
	work      int
}

// errTooLarge is what the evaluator panics with once it has handled maxWork rows.
var errTooLarge = errors.New("the query is too costly to evaluate")

const maxWork = 50_000

func (g *generator) spend(rows int) {
	if g.work += rows; g.work > maxWork {
		panic(errTooLarge)
	}
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) file(table bool) *file {
	var choices []*file
	for i := range g.files {
		if g.files[i].table == table {
			choices = append(choices, &g.files[i])
		}
	}
	f := pick(g.tape, choices...)
	if !slices.Contains(g.used, f) {
		g.used = append(g.used, f)
	}
	return f
}

// span returns the first and last instants of the streams that the script reads, and whether they have a row.
func (g *generator) span() (first, last int64, ok bool) {
	var times []int64
	for _, f := range g.used {
		if !f.table {
			times = append(times, each(f.rows, timeOf)...)
		}
	}
	if len(times) == 0 {
		return 0, 0, false
	}
	return slices.Min(times), slices.Max(times), true
}

// length chooses a length of time. It often repeats the last, so that windows line up.
func (g *generator) length() int64 {
	if g.lastSize == 0 || g.chance(70) {
		g.lastSize = pick[int64](g.tape, 2, 1, 3, 4, 5, 6, 7, 8, 12, 30)
	}
	return g.lastSize
}

// refer returns a way to read a query from the one being made, and whether that is the name of a view. It may always
// use WITH, and the other ways if they are allowed.
func (g *generator) refer(sql string, inPlace, inView bool) (reference string, view bool) {
	switch g.weighted(when(inPlace, 3), when(inView, 2), 1) {
	case 0:
		return "(" + sql + ")", false
	case 1:
		name := g.name("v")
		g.views = append(g.views, "CREATE VIEW "+name+" AS "+sql)
		return name, true
	}
	name := g.name("w")
	g.with = append(g.with, name+" AS ("+sql+")")
	return name, false
}

// nested makes a query one level further down.
func (g *generator) nested(s shape) relation {
	g.depth--
	defer func() { g.depth++ }()
	return g.query(s)
}

func (g *generator) script(folder, query string) string {
	statements := each(g.used, func(f *file) string { return f.declaration(g.notation, folder) })
	return strings.Join(slices.Concat(statements, g.views, []string{query}), ";\n") + ";\n"
}

// remember saves computing the same instant twice.
func remember[T any](f func(now int64) T) func(int64) T {
	known := map[int64]T{}
	return func(now int64) T {
		if _, ok := known[now]; !ok {
			known[now] = f(now)
		}
		return known[now]
	}
}

// clause writes a keyword and its list, or nothing for an empty list.
func clause(keyword, separator string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return keyword + strings.Join(items, separator)
}
