package plan

import (
	"slices"

	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
)

// filterJoin moves a filter into a join: into the condition of an inner one, and otherwise onto the left side, as long
// as the join keeps that side's rows as they are.
func filterJoin(a *Analysis, n Node) Node {
	f, ok := n.(*Filter)
	if !ok || ReadsClock(f.Condition) {
		return nil
	}
	j, ok := f.Input().(*Join)
	if !ok || j.Kind == operator.FullOuter {
		return nil
	}
	// One more inequality could be mistaken for the one by which a row is nearest.
	if j.Kind == operator.Inner && j.Nearest == 0 {
		merged := *j
		merged.Condition = expr.And(j.Condition, f.Condition)
		return &merged
	}
	moving, staying := split(expr.Conjuncts(f.Condition), func(e expr.Expr) bool { return a.SideOf(j, e) == 0 && !expr.CanFail(e) })
	if len(moving) == 0 {
		return nil
	}
	return Where(With(j, Where(j.Input(), moving...), j.Inputs()[1]), staying...)
}

// lowerJoinCondition tests what concerns one side before the join, unless that side's rows are kept without a match.
// It also puts a table on the right, where it can be looked up.
func lowerJoinCondition(a *Analysis, n Node) Node {
	j, ok := n.(*Join)
	if !ok || j.Kind == operator.FullOuter {
		return nil
	}
	inputs, rest := slices.Clone(j.Inputs()), expr.Conjuncts(j.Condition)
	for side := range inputs {
		var own []expr.Expr
		own, rest = split(rest, func(e expr.Expr) bool {
			return a.SideOf(j, e) == side && !expr.CanFail(e) && (side == 1 || j.Kind == operator.Inner || j.Kind == operator.Semi)
		})
		inputs[side] = Where(inputs[side], own...)
	}
	if j.Kind == operator.Inner && a.Of(inputs[0]).Static && !a.Of(inputs[1]).Static {
		return NewJoin(operator.Inner, inputs[1], inputs[0], rest...)
	}
	if slices.Equal(inputs, j.Inputs()) {
		return nil
	}
	lowered := With(j, inputs...).(*Join)
	lowered.Condition = expr.And(rest...)
	return lowered
}

// avoidCrossProduct reorders (a, b) JOIN c, where nothing ties a to b, so that c is first joined to one that it is tied to.
func avoidCrossProduct(a *Analysis, n Node) Node {
	plain := func(n Node) (*Join, bool) {
		j, ok := n.(*Join)
		return j, ok && j.Kind == operator.Inner && !j.Momentary
	}
	upper, ok := plain(n)
	if !ok {
		return nil
	}
	lower, ok := plain(upper.Input())
	if !ok || lower.Condition != nil {
		return nil
	}
	for side, input := range lower.Inputs() {
		first := NewJoin(operator.Inner, input, upper.Inputs()[1])
		ties, rest := split(expr.Conjuncts(upper.Condition), func(e expr.Expr) bool {
			return !expr.CanFail(e) && a.Of(first).Columns.HasAll(Reads(e)) && a.SideOf(first, e) < 0 && len(Reads(e)) > 0
		})
		if len(ties) > 0 {
			return NewJoin(operator.Inner, NewJoin(operator.Inner, input, upper.Inputs()[1], ties...), lower.Inputs()[1-side], rest...)
		}
	}
	return nil
}

// lookUpBeforeWindow joins a stream to a table before its time window, which the table's rows outlast.
func lookUpBeforeWindow(a *Analysis, n Node) Node {
	j, ok := n.(*Join)
	if !ok || j.Kind == operator.FullOuter || !a.Of(j.Inputs()[1]).Static {
		return nil
	}
	if window, ok := j.Input().(*Range); ok {
		return With(window, With(j, window.Input(), j.Inputs()[1]))
	}
	return nil
}
