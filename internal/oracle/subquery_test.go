package oracle

func (g *generator) maySubquery(s scope) bool { return s.host != nil && g.depth > 0 }

// subquery makes a query in an expression, and returns its SQL and the values of its first column.
func (g *generator) subquery(s scope, wanted shape) (string, func(env) row) {
	if !s.grouped && g.chance(60) {
		wanted.outer = s.columns
	}
	r := g.nested(wanted)
	s.host.absorb(r.traits)
	s.host.revise()
	firsts := func(e env) row { return each(r.rows(e), func(r row) any { return r[0] }) }
	if wanted.outer != nil {
		return "(" + r.sql + ")", firsts
	}
	at := remember(func(now int64) row { return firsts(env{now: now}) })
	return "(" + r.sql + ")", func(e env) row { return at(e.now) }
}

func (g *generator) scalarSubquery(s scope, k kind) expr {
	sql, values := g.subquery(s, shape{kinds: []kind{k}, single: true})
	return newExpr(k, sql, func(e env) any {
		if found := values(e); len(found) > 0 {
			return found[0]
		}
		return nil
	})
}

// A quantifier compares a value with all those of a subquery.
type quantifier struct {
	sql, operator string
	// some says that one true comparison is enough.
	some bool
}

func (g *generator) subqueryCondition(s scope) expr {
	if g.chance(35) {
		sql, values := g.subquery(s, shape{})
		exists := newExpr(boolean, "(EXISTS "+sql+")", func(e env) any { return len(values(e)) > 0 })
		return pick(g.tape, exists, negation(exists))
	}
	x, operator := g.favourite(s.columns), pick(g.tape, comparisons...)
	if g.chance(30) {
		return comparison(x, operator, g.scalarSubquery(s, x.kind))
	}
	q := pick(g.tape, quantifier{"IN", "=", true}, quantifier{"NOT IN", "<>", false},
		quantifier{operator + " ANY", operator, true}, quantifier{operator + " ALL", operator, false})
	sql, values := g.subquery(s, shape{kinds: []kind{x.kind}})
	return newExpr(boolean, "("+x.sql+" "+q.sql+" "+sql+")", func(e env) any {
		v, others := x.eval(e), values(e)
		g.spend(len(others) / 8)
		return decide(q.some, each(others, func(other any) any { return test(v, q.operator, other) }))
	})
}
