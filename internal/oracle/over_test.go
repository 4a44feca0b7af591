package oracle

import (
	"fmt"
	"slices"
	"strings"
)

// A partitioning is shared by the OVER clauses of a query, so that they agree on the order of rows that look the same.
type partitioning struct {
	scope
	keys  []expr
	total ordering
}

func (g *generator) partitioning(s scope, bounds []expr) partitioning {
	s.host = nil
	p := partitioning{scope: s, keys: g.some(s.columns, g.weighted(2, 5, 1)), total: g.totalOrder(s.columns)}
	if bounds != nil && g.chance(70) {
		p.keys = slices.Concat(bounds, p.keys)
	}
	return p
}

// over makes a call of f, which is given a row's partition in order, and its place there.
func (g *generator) over(p partitioning, k kind, function string, o ordering, frame string, f func(rows []env, i int) any) expr {
	spec := clause("PARTITION BY ", ", ", sqlOf(p.keys))
	if o != nil {
		spec += " " + o.sql()
	}
	return newExpr(k, function+" OVER ("+strings.TrimSpace(spec+frame)+")", func(e env) any {
		g.spend(len(e.peers) / 2)
		key := evaluate(p.keys, e)
		rows := o.sort(keep(e.peers, func(peer env) bool { return slices.Equal(evaluate(p.keys, peer), key) }))
		return f(rows, slices.IndexFunc(rows, func(peer env) bool { return peer.index == e.index }))
	})
}

func (g *generator) ranking(p partitioning) (x expr) {
	o := ordering{g.sortKey(p.columns)}
	switch g.weighted(3, 1, 1) {
	case 0:
		x = g.over(p, integer, "row_number()", p.total, "", func(_ []env, i int) any { return int64(i + 1) })
	case 1:
		x = g.over(p, integer, "rank()", o, "", func(rows []env, i int) any {
			return int64(1 + slices.IndexFunc(rows, func(e env) bool { return o.compare(e, rows[i]) == 0 }))
		})
	default:
		x = g.over(p, integer, "dense_rank()", o, "", func(rows []env, i int) any {
			return int64(len(slices.CompactFunc(rows[:i+1], func(a, b env) bool { return o.compare(a, b) == 0 })))
		})
	}
	x.rank = true
	return x
}

func (g *generator) overCall(p partitioning) expr {
	switch g.weighted(3, 3, 1, 5) {
	case 0:
		return g.ranking(p)
	case 1:
		return g.neighbour(p)
	case 2:
		x, last := pick(g.tape, p.columns...), when(g.chance(40), 1)
		sql := []string{"first_value(", "last_value("}[last] + x.sql + ")"
		return g.framed(p, aggregate{sql, x.kind, func(rows []env) any {
			if len(rows) == 0 {
				return nil
			}
			return x.eval(rows[last*(len(rows)-1)])
		}}, true)
	}
	return g.framed(p, g.aggregate(p.scope, false, true), g.chance(50))
}

// neighbour makes a call of lag or lead.
func (g *generator) neighbour(p partitioning) expr {
	x, distance, name, sign := pick(g.tape, p.columns...), 1, "lag", -1
	arguments, absent := x.sql, g.constant(x.kind, nil)
	if g.chance(35) {
		name, sign = "lead", 1
	}
	if g.chance(40) {
		distance, absent = g.below(4), g.literal(x.kind)
		arguments += fmt.Sprint(", ", distance, ", ", absent.sql)
	}
	return g.over(p, x.kind, name+"("+arguments+")", p.total, "", func(rows []env, i int) any {
		if j := i + sign*distance; 0 <= j && j < len(rows) {
			return x.eval(rows[j])
		}
		return absent.eval(rows[i])
	})
}

// unbounded is the offset of a frame's end that is past every row.
const unbounded = 1000

// framed applies an aggregate to a frame, which is of ROWS if byRows and otherwise a RANGE.
func (g *generator) framed(p partitioning, a aggregate, byRows bool) expr {
	from, to := pick[int64](g.tape, -unbounded, -unbounded, -1, -2, -4, 0, 1), pick[int64](g.tape, 0, 0, 0, 0, -1, 2, unbounded)
	to = max(from, to)
	o, unit, measure := p.total, "ROWS", integer
	// beyond says on which side of an end of row i's frame row j is.
	beyond := func(_ []env, i, j int, offset int64) int { return j - i - int(offset) }
	if !byRows {
		key := g.sortKey(p.columns)
		if o, unit, measure = (ordering{key}), "RANGE", key.by.kind; measure != integer && measure != instant {
			from, to = -unbounded, pick[int64](g.tape, 0, unbounded)
		}
		beyond = func(rows []env, i, j int, offset int64) int {
			end := key.by.eval(rows[i])
			if offset != 0 {
				end = add(end, offset, int64(key.sign()))
			}
			return key.compare(key.by.eval(rows[j]), end)
		}
	}
	frame := fmt.Sprintf(" %s BETWEEN %s AND %s", unit, g.frameEnd(measure, from), g.frameEnd(measure, to))
	switch {
	case !byRows && from == -unbounded && to == 0:
		frame = ""
	case !byRows && from == -unbounded && to == unbounded:
		o, frame = nil, ""
	}
	return g.over(p, a.kind, a.sql, o, frame, func(rows []env, i int) any {
		var held []env
		for j, e := range rows {
			if (from == -unbounded || beyond(rows, i, j, from) >= 0) && (to == unbounded || beyond(rows, i, j, to) <= 0) {
				held = append(held, e)
			}
		}
		return a.over(held)
	})
}

func (n notation) frameEnd(measure kind, offset int64) string {
	side := " FOLLOWING"
	if offset < 0 {
		side, offset = " PRECEDING", -offset
	}
	switch offset {
	case 0:
		return "CURRENT ROW"
	case unbounded:
		return "UNBOUNDED" + side
	}
	return n.distance(measure, offset) + side
}
