package oracle

import (
	"fmt"
	"slices"
	"strings"
)

// A block is one SELECT.
type block struct {
	traits
	from item
	// scope has the columns of from, and after grouping the keys and aggregates; bounds has a window's, if still there.
	scope  scope
	bounds []expr

	where, keys, having, qualify, outputs []expr
	grouped, distinct                     bool
	// distinctOn keeps the first row in order of each value of its keys.
	distinctOn []expr
	order      ordering
}

func (g *generator) block(s shape) relation {
	b := &block{from: g.from(s.changing)}
	b.traits, b.where, b.bounds = b.from.traits, b.from.where, b.from.bounds
	b.scope = scope{columns: b.from.columns, host: &b.traits}
	g.restrict(b, s.outer)
	if g.chance(35 + when(s.single, 45)) {
		g.group(b, s)
	}
	if b.from.bounds != nil {
		b.ordered = false
	}
	var calls []expr
	if g.chance(15 - when(s.outer != nil, 12)) {
		calls = g.analyse(b)
	}
	g.project(b, s, calls)
	r := relation{traits: b.traits, sql: b.sql(), single: b.grouped && len(b.keys) == 0, sorted: b.order != nil}
	for i, x := range b.outputs {
		x.name = outputName(i)
		r.columns = append(r.columns, x.column)
	}
	r.rows = func(outer env) []row {
		rows := b.from.rows(outer.now)
		g.spend(1 + len(rows))
		return b.evaluate(outer, filter(each(rows, outer.with), b.where))
	}
	return r
}

func outputName(i int) string { return fmt.Sprint("o", i+1) }

// restrict makes the WHERE clause.
func (g *generator) restrict(b *block, outer []expr) {
	columns := b.scope.columns
	if outer != nil {
		for range g.weighted(0, 4, 1) {
			b.where = append(b.where, g.link(columns, outer))
		}
	}
	if i := slices.IndexFunc(columns, func(x expr) bool { return x.rank }); i >= 0 && g.chance(60) {
		b.where = append(b.where, g.top(columns[i]))
	}
	if times := ofKind(columns, instant); b.growth == grows && len(times) > 0 && g.chance(15) {
		now := newExpr(instant, "now()", func(e env) any { return e.now })
		b.where = append(b.where, comparison(pick(g.tape, times...), pick(g.tape, ">", ">", ">=", "<="), g.shifted(now, -g.length())))
		b.revise()
		b.stamp = max(b.stamp, perhapsByBoundary)
	}
	if g.chance(35) {
		b.where = append(b.where, g.condition(b.scope, 1))
	}
}

func (g *generator) top(rank expr) expr {
	return comparison(rank, pick(g.tape, "<=", "=", "<"), g.constant(integer, g.between(1, 3)))
}

// group makes GROUP BY and HAVING.
func (g *generator) group(b *block, s shape) {
	columns, times, whole := b.scope.columns, ofKind(b.scope.columns, instant), s.single
	if !whole {
		b.keys = g.some(columns, g.weighted(3, 5, 2))
	}
	switch {
	case b.bounds != nil && !whole && g.chance(85):
		b.keys = distinct(slices.Concat(b.keys, b.bounds), func(x expr) string { return x.sql })
	case len(times) > 0 && !whole && !g.portable && g.chance(25):
		b.keys, b.bounds = append(b.keys, g.bucket(pick(g.tape, times...))), nil
	default:
		b.bounds = nil
	}
	visible := slices.Clone(b.keys)
	for range 1 + g.below(3) {
		visible = append(visible, g.groupFunction(columns, b.ordered))
	}
	if len(b.keys) == 0 { // only an aggregate in the select list says that it is grouped
		b.outputs = []expr{visible[0]}
		if s.kinds != nil {
			b.outputs[0] = g.asKind(visible[0], s.kinds[0], columns)
		}
	}
	if b.ordered = false; b.bounds == nil || b.from.joined {
		b.revise()
	}
	b.grouped, b.scope = true, scope{columns: visible, host: &b.traits, grouped: true}
	if g.chance(20) {
		b.having = []expr{g.condition(b.scope, 1)}
	}
}

// analyse makes QUALIFY, and returns calls with OVER for the select list.
func (g *generator) analyse(b *block) (calls []expr) {
	b.revise()
	p := g.partitioning(b.scope, b.bounds)
	switch g.weighted(6, when(!g.portable, 3), when(!g.portable, 1)) {
	case 1:
		b.qualify = []expr{g.top(g.ranking(p))}
	case 2:
		b.qualify = []expr{g.predicate(b.scope, g.overCall(p))}
	}
	for range g.below(2) + when(b.qualify == nil, 1) {
		calls = append(calls, g.overCall(p))
	}
	return calls
}

// project makes the select list, which has the calls unless it must be of other kinds.
func (g *generator) project(b *block, s shape, calls []expr) {
	for _, k := range s.kinds[min(len(b.outputs), len(s.kinds)):] {
		if fitting := ofKind(calls, k); len(fitting) > 0 {
			b.outputs = append(b.outputs, pick(g.tape, fitting...))
		} else {
			b.outputs = append(b.outputs, g.expr(b.scope, k, 1))
		}
	}
	if s.kinds == nil {
		if b.grouped && g.chance(70) {
			b.outputs = slices.Clone(b.scope.columns)
		} else {
			b.outputs = append(b.outputs, g.some(b.scope.columns, 1+g.below(3))...)
		}
		for range g.below(3) {
			b.outputs = append(b.outputs, g.anyExpr(b.scope, 2))
		}
		b.outputs = append(b.outputs, calls...)
	}
	switch g.weighted(26, 3, when(calls == nil && !b.grouped && !s.single, 1)) {
	case 1:
		b.distinct, b.ordered = true, false
	case 2:
		b.revise()
		b.distinctOn = g.some(b.scope.columns, 1)
		b.order = append(ordering{{by: b.distinctOn[0]}}, g.totalOrder(b.scope.columns)...)
	}
}

func (b *block) sql() string {
	var outputs []string
	for i, x := range b.outputs {
		outputs = append(outputs, x.sql+" AS "+outputName(i))
	}
	head, tail := "SELECT ", ""
	switch {
	case b.distinct:
		head += "DISTINCT "
	case b.distinctOn != nil:
		head, tail = head+"DISTINCT ON ("+b.distinctOn[0].sql+") ", " "+b.order.sql()
	}
	return head + strings.Join(outputs, ", ") + " FROM " + b.from.sql + clause(" WHERE ", " AND ", sqlOf(b.where)) +
		clause(" GROUP BY ", ", ", sqlOf(b.keys)) + clause(" HAVING ", " AND ", sqlOf(b.having)) +
		clause(" QUALIFY ", " AND ", sqlOf(b.qualify)) + tail
}

func keyOf(keys []expr) func(env) string {
	return func(e env) string { return evaluate(keys, e).key() }
}

// evaluate does all that comes after WHERE.
func (b *block) evaluate(outer env, rows []env) []row {
	switch {
	case len(b.keys) > 0:
		rows = each(groupBy(rows, keyOf(b.keys)), func(group []env) env { return env{now: outer.now, parts: group[0].parts, group: group} })
	case b.grouped:
		rows = []env{{now: outer.now, group: rows}}
	}
	rows = filter(rows, b.having)
	for i := range rows {
		rows[i].peers, rows[i].index = rows, i
	}
	rows = filter(rows, b.qualify)
	if b.distinctOn != nil {
		rows = distinct(b.order.sort(rows), keyOf(b.distinctOn))
	}
	results := each(rows, func(e env) row { return evaluate(b.outputs, e) })
	if b.distinct {
		return distinct(results, row.key)
	}
	return results
}
