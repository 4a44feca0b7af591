package operator

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// A Start gives the instant at which a query's clock starts, from the time of the first input row.
// Without one, time does not matter and things start at the Finale.
type Start func(first column.Time) column.Time

// at returns the start, or column.Never if that is not known yet.
func (start Start) at(h Heartbeat) column.Time {
	switch {
	case start == nil:
		return Finale
	case h.First == column.Never:
		return column.Never
	}
	return start(h.First)
}

// Default gives Row whenever, from the start on, its input has none. It is how count(*) of nothing is 0.
type Default struct {
	Row  []column.Vector
	From Start
}

type defaulter struct {
	Default
	defaultState
	out       Receiver
	row, part column.Batch
}

type defaultState struct {
	Rows int64 // in the input
	// Due is the instant at whose close the default row may have to come or go, or column.Never.
	Due            column.Time
	Started, Shown bool
}

// Start implements Spec.
func (d Default) Start(_ Env, out Receiver) Operator {
	return &defaulter{
		Default: d, defaultState: defaultState{Due: column.Never}, out: out,
		row: column.Batch{Cols: d.Row, Time: []column.Time{0}, Diff: []int64{0}},
	}
}

func (d *defaulter) Push(b *column.Batch) error {
	from := 0
	for i, t := range b.Time {
		if t > d.Due && d.Shown != (d.Rows == 0) {
			if err := d.pass(b, from, i); err != nil {
				return err
			}
			if err := d.toggle(); err != nil {
				return err
			}
			from = i
		}
		d.Rows, d.Due = d.Rows+b.DiffAt(i), t
	}
	return d.pass(b, from, b.Len())
}

func (d *defaulter) pass(b *column.Batch, from, to int) error {
	if from == to {
		return nil
	}
	return d.out.Push(b.Slice(&d.part, from, to))
}

func (d *defaulter) toggle() error {
	d.Shown = !d.Shown
	d.row.Time[0], d.row.Diff[0] = d.Due, int64(2*column.Bit(d.Shown)-1)
	return d.out.Push(&d.row)
}

func (d *defaulter) Advance(h Heartbeat) error {
	if start := d.From.at(h); start != column.Never && (!d.Started || d.From == nil) {
		d.Started, d.Due = true, start
	}
	if d.Due < h.Frontier && d.Shown != (d.Rows == 0) {
		if err := d.toggle(); err != nil {
			return err
		}
	}
	return d.out.Advance(h)
}

func (d *defaulter) Visit(v *state.Visitor) { state.Value(v, &d.defaultState) }
