package operator

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/state"
)

// Range is a time window: each row of a stream comes at its instant, and goes Size after it was born.
type Range struct {
	Size column.Time
	// Expiry, if not nil, gives that instant in place of Size. It never decreases.
	Expiry func(born column.Time) column.Time
	Stop   Stop
}

func (r Range) expiry(born column.Time) column.Time {
	if r.Expiry != nil {
		return r.Expiry(born)
	}
	return born + r.Size
}

func (r Range) lastInside(born column.Time) column.Time { return r.expiry(born) - 1 }

type rangeWindow struct {
	Range
	heap   state.Heap
	queue  *state.Queue // rows, with their Born for Time
	newest column.Time  // in the queue
	// agenda is the way out. It takes back the late rows, which would spoil the queue's order.
	agenda  *agenda
	merger  *order.Merger
	expired column.Batch
	picked  [2]*column.Batch
	rows    [2][]int32
}

// Start implements Spec.
func (r Range) Start(env Env, out Receiver) Operator {
	w := &rangeWindow{
		Range: r, newest: column.Dawn, agenda: newAgenda(env, r.Stop, out), merger: order.NewMerger(env.Input, env.BatchRows),
		picked: [2]*column.Batch{column.NewBatch(env.Input), column.NewBatch(env.Input)},
	}
	w.queue = state.NewQueue(&w.heap, env.Input)
	return w
}

func (w *rangeWindow) Push(b *column.Batch) error {
	if len(b.Born) == 0 {
		w.queue.Append(b)
		w.newest = b.Time[b.Len()-1]
	} else if b = dropLate(b, w.picked[1], w.lastInside); b.Len() == 0 {
		return nil
	} else if err := w.keepLate(b); err != nil {
		return err
	}
	from, err := w.expire(b.Time[b.Len()-1]+1, b)
	if err != nil {
		return err
	}
	w.merger.Add(b, from, b.Len())
	return w.merger.Drain(w.agenda.Push)
}

// keepLate arranges the removal of rows that may have been born before their instant.
func (w *rangeWindow) keepLate(b *column.Batch) error {
	inOrder, stragglers := w.rows[0][:0], w.rows[1][:0]
	for i, born := range b.Born {
		if born >= w.newest {
			inOrder, w.newest = append(inOrder, int32(i)), born
		} else {
			stragglers = append(stragglers, int32(i))
		}
	}
	w.rows = [2][]int32{inOrder, stragglers}
	byBirth := column.Batch{Cols: b.Cols, Time: b.Born, Diff: b.Diff}
	w.queue.Append(w.picked[0].Pick(&byBirth, inOrder))
	return w.agenda.schedule(w.removals(w.picked[0].Pick(&byBirth, stragglers)))
}

// removals returns the changes that take back rows whose Time is their Born.
func (w *rangeWindow) removals(b *column.Batch) *column.Batch {
	e := &w.expired
	e.Cols, e.Born, e.Time, e.Diff = b.Cols, b.Time, shifted(e.Time, b.Time, w.Size), column.Sized(e.Diff, b.Len())
	for i, born := range b.Time[:b.Len()*column.Bit(w.Expiry != nil)] {
		e.Time[i] = w.Expiry(born)
	}
	column.Fill(e.Diff, -1)
	for i, copies := range b.Diff {
		e.Diff[i] = -copies
	}
	return e
}

// expire gives out the removals before an instant, each after the arrivals that precede it. It returns how many
// arrivals that was. Arrivals may be nil.
func (w *rangeWindow) expire(before column.Time, arrivals *column.Batch) (given int, err error) {
	for front := w.queue.Front(); front != nil && w.expiry(front.Time[0]) < before; front = w.queue.Front() {
		removals := w.removals(front)
		n := removals.Before(before)
		w.merger.Add(removals, 0, n)
		if arrivals != nil {
			earlier := arrivals.Before(removals.Time[n-1])
			w.merger.Add(arrivals, given, earlier)
			given = earlier
		}
		if err := w.merger.Drain(w.agenda.Push); err != nil {
			return 0, err
		}
		w.queue.Drop(n)
	}
	return given, nil
}

func (w *rangeWindow) Advance(h Heartbeat) error {
	if _, err := w.expire(w.Stop.horizon(h), nil); err != nil {
		return err
	}
	return w.agenda.Advance(h)
}

func (w *rangeWindow) Visit(v *state.Visitor) {
	v.Heap(&w.heap)
	w.queue.Visit(v)
	state.Value(v, &w.newest)
	w.agenda.Visit(v)
}

func (w *rangeWindow) Discard() { w.agenda.Discard() }
