package bind

import (
	"fmt"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

func (k *block) bindKeys() error {
	k.before.unnests = true
	defer func() { k.before.unnests = false }()
	for i := range k.items {
		if item := &k.items[i]; k.GroupByAll && k.isKey(item.expr) {
			if err := k.addKey(k.itemAsKey(item)); err != nil {
				return err
			}
		}
	}
	for _, e := range k.GroupBy {
		for _, part := range rowItems(e) {
			if err := k.addKey(k.bindKey(part)); err != nil {
				return err
			}
		}
	}
	return nil
}

// isKey reports whether GROUP BY ALL takes e: it varies, and needs no aggregate or window function.
func (k *block) isKey(e expr.Expr) bool {
	_, reads := k.after.needs(e)
	return len(reads) > 0 && !k.needsOver(e) && !slices.ContainsFunc(k.calls, func(c plan.Call) bool { return reads[c.As] })
}

// addKey takes the outcome of binding a key.
func (k *block) addKey(key expr.Expr, err error) error {
	if err != nil {
		return err
	}
	if c := k.before.place(key); !slices.Contains(plan.Defined(k.keys), c) {
		k.keys = append(k.keys, plan.Def{As: c, Expr: key})
	}
	return nil
}

// bindKey prefers the names of FROM to those of the select list.
func (k *block) bindKey(e syntax.Expr) (expr.Expr, error) {
	chosen, err := k.positioned(e)
	if err != nil {
		return nil, err
	}
	var named *syntax.SelectItem
	if name, ok := e.(*syntax.Name); ok {
		if c, _, err := k.before.scope.find(name.Parts); c == nil && err == nil {
			named = k.aliased(name)
		}
	}
	for i, s := range k.items {
		// Each binding of a subquery has its own columns, so only the text shows that a key repeats one.
		if chosen == nil && s.item != nil && (s.item == named || s.item.Expr.Span().Text() == e.Span().Text()) {
			chosen = &k.items[i]
		}
	}
	if chosen == nil {
		return k.before.bind(e)
	}
	return k.itemAsKey(chosen)
}

func (k *block) itemAsKey(item *selected) (_ expr.Expr, err error) {
	if !k.before.Of(k.before.scope.node).Columns.HasAll(plan.Reads(item.expr)) {
		// It has a subquery, which must now come before the grouping, or an aggregate, which will be refused.
		item.expr, err = k.rebind(k.before, item.item)
	}
	return item.expr, err
}

// group adds the grouping to r, and rewrites the given expressions to read its result.
func (k *block) group(r *Relation, exprs []*expr.Expr) error {
	b := k.before
	input, err := b.attach(r.Node)
	if err != nil {
		return err
	}
	keys := plan.Defined(k.keys)
	ungrouped := func(c plan.Column) bool { return b.Of(input).Columns[c] && !slices.Contains(keys, c) }
	for _, e := range exprs {
		grouped := expr.Replace(*e, k.keyFor)
		b.inheritElements(grouped, *e)
		*e = grouped
	}
	reads := plan.Reads(contents(exprs)...)
	// The subquery of an item that became a key has been bound again, before the grouping.
	k.after.subqueries, _ = k.after.needs(contents(exprs)...)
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

func contents(places []*expr.Expr) (exprs []expr.Expr) {
	for _, e := range places {
		exprs = append(exprs, *e)
	}
	return exprs
}
