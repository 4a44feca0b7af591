package oracle

import (
	"fmt"
	"slices"
	"strings"
)

// An env is what an expression is evaluated on.
type env struct {
	now int64
	// parts has a row of each item of FROM, and of those of the queries around it.
	parts []part
	// group has the rows that an aggregate reads.
	group []env
	// peers has the rows that OVER reads, of which this one is number index.
	peers []env
	index int
}

type part struct {
	alias string
	row   row
}

func (e env) with(other env) env { return env{now: e.now, parts: slices.Concat(e.parts, other.parts)} }

type expr struct {
	sql string
	column
	eval func(env) any
}

func newExpr(k kind, sql string, eval func(env) any) expr { return expr{sql, column{kind: k}, eval} }

func (x expr) holds(e env) bool { return x.eval(e) == true }

func (x expr) repeated() expr {
	x.column = x.column.repeated()
	return x
}

func sqlOf(exprs []expr) []string { return each(exprs, func(x expr) string { return x.sql }) }

func evaluate(exprs []expr, e env) row { return each(exprs, func(x expr) any { return x.eval(e) }) }

func ofKind(exprs []expr, k kind) []expr {
	return keep(exprs, func(x expr) bool { return x.kind == k })
}

func filter(rows []env, conditions []expr) []env {
	return keep(rows, func(e env) bool { return !slices.ContainsFunc(conditions, func(p expr) bool { return !p.holds(e) }) })
}

// call makes an expression whose SQL is format with the arguments filled in.
func call(k kind, format string, f func(v row) any, args ...expr) expr {
	sql := fmt.Sprintf(format, each(args, func(x expr) any { return x.sql })...)
	return newExpr(k, sql, func(e env) any { return f(evaluate(args, e)) })
}

// strict is call for a function that is NULL if an argument is.
func strict(k kind, format string, f func(v row) any, args ...expr) expr {
	return call(k, format, func(v row) any {
		if slices.Contains(v, nil) {
			return nil
		}
		return f(v)
	}, args...)
}

const notDistinct = "IS NOT DISTINCT FROM"

var comparisons = []string{"=", "<", ">", "<=", ">=", "<>"}

// test applies one of comparisons. Each character of an operator names an outcome that it accepts.
func test(a any, operator string, b any) any {
	if a == nil || b == nil {
		return nil
	}
	return strings.ContainsRune(operator, rune("<=>"[compare(a, b)+1]))
}

func comparison(a expr, operator string, b expr) expr {
	return call(boolean, "(%s "+operator+" %s)", func(v row) any {
		if operator == notDistinct {
			return v[0] == v[1]
		}
		return test(v[0], operator, v[1])
	}, a, b)
}

// decide is OR if decisive is true, and AND if it is false.
func decide(decisive bool, truths row) any {
	switch {
	case slices.Contains(truths, any(decisive)):
		return decisive
	case slices.Contains(truths, nil):
		return nil
	}
	return !decisive
}

func conjunction(a, b expr) expr {
	return call(boolean, "(%s AND %s)", func(v row) any { return decide(false, v) }, a, b)
}

func negation(p expr) expr {
	return strict(boolean, "(NOT %s)", func(v row) any { return v[0] == false }, p)
}

func isNull(x expr) expr {
	return call(boolean, "(%s IS NULL)", func(v row) any { return v[0] == nil }, x)
}

func choice(condition, then, otherwise expr) expr {
	return call(then.kind, "CASE WHEN %s THEN %s ELSE %s END", func(v row) any {
		if v[0] == true {
			return v[1]
		}
		return v[2]
	}, condition, then, otherwise)
}

func (n notation) constant(k kind, v any) expr {
	sql := n.format(k, v)
	switch {
	case v != nil && k == text:
		sql = "'" + sql + "'::TEXT"
	case v != nil && k != integer && k != boolean:
		sql = "'" + sql + "'::" + n.typeName(k)
	case v == nil:
		sql += "::" + n.typeName(k)
	}
	return newExpr(k, sql, func(env) any { return v })
}

// shifted adds a constant to an integer or an instant.
func (n notation) shifted(x expr, by int64) expr {
	if by == 0 {
		return x
	}
	sign := " + "
	if by < 0 {
		sign = " - "
	}
	amount := n.distance(x.kind, max(by, -by))
	return call(x.kind, "(%s"+sign+amount+")", func(v row) any { return add(v[0], by, 1) }, x)
}

// distance writes the difference between two integers or two instants.
func (n notation) distance(k kind, by int64) string {
	n.timestamps = n.timestamps && k == instant
	return n.interval(by)
}
