package plan

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
)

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
	patience := Unlimited
	for _, d := range a.Deadlines(n, side) {
		if lag, ok := a.Of(n.Inputs()[side]).LagOf(d.Expr); ok {
			patience = min(patience, max(0, saturate(d.Offset, -lag.Min)))
		}
	}
	return patience
}
