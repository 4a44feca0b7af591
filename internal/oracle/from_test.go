package oracle

import (
	"fmt"
	"slices"
	"strings"
)

// An item is a FROM clause, or a part of one.
type item struct {
	traits
	sql     string
	columns []expr
	rows    func(now int64) []env
	// bounds are window_start and window_end, if it has them.
	bounds []expr
	// where is what a join with a comma leaves to the WHERE clause.
	where  []expr
	joined bool
}

// references returns the columns of the rows that go by an alias.
func references(alias string, columns []column) (refs []expr) {
	for i, c := range columns {
		refs = append(refs, expr{alias + "." + c.name, c, func(e env) any {
			for _, p := range e.parts {
				if p.alias == alias {
					return p.row[i]
				}
			}
			return nil // an outer join found no match
		}})
	}
	return refs
}

// from makes a FROM clause. If changing, it reads a stream.
func (g *generator) from(changing bool) item {
	form := g.form(changing)
	it := g.item(form, changing)
	for joins := g.weighted(14, 6, 1); joins > 0 && len(it.where) == 0; joins-- {
		if g.chance(60) { // otherwise like joins like, as in an interval join or a join of windows
			form = g.form(false)
		}
		it = g.join(it, g.item(form, false))
	}
	if g.chance(4) && len(it.where) == 0 {
		it = g.unnest(it)
	}
	return it
}

// A form is a way to write an item.
type form int

const (
	bareStream form = iota
	bracketWindow
	functionWindow
	table
	derivedTable
	knownView
)

func (g *generator) form(changing bool) form {
	streams, again := !g.portable, !changing && len(g.relations) > 0
	return form(g.weighted([]int{
		bareStream: when(streams, 7), bracketWindow: when(streams, 12), functionWindow: when(streams, 4),
		table: when(!changing, 3), derivedTable: when(g.depth > 0, 6), knownView: when(again, 4),
	}...))
}

func (g *generator) item(form form, changing bool) item {
	switch form {
	case bareStream:
		return g.bare(g.stream(false))
	case bracketWindow:
		return g.bracket(g.stream(false))
	case functionWindow:
		return g.windowFunction(g.stream(true))
	case table:
		f := g.file(true)
		return g.alias(relation{sql: f.name, columns: f.columns, rows: func(env) []row { return f.rows }})
	case derivedTable:
		return g.derived(g.nested(shape{changing: changing}))
	}
	return g.alias(pick(g.tape, g.relations...))
}

// derived reads a query with no window. It shares its reader's clock, unless it is both a view and a stream; so where
// the two clocks would stop apart, a query that may be a stream is not made a view.
func (g *generator) derived(r relation) item {
	if r.growth == grows {
		return g.bare(g.publish(g.convert("", r), false))
	}
	var view bool
	if r.sql, view = g.refer(r.sql, true, r.growth != unsure || len(r.ends) == 0); view {
		r.vague = r.vague || r.growth == unsure
		g.relations = append(g.relations, r)
	}
	return g.alias(r)
}

func (g *generator) alias(r relation) item {
	alias := g.name("a")
	return item{traits: r.traits, sql: r.sql + " " + alias, columns: references(alias, r.columns), rows: remember(func(now int64) []env {
		return each(r.rows(env{now: now}), func(r row) env { return env{now: now, parts: []part{{alias, r}}} })
	})}
}

// unnest gives each row once for every word of one of its texts.
func (g *generator) unnest(left item) item {
	words, alias := g.expr(scope{columns: left.columns}, text, 1), g.name("a")
	it := item{
		traits: left.traits, joined: true,
		sql:     fmt.Sprintf("%s CROSS JOIN UNNEST(string_to_array(%s, ' ')) WITH ORDINALITY %s (word, n)", left.sql, words.sql, alias),
		columns: slices.Concat(references(alias, []column{{name: "word", kind: text}, {name: "n"}}), each(left.columns, expr.repeated)),
	}
	it.ordered = false
	it.rows = func(now int64) (rows []env) {
		for _, e := range left.rows(now) {
			if s, _ := words.eval(e).(string); s != "" {
				for i, word := range strings.Split(s, " ") {
					rows = append(rows, e.with(env{parts: []part{{alias, row{word, int64(i + 1)}}}}))
				}
			}
		}
		return rows
	}
	return it
}
