package operator

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// Rows is a count window: the last Size rows of each partition, as of the last multiple of Slide rows.
// Each row of its input is one copy.
type Rows struct {
	Partition []int
	// Size is 0 for a window that rows never leave.
	Size, Slide int64
}

// A rowList is one partition's rows, oldest first, linked through their tags. Those up to number shown have entered
// the window, or been passed over; waiting is the first of the rest.
type rowList struct {
	head, tail, waiting   state.Addr
	arrived, shown, first int64 // row numbers from 0; first is the head's
}

type rowsWindow struct {
	Rows
	forward
	limit      int
	heap       state.Heap
	partitions *state.Table
	list       state.Addr
	layout     *state.Layout
	keys       column.Batch
	changes    *column.Batch
	records    []state.Addr // of changes
	dead       []state.Addr // to free once changes have been pushed
}

// Start implements Spec.
func (r Rows) Start(env Env, out Receiver) Operator {
	w := &rowsWindow{Rows: r, forward: forward{out}, limit: env.BatchRows, changes: column.NewBatch(env.Input)}
	w.partitions = state.NewTable(&w.heap, column.Select(env.Input, r.Partition), env.Seed)
	w.list = w.partitions.Reserve(state.WordsOf[rowList]())
	w.layout = state.NewLayout(&w.heap, env.Input, 0)
	return w
}

func (w *rowsWindow) Push(b *column.Batch) error {
	partitions, _ := w.partitions.Upsert(pickColumns(&w.keys, b, w.Partition).Cols, b.Len())
	for i, partition := range partitions {
		l := state.At[rowList](&w.heap, partition+w.list)
		w.add(l, b.Cols, i)
		if l.arrived-l.shown == w.Slide {
			if err := w.slide(l, b.Time[i]); err != nil {
				return err
			}
		}
	}
	return w.flush()
}

func (w *rowsWindow) add(l *rowList, cols []column.Vector, row int) {
	record := w.heap.Alloc(w.layout.Words())
	w.layout.Store(record, cols, row)
	if l.head == 0 {
		l.head = record
	} else {
		*w.layout.Tag(l.tail) = uint32(record)
	}
	if l.waiting == 0 {
		l.waiting = record
	}
	l.tail = record
	l.arrived++
}

// slide moves a partition's window up to its newest row.
func (w *rowsWindow) slide(l *rowList, now column.Time) (err error) {
	for w.Size > 0 && l.arrived-l.first > w.Size && err == nil {
		if l.first < l.shown {
			err = w.change(l.head, now, -1, l.first)
		} else {
			l.waiting, l.shown = w.next(l.waiting), l.shown+1
		}
		w.pop(l)
	}
	for ; l.waiting != 0 && err == nil; l.shown++ {
		record := l.waiting
		l.waiting = w.next(record)
		if err = w.change(record, now, 1, l.shown); w.Size == 0 {
			w.pop(l)
		}
	}
	return err
}

func (w *rowsWindow) next(record state.Addr) state.Addr { return state.Addr(*w.layout.Tag(record)) }

func (w *rowsWindow) pop(l *rowList) {
	w.dead = append(w.dead, l.head)
	l.head, l.first = w.next(l.head), l.first+1
}

func (w *rowsWindow) change(record state.Addr, now column.Time, diff, number int64) error {
	c := w.changes
	w.records, c.Time, c.Diff, c.Born = append(w.records, record), append(c.Time, now), append(c.Diff, diff), append(c.Born, number)
	if len(w.records) < w.limit {
		return nil
	}
	return w.flush()
}

func (w *rowsWindow) flush() (err error) {
	if len(w.records) > 0 {
		w.layout.Load(w.records, w.changes.Cols)
		if w.Size == 0 {
			w.changes.Diff, w.changes.Born = w.changes.Diff[:0], w.changes.Born[:0]
		}
		err = w.out.Push(w.changes)
	}
	for _, record := range w.dead {
		w.layout.Release(record)
		w.heap.Free(record, w.layout.Words())
	}
	w.changes.Reset(0)
	w.records, w.dead = w.records[:0], w.dead[:0]
	return err
}

func (w *rowsWindow) Visit(v *state.Visitor) {
	v.Heap(&w.heap)
	w.partitions.Visit(v)
}
