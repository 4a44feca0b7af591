package aggregate

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/native"
	"github.com/weir-dsms/weir/internal/state"
)

// A Fold is an aggregate written in Go: values of type In are added to a zero S, which then gives an Out.
// Remove, which may be nil, undoes Add.
type Fold[S, In, Out any] struct {
	Add, Remove func(*S, In)
	Result      func(*S) Out
}

// maxFoldBytes is the largest state that is kept in a group's record.
const maxFoldBytes = 256

// NewFunction declares a fold under a lower-case name.
//
// A state that can lie in a record is updated there. Otherwise, or if rows leave and there is no Remove, the group
// keeps its values, and each result folds them afresh.
func NewFunction[S, In, Out any](name string, f Fold[S, In, Out]) (*Function, error) {
	signature, err := native.NewSignature([]reflect.Type{reflect.TypeFor[In]()}, reflect.TypeFor[Out]())
	if err != nil {
		return nil, err
	}
	running := func(r Removal) bool {
		t := reflect.TypeFor[S]()
		return (r == Never || f.Remove != nil) && t.Size() <= maxFoldBytes && pointerFree(t)
	}
	return &Function{
		Name: name, Arguments: "x", running: running,
		bind: func(b *binding) error { return bindFold(b, signature) },
		make: func(b base) accumulator {
			a := &folder[S, In, Out]{Fold: f, Signature: signature, base: b}
			if !running(b.removal) {
				return newRankedValues(b, a.refold)
			}
			a.reserve(1 + max(1, state.WordsOf[S]()))
			return a
		},
	}, nil
}

func bindFold(b *binding, s native.Signature) error {
	if err := b.arity(1); err != nil {
		return err
	}
	if len(b.Order) > 0 {
		return errors.New(b.Name + " takes its values in no order; leave out ORDER BY")
	}
	arg, err := expr.Coerce(b.Args[0], s.Params[0])
	b.Args, b.call.Type = []expr.Expr{arg}, s.Result
	return err
}

func pointerFree(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return pointerFree(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !pointerFree(f.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() <= reflect.Complex128
}

// A folder keeps a count of values in each record, and then the fold's state.
type folder[S, In, Out any] struct {
	Fold[S, In, Out]
	native.Signature
	base
	in  In
	out Out
}

func (a *folder[S, In, Out]) update(c *changes) {
	for i, r := range c.records {
		if c.diff[i] != 0 {
			*a.heap.Word(r + a.offset) += c.diff[i]
			c.check(a.apply(state.At[S](a.heap, r+a.offset+1), &c.inputs[0], i, c.diff[i]))
		}
		if c.wants(i) {
			c.check(a.result(r, c.out, i))
		}
	}
}

func (a *folder[S, In, Out]) result(record state.Addr, out *column.Vector, i int) error {
	if *a.heap.Word(record + a.offset) == 0 {
		out.SetNull(i)
		return nil
	}
	return a.finish(state.At[S](a.heap, record+a.offset+1), out, i)
}

func (a *folder[S, In, Out]) refold(kept *rankedValues, t *state.Tree, out *column.Vector, i int) error {
	s := new(S)
	for rank := int64(0); rank < t.Size; {
		key, copies := kept.Nth(t, rank)
		kept.values.Reset(1)
		kept.decode(key, &kept.values, 0)
		if err := a.apply(s, &kept.values, 0, copies); err != nil {
			return err
		}
		rank += copies
	}
	return a.finish(s, out, i)
}

// apply adds copies of row i, or removes them if their number is negative.
func (a *folder[S, In, Out]) apply(s *S, v *column.Vector, i int, copies int64) (err error) {
	defer a.blame(&err)
	defer native.Recover(&err)
	step := a.Add
	if copies < 0 {
		step, copies = a.Remove, -copies
	}
	for ; copies > 0 && err == nil; copies-- {
		if err = a.Storers[0](unsafe.Pointer(&a.in), v, i); err == nil {
			step(s, a.in)
		}
	}
	return err
}

func (a *folder[S, In, Out]) finish(s *S, out *column.Vector, i int) (err error) {
	defer a.blame(&err)
	defer native.Recover(&err)
	a.out = a.Fold.Result(s)
	return a.Loader(out, i, unsafe.Pointer(&a.out))
}

func (a *folder[S, In, Out]) blame(err *error) {
	if *err != nil {
		*err = fmt.Errorf("%s: %w", a.function.Name, *err)
	}
}
