package bind

import (
	"slices"

	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

type ordering struct {
	expr expr.Expr
	*syntax.OrderItem
}

// orderResult applies ORDER BY and LIMIT to a query that is not a plain SELECT.
func (b *Binder) orderResult(r *Relation, q *syntax.Query, c context) (*Relation, error) {
	if q.OrderBy == nil && q.Limit == nil && q.Offset == nil {
		return r, nil
	}
	s := &scope{node: r.Node, items: []*item{{columns: r.Columns}}, timeOrder: r.timeOrder, outer: c.outer}
	if r.Converted {
		instant := b.Columns.New(timeName, b.timeType)
		s.node, s.items[0].hidden = plan.Extend(s.node, plan.Def{As: instant, Expr: b.instant()}), []Output{{timeName, instant}}
	}
	ordered, err := b.project(s, &syntax.Select{Items: []*syntax.SelectItem{{Expr: &syntax.Star{}}}}, q, c)
	if err == nil {
		ordered.Converted = r.Converted && b.Of(ordered.Node).Stream()
	}
	return ordered, err
}

func unordered(exprs []syntax.Expr) (items []*syntax.OrderItem) {
	for _, e := range exprs {
		items = append(items, &syntax.OrderItem{Pos: e.Span(), Expr: e})
	}
	return items
}

// bindOrder prefers the names of the select list to those of FROM.
func (k *block) bindOrder(items []*syntax.OrderItem) (order []ordering, err error) {
	for _, item := range items {
		chosen, err := k.positioned(item.Expr)
		if err != nil {
			return nil, err
		}
		if name, ok := item.Expr.(*syntax.Name); ok && len(name.Parts) == 1 {
			for i, s := range k.items {
				if !name.Parts[0].Matches(s.name) {
					continue
				}
				if chosen != nil && !expr.Equal(chosen.expr, s.expr) {
					return nil, errorAt(name, "use its position, or give it an alias", "the name %q is ambiguous", name)
				}
				chosen = &k.items[i]
			}
		}
		o := ordering{OrderItem: item}
		if chosen != nil {
			o.expr = chosen.expr
		} else if o.expr, err = k.after.bind(item.Expr); err != nil {
			return nil, err
		}
		order = append(order, o)
	}
	return order, nil
}

func (k *clause) sortKeys(order []ordering) (keys []plan.SortKey) {
	for _, o := range order {
		keys = append(keys, plan.SortKey{Column: k.place(o.expr), Descending: o.Desc, NullsFirst: o.NullsFirst})
	}
	return keys
}

// completeOrdering breaks ties by the order of the input. An order by time becomes one by the instant, which is the
// same but for late rows: those take their place when they come, and revise nothing.
func (b *Binder) completeOrdering(r *Relation, o *plan.Ordering) {
	p := b.Of(r.Node)
	byTime := len(o.Order) > 0 && p.Lags[o.Order[0].Column] == plan.Exactly(0)
	o.Ties = ties(r.timeOrder, byTime && o.Order[0].Descending)
	if byTime && p.InTimeOrder(*o) && b.mayAdmitLateRows() {
		instant := b.Columns.New(o.Order[0].Column.Name, b.timeType)
		r.Node, o.Order = plan.Extend(r.Node, plan.Def{As: instant, Expr: b.instant()}), slices.Clone(o.Order)
		o.Order[0].Column = instant
	}
}

// ties returns the order in which rows were read, as far as that is known without their times.
func ties(timeOrder []plan.Column, descending bool) (keys []plan.SortKey) {
	for _, c := range timeOrder {
		if c.Name == sequenceName {
			keys = append(keys, plan.SortKey{Column: c, Descending: descending})
		}
	}
	return keys
}
