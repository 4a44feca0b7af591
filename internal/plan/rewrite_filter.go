package plan

import (
	"slices"

	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
)

// mergeFilters joins two filters with AND, in which each part still guards the others against failing.
func mergeFilters(_ *Analysis, n Node) Node {
	if upper, ok := n.(*Filter); ok {
		if lower, ok := upper.Input().(*Filter); ok && ReadsClock(upper.Condition) == ReadsClock(lower.Condition) {
			return Where(lower.Input(), lower.Condition, upper.Condition)
		}
	}
	return nil
}

// lowerFilter moves the parts of a condition towards the source, so that rows are dropped before they are kept.
// It would be wrong below ROWS, where it would change which rows are the last, unless it drops whole partitions.
func lowerFilter(a *Analysis, n Node) Node {
	f, ok := n.(*Filter)
	if !ok || ReadsClock(f.Condition) {
		return nil
	}
	// A part that can fail only moves with all the others, and only to where it sees the same rows.
	var allowed Set
	sameRows := true
	switch below := f.Input().(type) {
	case *Compute, *Range, *Earlier, *Report, *Repeat:
		allowed = a.Of(below.Inputs()[0]).Columns
	case *Lifetime, *Unnest:
		allowed, sameRows = a.Of(below.Inputs()[0]).Columns, false
	case *Top:
		allowed, sameRows = SetOf(below.Partition...), false
	case *Over:
		allowed, sameRows = SetOf(below.Partition...), false
	case *Session:
		allowed, sameRows = SetOf(below.Partition...), false
	case *Rows:
		allowed, sameRows = SetOf(below.Partition...), false
	case *Aggregate:
		allowed, sameRows = SetOf(below.Keys...), false
	case *Changes:
		allowed, sameRows = a.Of(below).Columns, false
	case *Union:
		return below.filterEach(f.Condition)
	default:
		return nil
	}
	whole := sameRows && allowed.HasAll(Reads(f.Condition))
	moving, staying := split(expr.Conjuncts(f.Condition), func(e expr.Expr) bool {
		return whole || allowed.HasAll(Reads(e)) && !expr.CanFail(e)
	})
	if len(moving) == 0 {
		return nil
	}
	inputs := slices.Clone(f.Input().Inputs())
	inputs[0] = Where(inputs[0], moving...)
	return Where(With(f.Input(), inputs...), staying...)
}

func (n *Union) filterEach(condition expr.Expr) Node {
	var inputs []Node
	for i, input := range n.Inputs() {
		inputs = append(inputs, Where(input, Substitute(condition, n.Columns, n.Sources[i])))
	}
	return With(n, inputs...)
}

// limitRanks turns a window function that numbers rows, under a filter that bounds the number, into a top-N.
func limitRanks(_ *Analysis, n Node) Node {
	f, ok := n.(*Filter)
	if !ok {
		return nil
	}
	over, ok := f.Input().(*Over)
	if !ok {
		return nil
	}
	for i, fn := range over.Functions {
		top := &Top{Ordering: over.Ordering, Numbering: fn.Numbering, Limit: Unlimited, Number: fn.As}
		_, rest := split(expr.Conjuncts(f.Condition), top.absorb)
		if fn.Kind != operator.Number || top.Limit == Unlimited {
			continue
		}
		input := over.Input()
		if others := slices.Delete(slices.Clone(over.Functions), i, i+1); len(others) > 0 {
			input = &Over{From: over.From, Ordering: over.Ordering, Functions: others}
		}
		return Where(With(top, input), rest...)
	}
	return nil
}

// absorb narrows n by a condition, if that only compares its number with a constant.
func (n *Top) absorb(condition expr.Expr) bool {
	sums := AtLeastZero(condition)
	for _, s := range sums {
		switch {
		case len(s.Terms) != 1 || s.Terms[0].Expr != expr.Expr(n.Number):
			return false
		case s.Terms[0].Sign < 0:
			n.Limit = max(0, min(n.Limit, s.Constant))
		default:
			n.Offset = max(n.Offset, -s.Constant-1)
		}
	}
	return len(sums) > 0
}
