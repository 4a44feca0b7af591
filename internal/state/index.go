package state

import (
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
)

// An index files slots under 32-bit hashes, by extendible hashing. The top bits of a hash pick a segment, which is one
// page probed linearly from the low bits. A full segment splits alone, so growth never stalls a batch for longer
// than it takes to copy a page.
//
// Until the first split the only segment is smaller than a page, and doubles.
type index[S slot] struct {
	heap      *Heap
	directory []Addr // the segment for each value of a hash's top Depth bits
	segments  []segmentInfo
	indexRoots
	moving []S
}

// A slot's first word is zero if it is free. Otherwise its top half is the hash, so splitting and probing need nothing
// outside the index.
type slot interface{ [1]int64 | [2]int64 }

type indexRoots struct {
	Depth uint32
	Slots uint32 // in a segment
}

// segmentInfo is kept at the first directory position of its segment. Depth is kept at all of them.
type segmentInfo struct {
	Depth, Count uint32
}

const firstSlots = 16

func headOf(hash, rest uint32) int64 { return int64(hash)<<32 | int64(rest) }

func hashOf(head int64) uint32 { return uint32(head >> 32) }

func (x *index[S]) segmentWords() int { return int(x.Slots) * WordsOf[S]() }

func (x *index[S]) reset() {
	x.indexRoots = indexRoots{Slots: firstSlots}
	x.directory = append(x.directory[:0], x.heap.Alloc(x.segmentWords()))
	x.segments = append(x.segments[:0], segmentInfo{})
}

func (x *index[S]) position(hash uint32) uint64 { return uint64(hash) >> ((32 - x.Depth) & 63) }

func (x *index[S]) segment(hash uint32) []S {
	return unsafe.Slice((*S)(unsafe.Pointer(x.heap.Word(x.directory[x.position(hash)]))), x.Slots)
}

// home returns the slot at which a probe for hash starts.
func (x *index[S]) home(hash uint32) Addr {
	return x.directory[x.position(hash)] + Addr(hash&(x.Slots-1))*Addr(unsafe.Sizeof(*new(S))/8)
}

// warm brings the slots for some hashes into the cache, unless the index is so small that they are there. It overwrites homes.
func (x *index[S]) warm(homes []Addr, hashes []uint64) {
	if x.Depth > 1 {
		for i, hash := range hashes {
			homes[i] = x.home(uint32(hash))
		}
		x.heap.Touch(homes, 0)
	}
}

// span returns the directory positions that share the segment of hash.
func (x *index[S]) span(hash uint32) (first, n uint64) {
	p := x.position(hash)
	n = 1 << (x.Depth - x.segments[p].Depth)
	return p &^ (n - 1), n
}

func (x *index[S]) insert(s S) {
	place(x.segment(hashOf(s[0])), s)
	x.filled(hashOf(s[0]))
}

// filled must follow the taking of a free slot. It may move every slot.
func (x *index[S]) filled(hash uint32) {
	first, _ := x.span(hash)
	// A small table is kept sparser, since then the first probe nearly always ends the search, which is easy to predict.
	sparseness := uint32(2 + 14*column.Bit(x.segmentWords() < pageWords))
	if x.segments[first].Count++; sparseness*x.segments[first].Count > x.Slots {
		x.grow(hash)
	}
}

func place[S slot](segment []S, s S) {
	mask := uint32(len(segment) - 1)
	p := hashOf(s[0]) & mask
	for segment[p][0] != 0 {
		p = (p + 1) & mask
	}
	segment[p] = s
}

// remove closes the gap by moving later slots back, so there are no tombstones to slow a table that churns.
func (x *index[S]) remove(s S) {
	hash := hashOf(s[0])
	segment, mask := x.segment(hash), x.Slots-1
	gap := hash & mask
	for segment[gap] != s {
		gap = (gap + 1) & mask
	}
	for p := (gap + 1) & mask; segment[p][0] != 0; p = (p + 1) & mask {
		if (p-hashOf(segment[p][0]))&mask >= (p-gap)&mask {
			segment[gap], gap = segment[p], p
		}
	}
	segment[gap][0] = 0
	first, _ := x.span(hash)
	x.segments[first].Count--
}

// grow doubles or splits the segment of hash.
func (x *index[S]) grow(hash uint32) {
	old := x.segment(hash)
	moving, n := column.Sized(x.moving, len(old)), 0
	for _, s := range old {
		moving[n] = s
		n += column.Bit(s[0] != 0)
	}
	if x.moving = moving; x.segmentWords() < pageWords {
		x.heap.Free(x.directory[0], x.segmentWords())
		x.Slots *= 2
		x.directory[0] = x.heap.Alloc(x.segmentWords())
		for _, s := range moving[:n] {
			place(x.segment(0), s)
		}
		return
	}
	clear(old)
	x.split(hash, moving[:n])
}

// split gives the upper half of an emptied segment's hashes a segment of their own, and files its slots again.
func (x *index[S]) split(hash uint32, slots []S) {
	if _, n := x.span(hash); n == 1 {
		x.directory, x.segments = doubled(x.directory), doubled(x.segments)
		x.Depth++
	}
	first, n := x.span(hash)
	depth, upper := x.segments[first].Depth+1, first+n/2
	column.Fill(x.segments[first:first+n], segmentInfo{Depth: depth})
	column.Fill(x.directory[upper:first+n], x.heap.Alloc(pageWords))
	bit := uint32(1) << (32 - depth)
	halves, uppers := [2][]S{x.segment(hash &^ bit), x.segment(hash | bit)}, 0
	for _, s := range slots {
		half := column.Bit(hashOf(s[0])&bit != 0)
		place(halves[half], s)
		uppers += half
	}
	x.segments[first].Count, x.segments[upper].Count = uint32(len(slots)-uppers), uint32(uppers)
}

// doubled repeats each element of s.
func doubled[T any](s []T) []T {
	s = column.Sized(s, 2*len(s))
	for i := len(s) - 1; i >= 0; i-- {
		s[i] = s[i/2]
	}
	return s
}

func (x *index[S]) Visit(v *Visitor) {
	Value(v, &x.indexRoots)
	Slice(v, &x.directory)
	Slice(v, &x.segments)
}
