package oracle

import (
	"fmt"
	"strings"
)

// A scope is what an expression may read.
type scope struct {
	columns []expr
	// host is the query that a subquery would be a part of. If it is nil, there may be none.
	host *traits
	// grouped says that the columns are keys and aggregates, which neither a subquery nor FILTER may read.
	grouped bool
}

func (g *generator) kind() kind { return kind(g.weighted(10, 3, 2, 1, 1, 1, 1)) }

// favourite leans toward the first columns, which have the fewest values.
func (g *generator) favourite(columns []expr) expr {
	return columns[min(g.below(len(columns)), g.below(len(columns)), g.below(len(columns)))]
}

// some chooses up to n different columns.
func (g *generator) some(columns []expr, n int) (chosen []expr) {
	for range n {
		chosen = append(chosen, g.favourite(columns))
	}
	return distinct(chosen, func(x expr) string { return x.sql })
}

func (g *generator) literal(k kind) expr {
	switch {
	case g.chance(4):
		return g.constant(k, nil)
	case k == instant:
		return g.constant(k, g.origin+g.between(0, 20))
	}
	return g.constant(k, pick(g.tape, values[k]...))
}

// expr makes an expression of a kind, with operators nested no deeper than depth.
func (g *generator) expr(s scope, k kind, depth int) expr {
	own := ofKind(s.columns, k)
	sub := func(k kind) expr { return g.expr(s, k, depth-1) }
	deeper := depth > 0
	switch g.weighted(when(len(own) > 0, 24), 1, when(deeper, 6), when(deeper, 1), when(deeper, 1), when(deeper && g.maySubquery(s), 2)) {
	case 0:
		return pick(g.tape, own...)
	case 1:
		return g.literal(k)
	case 2:
		return g.operator(s, k, depth-1)
	case 3:
		return choice(g.condition(s, depth-1), sub(k), sub(k))
	case 4:
		return call(k, "coalesce(%s, %s)", func(v row) any { return v[when(v[0] == nil, 1)] }, sub(k), sub(k))
	}
	return g.scalarSubquery(s, k)
}

// anyExpr makes an expression whose kind is usually that of some column.
func (g *generator) anyExpr(s scope, depth int) expr {
	if g.chance(10) {
		return g.expr(s, g.kind(), depth)
	}
	return g.expr(s, pick(g.tape, s.columns...).kind, depth)
}

func (g *generator) operator(s scope, k kind, depth int) expr {
	if k == boolean {
		return g.condition(s, depth)
	}
	if k == ratio {
		return g.quotient(g.expr(s, integer, depth))
	}
	x := g.expr(s, k, depth)
	switch {
	case k == text && g.chance(50):
		return strict(k, "(%s || %s)", func(v row) any { return v[0].(string) + v[1].(string) }, x, g.expr(s, k, depth))
	case k == text:
		return strict(k, "upper(%s)", func(v row) any { return strings.ToUpper(v[0].(string)) }, x)
	case k == instant:
		return g.shifted(x, g.between(-3, 3))
	case k == integer && g.chance(40):
		return g.remainder(x)
	}
	sign := g.below(2)
	return call(k, "(%s "+"+-"[sign:sign+1]+" %s)", func(v row) any { return add(v[0], v[1], int64(1-2*sign)) }, x, g.expr(s, k, depth))
}

func (g *generator) remainder(x expr) expr {
	by := g.between(2, 3)
	return strict(integer, fmt.Sprintf("(%%s %%%% %d)", by), func(v row) any { return v[0].(int64) % by }, x)
}

func (g *generator) quotient(x expr) expr {
	by, format := pick(g.tape, 2, 3, 0), "(%%s / %d)"
	if g.portable {
		format = "(%%s::DOUBLE PRECISION / nullif(%d, 0))"
	}
	return strict(ratio, fmt.Sprintf(format, by), func(v row) any {
		if by == 0 {
			return nil
		}
		return number(v[0]) / float64(by)
	}, x)
}

// bucket rounds an instant in one of the ways that let a GROUP BY forget its finished groups.
func (g *generator) bucket(x expr) expr {
	size := g.length()
	format := "date_bin(" + g.interval(size) + ", %s, TIMESTAMP '1970-01-01')"
	switch {
	case !g.timestamps:
		return strict(integer, fmt.Sprintf("(%%s // %d)", size), func(v row) any { return v[0].(int64) / size }, x)
	case g.chance(40):
		size, format = 1_000_000, "date_trunc('second', %s)"
	}
	return strict(instant, format, func(v row) any { return floor(v[0].(int64), size) }, x)
}

func (g *generator) condition(s scope, depth int) expr {
	switch g.weighted(12, when(depth > 0, 2), when(depth > 0, 3), when(depth > 0, 1), when(g.maySubquery(s), 12)) {
	case 0:
		return g.predicate(s, g.anyExpr(s, depth))
	case 1:
		return conjunction(g.condition(s, depth-1), g.condition(s, depth-1))
	case 2:
		return call(boolean, "(%s OR %s)", func(v row) any { return decide(true, v) }, g.condition(s, depth-1), g.condition(s, depth-1))
	case 3:
		return negation(g.condition(s, depth-1))
	}
	return g.subqueryCondition(s)
}

func (g *generator) predicate(s scope, x expr) expr {
	switch g.weighted(8, 3, 1, 2, 1) {
	case 0:
		return comparison(x, pick(g.tape, ">=", "<>", ">", "<=", "<", "="), g.literal(x.kind))
	case 1:
		return comparison(x, pick(g.tape, comparisons...), g.expr(s, x.kind, 0))
	case 2:
		return isNull(x)
	case 3:
		return negation(isNull(x))
	}
	return call(boolean, "(%s IN (%s, %s))", func(v row) any {
		return decide(true, row{test(v[0], "=", v[1]), test(v[0], "=", v[2])})
	}, x, g.literal(x.kind), g.literal(x.kind))
}
