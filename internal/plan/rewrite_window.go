package plan

import (
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
)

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

// lowerCompute computes columns before a time window, once for each row and on all cores, not when it comes and again
// when it goes, or once for each window that it is in.
func lowerCompute(a *Analysis, n Node) Node {
	c, ok := n.(*Compute)
	if !ok {
		return nil
	}
	below := c.Input()
	var stamps Set
	switch below := below.(type) {
	case *Range, *Report, *Session, *Earlier:
	case *Compute:
		if stamps, ok = a.instantaneous(below); !ok {
			return nil
		}
	default:
		return nil
	}
	inputs := slices.Clone(below.Inputs())
	moving, staying := split(c.Defs, func(d Def) bool {
		return !ReadsClock(d.Expr) && a.Of(inputs[0]).Columns.HasAll(Reads(d.Expr)) && !stamps.HasAny(Reads(d.Expr))
	})
	if len(moving) == 0 {
		return nil
	}
	inputs[0] = Extend(inputs[0], moving...)
	return Extend(With(below, inputs...), staying...)
}

// instantaneous reports whether n is a report or sessions, with only columns added that are the same throughout an
// instant, and returns those.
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
	readsStamp := func(c Call) bool { return constant.HasAny(a.Columns.All(c.Reads())) }
	if !ok || !a.Of(g.Input()).FixInstant(stamps) || slices.ContainsFunc(g.Calls, readsStamp) {
		return nil
	}
	var raise func(Node) Node
	raise = func(n Node) Node {
		inputs := slices.Clone(n.Inputs())
		switch n.(type) {
		case *Session:
			return nil
		case *Report:
			if churns(inputs[0]) && slices.ContainsFunc(g.Calls, keepsValuesToRemove) {
				return nil
			}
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

// churns reports whether n is groups of a window so short that a good part of them change at every slide. It is then
// cheaper to read them all again than to keep them in the tree that a MAX needs for rows that leave.
func churns(n Node) bool {
	const mostSlides = 16
	if every, ok := n.(*Every); ok {
		if groups, ok := every.Input().(*Aggregate); ok {
			window, ok := groups.Input().(*Range)
			return ok && window.Size/mostSlides <= every.Period.Every
		}
	}
	return false
}

func keepsValuesToRemove(c Call) bool {
	return c.KeepsValues(aggregate.Anytime) && !c.KeepsValues(aggregate.Never)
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
		if n.Size == 1 && n.Bracketed {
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
			stamped := Extend(stream, Def{As: instant, Expr: &expr.Instant{Of: column.Int}})
			return &Aggregate{From: On(stamped), Keys: append(slices.Clip(n.Keys), instant), Calls: n.Calls}
		}
	}
	return nil
}
