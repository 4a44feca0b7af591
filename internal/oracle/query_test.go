package oracle

import (
	"fmt"
	"slices"
	"strings"
)

type relation struct {
	traits
	sql     string
	columns []column
	// rows evaluates it at outer's instant, for outer's row if it is correlated.
	rows func(outer env) []row
	// single says that it never has two rows, and sorted that it ends in ORDER BY.
	single, sorted bool
}

// A shape is what is asked of a query. The zero shape allows any.
type shape struct {
	// kinds are those of its columns.
	kinds []kind
	// outer has the columns that it is to be correlated with.
	outer []expr
	// changing says that it must read a stream, single that it must never have two rows, and printed that its order shows.
	changing, single, printed bool
}

func (g *generator) query(s shape) relation {
	around := g.with
	g.with = nil
	r := g.block(s)
	if g.chance(10 - when(s.outer != nil, 7)) {
		r = g.setOperation(r, s)
	}
	switch {
	case r.sorted:
	case s.single && !r.single:
		r = g.limit(g.orderBy(r), 1)
	case g.chance(10 - when(s.outer != nil, 7)):
		r = g.limit(g.orderBy(r), g.weighted(1, 4, 4, 4, 2, 2))
	case s.printed && g.chance(10):
		r = g.orderBy(r)
	}
	if r.growth != static && s.outer == nil && g.chance(10) {
		r = g.emitEvery(r)
	}
	if g.with != nil {
		r.sql = "WITH " + strings.Join(g.with, ", ") + " " + r.sql
	}
	g.with = around
	return r
}

// closed returns SQL that more clauses can follow.
func (r relation) closed() string {
	if r.sorted {
		return "(" + r.sql + ")"
	}
	return r.sql
}

func (g *generator) setOperation(left relation, s shape) relation {
	right := g.block(shape{kinds: each(left.columns, func(c column) kind { return c.kind }), outer: s.outer})
	operator, all := pick(g.tape, "UNION", "UNION", "EXCEPT", "INTERSECT"), g.chance(50)
	r := relation{traits: left.traits, columns: each(left.columns, column.repeated)}
	if r.absorb(right.traits); operator != "UNION" || left.growth != right.growth {
		r.revise()
	}
	r.sql = left.closed() + " " + operator + []string{" ", " ALL "}[when(all, 1)] + right.closed()
	r.rows = func(outer env) []row {
		a, b := left.rows(outer), right.rows(outer)
		if operator == "UNION" {
			a = slices.Concat(a, b)
		}
		if !all {
			a = distinct(a, row.key)
		}
		switch operator {
		case "EXCEPT":
			return minus(a, b, row.key)
		case "INTERSECT":
			return minus(a, minus(a, b, row.key), row.key)
		}
		return a
	}
	return r
}

func (g *generator) orderBy(r relation) relation {
	columns := references("", r.columns)
	for i := range columns {
		columns[i].sql = pick(g.tape, columns[i].name, fmt.Sprint(i+1))
	}
	order, unsorted := g.totalOrder(columns), r.rows
	r.sql, r.sorted, r.ordered = r.sql+" "+order.sql(), true, false
	r.rows = func(outer env) []row {
		rows := each(unsorted(outer), func(r row) env { return env{parts: []part{{row: r}}} })
		return each(order.sort(rows), func(e env) row { return e.parts[0].row })
	}
	return r
}

func (g *generator) limit(r relation, limit int) relation {
	offset, all := g.weighted(6, 1, 1), r.rows
	if r.sql += fmt.Sprint(" LIMIT ", limit); offset > 0 {
		r.sql += fmt.Sprint(" OFFSET ", offset)
	}
	r.revise()
	r.single = r.single || limit <= 1
	r.rows = func(outer env) []row {
		rows := all(outer)
		return rows[min(offset, len(rows)):min(offset+limit, len(rows))]
	}
	return r
}

func (g *generator) emitEvery(r relation) relation {
	period, continuous := g.length(), r.rows
	r.sql += " EMIT EVERY " + g.size(period)
	r.slide(period, 0)
	r.rows = func(outer env) []row {
		first, _, _ := g.span()
		if outer.now = floor(outer.now, period) - 1; outer.now < first {
			return nil
		}
		return continuous(outer)
	}
	return r
}
