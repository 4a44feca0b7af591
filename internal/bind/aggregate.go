package bind

import (
	"errors"
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

// aggregate returns the column for a call's result.
func (k *clause) aggregate(c *syntax.Call) (expr.Expr, error) {
	if around := k.context.around; around != nil && k.namesOnlyOuter(c) {
		e, err := around.aggregate(c)
		around.scope.aggregates = around.scope.aggregates.Reading(e)
		return e, err
	}
	b := k.block
	if b == nil {
		return nil, k.misplaced(c, "an aggregate")
	}
	r, err := b.before.aggregateRequest(c)
	if err != nil {
		return nil, err
	}
	// Over a plain stream the arguments are computed once, so now() would stay at each row's own time.
	if p := k.Of(k.scope.node); p.Stream() && !p.Boundaries && plan.ReadsClock(append(slices.Clip(r.Args), r.Filter)...) {
		return nil, errorAt(c, "compare with now() in WHERE, or use it outside the aggregate", "now() cannot be used in an aggregate here")
	}
	call, err := b.before.bindAggregate(c, r)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(b.calls, func(d plan.Call) bool { return d.Equal(call.Call) })
	if i < 0 {
		i, b.calls = len(b.calls), append(b.calls, call)
	}
	k.noteElements(b.calls[i].As, r)
	return b.calls[i].As, nil
}

// namesOnlyOuter reports whether a call names columns, and all of them belong to queries around this one.
// As in standard SQL, such an aggregate is the outer query's.
func (k *clause) namesOnlyOuter(c *syntax.Call) bool {
	var inner, outer bool
	syntax.Walk(c, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Query:
			inner = true
		case *syntax.Name:
			own, _, err := (&scope{items: k.scope.items}).find(n.Parts)
			others, _, _ := k.context.around.scope.find(n.Parts)
			inner, outer = inner || own != nil || err != nil || others == nil, true
		}
		return !inner
	})
	return outer && !inner
}

func (k *clause) bindAggregate(c *syntax.Call, r aggregate.Request) (plan.Call, error) {
	call, err := aggregate.Bind(r, func(e expr.Expr) int { return k.place(e).Index })
	if err != nil {
		return plan.Call{}, k.typeError(c, err, r.Args...)
	}
	return plan.Call{Call: call, As: k.Columns.New(c.Text(), call.Type), Text: c.Text()}, nil
}

func (k *clause) aggregateRequest(c *syntax.Call) (r aggregate.Request, err error) {
	r = aggregate.Request{Name: c.Name, Own: k.Functions[c.Name].Aggregate, Distinct: c.Distinct, TimeOrder: inTimeOrder(k.scope.timeOrder)}
	args := c.Args
	switch {
	case c.Star && c.Name != "count":
		return r, errorAt(c, "", "only count takes *")
	case len(args) == 0 && !c.Star && c.WithinGroup == nil && c.Name == "count":
		return r, errorAt(c, "write count(*)", "count needs an argument")
	case len(args) == 1 && isRow(args[0]) && c.Name == "count" && c.Distinct:
		args = args[0].(*syntax.Row).Items
	case c.WithinGroup != nil && c.Name != "string_agg" && c.Name != "listagg":
		args = append([]syntax.Expr{c.WithinGroup[0].Expr}, args...)
	}
	for _, arg := range args {
		e, err := k.bind(arg)
		if err != nil {
			return r, err
		}
		r.Args = append(r.Args, e)
	}
	for _, item := range slices.Concat(c.OrderBy, c.WithinGroup) {
		by, err := k.bind(item.Expr)
		if err != nil {
			return r, err
		}
		r.Order = append(r.Order, aggregate.Ordering{By: by, Descending: item.Desc, NullsFirst: item.NullsFirst})
	}
	if c.Filter != nil {
		r.Filter, err = k.condition(c.Filter)
	}
	return r, err
}

// inTimeOrder returns a request's TimeOrder for rows that the given columns put in that order.
func inTimeOrder(columns []plan.Column) func() ([]aggregate.Ordering, error) {
	return func() (order []aggregate.Ordering, err error) {
		for _, c := range columns {
			order = append(order, aggregate.Ordering{By: c})
		}
		if order == nil {
			err = errors.New("these rows have no time to be ordered by; give an order, as in first(x ORDER BY y)")
		}
		return order, err
	}
}
