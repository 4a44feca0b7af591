package operator

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// Report maintains a grouping and gives all its groups at each scheduled instant: RSTREAM.
// With no When.Next it has a side input, and reports at each instant at which that has a row.
type Report struct {
	Grouping
	When Schedule
	// Bag gives each group as many times as it has rows, so that the result is the input relation itself.
	Bag bool
}

type report struct {
	contents
	when Schedule
	// ticks are the instants at which reports are owed, in order. A schedule only needs its next one here.
	ticks []column.Time
	part  column.Batch
}

// Start implements Spec.
func (s Report) Start(env Env, out Receiver) Operator {
	return &report{contents: newContents(s.Grouping, s.Bag, env, out), when: s.When}
}

func (r *report) PushBoth(main, side *column.Batch) error {
	for _, t := range side.Time {
		if len(r.ticks) == 0 || r.ticks[len(r.ticks)-1] < t {
			r.ticks = append(r.ticks, t)
		}
	}
	return r.Push(main)
}

func (r *report) Push(b *column.Batch) error {
	for from, to := 0, 0; from < b.Len(); from = to {
		if err := r.reportBefore(b.Time[from]); err != nil {
			return err
		}
		if len(r.ticks) == 0 && r.when.Next != nil {
			r.ticks = append(r.ticks, r.when.Next(b.Time[from]))
		}
		if to = b.Len(); len(r.ticks) > 0 {
			to = b.Before(r.ticks[0] + 1)
		}
		if _, err := r.apply(b.Slice(&r.part, from, to)); err != nil {
			return err
		}
	}
	return r.flush()
}

// reportBefore gives the reports owed before t. A schedule rests while there are no groups, so a gap costs nothing.
func (r *report) reportBefore(t column.Time) error {
	for len(r.ticks) > 0 && r.ticks[0] < t {
		if err := r.report(r.stamp); err != nil {
			return err
		}
		if r.when.Next != nil && len(r.list) > 0 {
			r.ticks[0] = r.when.Next(r.ticks[0] + 1)
		} else {
			r.ticks = r.ticks[1:]
		}
	}
	return nil
}

func (r *report) stamp(b *column.Batch, records []state.Addr) {
	b.Time = appendCopies(b.Time, r.ticks[0], len(records))
}

func (r *report) Advance(h Heartbeat) error {
	if err := r.reportBefore(r.when.Stop.horizon(h)); err != nil {
		return err
	}
	if err := r.flush(); err != nil {
		return err
	}
	return r.out.Advance(h)
}

func (r *report) Visit(v *state.Visitor) {
	r.contents.Visit(v)
	state.Slice(v, &r.ticks)
}
