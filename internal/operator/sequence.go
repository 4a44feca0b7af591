package operator

import (
	"slices"
	"sort"

	"github.com/weir-dsms/weir/internal/state"
)

// A sequence is the rows of each partition by position. Positions count rows that have been dropped, too.
type sequence interface {
	size(partition state.Addr) int64
	at(partition state.Addr, position int64) state.Addr
	// after is at for the position after that of a known record.
	after(partition, record state.Addr, position int64) state.Addr
	// seek returns the first position that before does not hold for. It is near hint, and not before it if rows only
	// come at the end.
	seek(partition state.Addr, hint int64, before func(record state.Addr, key int64) bool) int64
}

// inTrees is the sequence of partitions in which rows may come and go anywhere.
type inTrees struct{ *partitions }

func (s inTrees) size(partition state.Addr) int64 { return s.forest.Len(*s.tree(partition)) }

func (s inTrees) at(partition state.Addr, position int64) state.Addr {
	return s.forest.Nth(*s.tree(partition), position)
}

func (s inTrees) after(_, record state.Addr, _ int64) state.Addr { return s.forest.Next(record) }

func (s inTrees) seek(partition state.Addr, _ int64, before func(state.Addr, int64) bool) int64 {
	_, position := s.forest.Seek(*s.tree(partition), before)
	return position
}

// inRings is the sequence of partitions whose rows come at the end and are dropped from the front, but for the
// first few, which are spared.
type inRings struct {
	*partitions
	ringAt state.Addr
	spared int64
	moving []state.Addr
}

// A ring has a power of two of slots, in the block that takes the place of its partition's tree.
type ring struct{ slots, rows, dropped int64 }

func (s *inRings) ring(partition state.Addr) *ring {
	return state.At[ring](&s.heap, partition+s.ringAt)
}

func (s *inRings) size(partition state.Addr) int64 { return s.ring(partition).rows }

// slot returns the place of a position. The spared rows lie just before the first one that has not been dropped.
func (s *inRings) slot(partition state.Addr, position int64) *int64 {
	r := s.ring(partition)
	if position < s.spared {
		position += r.dropped
	}
	return s.heap.Word(*s.tree(partition) + state.Addr(position&(r.slots-1)))
}

func (s *inRings) at(partition state.Addr, position int64) state.Addr {
	return state.Addr(*s.slot(partition, position))
}

func (s *inRings) after(partition, _ state.Addr, position int64) state.Addr {
	return s.at(partition, position+1)
}

func (s *inRings) seek(partition state.Addr, hint int64, before func(state.Addr, int64) bool) int64 {
	r := s.ring(partition)
	isBefore := func(position int64) bool {
		record := s.at(partition, position)
		return before(record, *s.forest.Key(record))
	}
	if r.dropped > 0 {
		hint = max(hint, s.spared+r.dropped)
	}
	stride := int64(1)
	for ; hint+stride <= r.rows && isBefore(hint+stride-1); stride *= 2 {
		hint += stride
	}
	return hint + int64(sort.Search(int(min(stride-1, r.rows-hint)), func(i int) bool { return !isBefore(hint + int64(i)) }))
}

func (s *inRings) add(partition, record state.Addr) {
	r := s.ring(partition)
	if r.rows-r.dropped == r.slots {
		s.resize(partition, max(2, 2*r.slots))
	}
	*s.slot(partition, r.rows) = int64(record)
	r.rows++
}

func (s *inRings) resize(partition state.Addr, slots int64) {
	r, block := s.ring(partition), s.tree(partition)
	var moved state.Addr
	if slots > 0 {
		moved = s.heap.Alloc(int(slots))
	}
	for i := r.dropped; i < r.rows && slots > 0; i++ {
		*s.heap.Word(moved + state.Addr(i&(slots-1))) = *s.heap.Word(*block + state.Addr(i&(r.slots-1)))
	}
	if *block != 0 {
		s.heap.Free(*block, int(r.slots))
	}
	*block, r.slots = moved, slots
}

// sortFrom puts the rows from a position on, which came in one instant, in order.
func (s *inRings) sortFrom(partition state.Addr, from int64) {
	size := s.size(partition)
	if size-from < 2 {
		return
	}
	s.moving = s.moving[:0]
	for position := from; position < size; position++ {
		s.moving = append(s.moving, s.at(partition, position))
	}
	slices.SortFunc(s.moving, s.compareBy)
	for i, record := range s.moving {
		*s.slot(partition, from+int64(i)) = int64(record)
	}
}

// dropBefore lets go of the rows before a position.
func (s *inRings) dropBefore(partition state.Addr, position int64) {
	r := s.ring(partition)
	for ; s.spared+r.dropped < position; r.dropped++ {
		s.dead = append(s.dead, s.at(partition, s.spared+r.dropped))
		for i := r.dropped + s.spared; i > r.dropped; i-- {
			block := *s.tree(partition)
			*s.heap.Word(block + state.Addr(i&(r.slots-1))) = *s.heap.Word(block + state.Addr((i-1)&(r.slots-1)))
		}
	}
	if r.slots > 32 && r.rows-r.dropped < r.slots/4 {
		s.resize(partition, r.slots/2)
	}
}

// dropAll empties a partition in which no row is spared.
func (s *inRings) dropAll(partition state.Addr) {
	s.dropBefore(partition, s.size(partition))
	s.resize(partition, 0)
}
