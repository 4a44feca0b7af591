package operator

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/timeline"
)

// An agenda holds changes for later instants, and slips each in among the rows that pass through when its time comes.
type agenda struct {
	*timeline.Timeline
	stop   Stop
	out    Receiver
	merger *order.Merger
}

func newAgenda(env Env, stop Stop, out Receiver) *agenda {
	return &agenda{
		Timeline: timeline.New(env.Output, env.BatchRows), stop: stop, out: out,
		merger: order.NewMerger(env.Output, env.BatchRows),
	}
}

// schedule takes changes in any order, none before the last row pushed.
func (a *agenda) schedule(b *column.Batch) error { return a.Add(b) }

func (a *agenda) Push(b *column.Batch) error {
	if a.Empty() {
		return a.out.Push(b)
	}
	given := 0
	err := a.Release(b.Time[b.Len()-1], func(due *column.Batch) error {
		earlier := b.Before(due.Time[due.Len()-1])
		a.merger.Add(due, 0, due.Len())
		a.merger.Add(b, given, earlier)
		given = earlier
		return a.merger.Drain(a.out.Push)
	})
	if err != nil {
		return err
	}
	a.merger.Add(b, given, b.Len())
	return a.merger.Drain(a.out.Push)
}

func (a *agenda) Advance(h Heartbeat) error {
	if horizon := a.stop.horizon(h); horizon != column.Dawn {
		if err := a.Release(horizon-1, a.out.Push); err != nil {
			return err
		}
	}
	return a.out.Advance(h)
}

func (a *agenda) Discard() { _ = a.Close() } // nothing in them is wanted
