package oracle

import (
	"fmt"
	"math"
	"slices"
)

// An aggregate is a call before it is known whether it reads a group or a frame.
type aggregate struct {
	sql  string
	kind kind
	over func(rows []env) any
}

// A fold computes an aggregate from its values that are not NULL, of which there is at least one.
type fold func(values row) any

func sum(values row) any {
	total := values[0]
	for _, v := range values[1:] {
		total = add(total, v, 1)
	}
	return total
}

func mean(values row) any     { return number(sum(values)) / float64(len(values)) }
func least(values row) any    { return slices.MinFunc(values, compare) }
func greatest(values row) any { return slices.MaxFunc(values, compare) }
func count(values row) any    { return int64(len(values)) }
func earliest(values row) any { return values[0] }
func latest(values row) any   { return values[len(values)-1] }

func ascending(values row) row { return slices.SortedFunc(slices.Values(values), compare) }

func median(values row) any {
	values = ascending(values)
	return mean(row{values[(len(values)-1)/2], values[len(values)/2]})
}

func quantile(fraction float64) fold {
	return func(values row) any {
		return ascending(values)[max(0, int(math.Ceil(fraction*float64(len(values))))-1)]
	}
}

func deviation(values row) any {
	if len(values) < 2 {
		return nil
	}
	centre, squares := number(mean(values)), 0.0
	for _, v := range values {
		squares += (number(v) - centre) * (number(v) - centre)
	}
	return math.Sqrt(squares / float64(len(values)-1))
}

// aggregate makes a call in a scope. If ordered, the rows have an order for first and last; if framed, the call is
// for OVER.
func (g *generator) aggregate(s scope, ordered, framed bool) aggregate {
	x := g.anyExpr(s, 1)
	name, result, f, parameter := "count", integer, fold(count), ""
	numeric, own := x.kind == integer || x.kind == double || x.kind == decimal, !g.portable && !framed
	switch g.weighted(3, 2, when(numeric, 8), when(x.kind != boolean, 6), when(numeric, 3), when(numeric && own, 3), when(ordered && own, 3)) {
	case 0:
		x = newExpr(integer, "*", func(env) any { return int64(1) })
	case 2:
		name, result, f = "sum", x.kind, sum
	case 3:
		if name, result, f = "min", x.kind, least; g.chance(50) {
			name, f = "max", greatest
		}
	case 4:
		name, result, f = "avg", ratio, mean
	case 5:
		if name, result, f = "median", ratio, median; g.chance(50) {
			fraction := pick(g.tape, 0.5, 0, 0.25, 0.75, 1)
			name, result, f, parameter = "quantile", x.kind, quantile(fraction), fmt.Sprint(", ", fraction)
		}
	case 6:
		if name, result, f = "first", x.kind, earliest; g.chance(50) {
			name, f = "last", latest
		}
	}
	return g.apply(name, x, parameter, s, framed).fold(result, f)
}

// An application is the text of an aggregate's call, and the values that it reads.
type application struct {
	sql    string
	values func(rows []env) row
	// empty is the result if there are none.
	empty any
}

// apply writes a call, perhaps with DISTINCT or FILTER.
func (g *generator) apply(name string, x expr, parameter string, s scope, framed bool) application {
	a := application{sql: x.sql + parameter}
	if name == "count" {
		a.empty = int64(0)
	}
	once := !framed && x.sql != "*" && slices.Contains([]string{"count", "sum", "avg"}, name) && g.chance(25)
	if once {
		a.sql = "DISTINCT " + a.sql
	}
	a.sql = name + "(" + a.sql + ")"
	var conditions []expr
	if !s.grouped && g.chance(15) {
		conditions = append(conditions, g.condition(s, 0))
		a.sql += " FILTER (WHERE " + conditions[0].sql + ")"
	}
	a.values = func(rows []env) row {
		g.spend(len(rows) / 4)
		values := keep(each(filter(rows, conditions), x.eval), func(v any) bool { return v != nil })
		if once {
			return distinct(values, func(v any) string { return row{v}.key() })
		}
		return values
	}
	return a
}

func (a application) fold(result kind, f fold) aggregate {
	return aggregate{a.sql, result, func(rows []env) any {
		if values := a.values(rows); len(values) > 0 {
			return f(values)
		}
		return a.empty
	}}
}

func (a aggregate) ofGroup() expr {
	return newExpr(a.kind, a.sql, func(e env) any { return a.over(e.group) })
}

// groupFunction makes an aggregate of a group.
func (g *generator) groupFunction(columns []expr, ordered bool) expr {
	switch g.weighted(20, when(!g.portable, 1), when(!g.portable, 1)) {
	case 0:
		return g.aggregate(scope{columns: columns}, ordered, false).ofGroup()
	case 1:
		// The last bits of a deviation are open. It is rounded, after a nudge away from the halves that it can equal.
		x := g.apply("stddev", g.operand(columns, integer), "", scope{columns: columns}, false).fold(ratio, deviation).ofGroup()
		return strict(ratio, "round(%s + 0.0001237, 2)", func(v row) any { return math.Round((number(v[0])+0.0001237)*100) / 100 }, x)
	}
	x, by, last := pick(g.tape, columns...), pick(g.tape, columns...), g.chance(50)
	order := ordering{{by: by, descending: last}, {by: x, descending: last}}
	sql := fmt.Sprintf("%s(%s, %s)", []string{"arg_min", "arg_max"}[when(last, 1)], x.sql, by.sql)
	return newExpr(x.kind, sql, func(e env) any {
		if rows := filter(e.group, []expr{negation(isNull(x)), negation(isNull(by))}); len(rows) > 0 {
			return x.eval(slices.MinFunc(rows, order.compare))
		}
		return nil
	})
}

// asKind returns an aggregate if it is of kind k, and otherwise one that is.
func (g *generator) asKind(x expr, k kind, columns []expr) expr {
	s := scope{columns: columns}
	switch k {
	case x.kind:
		return x
	case boolean:
		return comparison(x, ">", g.literal(x.kind))
	}
	return g.apply("max", g.expr(s, k, 1), "", s, false).fold(k, greatest).ofGroup()
}
