package state

import "github.com/weir-dsms/weir/internal/column"

// Flags has 32 bits, which can only be set, for each pair of a record and a word. It is a Table for COUNT(DISTINCT x)
// with no records of its own, so a pair takes half the memory and one cache miss.
//
//	slot: hash | flags | word
//
// The record need not be kept, because for any one word no two records have the same hash.
type Flags struct {
	index  index[[2]int64]
	seed   uint64
	hashes []uint64
	homes  []Addr
}

// MaxFlags is how many flags a pair has.
const MaxFlags = 32

// NewFlags returns flags of which none is set.
func NewFlags(h *Heap, seed uint64) *Flags {
	f := &Flags{index: index[[2]int64]{heap: h}, seed: seed}
	f.Reset()
	return f
}

// Reset clears every flag, after the heap was reset.
func (f *Flags) Reset() { f.index.reset() }

// Raise sets flags[i] for the pair of records[i] and words[i], in order. It leaves in flags those that were not set before.
func (f *Flags) Raise(records []Addr, words, flags []int64) {
	n, x := len(records), &f.index
	f.hashes, f.homes = column.Sized(f.hashes, n), column.Sized(f.homes, n)
	hashes, words, flags := f.hashes[:n], words[:n], flags[:n]
	for i, r := range records {
		hashes[i] = column.Mix(f.seed, uint64(words[i])) ^ uint64(permute(uint32(r)))
	}
	x.warm(f.homes, hashes)
	for i, raised := range flags {
		if raised == 0 {
			continue
		}
		hash, word := uint32(hashes[i]), words[i]
		segment := x.segment(hash)
		mask := uint32(len(segment) - 1)
		s := &segment[hash&mask]
		for p := hash + 1; (s[1] != word || hashOf(s[0]) != hash) && s[0] != 0; p++ {
			s = &segment[p&mask]
		}
		before := s[0]
		if flags[i], *s = raised&^before, [2]int64{before | headOf(hash, uint32(raised)), word}; before == 0 {
			x.filled(hash)
		}
	}
}

// permute scatters x. Each step can be undone, so no two values give the same result.
func permute(x uint32) uint32 {
	x *= 0x9e3779b1
	return x ^ x>>16
}

// Visit shows v the flags, but not their heap.
func (f *Flags) Visit(v *Visitor) { f.index.Visit(v) }
