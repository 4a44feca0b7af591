package operator

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// A backlog spares a join from indexing right rows that may expire before any left row asks for them, as when each
// minute's peak is joined back to that minute's rows. Indexing a row and forgetting it again costs as much as many
// scans, so while left rows are rare the right ones wait in a queue, which each left batch scans for its keys. Once
// the scans have cost what the index would have, the queue is emptied into it.
//
// All the waiting rows of a key reach the join together, oldest first and with their own times. So the join gives just
// what it would have, in the same order.
type backlog struct {
	*join
	seed  uint64
	queue *state.Queue // a row that has been given has 0 for its Diff
	backlogState

	asked        []bool // by some bits of a key's hash
	hashes       []uint64
	rows         []int32
	ones         []int64
	given        *column.Batch
	none         *column.Batch // of left rows
	keys, queued column.Batch
}

type backlogState struct {
	// Unasked is how many right rows have come since the last left one.
	Unasked int64
	// Credit is how many more rows may be scanned. Rows are queued while it is positive.
	Credit int64
	// Queued is the rows in the queue, and Audited how many there were at the last audit.
	Queued, Audited int64
	// Now is how far time has come. A row whose deadline is earlier is as good as gone.
	Now column.Time
}

const (
	// scansPerIndexing is on the low side, so that a backlog that turns out to be in vain has cost little.
	scansPerIndexing = 8
	askedBits        = 16
)

func newBacklog(j *join, env Env) *backlog {
	return &backlog{
		join: j, seed: env.Seed, backlogState: backlogState{Now: column.Dawn},
		queue: state.NewQueue(&j.heap, env.Side), given: column.NewBatch(env.Side), none: column.NewBatch(env.Input),
	}
}

func (b *backlog) PushBoth(left, right *column.Batch) error {
	if b.Unasked += int64(right.Len()); left.Len() > 0 {
		b.Unasked = 0
	}
	if b.Credit <= 0 && b.Unasked <= 2*int64(b.limit) {
		return b.join.PushBoth(left, right)
	}
	if b.enqueue(right); left.Len() == 0 {
		b.expire(right.Time[0])
		return b.audit()
	}
	if err := b.answer(left); err != nil || b.Credit > 0 {
		return err
	}
	return b.drain()
}

func (b *backlog) enqueue(right *column.Batch) {
	if b.queued = (column.Batch{Cols: right.Cols, Time: right.Time, Diff: right.Diff}); len(right.Diff) == 0 {
		b.ones = column.Ones(b.ones, right.Len())
		b.queued.Diff = b.ones
	}
	b.queue.Append(&b.queued)
	b.Queued += int64(right.Len())
	// Credit is capped so that a long quiet time does not pay for an endless run of scans.
	b.Credit = min(b.Credit+scansPerIndexing*int64(right.Len()), scansPerIndexing*int64(b.heap.InUse()/16))
}

// answer joins some left rows, with the waiting rows that may have their keys.
func (b *backlog) answer(left *column.Batch) error {
	b.asked = column.Sized(b.asked, 1<<askedBits)
	clear(b.asked)
	for _, hash := range b.hash(left, 0) {
		b.asked[hash>>(32-askedBits)&(1<<askedBits-1)] = true
	}
	b.given.Reset(0)
	for frame := range b.queue.Frames {
		b.Credit -= int64(frame.Len())
		b.take(frame, func(hash uint64) bool { return b.asked[hash>>(32-askedBits)&(1<<askedBits-1)] })
	}
	return b.join.PushBoth(left, b.given)
}

func (b *backlog) hash(rows *column.Batch, side int) []uint64 {
	b.hashes = column.Sized(b.hashes, rows.Len())
	column.Hash(b.hashes, pickColumns(&b.keys, rows, b.Sides[side].Keys).Cols, b.seed)
	return b.hashes
}

// take moves to given the rows of a frame that are still waiting and are wanted.
func (b *backlog) take(frame *column.Batch, wanted func(hash uint64) bool) {
	b.rows = b.rows[:0]
	for row, hash := range b.hash(frame, 1) {
		if wanted(hash) && frame.Diff[row] != 0 && b.Sides[1].deadline(frame.Cols, row) >= b.Now {
			b.rows = append(b.rows, int32(row))
		}
	}
	b.given.AppendRows(frame, b.rows)
	for _, row := range b.rows {
		frame.Diff[row] = 0
	}
}

// drain gives the join every row that is still waiting.
func (b *backlog) drain() error {
	for frame := b.queue.Front(); frame != nil; frame = b.queue.Front() {
		b.given.Reset(0)
		if b.take(frame, func(uint64) bool { return true }); b.given.Len() > 0 {
			if err := b.join.PushBoth(b.none, b.given); err != nil {
				return err
			}
		}
		b.queue.Drop(frame.Len())
	}
	b.Credit, b.Queued, b.Audited = 0, 0, 0
	return nil
}

// expire drops the oldest frames whose rows can all match nothing from now on.
func (b *backlog) expire(now column.Time) {
	b.Now = now
	for frame := b.queue.Front(); frame != nil; frame = b.queue.Front() {
		for row := frame.Len() - 1; row >= 0; row-- {
			if b.Sides[1].deadline(frame.Cols, row) >= now {
				return
			}
		}
		b.Queued -= int64(frame.Len())
		b.queue.Drop(frame.Len())
	}
}

// audit drains the queue if most of it has expired behind rows that have not. It looks each time the queue has doubled.
func (b *backlog) audit() error {
	if b.Audited = min(b.Audited, b.Queued); b.Queued <= 2*max(b.Audited, int64(b.limit)) {
		return nil
	}
	var live int64
	for frame := range b.queue.Frames {
		for row := range frame.Len() {
			live += int64(column.Bit(b.Sides[1].deadline(frame.Cols, row) >= b.Now))
		}
	}
	if b.Audited = b.Queued; 2*live < b.Queued {
		return b.drain()
	}
	return nil
}

func (b *backlog) Advance(h Heartbeat) error {
	b.expire(h.Frontier)
	return b.join.Advance(h)
}

func (b *backlog) Visit(v *state.Visitor) {
	b.join.Visit(v)
	b.queue.Visit(v)
	state.Value(v, &b.backlogState)
}
