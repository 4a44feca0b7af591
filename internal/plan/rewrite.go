package plan

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
)

// A rule returns a node with the same result as n, or nil if it does not apply. N's inputs are already rewritten.
type rule func(a *Analysis, n Node) Node

// Rewrite returns a plan with the same result as n that is cheaper to run.
func (a *Analysis) Rewrite(n Node) Node {
	r := rewriter{Analysis: a, done: map[Node]Node{}, rules: []rule{
		mergeFilters, raiseEvery, limitRanks, filterJoin, lowerFilter, lowerCompute,
		lowerJoinCondition, avoidCrossProduct, lookUpBeforeWindow, raiseReport, reduceWindow,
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
func raiseEvery(a *Analysis, n Node) Node {
	changing := n.Inputs()
	switch n := n.(type) {
	case *Filter:
		if ReadsClock(n.Condition) {
			return nil
		}
	case *Compute:
		if ReadsClock(Exprs(n.Defs)...) {
			return nil
		}
	case *Join:
		if n.Momentary {
			return nil
		}
		if n.Kind != operator.FullOuter && a.Of(changing[1]).Static {
			changing = changing[:1]
		}
	case *Top:
		if n.TakesFirst(a.Of(n.Input())) {
			return nil
		}
	case *Aggregate, *Union, *Over, *Repeat, *Unnest:
	default:
		return nil
	}
	if len(changing) == 0 {
		return nil
	}
	first, ok := changing[0].(*Every)
	inputs := slices.Clone(n.Inputs())
	for i, input := range changing {
		every, is := input.(*Every)
		if !ok || !is || every.Period != first.Period || !every.Clock.StopsWith(first.Clock) {
			return nil
		}
		inputs[i] = every.Input()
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
// when it goes, or once for each window that it is in.
func lowerCompute(a *Analysis, n Node) Node {
	c, ok := n.(*Compute)
	if !ok {
		return nil
	}
	below := c.Input()
	switch below := below.(type) {
	case *Range, *Report, *Session, *Earlier:
	case *Compute:
		if !a.stamps(below) {
			return nil
		}
	default:
		return nil
	}
	inputs := slices.Clone(below.Inputs())
	moving, staying := split(c.Defs, func(d Def) bool { return !ReadsClock(d.Expr) && a.Of(inputs[0]).Columns.HasAll(Reads(d.Expr)) })
	if len(moving) == 0 {
		return nil
	}
	inputs[0] = Extend(inputs[0], moving...)
	return Extend(With(below, inputs...), staying...)
}

// stamps reports whether n is a report or sessions, with only columns added that are the same throughout an instant.
func (a *Analysis) stamps(n Node) bool {
	_, ok := a.instantaneous(n)
	return ok
}

// instantaneous returns the columns that stamps speaks of.
func (a *Analysis) instantaneous(n Node) (columns Set, ok bool) {
	switch n := n.(type) {
	case *Report, *Session:
		return Set{}, true
	case *Compute:
		if columns, ok = a.instantaneous(n.Input()); ok && columns.HasAll(Reads(Exprs(n.Defs)...)) {
			return columns.With(Defined(n.Defs)...), true
		}
	}
	return nil, false
}

// raiseReport aggregates before RSTREAM where each group is within one report, as with TUMBLE and HOP. Then the window
// holds groups and not rows. It would be wrong if an aggregate read the report's time.
func raiseReport(a *Analysis, n Node) Node {
	g, ok := n.(*Aggregate)
	if !ok {
		return nil
	}
	constant, ok := a.instantaneous(g.Input())
	stamps, keys := split(g.Keys, func(c Column) bool { return constant[c] })
	if !ok || !a.Of(g.Input()).FixInstant(stamps) || slices.ContainsFunc(g.Calls, func(c Call) bool { return constant.HasAny(a.Columns.All(c.Reads())) }) {
		return nil
	}
	var raise func(Node) Node
	raise = func(n Node) Node {
		inputs := slices.Clone(n.Inputs())
		switch n.(type) {
		case *Session:
			return nil
		case *Report:
			inputs[0] = &Aggregate{From: On(inputs[0]), Keys: keys, Calls: g.Calls}
		default:
			if inputs[0] = raise(inputs[0]); inputs[0] == nil {
				return nil
			}
		}
		return With(n, inputs...)
	}
	return raise(g.Input())
}

// reduceWindow is CQL's window reduction: ISTREAM of a stream is the stream, and RSTREAM of a query that only looks
// at [NOW] needs no window. The second would be wrong at boundaries, which miss the rows between them.
func reduceWindow(a *Analysis, n Node) Node {
	switch n := n.(type) {
	case *Changes:
		if !n.Removals && a.Of(n.Input()).Stream() {
			return n.Input()
		}
	case *Report:
		if len(n.Periods) == 0 {
			return a.momentary(n.Input())
		}
	}
	return nil
}

// momentary returns the stream of n's contents at each instant, if all its rows last just one; or nil.
func (a *Analysis) momentary(n Node) Node {
	switch n := n.(type) {
	case *Range:
		if n.Size == 1 {
			return n.Input()
		}
	case *Filter, *Compute, *Unnest:
		f, is := n.(*Filter)
		if stream := a.momentary(n.Inputs()[0]); stream != nil && (!is || !ReadsClock(f.Condition)) {
			return With(n, stream)
		}
	case *Join:
		for side, input := range n.Inputs()[:1+column.Bit(n.Kind == operator.Inner)] {
			if stream := a.momentary(input); stream != nil && n.Kind != operator.FullOuter {
				once := With(n, stream, n.Inputs()[1-side]).(*Join)
				once.Momentary = true
				return once
			}
		}
	case *Aggregate:
		if stream := a.momentary(n.Input()); stream != nil {
			instant := a.Columns.New("_time", column.Int)
			return &Aggregate{From: On(Extend(stream, Def{As: instant, Expr: &expr.Instant{Of: column.Int}})), Keys: append(slices.Clip(n.Keys), instant), Calls: n.Calls}
		}
	}
	return nil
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
