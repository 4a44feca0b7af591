package plan

import (
	"slices"

	"github.com/weir-dsms/weir/internal/expr"
)

// A rule returns a node with the same result as n, or nil if it does not apply. N's inputs are already rewritten.
type rule func(a *Analysis, n Node) Node

// Rewrite returns a plan with the same result as n that is cheaper to run.
func (a *Analysis) Rewrite(n Node) Node {
	r := rewriter{Analysis: a, done: map[Node]Node{}, rules: []rule{
		mergeFilters, raiseEvery, lowerFilter, lowerCompute, reduceWindow,
	}}
	return r.rewrite(n)
}

type rewriter struct {
	*Analysis
	rules []rule
	done  map[Node]Node
}

func (r *rewriter) rewrite(original Node) Node {
	if n, ok := r.done[original]; ok {
		return n
	}
	n, inputs := original, slices.Clone(original.Inputs())
	for i := range inputs {
		inputs[i] = r.rewrite(inputs[i])
	}
	if !slices.Equal(inputs, n.Inputs()) {
		n = With(n, inputs...)
	}
	for _, rule := range r.rules {
		if better := rule(r.Analysis, n); better != nil {
			n = r.rewrite(better)
			break
		}
	}
	r.done[original], r.done[n] = n, n
	return n
}

// Where returns the rows of n that satisfy all of conditions.
func Where(n Node, conditions ...expr.Expr) Node {
	if condition := expr.And(conditions...); condition != nil {
		return &Filter{From: On(n), Condition: condition}
	}
	return n
}

// Extend returns n with more columns.
func Extend(n Node, defs ...Def) Node {
	if len(defs) == 0 {
		return n
	}
	return &Compute{From: On(n), Defs: defs}
}

// mergeFilters joins two filters with AND, in which each part still guards the others against failing.
func mergeFilters(_ *Analysis, n Node) Node {
	if upper, ok := n.(*Filter); ok {
		if lower, ok := upper.Input().(*Filter); ok && ReadsClock(upper.Condition) == ReadsClock(lower.Condition) {
			return Where(lower.Input(), lower.Condition, upper.Condition)
		}
	}
	return nil
}

// raiseEvery moves SLIDE and EMIT EVERY above operators that only look at the current contents of their inputs.
// Then those need only be right at the last tick of each period. It would be wrong above anything that reads
// the clock, or that has rows when its input has none.
func raiseEvery(_ *Analysis, n Node) Node {
	switch n := n.(type) {
	case *Filter:
		if ReadsClock(n.Condition) {
			return nil
		}
	case *Compute:
		if ReadsClock(Exprs(n.Defs)...) {
			return nil
		}
	case *Aggregate, *Union:
	default:
		return nil
	}
	first, ok := n.Inputs()[0].(*Every)
	var inputs []Node
	for _, input := range n.Inputs() {
		every, is := input.(*Every)
		if !ok || !is || every.Period != first.Period {
			return nil
		}
		inputs = append(inputs, every.Input())
	}
	return With(first, With(n, inputs...))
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
	case *Compute, *Range, *Earlier:
		allowed = a.Of(below.Inputs()[0]).Columns
	case *Rows:
		allowed, sameRows = SetOf(below.Partition...), false
	case *Aggregate:
		allowed, sameRows = SetOf(below.Keys...), false
	case *Changes, *Report:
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

// Substitute returns e with each of some columns replaced by the expression in the same place.
func Substitute[E expr.Expr](e expr.Expr, columns []Column, with []E) expr.Expr {
	return expr.Replace(e, func(part expr.Expr) expr.Expr {
		if c, ok := part.(Column); ok && slices.Contains(columns, c) {
			return with[slices.Index(columns, c)]
		}
		return nil
	})
}

func split[T any](all []T, test func(T) bool) (passing, failing []T) {
	for _, x := range all {
		if test(x) {
			passing = append(passing, x)
		} else {
			failing = append(failing, x)
		}
	}
	return passing, failing
}

// lowerCompute computes columns before a time window, once for each row and on all cores, not when it comes and again
// when it goes.
func lowerCompute(_ *Analysis, n Node) Node {
	c, ok := n.(*Compute)
	if !ok {
		return nil
	}
	window, ok := c.Input().(*Range)
	moving, staying := split(c.Defs, func(d Def) bool { return !ReadsClock(d.Expr) })
	if !ok || len(moving) == 0 {
		return nil
	}
	return Extend(With(window, Extend(window.Input(), moving...)), staying...)
}

// reduceWindow is CQL's window reduction: ISTREAM of a stream is the stream, and so is RSTREAM of its [NOW] window.
// The second would be wrong at boundaries, which miss the rows between them.
func reduceWindow(a *Analysis, n Node) Node {
	switch n := n.(type) {
	case *Changes:
		if !n.Removals && a.Of(n.Input()).Stream() {
			return n.Input()
		}
	case *Report:
		if window, ok := n.Input().(*Range); ok && window.Size == 1 && len(n.Periods) == 0 {
			return window.Input()
		}
	}
	return nil
}
