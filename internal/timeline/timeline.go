// Package timeline holds rows until their time comes. It takes them in any order and gives them in time order,
// those of one instant in the order they were added.
//
// Rows are kept as sorted runs. Input in order extends one run, and goes out again without being copied. Past a
// budget the runs are merged into one on disk, so a shuffled input larger than memory is an external merge sort.
package timeline

import (
	"container/heap"
	"errors"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/state"
)

// DefaultBudget is the memory that a timeline uses before it turns to disk.
const DefaultBudget = 24 << 20

// A Timeline is a priority queue of rows.
type Timeline struct {
	// Budget is the most bytes of rows to keep in memory.
	Budget int

	types []column.Type
	limit int
	// inbox gathers small batches, so that each does not become a run.
	inbox      *column.Batch
	inboxLeast column.Time
	queue      runQueue
	newest     *run
	made       int        // runs so far
	bytes      int        // of the batches in runs
	files      []*runFile // all that are open, and some that were
	spare      []*column.Batch
	sorter     order.KeySorter
	keys       []int64
	rows       []int32
}

// New returns an empty timeline that gives batches of at most limit rows.
func New(types []column.Type, limit int) *Timeline {
	t := &Timeline{Budget: DefaultBudget, types: types, limit: limit, inbox: column.NewBatch(types), inboxLeast: column.Never}
	t.queue = t.newQueue()
	return t
}

// Empty reports whether t certainly has no rows.
func (t *Timeline) Empty() bool {
	return t.inbox.Len() == 0 && len(t.queue.runs)+len(t.queue.lent) == 0
}

// Add copies the rows of b. It ends the life of the batch that Next gave.
func (t *Timeline) Add(b *column.Batch) error {
	if b.Len() == 0 {
		return nil
	}
	t.inbox.Keep(b)
	t.inboxLeast = min(t.inboxLeast, slices.Min(b.Time))
	if t.inbox.Len() < max(t.limit, leastRun) {
		return nil
	}
	return t.seal()
}

// leastRun is the fewest rows that are worth a run of their own.
const leastRun = 256

// Swap is like Add for a batch that owns its texts. It may keep b, and returns an empty batch in its place.
func (t *Timeline) Swap(b *column.Batch) (*column.Batch, error) {
	if b.Len() < leastRun {
		defer b.Reset(0)
		return b, t.Add(b)
	}
	if err := t.seal(); err != nil {
		return b, err
	}
	return t.newBatch(), t.adopt(b)
}

func (t *Timeline) seal() error {
	b := t.inbox
	if b.Len() == 0 {
		return nil
	}
	t.inbox, t.inboxLeast = t.newBatch(), column.Never
	return t.adopt(b)
}

// settle ends the merge's round. Its rows that have not been given were taken from their runs, so they become a run
// of their own: the oldest, as they were to go out before all others.
func (t *Timeline) settle() error {
	if q := &t.queue; q.merging() {
		b := t.newBatch()
		b.Keep(q.round.Slice(&q.view, q.given, q.round.Len()))
		t.bytes, t.made = t.bytes+b.Bytes(), t.made+1
		// It may take the place of the newest run, if that is used up.
		t.newest, q.lent = nil, append(q.lent, q.newRun(-t.made, b))
	}
	return t.queue.reclaim()
}

func (t *Timeline) adopt(b *column.Batch) error {
	if err := t.settle(); err != nil {
		return err
	}
	if !slices.IsSorted(b.Time) {
		b = t.sorted(b)
	}
	t.bytes += b.Bytes()
	if r := t.newest; r != nil && len(r.batches) > 0 && r.last() <= b.Time[0] {
		r.batches = append(r.batches, b)
	} else {
		t.newest = t.queue.newRun(t.made, b)
		t.made++
		heap.Push(&t.queue.runs, t.newest)
	}
	if t.bytes > t.Budget {
		return t.spill()
	}
	return nil
}

func (t *Timeline) sorted(b *column.Batch) *column.Batch {
	t.keys, t.rows = append(t.keys[:0], b.Time...), order.Identity(t.rows, b.Len())
	t.sorter.Sort(t.keys, t.rows)
	sorted := t.newBatch().Pick(b, t.rows)
	sorted.TakeTexts(b)
	t.recycle(b)
	return sorted
}

func (t *Timeline) newBatch() *column.Batch {
	if len(t.spare) == 0 {
		return column.NewBatch(t.types)
	}
	b := t.spare[len(t.spare)-1]
	t.spare = t.spare[:len(t.spare)-1]
	return b
}

func (t *Timeline) recycle(b *column.Batch) {
	b.Reset(0)
	t.spare = append(t.spare, b)
}

func (t *Timeline) newQueue() runQueue {
	return runQueue{limit: t.limit, merger: order.NewMerger(t.types, t.limit), free: func(b *column.Batch) {
		t.bytes -= b.Bytes()
		t.recycle(b)
	}}
}

// Next removes some of the earliest rows, up to those of the given instant, and returns them; or nil if there are none.
// They last until the next call of any method. The instant may not go back, nor may rows be added before it.
func (t *Timeline) Next(through column.Time) (*column.Batch, error) {
	if t.inboxLeast <= through && !t.queue.merging() {
		if err := t.seal(); err != nil {
			return nil, err
		}
	}
	return t.queue.next(through)
}

// Release removes all rows up to those of the given instant, and passes them to push.
func (t *Timeline) Release(through column.Time, push func(*column.Batch) error) error {
	return drain(t.Next, through, push)
}

func drain(next func(column.Time) (*column.Batch, error), through column.Time, push func(*column.Batch) error) error {
	for {
		b, err := next(through)
		if b == nil || err != nil {
			return err
		}
		if err := push(b); err != nil {
			return err
		}
	}
}

// Close lets go of the files of a timeline that still has rows. It may not be used again.
func (t *Timeline) Close() (err error) {
	for _, f := range t.files {
		err = errors.Join(err, f.close())
	}
	t.files = nil
	return err
}

// Visit shows v the rows.
func (t *Timeline) Visit(v *state.Visitor) {
	more := true
	switch {
	case v.Restoring():
		b := column.NewBatch(t.types)
		for state.Value(v, &more); more && !v.Failed(); state.Value(v, &more) {
			v.Batch(b)
			v.Fail(t.Add(b))
		}
	case v.Saving():
		save := func(b *column.Batch) {
			state.Value(v, &more)
			v.Batch(b)
		}
		v.Fail(t.settle())
		for _, r := range byAge(slices.Clone(t.queue.runs)) {
			v.Fail(r.each(t.types, save))
		}
		save(t.inbox)
		more = false
		state.Value(v, &more)
	default:
		v.Measure(t.bytes + t.inbox.Bytes())
	}
}
