// Package state holds what operators remember. All of it lives in heaps of fixed-size pages and is linked by
// offsets, so the collector never scans it, its size is known to the byte, and a snapshot is a copy of the pages.
package state

import (
	"math/bits"
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/invariants"
)

// An Addr is the offset of a word in a Heap. Zero is nil.
type Addr uint32

const (
	pageShift = 12
	pageWords = 1 << pageShift // 32 KB
	maxPages  = 1 << (32 - pageShift)
	// maxSlabPages caps the memory taken from the runtime at once, at 8 MB.
	maxSlabPages = 256
	// Blocks of up to exactWords words have a free list for their very size; larger ones round up to a power of two.
	exactWords = 64
)

type page = [pageWords]int64

// Pages are those of a heap, by number.
type Pages []*page

// A Heap allocates blocks of words. A block never moves and is contiguous, so views of it last until it is freed.
// The zero value is an empty heap.
type Heap struct {
	pages Pages
	heapRoots
	slabs    [][]int64 // the memory behind pages
	slab     int       // the slab that the next page comes from
	slabUsed int       // in words
}

type heapRoots struct {
	Top, End Addr // the unused part of the page that small blocks are cut from
	FreeList [exactWords + 33]Addr
	// HasNulls says that some row has had a NULL. Until one has, loading rows need not look for any.
	HasNulls bool
	Used     int64 // words in blocks that are not free
}

// Word returns the word at a. Indexing the page would first read its start to check for nil, which is one more cache
// miss, and a certain one: the starts of all pages fall in the same few cache sets.
func (p Pages) Word(a Addr) *int64 {
	return (*int64)(unsafe.Add(unsafe.Pointer(p[a>>pageShift]), a%pageWords*8))
}

// Word returns the word at a.
func (h *Heap) Word(a Addr) *int64 { return h.pages.Word(a) }

// Pages returns the heap's pages. They stay in registers through a loop, which may not allocate from the heap.
func (h *Heap) Pages() Pages { return h.pages }

// Words returns the first n words of the block at a.
func (h *Heap) Words(a Addr, n int) []int64 { return unsafe.Slice(h.Word(a), n) }

// At returns the words at a as a T, which must hold no pointers.
func At[T any](h *Heap, a Addr) *T { return (*T)(unsafe.Pointer(h.Word(a))) }

// In is At for a loop that holds the heap's pages.
func In[T any](p Pages, a Addr) *T { return (*T)(unsafe.Pointer(p.Word(a))) }

// Array is like At for n elements.
func Array[T any](h *Heap, a Addr, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(h.Word(a))), n)
}

// WordsOf returns the number of words that a T takes.
func WordsOf[T any]() int { return int(unsafe.Sizeof(*new(T))+7) / 8 }

// Touch brings a word of each of some records, which may be nil, into the cache. The loads do not wait for one another,
// so it costs a fraction of the misses that it saves. The result only keeps them from being optimised away.
//
//go:noinline
func (h *Heap) Touch(records []Addr, offset Addr) (sum int64) {
	const cacheBytes = 512 << 10
	for _, r := range records[:len(records)*column.Bit(h.Bytes() > cacheBytes)] {
		sum += *h.Word(r + offset)
	}
	return sum
}

// Alloc returns a block of n zero words.
func (h *Heap) Alloc(n int) Addr {
	a := h.allocRaw(n)
	clear(h.Words(a, n))
	return a
}

// AllocAll fills records with blocks of n zero words. Those that lie side by side are cleared at once.
func (h *Heap) AllocAll(records []Addr, n int) {
	for len(records) > 0 {
		class, size := sizeClass(n)
		run := min(len(records), int(h.End-h.Top)/size)
		if h.FreeList[class] != 0 || run == 0 {
			records[0], records = h.Alloc(n), records[1:]
			continue
		}
		clear(h.Words(h.Top, run*size))
		for i := range records[:run] {
			records[i], h.Top = h.Top, h.Top+Addr(size)
		}
		records, h.Used = records[run:], h.Used+int64(run*size)
	}
}

// allocRaw returns a block of n words that hold anything.
func (h *Heap) allocRaw(n int) Addr {
	class, size := sizeClass(n)
	h.Used += int64(size)
	if a := h.FreeList[class]; a != 0 {
		h.FreeList[class] = Addr(*h.Word(a))
		return a
	}
	if len(h.pages) == 0 {
		// Skip a cache line, so that no block is at nil and blocks of eight words straddle none.
		h.Top, h.End = h.addPages(1)+8, pageWords
	}
	if size >= pageWords {
		return h.addPages(size / pageWords)
	}
	if int(h.End-h.Top) < size {
		h.Top = h.addPages(1)
		h.End = h.Top + pageWords
	}
	h.Top += Addr(size)
	return h.Top - Addr(size)
}

// Free gives back a block of n words.
func (h *Heap) Free(a Addr, n int) {
	if invariants.Enabled {
		invariants.Scribble(column.Recast[byte](h.Words(a, n)))
	}
	class, size := sizeClass(n)
	h.Used -= int64(size)
	*h.Word(a), h.FreeList[class] = int64(h.FreeList[class]), a
}

// Reset frees every block at once, and keeps the memory for the next ones.
func (h *Heap) Reset() {
	h.pages, h.heapRoots, h.slab, h.slabUsed = h.pages[:0], heapRoots{}, 0, 0
}

// Bytes returns the size of the pages in use.
func (h *Heap) Bytes() int { return len(h.pages) * pageWords * 8 }

// InUse returns the size of the blocks that are not free.
func (h *Heap) InUse() int { return int(h.Used) * 8 }

func sizeClass(n int) (class, size int) {
	if n <= exactWords {
		return n, n
	}
	power := bits.Len(uint(n - 1))
	return exactWords + power, 1 << power
}

// addPages appends n pages that are contiguous in memory.
func (h *Heap) addPages(n int) Addr {
	first := len(h.pages)
	if first+n >= maxPages {
		panic("weir: one shard of an operator outgrew 32 GB of state; more workers make more shards")
	}
	for h.slab < len(h.slabs) && len(h.slabs[h.slab])-h.slabUsed < n*pageWords {
		h.slab, h.slabUsed = h.slab+1, 0
	}
	if h.slab == len(h.slabs) {
		h.slabs = append(h.slabs, newSlab(max(n, min(first, maxSlabPages))*pageWords))
	}
	for range n {
		h.pages = append(h.pages, (*page)(h.slabs[h.slab][h.slabUsed:]))
		h.slabUsed += pageWords
	}
	return Addr(first << pageShift)
}
