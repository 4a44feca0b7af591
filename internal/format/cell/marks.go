package cell

import "github.com/weir-dsms/weir/internal/column"

// A Marker finds every place of three bytes in one pass, which for short fields costs far less than a search for each.
type Marker struct {
	bytes [3]byte
	marks []int32
}

// stride is how many bytes the vector kernel takes at once, and so by how many marks it may overshoot.
const stride = 64

// NewMarker returns a marker of the given bytes.
func NewMarker(a, b, c byte) Marker { return Marker{bytes: [3]byte{a, b, c}} }

// Marks are what a Marker has found. They last until its next search.
type Marks struct {
	// Offsets starts with the one before the search began, so that every two in a row have a field between them.
	Offsets []int32
	// Others is how many of the marks are not of the marker's first byte.
	Others int
	// ASCII says that the bytes up to the last mark are known to be that.
	ASCII bool
}

// Find returns the marker's bytes from data[at] on: at least want of them, or else all.
func (m *Marker) Find(data string, at, want int) (found Marks) {
	if len(m.marks) < want+2*stride {
		m.marks = make([]int32, want+2*stride)
	}
	n := 0
	if m.marks[0] = int32(at - 1); hasVectors {
		n, found.Others, at, found.ASCII = markVectors(data, at, &m.bytes, &m.marks[1], want)
	}
	found.Offsets = m.marks[:m.markWords(data, at, 1+n, 1+want)]
	for _, mark := range found.Offsets[1+n:] {
		found.Others, found.ASCII = found.Others+column.Bit(data[mark] != m.bytes[0]), false
	}
	return found
}

// markWords goes on from n marks, and returns how many there then are.
func (m *Marker) markWords(data string, at, n, want int) int {
	a, b, c := Repeat(m.bytes[0]), Repeat(m.bytes[1]), Repeat(m.bytes[2])
	for ; n < want && at+8 <= len(data); at += 8 {
		w := Word(data, at)
		for found := ^(nonZero(w^a) & nonZero(w^b) & nonZero(w^c)) & highs; found != 0; found &= found - 1 {
			m.marks[n] = int32(at + First(found))
			n++
		}
	}
	for ; n < want && at < len(data); at++ {
		if x := data[at]; x == m.bytes[0] || x == m.bytes[1] || x == m.bytes[2] {
			m.marks[n] = int32(at)
			n++
		}
	}
	return n
}

// nonZero sets the high bit of exactly those bytes of w that are not zero.
func nonZero(w uint64) uint64 { return (w&^highs + 0x7f*ones) | w }
