package state

import (
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
)

// An index maps 32-bit hashes to records, by extendible hashing. The top bits of a hash pick a segment, which is one
// page probed linearly from the low bits. A full segment splits alone, so growth never stalls a batch for longer
// than it takes to copy a page. A slot keeps the hash above the address, so splitting and probing touch no records.
//
// Until the first split the only segment is smaller than a page, and doubles.
type index struct {
	heap      *Heap
	directory []Addr // the segment for each value of a hash's top Depth bits
	segments  []segmentInfo
	indexRoots
	moving []int64
}

type indexRoots struct {
	Depth uint32
	Slots uint32 // in a segment
}

// segmentInfo is kept at the first directory position of its segment. Depth is kept at all of them.
type segmentInfo struct {
	Depth, Count uint32
}

const firstSlots = 16

func slotOf(hash uint32, record Addr) int64 { return int64(hash)<<32 | int64(record) }

func hashOf(slot int64) uint32 { return uint32(slot >> 32) }

func (x *index) reset() {
	x.indexRoots = indexRoots{Slots: firstSlots}
	x.directory = append(x.directory[:0], x.heap.Alloc(firstSlots))
	x.segments = append(x.segments[:0], segmentInfo{})
}

func (x *index) position(hash uint32) uint64 { return uint64(hash) >> ((32 - x.Depth) & 63) }

func (x *index) segment(hash uint32) []int64 {
	return x.heap.Words(x.directory[x.position(hash)], int(x.Slots))
}

// home returns the slot at which a probe for hash starts.
func (x *index) home(hash uint32) Addr { return x.directory[x.position(hash)] + Addr(hash&(x.Slots-1)) }

// span returns the directory positions that share the segment of hash.
func (x *index) span(hash uint32) (first, n uint64) {
	p := x.position(hash)
	n = 1 << (x.Depth - x.segments[p].Depth)
	return p &^ (n - 1), n
}

// large reports whether the index is unlikely to be in the cache.
func (x *index) large() bool { return x.Depth > 1 }

// candidates sets found[i] to the first record filed under hashes[i], or to nil, for each i from the given one on.
// If asked to, it stops at a nil. It returns where it stopped.
func (x *index) candidates(found []Addr, hashes []uint64, from int, stop bool) int {
	pages, directory, mask, shift := x.heap.pages, x.directory, x.Slots-1, (32-x.Depth)&63
	found = found[:len(hashes)]
	for i := from; i < len(hashes); i++ {
		hash := uint32(hashes[i])
		segment := unsafe.Pointer(pages.Word(directory[uint64(hash)>>shift]))
		slot := *(*int64)(unsafe.Add(segment, hash&mask*8))
		for p := hash + 1; hashOf(slot) != hash && slot != 0; p++ {
			slot = *(*int64)(unsafe.Add(segment, p&mask*8))
		}
		if found[i] = Addr(slot); slot == 0 && stop {
			return i
		}
	}
	return len(hashes)
}

func (x *index) insert(hash uint32, record Addr) {
	first, _ := x.span(hash)
	place(x.segment(hash), slotOf(hash, record))
	// A small table is kept sparser, since then the first probe nearly always ends the search, which is easy to predict.
	sparseness := uint32(2 + 14*column.Bit(x.Slots < pageWords))
	if x.segments[first].Count++; sparseness*x.segments[first].Count > x.Slots {
		x.grow(hash)
	}
}

func place(segment []int64, slot int64) {
	mask := uint32(len(segment) - 1)
	p := hashOf(slot) & mask
	for segment[p] != 0 {
		p = (p + 1) & mask
	}
	segment[p] = slot
}

// remove closes the gap by moving later slots back, so there are no tombstones to slow a table that churns.
func (x *index) remove(hash uint32, record Addr) {
	segment, mask := x.segment(hash), x.Slots-1
	gap := hash & mask
	for Addr(segment[gap]) != record {
		gap = (gap + 1) & mask
	}
	for p := (gap + 1) & mask; segment[p] != 0; p = (p + 1) & mask {
		if (p-hashOf(segment[p]))&mask >= (p-gap)&mask {
			segment[gap], gap = segment[p], p
		}
	}
	segment[gap] = 0
	first, _ := x.span(hash)
	x.segments[first].Count--
}

// grow doubles or splits the segment of hash.
func (x *index) grow(hash uint32) {
	old := x.segment(hash)
	x.moving = column.Sized(x.moving, len(old))
	n := 0
	for _, slot := range old {
		x.moving[n] = slot
		n += column.Bit(slot != 0)
	}
	if x.Slots < pageWords {
		x.heap.Free(x.directory[0], int(x.Slots))
		x.Slots *= 2
		x.directory[0], x.segments[0].Count = x.heap.Alloc(int(x.Slots)), 0
	} else {
		clear(old)
		x.split(hash)
	}
	for _, slot := range x.moving[:n] {
		first, _ := x.span(hashOf(slot))
		x.segments[first].Count++
		place(x.segment(hashOf(slot)), slot)
	}
}

// split gives the upper half of an emptied segment's hashes a segment of their own.
func (x *index) split(hash uint32) {
	if _, n := x.span(hash); n == 1 {
		x.directory, x.segments = doubled(x.directory), doubled(x.segments)
		x.Depth++
	}
	first, n := x.span(hash)
	column.Fill(x.segments[first:first+n], segmentInfo{Depth: x.segments[first].Depth + 1})
	column.Fill(x.directory[first+n/2:first+n], x.heap.Alloc(pageWords))
}

// doubled repeats each element of s.
func doubled[T any](s []T) []T {
	s = column.Sized(s, 2*len(s))
	for i := len(s) - 1; i >= 0; i-- {
		s[i] = s[i/2]
	}
	return s
}
