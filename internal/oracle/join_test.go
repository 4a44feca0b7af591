package oracle

import "slices"

// A pairing says which rows a join gives.
type pairing struct {
	keyword string
	// pairs is for rows that match; matched, for each left row that has a match; the others, for rows with none.
	pairs, matched, loneLeft, loneRight bool
}

var (
	innerJoin = pairing{keyword: " JOIN ", pairs: true}
	leftJoin  = pairing{keyword: " LEFT JOIN ", pairs: true, loneLeft: true}
	rightJoin = pairing{keyword: " RIGHT JOIN ", pairs: true, loneRight: true}
	fullJoin  = pairing{keyword: " FULL JOIN ", pairs: true, loneLeft: true, loneRight: true}
	crossJoin = pairing{keyword: " CROSS JOIN ", pairs: true}
	commaJoin = pairing{keyword: ", ", pairs: true}
	semiJoin  = pairing{keyword: " SEMI JOIN ", matched: true}
	antiJoin  = pairing{keyword: " ANTI JOIN ", loneLeft: true}
)

func (g *generator) join(left, right item) item {
	kinds := []pairing{innerJoin, leftJoin, rightJoin, fullJoin, crossJoin, commaJoin, semiJoin, antiJoin}
	p := kinds[g.weighted(8, 6, 2, 3, 1, 2, when(!g.portable, 2), when(!g.portable, 2))]
	it := item{traits: left.traits, columns: left.columns, bounds: left.bounds, joined: true}
	it.absorb(right.traits)
	plain := p.pairs && !p.loneRight && (!p.loneLeft || right.growth == static)
	visible := right.columns
	var on []expr
	narrow := func(matches []env) []env { return matches }
	switch {
	case (p == innerJoin || p == leftJoin) && !g.portable && g.chance(20):
		p.keyword, plain = " ASOF"+p.keyword, false
		on, visible, narrow = g.asOf(left, right)
	case p == fullJoin && g.portable: // PostgreSQL insists on an equality
		on = []expr{g.relate("=", left.columns, right.columns)}
	case p == commaJoin:
		it.where = g.joinCondition(left, right)
	case p != crossJoin:
		on = g.joinCondition(left, right)
	}
	if !plain {
		it.revise()
	}
	if p.pairs {
		it.columns = each(interleave(left.columns, visible), expr.repeated)
	}
	it.sql = left.sql + p.keyword + right.sql + clause(" ON ", " AND ", sqlOf(on))
	it.rows = remember(func(now int64) []env {
		lefts, rights := left.rows(now), right.rows(now)
		g.spend(len(lefts) * len(rights) / 2)
		return p.apply(lefts, rights, on, narrow)
	})
	return it
}

// apply joins by nested loops. Of a left row's matches, only those count that narrow returns.
func (p pairing) apply(lefts, rights []env, on []expr, narrow func([]env) []env) (rows []env) {
	for _, l := range lefts {
		matches := narrow(filter(each(rights, l.with), on))
		if p.pairs {
			rows = append(rows, matches...)
		}
		if p.matched && len(matches) > 0 || p.loneLeft && len(matches) == 0 {
			rows = append(rows, l)
		}
	}
	for _, r := range rights {
		if p.loneRight && len(filter(each(lefts, r.with), on)) == 0 {
			rows = append(rows, r)
		}
	}
	return rows
}

// interleave gives the columns of both sides the same chance to be chosen.
func interleave(a, b []expr) (both []expr) {
	for i := range max(len(a), len(b)) {
		for _, side := range [][]expr{a, b} {
			if i < len(side) {
				both = append(both, side[i])
			}
		}
	}
	return both
}

func (g *generator) joinCondition(left, right item) (on []expr) {
	if left.bounds != nil && right.bounds != nil && g.chance(80) {
		on = append(on, comparison(left.bounds[0], "=", right.bounds[0]), comparison(left.bounds[1], "=", right.bounds[1]))
	}
	for range g.weighted(0, 6, 4, 1) {
		on = append(on, g.link(left.columns, right.columns))
	}
	return on
}

// link makes a condition on two sets of columns: an equality, a band, an inequality or anything at all.
func (g *generator) link(left, right []expr) expr {
	switch g.weighted(10, 4, 2, 1, 3) {
	case 0:
		return g.relate("=", left, right)
	case 1:
		a, b := g.pair(left, right, instant, instant, integer)
		from := g.between(-4, 1)
		return conjunction(comparison(b, pick(g.tape, ">=", ">"), g.shifted(a, from)), comparison(b, pick(g.tape, "<=", "<"), g.shifted(a, from+g.between(0, 6))))
	case 2:
		return g.relate(pick(g.tape, "<", ">=", "<>"), left, right)
	case 3:
		return g.relate(notDistinct, left, right)
	}
	return g.condition(scope{columns: interleave(left, right)}, 1)
}

func (g *generator) relate(operator string, left, right []expr) expr {
	a, b := g.pair(left, right, integer, integer, integer, integer, integer, text, instant)
	return comparison(a, operator, b)
}

// pair chooses a value from each side, of one of the given kinds.
func (g *generator) pair(left, right []expr, kinds ...kind) (a, b expr) {
	k := pick(g.tape, kinds...)
	if len(ofKind(left, k)) == 0 || len(ofKind(right, k)) == 0 {
		k = integer
	}
	return g.operand(left, k), g.operand(right, k)
}

// operand is a column, or failing that an expression that reads one.
func (g *generator) operand(columns []expr, k kind) expr {
	if own := ofKind(columns, k); len(own) > 0 {
		return g.favourite(own)
	}
	return choice(isNull(columns[0]), g.literal(k), g.literal(k))
}

// asOf makes the condition of an ASOF join. Any of the nearest rows may be taken, so if there can be several, only
// the columns on which they agree are visible.
func (g *generator) asOf(left, right item) (on, visible []expr, nearest func([]env) []env) {
	a, b := g.pair(left.columns, right.columns, instant, instant, instant, integer)
	visible = []expr{b}
	if g.chance(75) {
		leftKey, rightKey := g.pair(left.columns, right.columns, integer, integer, text)
		on, visible = append(on, comparison(leftKey, "=", rightKey)), append(visible, rightKey)
	}
	if b.unique {
		visible = right.columns
	}
	operator := pick(g.tape, ">=", ">=", ">", "<=", "<")
	order := ordering{{by: b, descending: operator[0] == '>'}}
	return append(on, comparison(a, operator, b)), visible, func(matches []env) []env {
		if len(matches) == 0 {
			return nil
		}
		return []env{slices.MinFunc(matches, order.compare)}
	}
}
