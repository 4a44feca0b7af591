package cell

import (
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
)

// A Marker finds every place of three bytes in one pass, which for short fields costs far less than a search for each.
type Marker struct {
	bytes [3]byte
	marks []int32
}

// stride is how many bytes the vector kernel takes at once, and so by how many marks it may overshoot.
const stride = 64

// NewMarker returns a marker of the given bytes.
func NewMarker(a, b, c byte) Marker { return Marker{bytes: [3]byte{a, b, c}} }

// Find returns the offsets of the marker's bytes from data[at] on: at least want of them, or else all.
// They last until the next call. Others is how many of them are not of the marker's first byte.
func (m *Marker) Find(data string, at, want int) (marks []int32, others int) {
	if len(m.marks) < want+2*stride {
		m.marks = make([]int32, want+2*stride)
	}
	n := 0
	if hasVectors {
		n, others, at = markVectors(data, at, &m.bytes, &m.marks[0], want)
	}
	marks = m.marks[:m.markWords(data, at, n, want)]
	for _, mark := range marks[n:] {
		if data[mark] != m.bytes[0] {
			others++
		}
	}
	return marks, others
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

// Between sets a column's cells, from its second row on, to the bare text between a mark and the one before, or to NULL
// if there is none. Both slices start at the column's place in the first row, and have so many elements a row.
func Between(cells []Cell, cellStride int, marks []int32, markStride int) {
	rows := (len(marks) - 1) / markStride
	_ = cells[rows*cellStride]
	c, m := unsafe.Pointer(&cells[0]), unsafe.Pointer(&marks[0])
	for range rows {
		c, m = unsafe.Add(c, cellStride*int(unsafe.Sizeof(Cell{}))), unsafe.Add(m, markStride*4)
		from, to := *(*int32)(unsafe.Add(m, -4))+1, *(*int32)(m)
		*(*Cell)(c) = Cell{From: from, To: to, Form: Bare - (Bare-Null)*Form(column.Bit(from == to))}
	}
}

// nonZero sets the high bit of exactly those bytes of w that are not zero.
func nonZero(w uint64) uint64 { return (w&^highs + 0x7f*ones) | w }
