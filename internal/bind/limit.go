package bind

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

func (b *Binder) limit(r *Relation, q *syntax.Query) error {
	offset, err := rowCount(q.Offset, 0)
	if err != nil {
		return err
	}
	limit, err := rowCount(q.Limit, plan.Unlimited)
	if err == nil && (offset > 0 || limit < plan.Unlimited) {
		b.keepFirst(r, nil, offset, min(offset+limit, plan.Unlimited))
	}
	return err
}

func rowCount(e syntax.Expr, absent int64) (int64, error) {
	if e == nil {
		return absent, nil
	}
	bound, err := Constant(e)
	if err != nil {
		return 0, err
	}
	v, ok := expr.Constant(bound)
	switch {
	case ok && v.IsNull(0):
		return absent, nil
	case !ok || v.Type != column.Int || v.Words[0] < 0:
		return 0, errorAt(e, "", "a number of rows is a constant whole number, and not negative")
	}
	return min(v.Words[0], plan.Unlimited), nil
}

// keepFirst keeps the rows of each partition of r that come, in its order, after offset and up to limit.
func (b *Binder) keepFirst(r *Relation, partition []plan.Column, offset, limit int64) {
	top := &plan.Top{Ordering: plan.Ordering{Partition: partition, Order: r.Order}, Offset: offset, Limit: limit}
	b.completeOrdering(r, &top.Ordering)
	r.Node = plan.With(top, r.Node)
}
