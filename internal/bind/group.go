package bind

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

func (k *block) bindKeys() error {
	var keys []expr.Expr
	for _, item := range k.items[:len(k.items)*column.Bit(k.GroupByAll)] {
		if reads := plan.Reads(item.expr); len(reads) > 0 && k.before.Of(k.before.scope.node).Columns.HasAll(reads) {
			keys = append(keys, item.expr)
		}
	}
	for _, e := range k.GroupBy {
		parts := []syntax.Expr{e}
		if row, ok := e.(*syntax.Row); ok {
			parts = row.Items
		}
		for _, part := range parts {
			key, err := k.bindKey(part)
			if err != nil {
				return err
			}
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		if c := k.before.place(key); !slices.Contains(plan.Defined(k.keys), c) {
			k.keys = append(k.keys, plan.Def{As: c, Expr: key})
		}
	}
	return nil
}

// bindKey prefers the names of FROM to those of the select list.
func (k *block) bindKey(e syntax.Expr) (expr.Expr, error) {
	chosen, err := k.positioned(e)
	if name, ok := e.(*syntax.Name); ok && k.aliased(name) != nil {
		if c, _, err := k.before.scope.find(name.Parts); c == nil && err == nil {
			chosen = &k.items[slices.IndexFunc(k.items, func(s selected) bool { return s.item == k.aliased(name) })]
		}
	}
	switch {
	case err != nil:
		return nil, err
	case chosen == nil:
		return k.before.bind(e)
	case k.before.Of(k.before.scope.node).Columns.HasAll(plan.Reads(chosen.expr)):
		return chosen.expr, nil
	}
	// It has a subquery, which must now come before the grouping, or an aggregate, which will be refused.
	chosen.expr, err = k.rebind(k.before, chosen.item)
	return chosen.expr, err
}

// aggregate returns the column for a call's result.
func (k *block) aggregate(c *syntax.Call) (expr.Expr, error) {
	call, err := k.before.aggregateCall(c)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(k.calls, func(d plan.Call) bool { return d.Equal(call.Call) }); i >= 0 {
		return k.calls[i].As, nil
	}
	k.calls = append(k.calls, call)
	return call.As, nil
}

func (k *clause) aggregateCall(c *syntax.Call) (plan.Call, error) {
	r, err := k.aggregateRequest(c)
	if err != nil {
		return plan.Call{}, err
	}
	return k.bindAggregate(c, r)
}

func (k *clause) bindAggregate(c *syntax.Call, r aggregate.Request) (plan.Call, error) {
	call, err := aggregate.Bind(r, func(e expr.Expr) int { return k.place(e).Index })
	if err != nil {
		return plan.Call{}, k.typeError(c, err, r.Args...)
	}
	return plan.Call{Call: call, As: k.Columns.New(c.Text(), call.Type), Text: c.Text()}, nil
}

func (k *clause) aggregateRequest(c *syntax.Call) (r aggregate.Request, err error) {
	r = aggregate.Request{Name: c.Name, Distinct: c.Distinct, TimeOrder: k.timeOrder}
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

func (k *clause) timeOrder() (order []aggregate.Ordering, err error) {
	for _, c := range k.scope.timeOrder {
		order = append(order, aggregate.Ordering{By: c})
	}
	if order == nil {
		err = errors.New("these rows have no time to be ordered by; give an order, as in first(x ORDER BY y)")
	}
	return order, err
}

// group adds the grouping to r, and rewrites the given expressions to read its result.
func (k *block) group(r *Relation, exprs []*expr.Expr) error {
	b := k.before
	keys, input := plan.Defined(k.keys), b.attach(r.Node)
	ungrouped := func(c plan.Column) bool { return b.Of(input).Columns[c] && !slices.Contains(keys, c) }
	var reads []plan.Column
	for _, e := range exprs {
		*e = expr.Replace(*e, k.keyFor)
		reads = append(reads, plan.Reads(*e)...)
	}
	for _, s := range k.after.subqueries {
		s.rewrite(k.keyFor)
		reads = append(reads, s.reads()...)
	}
	if i := slices.IndexFunc(reads, ungrouped); i >= 0 {
		at, name := k.after.mentions[reads[i]], reads[i].Name
		if at == nil {
			at = k.Select
		}
		return errorAt(at, fmt.Sprintf("add it to GROUP BY, or use an aggregate such as max(%s) or last(%[1]s)", name),
			"%s has no one value in a group", name)
	}
	r.Node, r.timeOrder = &plan.Aggregate{From: plan.On(input), Keys: keys, Calls: k.calls}, nil
	if b.detach(keys); len(keys) == 0 {
		r.Node = ofNothing(r.Node, k.calls, b.context.clock)
	}
	return nil
}

func (k *block) keyFor(e expr.Expr) expr.Expr {
	if i := slices.IndexFunc(k.keys, func(key plan.Def) bool { return expr.Equal(key.Expr, e) }); i >= 0 && len(plan.Reads(e)) > 0 {
		return k.keys[i].As
	}
	return nil
}

// ofNothing gives an aggregate with no keys its row for when there is no input: counts are 0, and all else is NULL.
func ofNothing(n plan.Node, calls []plan.Call, clock *plan.Clock) plan.Node {
	d := &plan.Default{From: plan.On(n), Clock: clock}
	for _, c := range calls {
		v := column.Vector{Type: c.Type}
		if v.Reset(1); !c.Counts() {
			v.SetNull(0)
		}
		d.Columns, d.Row = append(d.Columns, c.As), append(d.Row, v)
	}
	return d
}
