package bind

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
)

// attachAnalytics adds to r a node for each ordering that the block's window functions use.
func (k *block) attachAnalytics(r *Relation) (err error) {
	var inputs []expr.Expr
	var nodes []*plan.Over
	for _, a := range k.analytics {
		own := contents(a.exprs())
		if k.needsOver(own...) {
			return nestedOver(a.call) // through an alias
		}
		o, err := k.placeAnalytic(a, r)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(nodes, func(n *plan.Over) bool {
			return slices.Equal(n.Partition, o.Partition) && slices.Equal(n.Order, o.Order)
		})
		if i < 0 {
			i, nodes = len(nodes), append(nodes, &plan.Over{Ordering: o})
		}
		inputs, nodes[i].Functions = append(inputs, own...), append(nodes[i].Functions, a.WindowFunction)
	}
	subqueries, _ := k.after.needs(inputs...)
	if r.Node, err = k.after.attachWith(r.Node, subqueries); err != nil {
		return err
	}
	// A numbering goes last, where a filter on it can make it a top-N.
	numbers := func(n *plan.Over) int {
		return column.Bit(slices.ContainsFunc(n.Functions, func(f plan.WindowFunction) bool { return f.Kind == operator.Number }))
	}
	slices.SortStableFunc(nodes, func(a, b *plan.Over) int { return numbers(a) - numbers(b) })
	for _, n := range nodes {
		k.after.completeOrdering(r, &n.Ordering)
		r.Node = plan.With(n, r.Node)
	}
	return nil
}

// placeAnalytic gives a column to each expression that a window function over r reads, and returns its ordering.
func (k *block) placeAnalytic(a *analytic, r *Relation) (o plan.Ordering, err error) {
	for _, e := range a.window.partition {
		o.Partition = append(o.Partition, k.after.place(e))
	}
	o.Order = k.after.sortKeys(a.window.order)
	switch a.Kind {
	case operator.Picked:
		a.Column = k.after.place(a.value).Index
	case operator.Aggregated:
		var call plan.Call
		a.request.TimeOrder = inTimeOrder(r.timeOrder)
		call, err = k.after.bindAggregate(a.call, a.request)
		a.Call = call.Call
	}
	return o, err
}
