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
	spec       Over
	frames     []*frame
	reach      reach
	progressAt state.Addr
	// anchors are rows that came in the open instant, or were next to one that went; gone are those that went.
	anchors, gone []state.Addr
	stretches     []stretch
	lingering     state.Deadlines
	pending       evaluations
	part          column.Batch
}

// progress is what a streaming partition remembers of the rows that it has dropped.
type progress struct {
	dropped  int64
	deadline column.Time
	queued   bool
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
	return o
}

func (o *over) progress(partition state.Addr) *progress {
	return state.At[progress](&o.heap, partition+o.progressAt)
}

// size, at and position count dropped rows too. The first few rows may have been spared.
func (o *over) size(partition state.Addr) int64 {
	return o.forest.Len(*o.tree(partition)) + o.progress(partition).dropped
}

func (o *over) at(partition state.Addr, position int64) state.Addr {
	if position >= o.reach.head {
		position -= o.progress(partition).dropped
	}
	return o.forest.Nth(*o.tree(partition), position)
}

func (o *over) absolute(partition state.Addr, position int64) int64 {
	if position >= o.reach.head {
		position += o.progress(partition).dropped
	}
	return position
}

func (o *over) position(record state.Addr) int64 {
	return o.absolute(o.partitionOf(record), o.forest.Position(record))
}

func (o *over) Push(b *column.Batch) error {
	err := o.pushForgetting(o, b, &o.part, o.startAfresh)
	if err == nil {
		err = o.tidy(o.open)
	}
	return err
}

func (o *over) insert(partition state.Addr, cols []column.Vector, row int) {
	if o.spec.Linger > 0 {
		o.linger(partition)
	}
	record := o.store(partition, cols, row)
	o.forest.Insert(o.tree(partition), record, o.compareBy)
	o.anchors = append(o.anchors, record)
	if !o.spec.Streaming {
		o.slip(record, 1)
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
	partition, position := o.partitionOf(record), o.position(record)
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
	for _, record := range o.gone {
		o.retire(record)
	}
	o.stretches = o.stretches[:0]
	for _, record := range o.anchors {
		if o.forest.Holds(record) {
			o.stretches = append(o.stretches, o.affected(record))
		}
	}
	o.anchors, o.dead, o.gone = o.anchors[:0], append(o.dead, o.gone...), o.gone[:0]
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
		if o.spec.Streaming {
			o.prune(s.partition)
		}
	}
	return nil
}

// prune drops the rows of a streaming partition that no later row can reach.
func (o *over) prune(partition state.Addr) {
	needed := o.size(partition) - max(1, o.reach.rowsBack)
	for _, f := range o.frames {
		c := f.cover(partition)
		if needed = min(needed, c.to); !f.Start.Unbounded {
			needed = min(needed, c.from)
		}
	}
	if o.reach.byValue {
		// The last row before the furthest edge may be the end of a frame.
		needed = min(needed, o.seekValue(o.last(partition), o.reach.furthest, false)-1)
	}
	for p, tree := o.progress(partition), o.tree(partition); o.reach.head+p.dropped < needed; p.dropped++ {
		record := o.forest.Nth(*tree, o.reach.head)
		o.forest.Remove(tree, record)
		o.dead = append(o.dead, record)
	}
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
	for tree := o.tree(partition); *tree != 0; {
		o.dead = append(o.dead, o.last(partition))
		o.forest.Remove(tree, o.last(partition))
	}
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
