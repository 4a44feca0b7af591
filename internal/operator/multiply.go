package operator

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/jsontext"
)

// Repeat gives each row as many times as a column says. That is at least one.
type Repeat struct{ Column int }

type repeat struct {
	Repeat
	forward
	stateless
	view column.Batch
}

// Start implements Spec.
func (s Repeat) Start(_ Env, out Receiver) Operator { return &repeat{Repeat: s, forward: forward{out}} }

func (r *repeat) Push(b *column.Batch) error {
	r.view.Cols, r.view.Time, r.view.Diff = b.Cols, b.Time, column.Sized(r.view.Diff, b.Len())
	for i, copies := range b.Cols[r.Column].Words {
		r.view.Diff[i] = copies * b.DiffAt(i)
	}
	return r.out.Push(&r.view)
}

// Unnest gives a row for each element of a JSON array: the Keep columns, the element, and its number from 1.
// Any other value has no elements.
type Unnest struct {
	Column int
	Keep   []int
	// Outer gives a row with NULLs where there are no elements.
	Outer bool
}

type unnest struct {
	Unnest
	forward
	stateless
	limit             int
	rows              []int32
	elements, numbers column.Vector
	kept, view        column.Batch
	picked            *column.Batch
}

// Start implements Spec.
func (s Unnest) Start(env Env, out Receiver) Operator {
	return &unnest{
		Unnest: s, forward: forward{out}, limit: env.BatchRows, picked: column.NewBatch(pickTypes(env.Input, s.Keep)),
		elements: column.Vector{Type: column.JSON}, numbers: column.Vector{Type: column.Int},
	}
}

func (u *unnest) Push(b *column.Batch) (err error) {
	arrays := &b.Cols[u.Column]
	for row := 0; row < b.Len() && err == nil; row++ {
		var number int64
		if !arrays.IsNull(row) {
			for elements := jsontext.Open(arrays.Texts[row], jsontext.Array); err == nil && elements.Next(); {
				number++
				err = u.add(b, row, elements.Value, number)
			}
		}
		if number == 0 && u.Outer {
			err = u.add(b, row, "", 0)
		}
	}
	if err != nil {
		return err
	}
	return u.flush(b)
}

func (u *unnest) add(b *column.Batch, row int, element string, number int64) error {
	n := len(u.rows)
	u.rows = append(u.rows, int32(row))
	u.elements.Resize(n + 1)
	u.numbers.Resize(n + 1)
	if u.elements.Texts[n], u.numbers.Words[n] = element, number; number == 0 {
		u.numbers.SetNull(n)
	}
	if number == 0 || element == "null" {
		u.elements.SetNull(n)
	}
	if n+1 < u.limit {
		return nil
	}
	return u.flush(b)
}

func (u *unnest) flush(b *column.Batch) error {
	if len(u.rows) == 0 {
		return nil
	}
	p := u.picked.Pick(pickColumns(&u.kept, b, u.Keep), u.rows)
	u.view = column.Batch{Cols: append(append(u.view.Cols[:0], p.Cols...), u.elements, u.numbers), Time: p.Time, Diff: p.Diff, Born: p.Born}
	err := u.out.Push(&u.view)
	u.rows = u.rows[:0]
	u.elements.Reset(0)
	u.numbers.Reset(0)
	return err
}
