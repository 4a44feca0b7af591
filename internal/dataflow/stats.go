package dataflow

import (
	"sync/atomic"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/state"
)

// Stats are a step's totals over its shards.
type Stats struct {
	// Rows is how many it gave.
	Rows atomic.Int64
	// Nanos is the time spent in the step itself.
	Nanos atomic.Int64
	// PeakBytes adds up the most state that each shard held.
	PeakBytes atomic.Int64
}

// A counter stands after a step.
type counter struct {
	operator.Receiver
	stats *Stats
}

func (c counter) Push(b *column.Batch) error {
	c.stats.Rows.Add(int64(b.Len()))
	return c.Receiver.Push(b)
}

// A probe stands before a step, and times it.
type probe struct {
	next   operator.Receiver
	holder state.Holder // or nil
	stats  *Stats
	// spent is the time that the chain's probes have accounted for, so each can leave out that of the steps after it.
	spent *time.Duration
	peak  int
}

func (p *probe) Push(b *column.Batch) error {
	defer p.measure(time.Now(), *p.spent)
	return p.next.Push(b)
}

func (p *probe) PushBoth(main, side *column.Batch) error {
	defer p.measure(time.Now(), *p.spent)
	return p.next.(operator.Binary).PushBoth(main, side)
}

func (p *probe) Advance(h operator.Heartbeat) error {
	defer p.measure(time.Now(), *p.spent)
	return p.next.Advance(h)
}

func (p *probe) measure(began time.Time, spentBefore time.Duration) {
	own := time.Since(began) - (*p.spent - spentBefore)
	*p.spent += own
	p.stats.Nanos.Add(int64(own))
	if p.holder != nil {
		p.stats.notePeak(&p.peak, p.holder)
	}
}

func (s *Stats) notePeak(peak *int, h state.Holder) {
	if bytes := state.Bytes(h); bytes > *peak {
		s.PeakBytes.Add(int64(bytes - *peak))
		*peak = bytes
	}
}
