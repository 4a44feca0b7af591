package plan

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
)

// A Sum is an expression of times or integers taken apart at + and -. Its constant is in ticks.
type Sum struct {
	Terms    []Term
	Constant int64
}

// A Term is an expression that is added (1) or subtracted (-1).
type Term struct {
	Expr expr.Expr
	Sign int64
}

// Linear takes e apart.
func Linear(e expr.Expr) (s Sum) {
	s.add(e, 1)
	return s
}

func countsTicks(e expr.Expr) bool {
	return e.Type() == column.Int || e.Type() == column.Timestamp || e.Type() == column.Interval
}

func (s *Sum) add(e expr.Expr, sign int64) {
	if v, ok := expr.Constant(e); ok && countsTicks(e) && !v.IsNull(0) {
		if total := saturate(s.Constant, sign*v.Words[0]); total > -Unlimited && total < Unlimited {
			s.Constant = total
			return
		}
	}
	c, ok := e.(*expr.Call)
	// Check refuses an interval with months, which is no fixed number of ticks.
	opaque := func(e expr.Expr) bool { return !countsTicks(e) || expr.Check(e) != nil }
	if !ok || c.Name != "+" && c.Name != "-" || len(c.Args) != 2 || slices.ContainsFunc(c.Args, opaque) {
		s.Terms = append(s.Terms, Term{e, sign})
		return
	}
	s.add(c.Args[0], sign)
	if c.Name == "-" {
		sign = -sign
	}
	s.add(c.Args[1], sign)
}

// AtLeastZero returns sums that are all at least zero exactly when a comparison of times or integers holds.
func AtLeastZero(comparison expr.Expr) []Sum {
	c, ok := comparison.(*expr.Call)
	if !ok || len(c.Args) != 2 || !countsTicks(c.Args[0]) {
		return nil
	}
	difference := func(sign, slack int64) Sum {
		s := Sum{Constant: slack}
		s.add(c.Args[0], sign)
		s.add(c.Args[1], -sign)
		return s
	}
	switch c.Name {
	case ">=":
		return []Sum{difference(1, 0)}
	case ">":
		return []Sum{difference(1, -1)}
	case "<=":
		return []Sum{difference(-1, 0)}
	case "<":
		return []Sum{difference(-1, -1)}
	case "=":
		return []Sum{difference(1, 0), difference(-1, 0)}
	}
	return nil
}
