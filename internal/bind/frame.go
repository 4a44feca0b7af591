package bind

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/syntax"
)

// A window is a bound OVER clause.
type window struct {
	partition []expr.Expr
	order     []ordering
	frame     operator.Frame
}

var unbounded = operator.Edge{Unbounded: true}

// rowAt returns the frame of the one row that is offset rows after the current one.
func rowAt(offset int64) operator.Frame {
	return operator.Frame{Rows: true, Start: operator.Edge{Offset: offset}, End: operator.Edge{Offset: offset}}
}

// inherit returns an OVER clause with the named windows that it extends written out.
func inherit(over syntax.Over, named []*syntax.NamedWindow) (syntax.Over, error) {
	if over.Base == nil {
		return over, nil
	}
	i := slices.IndexFunc(named, func(w *syntax.NamedWindow) bool { return over.Base.Matches(w.Name.Name) })
	if i < 0 {
		return over, errorAt(over.Base, "define it with WINDOW "+over.Base.Name+" AS (...)", "there is no window %q", over.Base.Name)
	}
	base, err := inherit(*named[i].Over, named[:i])
	base.PartitionBy, base.OrderBy = slices.Concat(base.PartitionBy, over.PartitionBy), slices.Concat(base.OrderBy, over.OrderBy)
	base.Frame = cmp.Or(over.Frame, base.Frame)
	return base, err
}

// bindWindow binds an OVER clause.
func (k *block) bindWindow(written *syntax.Over) (*window, error) {
	over, err := inherit(*written, k.Windows)
	if err != nil {
		return nil, err
	}
	w := &window{frame: operator.Frame{Start: unbounded}}
	if w.partition, err = k.after.exprs(over.PartitionBy); err != nil {
		return nil, err
	}
	for _, item := range over.OrderBy {
		by, err := k.after.bind(item.Expr)
		if err != nil {
			return nil, err
		}
		w.order = append(w.order, ordering{by, item})
	}
	if f := over.Frame; f != nil {
		w.frame.Rows = f.Rows
		if w.frame.Start, err = k.edge(w, f.Start); err != nil {
			return nil, err
		}
		if w.frame.End, err = k.edge(w, f.End); err != nil {
			return nil, err
		}
	}
	if len(w.order) == 0 && !w.frame.Rows {
		w.frame.Start, w.frame.End = unbounded, unbounded // all rows are peers
	}
	return w, nil
}

func (k *block) edge(w *window, bound syntax.Bound) (e operator.Edge, err error) {
	if bound.Offset == nil {
		return operator.Edge{Unbounded: bound.Kind != syntax.CurrentRow}, nil
	}
	offset, err := Constant(bound.Offset)
	if err != nil {
		return e, err
	}
	want := column.Int
	if !w.frame.Rows {
		if len(w.order) != 1 {
			return e, errorAt(bound.Offset, "", "RANGE with an offset needs exactly one ORDER BY column")
		}
		if want, err = k.measure(&w.order[0], offset.Type()); err != nil {
			return e, err
		}
	}
	typed, err := expr.Coerce(offset, want)
	if err != nil || expr.Check(typed) != nil {
		var by expr.Expr
		if !w.frame.Rows {
			by = w.order[0].expr
		}
		return e, k.after.typeError(bound.Offset, fmt.Errorf("this offset must be a constant %s of fixed size", want), by)
	}
	v, _ := expr.Constant(typed)
	sign := 2*column.Bit(bound.Kind == syntax.Following) - 1
	if want == column.Float {
		return operator.Edge{Fraction: float64(sign) * v.Floats()[0]}, nil
	}
	return operator.Edge{Offset: int64(sign) * v.Words[0]}, nil
}

// measure casts the order of a RANGE frame to a type that offsets can be added to, and returns the offsets' type.
func (k *block) measure(o *ordering, offset column.Type) (want column.Type, err error) {
	of := o.expr.Type()
	switch {
	case of == column.Timestamp || of == column.Interval:
		return column.Interval, nil
	case of == column.Date || of == column.Null && offset == column.Interval:
		o.expr, err = expr.Cast(o.expr, column.Timestamp)
		return column.Interval, err
	case of == column.Int && (offset == column.Int || offset == column.Interval):
		return column.Int, nil
	case of.Numeric() || of == column.Null:
		o.expr, err = expr.Cast(o.expr, column.Float)
		return column.Float, err
	}
	return want, k.after.typeError(o, fmt.Errorf("RANGE with an offset needs an order by a number or a time, not %s", of), o.expr)
}
