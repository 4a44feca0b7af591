package plan

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
)

// While returns the rows of n for as long as they satisfy a condition that may compare now() with their columns.
// Such a comparison holds for one span of time, which is known when the row comes, so it is a window.
func (a *Analysis) While(n Node, condition expr.Expr, clock *Clock) Node {
	timed, plain := split(expr.Conjuncts(condition), func(e expr.Expr) bool { return ReadsClock(e) })
	// What reads an outer query stays above the window.
	plain, correlated := split(plain, func(e expr.Expr) bool { return a.Of(n).Columns.HasAll(Reads(e)) })
	n = Where(n, plain...)
	life := &Lifetime{Clock: clock}
	var defs []Def
	_, rest := split(timed, func(e expr.Expr) bool {
		sums := AtLeastZero(e)
		for _, s := range sums {
			// The sum is (now - other) * sign + constant.
			at := slices.IndexFunc(s.Terms, func(t Term) bool { _, is := t.Expr.(*expr.Instant); return is })
			other := otherTerms(s, at)
			if other == nil {
				return false
			}
			c, ok := other.(Column)
			if !ok || !a.Of(n).Columns[c] {
				c = a.Columns.New(other.String(), other.Type())
				defs = append(defs, Def{As: c, Expr: other})
			}
			if s.Terms[at].Sign > 0 {
				life.Since = append(life.Since, Bound{c, -s.Constant})
			} else {
				life.Through = append(life.Through, Bound{c, s.Constant})
			}
		}
		return len(sums) > 0
	})
	return Where(a.simplest(life, Extend(n, defs...)), slices.Concat(correlated, rest)...)
}

// otherTerms returns what the term at the given place is compared with, or nil if that reads the clock too.
func otherTerms(s Sum, at int) (other expr.Expr) {
	if at < 0 {
		return nil
	}
	now := s.Terms[at]
	terms := slices.Delete(slices.Clone(s.Terms), at, at+1)
	// A time comes first, since an interval can be added to it.
	slices.SortStableFunc(terms, func(a, b Term) int {
		return column.Bit(b.Expr.Type() == now.Expr.Type() && b.Sign != now.Sign) - column.Bit(a.Expr.Type() == now.Expr.Type() && a.Sign != now.Sign)
	})
	if len(terms) == 0 || terms[0].Sign == now.Sign {
		terms = slices.Insert(terms, 0, Term{expr.Word(now.Expr.Type(), 0), -now.Sign})
	}
	other = terms[0].Expr
	for _, t := range terms[1:] {
		var err error
		if other, err = expr.NewCall(map[bool]string{true: "-", false: "+"}[t.Sign == now.Sign], other, t.Expr); err != nil {
			return nil
		}
	}
	if ReadsClock(other) {
		return nil
	}
	return other
}

// simplest returns life over input, or a plain window if that is all it comes to.
func (a *Analysis) simplest(life *Lifetime, input Node) Node {
	lags := a.Of(input).Lags
	life.Since = slices.DeleteFunc(life.Since, func(b Bound) bool {
		lag, known := lags[b.Column]
		return known && b.Offset <= lag.Min
	})
	if len(life.Since) == 0 && len(life.Through) == 1 {
		b := life.Through[0]
		if lag := lags[b.Column]; lag == Exactly(lag.Min) && b.Offset >= lag.Min {
			return &Range{From: On(input), Size: b.Offset - lag.Min + 1, Clock: life.Clock}
		}
	}
	if len(life.Since)+len(life.Through) == 0 {
		return input
	}
	return With(life, input)
}
