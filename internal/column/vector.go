package column

import (
	"slices"
	"unsafe"
)

// A Vector is one column of a batch. Only the slice that its type's Storage names is in use.
//
// Texts are views: into an input chunk, into state, or into the vector's own Arena. Whoever keeps a
// value past the call that delivered it must copy it.
type Vector struct {
	Type  Type
	Words []int64
	Wides []Int128
	Texts []string
	// Nulls is empty, or has an entry for each row. The value under a NULL is arbitrary.
	Nulls []bool
	Arena Arena
}

// Len returns the number of rows.
func (v *Vector) Len() int { return len(v.Words) + len(v.Wides) + len(v.Texts) }

// Floats returns Words seen as the DOUBLEs that they are.
func (v *Vector) Floats() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(v.Words))), len(v.Words))
}

// HasNulls reports whether any row may be NULL.
func (v *Vector) HasNulls() bool { return len(v.Nulls) > 0 }

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return len(v.Nulls) > 0 && v.Nulls[i] }

// SetNull makes row i NULL.
func (v *Vector) SetNull(i int) { v.NullMask()[i] = true }

// NullMask returns Nulls with an entry for each row.
func (v *Vector) NullMask() []bool {
	if len(v.Nulls) == 0 {
		v.Nulls = Sized(v.Nulls, v.Len())
		clear(v.Nulls)
	}
	return v.Nulls
}

// Reset makes v n rows long, none NULL, with arbitrary values and an empty arena.
func (v *Vector) Reset(n int) {
	v.Nulls = v.Nulls[:0]
	v.Arena.Reset()
	v.Resize(n)
}

// Resize makes v n rows long, keeping the rows it has. New rows are not NULL and have arbitrary values.
func (v *Vector) Resize(n int) {
	switch v.Type.Storage() {
	case Word:
		v.Words = Sized(v.Words, n)
	case Wide:
		v.Wides = Sized(v.Wides, n)
	case Varying:
		v.Texts = Sized(v.Texts, n)
	}
	if old := len(v.Nulls); old > 0 {
		v.Nulls = Sized(v.Nulls, n)
		clear(v.Nulls[min(old, n):])
	}
}

// Slice returns a read-only view of rows [from, to).
func (v *Vector) Slice(from, to int) Vector {
	return Vector{
		Type:  v.Type,
		Words: cut(v.Words, from, to), Wides: cut(v.Wides, from, to), Texts: cut(v.Texts, from, to),
		Nulls: cut(v.Nulls, from, to),
	}
}

// Append adds all of src. Texts still point where they did.
func (v *Vector) Append(src *Vector) {
	at := v.Len()
	v.Resize(at + src.Len())
	switch v.Type.Storage() {
	case Word:
		copy(v.Words[at:], src.Words)
	case Wide:
		copy(v.Wides[at:], src.Wides)
	case Varying:
		copy(v.Texts[at:], src.Texts)
	}
	if src.HasNulls() {
		copy(v.NullMask()[at:], src.Nulls)
	}
}

// AppendRows adds the given rows of src, in that order. Texts still point where they did.
func (v *Vector) AppendRows(src *Vector, rows []int32) {
	at := v.Len()
	v.Resize(at + len(rows))
	switch v.Type.Storage() {
	case Word:
		Gather(v.Words[at:], src.Words, rows)
	case Wide:
		Gather(v.Wides[at:], src.Wides, rows)
	case Varying:
		Gather(v.Texts[at:], src.Texts, rows)
	}
	if src.HasNulls() {
		Gather(v.NullMask()[at:], src.Nulls, rows)
	}
}

// Own copies the texts of the rows from the given one on into v's arena.
func (v *Vector) Own(from int) {
	if len(v.Texts) == 0 {
		return
	}
	texts, total := v.Texts[from:], 0
	var last string
	for i, s := range texts {
		if v.IsNull(from + i) {
			texts[i], s = "", ""
		}
		total, last = total+len(s)*Bit(!SameView(s, last)), s
	}
	room := v.Arena.Room(total)[:total]
	v.Arena.Keep(room)
	last, copied := "", ""
	for i, s := range texts {
		if !SameView(s, last) {
			n := copy(room, s)
			last, copied, room = s, View(room[:n]), room[n:]
		}
		texts[i] = copied
	}
}

// Bytes returns the memory that v holds.
func (v *Vector) Bytes() int {
	return 8*cap(v.Words) + 16*(cap(v.Wides)+cap(v.Texts)) + cap(v.Nulls) + v.Arena.Bytes()
}

// Sized returns s with length n, keeping its elements and growing it only if it must.
func Sized[T any](s []T, n int) []T {
	if n > cap(s) {
		s = slices.Grow(s, max(n, 2*cap(s))-len(s))
	}
	return s[:n]
}

// Gather sets dst[i] to src[rows[i]].
func Gather[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, r := range rows {
		dst[i] = src[r]
	}
}

// Select returns the elements of s at the given places.
func Select[T any](s []T, places []int) []T {
	selected := make([]T, len(places))
	for i, place := range places {
		selected[i] = s[place]
	}
	return selected
}

// Fill sets every element of s to x.
func Fill[T any](s []T, x T) {
	for i := range s {
		s[i] = x
	}
}

// Bit returns 1 for true and 0 for false, without a branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// cut slices s, unless s is out of use.
func cut[T any](s []T, from, to int) []T {
	if len(s) == 0 {
		return nil
	}
	return s[from:to:to]
}
