package state

import (
	"encoding/binary"
	"errors"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/weir-dsms/weir/internal/column"
)

// A Holder has state. One method shows all of it to a visitor, so measuring, saving and restoring cannot disagree.
type Holder interface {
	Visit(v *Visitor)
}

// A Visitor measures, saves or restores what it is shown.
type Visitor struct {
	mode  visitMode
	bytes int
	data  []byte // saved so far, or left to restore
	err   error
}

type visitMode int

const (
	measuring visitMode = iota
	saving
	restoring
)

// ErrDamaged reports saved state that does not fit its holder.
var ErrDamaged = errors.New("the saved state is damaged or belongs to another query")

// Bytes returns the memory that h's state takes.
func Bytes(h Holder) int {
	v := Visitor{mode: measuring}
	h.Visit(&v)
	return v.bytes
}

// Save returns a copy of h's state and then its checksum. State is full of offsets, so no damage may get past Restore.
func Save(h Holder) ([]byte, error) {
	v := Visitor{mode: saving}
	h.Visit(&v)
	return binary.LittleEndian.AppendUint64(v.data, xxh3.Hash(v.data)), v.err
}

// Restore gives a new holder the state that Save returned for one made the same way.
func Restore(h Holder, data []byte) error {
	end := len(data) - 8
	if end < 0 || binary.LittleEndian.Uint64(data[end:]) != xxh3.Hash(data[:end]) {
		return ErrDamaged
	}
	v := Visitor{mode: restoring, data: data[:end]}
	if h.Visit(&v); v.err == nil && len(v.data) > 0 {
		return ErrDamaged
	}
	return v.err
}

// Saving reports whether v is taking a copy.
func (v *Visitor) Saving() bool { return v.mode == saving }

// Restoring reports whether v overwrites what it is shown.
func (v *Visitor) Restoring() bool { return v.mode == restoring }

// Fail ends the visit with err, unless it is nil or the visit has failed already.
func (v *Visitor) Fail(err error) {
	if v.err == nil {
		v.err = err
	}
}

// Failed reports whether the visit has failed.
func (v *Visitor) Failed() bool { return v.err != nil }

func (v *Visitor) raw(b []byte) {
	switch {
	case v.mode == measuring:
		v.bytes += len(b)
	case v.mode == saving:
		v.data = append(v.data, b...)
	case len(v.data) < len(b):
		v.Fail(ErrDamaged)
	default:
		v.data = v.data[copy(b, v.data):]
	}
}

// Count visits the number of things that follow, each of at least the given size, and returns it.
func (v *Visitor) Count(n, size int) int {
	switch v.mode {
	case saving:
		v.data = binary.AppendUvarint(v.data, uint64(n))
	case restoring:
		saved, used := binary.Uvarint(v.data)
		if v.err != nil || used <= 0 || saved > uint64(len(v.data)/size) {
			v.Fail(ErrDamaged)
			return 0
		}
		n, v.data = int(saved), v.data[used:]
	}
	return n
}

// Value visits *p, which must hold no pointers.
func Value[T any](v *Visitor, p *T) { v.raw(column.AsBytes(p)) }

// Slice visits *s, whose elements must hold no pointers.
func Slice[T any](v *Visitor, s *[]T) {
	size := int(unsafe.Sizeof(*new(T)))
	*s = column.Sized(*s, v.Count(len(*s), size))
	v.raw(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(*s))), len(*s)*size))
}

// Heap visits every page of h.
func (v *Visitor) Heap(h *Heap) {
	if v.mode == measuring {
		v.bytes += h.Bytes()
		return
	}
	if n := v.Count(len(h.pages), pageWords*8); v.mode == restoring {
		// One slab keeps every block of several pages contiguous.
		if *h = (Heap{}); n > 0 {
			h.addPages(n)
		}
	}
	Value(v, &h.heapRoots)
	for _, p := range h.pages {
		Value(v, p)
	}
}

// Batch visits the rows of b, which owns them.
func (v *Visitor) Batch(b *column.Batch) {
	var frame []int64
	switch v.mode {
	case measuring:
		v.bytes += b.Bytes()
	case saving:
		frame = b.AppendFrame(nil)
		Slice(v, &frame)
	case restoring:
		Slice(v, &frame)
		saved := column.NewBatch(b.Types())
		if saved.ViewFrame(frame) != nil {
			v.Fail(ErrDamaged)
			return
		}
		b.Reset(0)
		b.Keep(saved)
	}
}

// Measure counts memory that is saved and restored in another form.
func (v *Visitor) Measure(bytes int) { v.bytes += bytes }
