package operator

import (
	"github.com/weir-dsms/weir/internal/column"
)

// Shift moves rows one tick forward, or some back.
//
// A result at a boundary is what stood one tick before it. So operators work towards those last ticks, and a shift
// forward then gives their rows the boundary's time. A shift back lets such rows count in the period that they close.
type Shift struct {
	// From has the only instants that rows come at, to shift them forward. Without it they go Back.
	From Schedule
	Back column.Time
}

type shift struct {
	Shift
	stateless
	out   Receiver
	by    column.Time
	view  column.Batch
	times []column.Time
}

// Start implements Spec.
func (s Shift) Start(_ Env, out Receiver) Operator {
	return &shift{Shift: s, out: out, by: int64(column.Bit(s.From.Next != nil)) - s.Back}
}

func (s *shift) Push(b *column.Batch) error {
	s.times = shifted(s.times, b.Time, s.by)
	s.view = column.Batch{Cols: b.Cols, Time: s.times, Diff: b.Diff}
	return s.out.Push(&s.view)
}

func (s *shift) Advance(h Heartbeat) error {
	// Between boundaries the frontier stays, because the clock has not come further.
	if f := h.Frontier; f != column.Dawn && f != column.Never && (s.by < 0 || s.From.Next(f-1) == f-1) {
		h.Frontier += s.by
	}
	return s.out.Advance(h)
}

func shifted(dst, times []column.Time, by column.Time) []column.Time {
	dst = column.Sized(dst, len(times))
	for i, t := range times {
		dst[i] = t + by
	}
	return dst
}
