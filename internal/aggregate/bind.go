package aggregate

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/order"
)

// A Request is an aggregate call as written.
type Request struct {
	Name     string
	Own      *Function   // the user's function with that name, or nil
	Args     []expr.Expr // none for count(*)
	Order    []Ordering
	Filter   expr.Expr // or nil
	Distinct bool
	// TimeOrder returns the rows' time and their rank within an instant, or the reason why they have none.
	TimeOrder func() ([]Ordering, error)
}

// An Ordering is one term of an ORDER BY.
type Ordering struct {
	By                     expr.Expr
	Descending, NullsFirst bool
}

// A binding is a request on its way to becoming a call. A function's bind leaves in Args the values to aggregate,
// and sets ordered if Order matters.
type binding struct {
	Request
	call    Call
	ordered bool
}

// Bind checks a request for a function that Exists or is the user's own. It calls place for the column of each expression that the call reads.
func Bind(r Request, place func(expr.Expr) int) (Call, error) {
	b := binding{Request: r, call: Call{function: cmp.Or(r.Own, lookup(r.Name)), Filter: NoFilter}}
	if err := b.call.function.bind(&b); err != nil {
		return Call{}, err
	}
	c := b.call
	c.values, c.distinct = len(b.Args), b.Distinct && !c.function.extreme
	read := func(e expr.Expr) {
		c.Inputs, c.types = append(c.Inputs, place(e)), append(c.types, e.Type())
	}
	for _, arg := range b.Args {
		read(arg)
	}
	if b.ordered {
		for _, o := range b.Order {
			if c.distinct && !expr.Equal(o.By, r.Args[0]) {
				return Call{}, fmt.Errorf("with DISTINCT, %s can only be ordered by its own argument", r.Name)
			}
			c.order = append(c.order, order.Key{Column: len(c.Inputs), Descending: o.Descending, NullsFirst: o.NullsFirst})
			read(o.By)
		}
	}
	if b.Filter != nil {
		c.Filter = place(b.Filter)
	}
	return c, nil
}

func (b *binding) arity(n int) error {
	if len(b.Args) != n {
		return fmt.Errorf("%s is called as %s(%s)", b.Name, b.Name, b.call.function.Arguments)
	}
	return nil
}

// number makes argument i a DOUBLE, unless it is a number or other value of one of the kinds to keep.
func (b *binding) number(i int, keep ...column.Kind) (err error) {
	t := b.Args[i].Type()
	for _, kind := range keep {
		if t.Kind == kind {
			return nil
		}
	}
	if !t.Numeric() && t != column.Null {
		return fmt.Errorf("%s takes a number, but %s is %s; cast it, as in %s::DOUBLE", b.Name, b.Args[i], t, b.Args[i])
	}
	b.Args = append([]expr.Expr(nil), b.Args...)
	b.Args[i], err = expr.Cast(b.Args[i], column.Float)
	return err
}

// constant takes the last of two arguments, which must be a constant of type t.
func (b *binding) constant(t column.Type, what string) (*column.Vector, error) {
	if err := b.arity(2); err != nil {
		return nil, err
	}
	if arg, err := expr.Coerce(b.Args[1], t); err == nil {
		if v, ok := expr.Constant(arg); ok && !v.IsNull(0) {
			b.Args = b.Args[:1]
			return v, nil
		}
	}
	return nil, fmt.Errorf("%s needs %s, not %s", b.Name, what, b.Args[1])
}

func bindCount(b *binding) error {
	b.call.Type = column.Int
	if len(b.Args) > 1 && !b.Distinct {
		return b.arity(1)
	}
	return nil
}

func bindValue(b *binding) error {
	if err := b.arity(1); err != nil {
		return err
	}
	b.call.Type = b.Args[0].Type()
	return nil
}

func bindCondition(b *binding) (err error) {
	if err = b.arity(1); err != nil {
		return err
	}
	condition, err := expr.Coerce(b.Args[0], column.Bool)
	b.Args, b.call.Type = []expr.Expr{condition}, column.Bool
	return err
}

func bindTotal(b *binding, mean bool) error {
	if err := b.arity(1); err != nil {
		return err
	}
	if err := b.number(0, column.KindInt, column.KindDecimal, column.KindInterval); err != nil {
		return err
	}
	switch t := b.Args[0].Type(); {
	case mean && t != column.Interval:
		b.call.Type = column.Float
	case t.Kind == column.KindDecimal:
		b.call.Type = column.Decimal(column.MaxPrecision, int(t.Scale))
	default:
		b.call.Type = t
	}
	return nil
}

func bindStatistic(b *binding, f formula) error {
	b.call.Type = column.Float
	err := b.arity(f.variables)
	for i := 0; err == nil && i < f.variables; i++ {
		err = b.number(i)
	}
	return err
}

func bindInOrder(b *binding) (err error) {
	if b.ordered = true; len(b.Order) == 0 {
		if b.Order, err = b.TimeOrder(); err != nil {
			return err
		}
	}
	return bindValue(b)
}

func bindBy(b *binding) error {
	if err := b.arity(2); err != nil {
		return err
	}
	// by is an order, whose NULLs would sort; being a value too, they skip the row.
	b.ordered, b.Order, b.call.Type = true, []Ordering{{By: b.Args[1]}}, b.Args[0].Type()
	return nil
}

func bindQuantile(b *binding) error {
	v, err := b.constant(column.Float, "a constant fraction from 0 to 1")
	if err != nil {
		return err
	}
	if b.call.fraction = v.Floats()[0]; !(b.call.fraction >= 0 && b.call.fraction <= 1) {
		return fmt.Errorf("%s needs a fraction from 0 to 1, not %v; the 99th percentile is 0.99", b.Name, b.call.fraction)
	}
	return bindRanked(b)
}

// bindRanked is bindValue for a function that WITHIN GROUP (ORDER BY x DESC) makes count from the other end.
func bindRanked(b *binding) error {
	err := bindValue(b)
	b.call.fromTop = err == nil && len(b.Order) > 0 && b.Order[0].Descending && expr.Equal(b.Order[0].By, b.Args[0])
	return err
}

func bindInterpolated(b *binding) error {
	if err := bindQuantile(b); err != nil {
		return err
	}
	return b.interpolable()
}

func bindMedian(b *binding) error {
	if err := b.arity(1); err != nil {
		return err
	}
	b.call.fraction = 0.5
	return b.interpolable()
}

func (b *binding) interpolable() error {
	err := b.number(0, column.KindInt, column.KindInterval, column.KindTimestamp)
	if b.call.Type = b.Args[0].Type(); b.call.Type == column.Int {
		b.call.Type = column.Float
	}
	return err
}

func bindJoined(b *binding) error {
	v, err := b.constant(column.Text, "a constant separator")
	if err != nil {
		return err
	}
	b.call.separator = v.Texts[0]
	err = bindArray(b)
	b.call.Type = column.Text
	return err
}

// bindArray falls back on the order of the values when the rows have no time, so that the result never depends on chance.
func bindArray(b *binding) error {
	if b.ordered = true; len(b.Order) == 0 && !b.Distinct {
		b.Order, _ = b.TimeOrder()
	}
	b.call.Type = column.JSON
	return b.arity(1)
}

func bindCounter(b *binding) (err error) {
	if b.Distinct {
		return errors.New(b.Name + " does not take DISTINCT")
	}
	if len(b.Order) > 0 {
		return errors.New(b.Name + " always takes its rows in time order; leave out ORDER BY")
	}
	if err = b.arity(1); err != nil {
		return err
	}
	if err = b.number(0, column.KindInt); err != nil {
		return err
	}
	b.ordered, b.call.Type = true, column.Float
	b.Order, err = b.TimeOrder()
	return err
}
