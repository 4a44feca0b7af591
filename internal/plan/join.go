package plan

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
)

// NewJoin returns a join on all of conditions.
func NewJoin(kind operator.JoinKind, left, right Node, conditions ...expr.Expr) *Join {
	return &Join{From: On(left, right), Kind: kind, Condition: expr.And(conditions...)}
}

// Same returns the condition that a and b, which have one type, are equal or both NULL.
func Same(a, b expr.Expr) expr.Expr { return MustCall("not", MustCall("is_distinct_from", a, b)) }

// MustCall applies a function to arguments that are known to fit it.
func MustCall(name string, args ...expr.Expr) expr.Expr {
	e, err := expr.NewCall(name, args...)
	if err != nil {
		panic(err)
	}
	return e
}

// Equality returns the sides of a condition that equates them, and whether it takes NULL to equal NULL.
func Equality(condition expr.Expr) (sides []expr.Expr, nullSafe bool) {
	c, ok := condition.(*expr.Call)
	if ok && c.Name == "=" {
		return c.Args, false
	}
	if ok && c.Name == "not" {
		if distinct, ok := c.Args[0].(*expr.Call); ok && distinct.Name == "is_distinct_from" {
			return distinct.Args, true
		}
	}
	return nil, false
}

// SideOf returns the input of a join, 0 or 1, whose columns alone e reads, or -1.
func (a *Analysis) SideOf(n *Join, e expr.Expr) int {
	reads := Reads(e)
	return slices.IndexFunc(n.Inputs(), func(input Node) bool { return len(reads) > 0 && a.Of(input).Columns.HasAll(reads) })
}

// A Limit says that, in every pair that a join matches, Low is at most High plus Slack.
// Each of the two expressions reads one side, and Low reads the one numbered LowSide.
type Limit struct {
	Low, High expr.Expr
	LowSide   int
	Slack     int64
}

// Limits returns what a join's condition says about integers and times on its two sides.
func (a *Analysis) Limits(n *Join) (limits []Limit) {
	for _, condition := range expr.Conjuncts(n.Condition) {
		for _, s := range AtLeastZero(condition) {
			if len(s.Terms) != 2 || s.Terms[0].Sign == s.Terms[1].Sign {
				continue
			}
			low := column.Bit(s.Terms[0].Sign > 0)
			l := Limit{Low: s.Terms[low].Expr, High: s.Terms[1-low].Expr, Slack: s.Constant}
			if l.LowSide = a.SideOf(n, l.Low); l.LowSide >= 0 && a.SideOf(n, l.High) == 1-l.LowSide {
				limits = append(limits, l)
			}
		}
	}
	return limits
}

// A Deadline is the last instant at which a new row of the other side can match a row: Expr plus Offset.
type Deadline struct {
	Expr   expr.Expr
	Offset int64
}

// Deadlines returns those of the rows of one side of a join of streams. The other side's later rows have later times,
// so a limit on their time is a limit on how long it is worth waiting for them.
func (a *Analysis) Deadlines(n *Join, side int) (deadlines []Deadline) {
	own, other := a.Of(n.Inputs()[side]), a.Of(n.Inputs()[1-side])
	for _, l := range a.Limits(n) {
		if lag, ok := other.LagOf(l.Low); ok && own.Stream() && l.LowSide != side && lag.Max < Unlimited {
			deadlines = append(deadlines, Deadline{l.High, saturate(l.Slack, lag.Max)})
		}
	}
	return deadlines
}

// Patience returns the longest that a row of one side can wait for a match, or Unlimited.
func (a *Analysis) Patience(n *Join, side int) column.Time {
	if other := a.Of(n.Inputs()[1-side]); other.Static || n.Momentary && side == 0 {
		return 0
	}
	patience := column.Time(Unlimited)
	for _, d := range a.Deadlines(n, side) {
		if lag, ok := a.Of(n.Inputs()[side]).LagOf(d.Expr); ok {
			patience = min(patience, max(0, saturate(d.Offset, -lag.Min)))
		}
	}
	return patience
}

func (a *Analysis) deriveJoin(n *Join, p *Properties) {
	left, right := *p, a.Of(n.Inputs()[1])
	waits := [2]column.Time{a.Patience(n, 0), a.Patience(n, 1)}
	switch {
	case n.Kind < operator.Semi:
		p.Columns = left.Columns.With(right.Columns.Sorted()...)
	case n.Kind == operator.Mark:
		p.Columns = left.Columns.With(n.Mark)
	}
	p.Static, p.Buckets = left.Static && right.Static, nil
	p.Boundaries = (left.Boundaries || left.Static) && (right.Boundaries || right.Static || n.Momentary)
	switch settled := waits[0] == 0 && (n.Kind != operator.FullOuter || waits[1] == 0); {
	case n.Momentary:
	case n.Kind == operator.Inner || n.Kind == operator.Semi || settled:
		p.Pattern = atMostInOrder(max(left.Pattern, right.Pattern))
	default:
		p.Pattern = Arbitrary
	}
	// A row that an outer join fills with NULLs says nothing of the instant.
	p.Lags = map[Column]Lag{}
	if n.Kind != operator.FullOuter {
		p.Lags = delayed(left.Lags, 0, waits[0])
	}
	if n.Kind == operator.Inner {
		for c, lag := range delayed(right.Lags, 0, waits[1]) {
			p.Lags[c] = lag
		}
	}
	if waits[0] == 0 && n.Kind != operator.FullOuter {
		p.Buckets = left.Buckets
	}
}

// filterJoin moves a filter into a join: into the condition of an inner one, and otherwise onto the left side, as long
// as the join keeps that side's rows as they are. A test of a mark turns its join into a semi or anti join.
func filterJoin(a *Analysis, n Node) Node {
	f, ok := n.(*Filter)
	if !ok || ReadsClock(f.Condition) {
		return nil
	}
	j, ok := f.Input().(*Join)
	if !ok || j.Kind == operator.FullOuter {
		return nil
	}
	if j.Kind == operator.Inner {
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
		slices.Reverse(inputs)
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
