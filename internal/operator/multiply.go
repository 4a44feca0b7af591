package operator

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/jsontext"
	"github.com/weir-dsms/weir/internal/value"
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
		Unnest: s, forward: forward{out}, limit: env.BatchRows, picked: column.NewBatch(column.Select(env.Input, s.Keep)),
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

// Grid gives a row, with the cell as a last column, for each cell that holds a value from Column - Below to
// Column + Above. Cells are Width wide, which is more than that span. A NULL has one row, with a NULL.
type Grid struct {
	Column              int
	Width, Below, Above int64
}

type grid struct {
	Grid
	forward
	stateless
	limit        int
	rows         []int32
	cells        column.Vector
	picked       *column.Batch
	placed, view column.Batch
}

// Start implements Spec.
func (s Grid) Start(env Env, out Receiver) Operator {
	return &grid{Grid: s, forward: forward{out}, limit: env.BatchRows, cells: column.Vector{Type: column.Int}, picked: column.NewBatch(env.Input)}
}

func (g *grid) Push(b *column.Batch) error {
	v, n := &b.Cols[g.Column], 0
	g.rows = column.Sized(g.rows, 2*b.Len())
	g.cells.Reset(2 * b.Len())
	for row, x := range v.Words {
		first, last := value.FloorDiv(addClamped(x, -g.Below), g.Width), value.FloorDiv(addClamped(x, g.Above), g.Width)
		g.rows[n], g.rows[n+1], g.cells.Words[n], g.cells.Words[n+1] = int32(row), int32(row), first, last
		n += 1 + column.Bit(last != first && !v.IsNull(row))
	}
	if g.cells.Resize(n); n > b.Len() {
		b = g.picked.Pick(b, g.rows[:n])
	}
	g.placed = column.Batch{Cols: append(append(g.placed.Cols[:0], b.Cols...), g.cells), Time: b.Time, Diff: b.Diff, Born: b.Born}
	g.placed.Cols[len(b.Cols)].Nulls = b.Cols[g.Column].Nulls
	return PushAll(g.out, &g.placed, &g.view, g.limit)
}
