package bind

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

// An asOfCondition is the condition of an ASOF join, taken apart.
type asOfCondition struct {
	// keys are the right side's parts of the equalities, and filters the conditions on it alone.
	keys, filters []expr.Expr
	// inequality compares left with right. Descending says that the right row is the one above the left.
	inequality  *expr.Call
	left, right expr.Expr
	descending  bool
}

// splitAsOf reports whether j's condition has the form that ASOF needs.
func (k *clause) splitAsOf(j *plan.Join) (c asOfCondition, ok bool) {
	for _, part := range expr.Conjuncts(j.Condition) {
		if side := k.SideOf(j, part); side >= 0 {
			if side == 1 {
				c.filters = append(c.filters, part)
			}
			continue
		}
		sides, _ := plan.Equality(part)
		call, _ := part.(*expr.Call)
		orders := call != nil && c.inequality == nil && slices.Contains([]string{"<", "<=", ">", ">="}, call.Name)
		if orders {
			sides = call.Args
		}
		right := slices.IndexFunc(sides, func(e expr.Expr) bool { return k.SideOf(j, e) == 1 })
		switch {
		case right < 0 || k.SideOf(j, sides[1-right]) != 0:
			return c, false
		case orders:
			c.inequality, c.left, c.right, c.descending = call, sides[1-right], sides[right], (call.Name[0] == '<') == (right == 1)
		default:
			c.keys = append(c.keys, sides[right])
		}
	}
	return c, c.inequality != nil && len(k.subqueries) == 0 && !plan.ReadsClock(j.Condition)
}

// asOf joins each left row to the one right row that has the same keys and is nearest in the one inequality.
func (k *clause) asOf(j *syntax.Join, left, right *scope, condition expr.Expr) (plan.Node, error) {
	join := plan.NewJoin(joinKinds[j.Kind], left.node, right.node, condition)
	c, ok := k.splitAsOf(join)
	if !ok {
		return nil, errorAt(j, "as in ON a.k = b.k AND a.ts >= b.ts", "an ASOF join compares its sides by equalities and one inequality")
	}
	by := k.place(c.right)
	o := plan.Ordering{Order: []plan.SortKey{{Column: by, Descending: c.descending}}, Ties: ties(right.timeOrder, false)}
	for _, key := range c.keys {
		o.Partition = append(o.Partition, k.place(key))
	}
	candidates, err := k.attach(plan.Where(right.node, c.filters...))
	if err != nil {
		return nil, err
	}
	candidates = plan.Where(candidates, plan.MustCall("not", plan.MustCall("is_null", by)))
	if latest := k.latest(candidates, o, left.node, c.left, len(c.inequality.Name) == 1); latest != nil {
		join.From, join.Momentary = plan.On(left.node, latest), true
		return join, nil
	}
	// Each right row reaches as far as the next one does not.
	next := plan.WindowFunction{As: k.Columns.New("next "+by.Name, by.Of)}
	next.WindowFunction = operator.WindowFunction{Kind: operator.Picked, Column: by.Index, Nth: 1, Frame: rowAt(1)}
	superseded := expr.Replace(c.inequality, func(e expr.Expr) expr.Expr {
		if e == c.right {
			return next.As
		}
		return nil
	})
	join.From = plan.On(left.node, &plan.Over{From: plan.On(candidates), Ordering: o, Functions: []plan.WindowFunction{next}})
	join.Condition = expr.And(condition, plan.MustCall("not", plan.MustCall("is_true", superseded)))
	join.Nearest = 2*column.Bit(c.descending) - 1
	return join, nil
}

// latest returns, if both sides of an ASOF join are streams in the order of its inequality, the relation that has at
// each instant the right rows that a left row then would match. Otherwise it returns nil.
func (k *clause) latest(right plan.Node, o plan.Ordering, left plan.Node, own expr.Expr, strict bool) plan.Node {
	value := o.Order[0].Column
	ownLag, known := k.Of(left).LagOf(own)
	lag, wait := k.Of(right).Lags[value], ownLag.Min+int64(column.Bit(strict))
	if !known || !k.Of(left).Stream() || !ownLag.Exact() || !lag.Exact() || o.Order[0].Descending || wait < lag.Min {
		return nil
	}
	if wait > lag.Min {
		right = &plan.Lifetime{From: plan.On(right), Since: []plan.Bound{{Column: value, Offset: wait}}, Clock: k.context.clock}
	}
	o.Order, o.Ties = []plan.SortKey{{Column: value, Descending: true}}, slices.Clone(o.Ties)
	for i := range o.Ties {
		o.Ties[i].Descending = true
	}
	return &plan.Top{From: plan.On(right), Ordering: o, Limit: 1}
}
