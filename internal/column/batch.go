package column

import (
	"math"
	"slices"
)

// Time is an instant: microseconds since 1970, or a count of ticks.
type Time = int64

// Rows' times and windows' sizes stay within MaxTime of zero, so adding a few of them cannot overflow.
const (
	MaxTime Time = 1<<61 - 1
	// Dawn is before every instant.
	Dawn Time = math.MinInt64
	// Never is after every instant.
	Never Time = math.MaxInt64
)

// A Batch is a run of changes to a stream or relation. It may span many instants, and an instant may span batches.
type Batch struct {
	Cols []Vector
	// Time is the instant of each change. Its length is the batch's. Once rows are in order it never decreases.
	Time []Time
	// Diff is how many copies of each row come (positive) or go (negative). Empty means one comes.
	Diff []int64
	// Born ranks rows by when they leave a window: the time a row was stamped with, which for a late row is
	// before its Time, or its number in a ROWS window. A removal repeats its row's. Empty means Time.
	Born []Time

	loan  *Loan // that texts point into, or nil
	share int
}

// NewBatch returns an empty batch with columns of the given types.
func NewBatch(types []Type) *Batch {
	b := &Batch{Cols: make([]Vector, len(types))}
	for i, t := range types {
		b.Cols[i].Type = t
	}
	return b
}

// Types returns the type of each column.
func (b *Batch) Types() []Type {
	types := make([]Type, len(b.Cols))
	for i := range b.Cols {
		types[i] = b.Cols[i].Type
	}
	return types
}

// Len returns the number of rows.
func (b *Batch) Len() int { return len(b.Time) }

// DiffAt returns the diff of row i.
func (b *Batch) DiffAt(i int) int64 {
	if len(b.Diff) == 0 {
		return 1
	}
	return b.Diff[i]
}

// Births returns Born, with an entry for each row.
func (b *Batch) Births() []Time {
	if len(b.Born) == 0 {
		return b.Time
	}
	return b.Born
}

// Before returns the number of rows earlier than t. The batch must be in time order.
func (b *Batch) Before(t Time) int {
	n, _ := slices.BinarySearch(b.Time, t)
	return n
}

// Reset makes b n rows long, with arbitrary values and times, and no Diff or Born.
func (b *Batch) Reset(n int) {
	for i := range b.Cols {
		b.Cols[i].Reset(n)
	}
	if b.loan != nil {
		b.loan.Release()
		b.loan, b.share = nil, 0
	}
	b.Time, b.Diff, b.Born = Sized(b.Time, n), b.Diff[:0], b.Born[:0]
}

// Slice makes view a read-only view of rows [from, to) of b, and returns it. View may be b.
func (b *Batch) Slice(view *Batch, from, to int) *Batch {
	view.Cols = Sized(view.Cols, len(b.Cols))
	for i := range b.Cols {
		view.Cols[i] = b.Cols[i].Slice(from, to)
	}
	view.Time, view.Diff, view.Born = cut(b.Time, from, to), cut(b.Diff, from, to), cut(b.Born, from, to)
	return view
}

// Append adds all of src. Texts still point where they did.
func (b *Batch) Append(src *Batch) {
	for i := range b.Cols {
		b.Cols[i].Append(&src.Cols[i])
	}
	b.appendStamps(src, src.Len(), func(dst, src []int64) { copy(dst, src) })
}

// AppendRows adds the given rows of src, in that order. Texts still point where they did.
func (b *Batch) AppendRows(src *Batch, rows []int32) {
	for i := range b.Cols {
		b.Cols[i].AppendRows(&src.Cols[i], rows)
	}
	b.appendStamps(src, len(rows), func(dst, src []int64) { Gather(dst, src, rows) })
}

// appendStamps extends Time, Diff and Born by n rows, spelling out a default only when one side departs from it.
func (b *Batch) appendStamps(src *Batch, n int, move func(dst, src []int64)) {
	at := b.Len()
	if had := len(b.Born); had+len(src.Born) > 0 {
		b.Born = Sized(b.Born, at+n)
		copy(b.Born[had:at], b.Time[had:])
		move(b.Born[at:], src.Births())
	}
	if had := len(b.Diff); had+len(src.Diff) > 0 {
		b.Diff = Sized(b.Diff, at+n)
		Fill(b.Diff[had:at], 1)
		if len(src.Diff) > 0 {
			move(b.Diff[at:], src.Diff)
		} else {
			Fill(b.Diff[at:], 1)
		}
	}
	b.Time = Sized(b.Time, at+n)
	move(b.Time[at:], src.Time)
}

// Pick makes b the given rows of src, and returns it. Texts still point where they did.
func (b *Batch) Pick(src *Batch, rows []int32) *Batch {
	b.Reset(0)
	b.AppendRows(src, rows)
	return b
}

// Keep adds all of src, texts included, so that b depends on nothing else.
func (b *Batch) Keep(src *Batch) {
	at := b.Len()
	b.Append(src)
	b.Own(at)
}

// Own copies the texts of the rows from the given one on into b's own arenas.
func (b *Batch) Own(from int) {
	for i := range b.Cols {
		b.Cols[i].Own(from)
	}
}

// Bytes returns the memory that b holds.
func (b *Batch) Bytes() int {
	n := b.share + 8*(cap(b.Time)+cap(b.Diff)+cap(b.Born))
	for i := range b.Cols {
		n += b.Cols[i].Bytes()
	}
	return n
}
