package dataflow

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/state"
	"github.com/weir-dsms/weir/internal/timeline"
)

// A feed is what one shard has received from one sender, and not yet pushed.
type feed struct {
	edge  *Edge
	queue *Queue[message]
	Signal
	// rows are the earliest ones that the frontier has reached, or nil. The others wait in the timeline.
	rows       *column.Batch
	waiting    *timeline.Timeline
	rest, part column.Batch
	analyze    bool
	peak       int
}

func newFeed(e *Edge, queue *Queue[message], s Settings) *feed {
	f := &feed{edge: e, queue: queue, waiting: timeline.New(e.Types, s.BatchRows), analyze: s.Analyze}
	f.Heartbeat, f.waiting.Budget = operator.Unstarted, s.SortBudget
	return f
}

func (f *feed) halted() bool { return f.Closed || f.Barrier != nil }

func (f *feed) accept(m message) error {
	if err := f.detach(); err != nil {
		return err
	}
	if f.Signal = m.Signal; m.rows == nil {
		return nil
	}
	f.edge.Stats.Rows.Add(int64(m.rows.Len()))
	spare, err := f.waiting.Swap(m.rows)
	if f.edge.spare.Put(spare); f.analyze {
		f.edge.Stats.notePeak(&f.peak, f.waiting)
	}
	return err
}

// detach copies all the rows that are due out of the timeline, if some are at hand, so that it may be changed.
func (f *feed) detach() error {
	if f.rows == nil {
		return nil
	}
	due := column.NewBatch(f.edge.Types)
	due.Keep(f.rows)
	f.rows = due
	return f.waiting.Release(f.through(), func(b *column.Batch) error {
		due.Keep(b)
		return nil
	})
}

// through returns the last instant whose rows are due.
func (f *feed) through() column.Time {
	if f.edge.Timeless {
		return max(f.Frontier, operator.Finale)
	}
	return f.Frontier
}

func (f *feed) refill() (err error) {
	if f.rows == nil {
		f.rows, err = f.waiting.Next(f.through())
	}
	return err
}

// reach returns a time that no row after those at hand is before.
func (f *feed) reach() column.Time {
	if f.rows != nil {
		return f.rows.Time[f.rows.Len()-1]
	}
	return f.through()
}

// complete returns the last instant of which no row is still to come, after those at hand.
func (f *feed) complete() column.Time {
	if f.rows == nil && (f.Frontier == column.Never || f.Frontier == column.Dawn) {
		return f.Frontier
	}
	return f.reach() - 1
}

// take removes the rows at hand up to those of the given instant, and returns them; or nil.
func (f *feed) take(through column.Time) *column.Batch {
	b := f.rows
	if b == nil || b.Time[0] > through {
		return nil
	}
	if b.Time[b.Len()-1] <= through {
		f.rows = nil
		return b
	}
	n := b.Before(through + 1)
	b.Slice(&f.part, 0, n)
	f.rows = b.Slice(&f.rest, n, b.Len())
	return &f.part
}

func (f *feed) Visit(v *state.Visitor) {
	v.Fail(f.detach())
	if state.Value(v, &f.Heartbeat); f.rows == nil {
		f.rows = column.NewBatch(f.edge.Types)
	}
	if v.Batch(f.rows); f.rows.Len() == 0 {
		f.rows = nil
	}
	f.waiting.Visit(v)
}
