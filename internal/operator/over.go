package operator

import (
	"cmp"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// Over adds a column for each of some window functions that share an ordering.
//
// A change can only affect the rows within its functions' reach, so at the end of each instant those are evaluated
// again, in order, and the ones whose results differ are given. Each frame's aggregates cover a stretch of the partition
// that slides from one row's frame to the next, so a row at the end of a stream costs one step in and one out.
type Over struct {
	Ordering
	Functions []WindowFunction
	// Streaming says that rows come in order and no function looks ahead. Then rows that no later one can reach are dropped.
	Streaming bool
	// Linger, if not 0, is how long after its last row a streaming partition can matter.
	Linger column.Time
}

type over struct {
	*partitions
	reviser
	sequence
	// rings is the sequence, if rows are streaming.
	rings      *inRings
	spec       Over
	frames     []*frame
	reach      reach
	progressAt state.Addr
	// anchors are rows that came in the open instant, or were next to one that went; gone are those that went.
	// If rows are streaming, a partition's first new row is enough.
	anchors, gone []state.Addr
	stretches     []stretch
	lingering     state.Deadlines
	sought        sought
	beforeSought  func(state.Addr, int64) bool
	pending       evaluations
	part          column.Batch
}

// progress is how far a streaming partition has come.
type progress struct {
	evaluated int64 // rows
	deadline  column.Time
	queued    bool
}

// A stretch is the positions [from, to) of a partition.
type stretch struct {
	partition state.Addr
	from, to  int64
}

// Start implements Spec.
func (s Over) Start(env Env, out Receiver) Operator {
	o := &over{partitions: newPartitions(s.Ordering, env), spec: s}
	o.progressAt = o.table.Reserve(state.WordsOf[progress]())
	// The last result is 1 while the row is there.
	types := append(slices.Clone(env.Output[len(env.Input):]), column.Int)
	given := state.NewLayout(&o.heap, types, o.rowWords)
	o.reserve(given.Words())
	o.reviser = newReviser(env, out, o.rows, given, types, len(s.Functions), len(s.Functions))
	o.prepare(env, types)
	o.beforeSought = o.sought.follows
	if o.sequence = (inTrees{o.partitions}); s.Streaming {
		o.rings = &inRings{partitions: o.partitions, ringAt: o.table.Reserve(state.WordsOf[ring]()), spared: o.reach.head}
		o.sequence = o.rings
	}
	return o
}

func (o *over) progress(partition state.Addr) *progress {
	return state.At[progress](&o.heap, partition+o.progressAt)
}

func (o *over) Push(b *column.Batch) error {
	err := o.pushForgetting(o, b, &o.part, o.startAfresh)
	if err == nil {
		err = o.tidy(o.open)
	}
	return err
}

func (o *over) insert(partition state.Addr, cols []column.Vector, row int) {
	record := o.store(partition, cols, row)
	if o.rings == nil {
		o.forest.Insert(o.tree(partition), record, o.compareBy)
		o.anchors = append(o.anchors, record)
		o.slip(record, 1)
		return
	}
	if o.progress(partition).evaluated == o.rings.size(partition) {
		o.anchors = append(o.anchors, record)
	}
	if o.rings.add(partition, record); o.spec.Linger > 0 {
		o.linger(partition)
	}
}

func (o *over) linger(partition state.Addr) {
	p := o.progress(partition)
	if p.deadline = addClamped(o.open, o.spec.Linger); !p.queued {
		p.queued = true
		o.lingering.Add(p.deadline, partition)
	}
}

func (o *over) remove(partition, record state.Addr) {
	o.slip(record, -1)
	for _, neighbour := range [2]state.Addr{o.forest.Previous(record), o.forest.Next(record)} {
		if neighbour != 0 {
			o.anchors = append(o.anchors, neighbour)
		}
	}
	if o.forest.Remove(o.tree(partition), record); *o.tree(partition) == 0 {
		o.idle = append(o.idle, partition)
	}
	o.gone = append(o.gone, record)
}

// slip keeps each frame on its rows when one comes or goes.
func (o *over) slip(record state.Addr, diff int64) {
	if len(o.frames) == 0 {
		return
	}
	partition, position := o.partitionOf(record), o.forest.Position(record)
	for _, f := range o.frames {
		switch c := f.cover(partition); {
		case position < c.from:
			c.from, c.to = c.from+diff, c.to+diff
		case position < c.to:
			c.to += diff
			f.step(partition, record, position, diff)
		}
	}
}

func (o *over) close() error {
	if o.rings != nil {
		return o.closeStreaming()
	}
	o.stretches = o.stretches[:0]
	for _, record := range o.anchors {
		if o.forest.Holds(record) {
			o.stretches = append(o.stretches, o.affected(record))
		}
	}
	slices.SortFunc(o.stretches, func(a, b stretch) int {
		return cmp.Or(cmp.Compare(a.partition, b.partition), cmp.Compare(a.from, b.from))
	})
	for i := 0; i < len(o.stretches); {
		s := o.stretches[i]
		for i++; i < len(o.stretches) && o.stretches[i].partition == s.partition && o.stretches[i].from <= s.to; i++ {
			s.to = max(s.to, o.stretches[i].to)
		}
		if err := o.evaluate(s); err != nil {
			return err
		}
	}
	// Only now does each frame cover rows that were there together.
	for _, record := range o.gone {
		o.retire(record)
	}
	o.anchors, o.dead, o.gone = o.anchors[:0], append(o.dead, o.gone...), o.gone[:0]
	return nil
}

// closeStreaming evaluates the new rows, and drops those that no later row can reach.
func (o *over) closeStreaming() error {
	for _, record := range o.anchors {
		partition := o.partitionOf(record)
		p, size := o.progress(partition), o.rings.size(partition)
		o.rings.sortFrom(partition, p.evaluated)
		if err := o.evaluate(stretch{partition, p.evaluated, size}); err != nil {
			return err
		}
		needed := size - max(1, o.reach.rowsBack)
		for _, f := range o.frames {
			c := f.cover(partition)
			if needed = min(needed, c.to); !f.Start.Unbounded {
				needed = min(needed, c.from)
			}
		}
		if o.reach.byValue {
			// The last row before the furthest edge may be the end of a frame.
			needed = min(needed, o.seekValue(o.at(partition, size-1), o.reach.furthest, false, 0)-1)
		}
		p.evaluated = size
		o.rings.dropBefore(partition, needed)
	}
	o.anchors = o.anchors[:0]
	return nil
}

// tidy frees what has gone, after the output that points at it.
func (o *over) tidy(now column.Time) error {
	for partition, due := o.lingering.Due(now); partition != 0; partition, due = o.lingering.Due(now) {
		if p := o.progress(partition); p.deadline > due {
			o.lingering.Add(p.deadline, partition)
		} else {
			o.abandon(partition)
		}
	}
	if err := o.flush(); err != nil {
		return err
	}
	for _, record := range o.dead {
		o.given.Release(record)
		o.free(record)
	}
	o.dead = o.dead[:0]
	o.deleteIdle(func(state.Addr) bool { return len(o.gone) > 0 })
	return nil
}

// abandon empties a partition that no later row can reach.
func (o *over) abandon(partition state.Addr) {
	for _, f := range o.frames {
		end := f.cover(partition).to
		o.slide(f, partition, end, end)
	}
	o.rings.dropAll(partition)
	o.idle = append(o.idle, partition)
}

func (o *over) Advance(h Heartbeat) error {
	if _, err := o.advance(o, h); err != nil {
		return err
	}
	if err := o.tidy(min(h.Frontier, o.open)); err != nil {
		return err
	}
	return o.out.Advance(h)
}

func (o *over) Visit(v *state.Visitor) {
	o.partitions.Visit(v)
	state.Slice(v, &o.anchors)
	state.Slice(v, &o.gone)
	o.lingering.Visit(v)
	for _, f := range o.frames {
		f.set.Visit(v)
	}
}
