package dataflow

import (
	"sync"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/operator"
)

// An Edge carries rows from every shard of a stage, or from a source, to every shard of another stage.
// Rows may be sent in any order; the receiver holds each until a heartbeat has reached its time.
type Edge struct {
	Types   []column.Type
	Senders int
	// Keys are the columns whose hash picks a row's shard. With none, every shard gets every row.
	Keys []int
	// Side leads to the second input of the stage's first step.
	Side bool
	// Timeless stamps every row with the Finale, and hands it on at once.
	Timeless bool
	// Period, if not nil, gives the first and last instants of the period that t is in. Rows are stamped with the first,
	// so nearly all are in order already. That may be behind the frontier, which only a tally of those periods can take.
	Period func(t column.Time) (first, last column.Time)
	Stats  Stats

	seed   uint64
	queues [][]*Queue[message] // by receiver, then sender
	spare  sync.Pool
}

// A Signal is what follows the rows of a message.
type Signal struct {
	operator.Heartbeat
	// Barrier asks each stage to add its state to a snapshot, once it has had this from all its inputs.
	Barrier *Snapshot
	// Closed says that nothing more will come.
	Closed bool
}

type message struct {
	rows *column.Batch // owned by the message, or nil
	Signal
}

// queueLength is enough for a sender and a receiver to run at once despite uneven messages.
const queueLength = 4

func (e *Edge) connect(s *Scheduler, receivers int, seed uint64) {
	e.seed, e.queues = seed, make([][]*Queue[message], receivers)
	e.spare.New = func() any { return column.NewBatch(e.Types) }
	for r := range e.queues {
		for range e.Senders {
			e.queues[r] = append(e.queues[r], newElasticQueue[message](s, queueLength))
		}
	}
}

// A Parcel is rows bound for an edge, split by shard.
type Parcel struct {
	edge    *Edge
	batches []*column.Batch
	most    int // rows in any of them
	keys    []column.Vector
	hashes  []uint64
	rows    [][]int32
	// loan, if not nil, has texts that are not copied yet, of lent bytes in all.
	loan *column.Loan
	lent int
}

// NewParcel returns an empty parcel.
func (e *Edge) NewParcel() *Parcel {
	return &Parcel{edge: e, batches: make([]*column.Batch, len(e.queues)), rows: make([][]int32, len(e.queues))}
}

// Borrow lets the rows that are added point into l, until Settle.
func (p *Parcel) Borrow(l *column.Loan) { p.loan, p.lent = l, 0 }

// Settle makes the rows keep the borrowed buffer if they use much of it, and copies their texts otherwise.
func (p *Parcel) Settle() {
	const mostWaste = 4
	size := len(p.loan.Buffer)
	for _, b := range p.batches {
		switch {
		case b == nil || p.lent == 0:
		case p.lent*mostWaste >= size:
			b.Hold(p.loan, size/len(p.batches))
		default:
			b.OwnInside(p.loan)
		}
	}
	p.loan = nil
}

// Add copies the rows of b.
func (p *Parcel) Add(b *column.Batch) {
	spread := len(p.edge.Keys) > 0 && len(p.batches) > 1
	if spread {
		p.split(b)
	}
	for shard, dst := range p.batches {
		if spread && len(p.rows[shard]) == 0 {
			continue
		}
		if dst == nil {
			dst = p.edge.spare.Get().(*column.Batch)
			p.batches[shard] = dst
		}
		at := dst.Len()
		if spread && len(p.rows[shard]) < b.Len() {
			dst.AppendRows(b, p.rows[shard])
		} else {
			dst.Append(b)
		}
		if p.loan != nil {
			p.lent += dst.OwnOutside(p.loan, at)
		} else {
			dst.Own(at)
		}
		if p.edge.Timeless {
			column.Fill(dst.Time[at:], operator.Finale)
			dst.Born = dst.Born[:0]
		} else if p.edge.Period != nil {
			p.coarsen(dst.Time[at:])
		}
		p.most = max(p.most, dst.Len())
	}
}

func (p *Parcel) coarsen(times []column.Time) {
	first, last := column.Never, column.Dawn
	for i, t := range times {
		if t < first || t > last {
			first, last = p.edge.Period(t)
		}
		times[i] = first
	}
}

// split picks shards by the top half of the hash, because tables use the bottom half.
func (p *Parcel) split(b *column.Batch) {
	p.keys = p.keys[:0]
	for _, c := range p.edge.Keys {
		p.keys = append(p.keys, b.Cols[c])
	}
	p.hashes = column.Sized(p.hashes, b.Len())
	if column.Uniform(p.keys) {
		column.Hash(p.hashes[:1], p.keys, p.edge.seed)
		column.Fill(p.hashes, p.hashes[0])
	} else {
		column.Hash(p.hashes, p.keys, p.edge.seed)
	}
	if len(p.rows) == 2 {
		// Two cursors stay in registers, which makes this three times as fast as the general case.
		low, high, highs := column.Sized(p.rows[0], b.Len()), column.Sized(p.rows[1], b.Len()), 0
		for i, h := range p.hashes {
			low[i-highs], high[highs] = int32(i), int32(i)
			highs += int(h >> 63)
		}
		p.rows[0], p.rows[1] = low[:b.Len()-highs], high[:highs]
		return
	}
	for shard := range p.rows {
		p.rows[shard] = p.rows[shard][:0]
	}
	for i, h := range p.hashes {
		shard := h >> 32 * uint64(len(p.rows)) >> 32
		p.rows[shard] = append(p.rows[shard], int32(i))
	}
}

// Restamp adds ticks to the time of every row, and then raises it to least.
func (p *Parcel) Restamp(ticks, least column.Time) {
	for _, b := range p.batches {
		if b != nil && !p.edge.Timeless {
			for i, t := range b.Time {
				b.Time[i] = max(t+ticks, least)
			}
		}
	}
}

// Empty reports whether p has no rows.
func (p *Parcel) Empty() bool { return p.most == 0 }

// Discard empties p.
func (p *Parcel) Discard() {
	for shard, b := range p.batches {
		if p.batches[shard] = nil; b != nil {
			b.Reset(0)
			p.edge.spare.Put(b)
		}
	}
	p.most = 0
}

// Send empties p into the edge. Every shard gets the signal, even if it has no rows.
func (p *Parcel) Send(t *Task, sender int, signal Signal) error {
	p.most = 0
	for shard, b := range p.batches {
		p.batches[shard] = nil
		if err := p.edge.queues[shard][sender].Put(t, message{b, signal}); err != nil {
			return err
		}
	}
	return nil
}

// An outlet ends a shard's chain.
type outlet struct {
	task   *Task
	parcel *Parcel
	sender int
	limit  int
	sent   operator.Heartbeat
}

func (o *outlet) Push(b *column.Batch) error {
	if o.parcel.Add(b); o.parcel.most < o.limit {
		return nil
	}
	h := o.sent
	if last := b.Time[b.Len()-1]; !o.parcel.edge.Timeless {
		h.Frontier = max(h.Frontier, last)
	}
	return o.Advance(h)
}

func (o *outlet) Advance(h operator.Heartbeat) error {
	if h.Frontier = max(h.Frontier, o.sent.Frontier); h == o.sent && o.parcel.Empty() {
		return nil
	}
	o.sent = h
	return o.parcel.Send(o.task, o.sender, Signal{Heartbeat: h})
}
