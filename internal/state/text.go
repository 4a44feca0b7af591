package state

import (
	"encoding/binary"
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
)

// A Blob is a string in a heap, as one word: its length above its address. The zero value is the empty string.
type Blob int64

// NewBlob copies s into the heap.
func (h *Heap) NewBlob(s string) Blob {
	if s == "" {
		return 0
	}
	a := h.allocRaw((len(s) + 7) / 8)
	copy(unsafe.Slice(At[byte](h, a), len(s)), s)
	return Blob(len(s))<<32 | Blob(a)
}

// BlobText returns a view of b, which lasts until b is freed.
func (h *Heap) BlobText(b Blob) string {
	if b == 0 {
		return ""
	}
	return unsafe.String(At[byte](h, Addr(b)), b>>32)
}

// FreeBlob gives back b's space.
func (h *Heap) FreeBlob(b Blob) {
	if b != 0 {
		h.Free(Addr(b), int(b>>32+7)/8)
	}
}

// A textCell is a text in a record. Most keys are short, and lie in the cell itself, where comparing them costs no
// cache miss. The zero value is the empty string.
type textCell struct {
	blob   Blob    // of a long text; else the first bytes of a short one
	_      [7]byte // the rest of a short one
	length uint8   // of a short text, or longText
}

const longText = 0xff

func (c *textCell) text(h *Heap) string {
	if c.length == longText {
		return h.BlobText(c.blob)
	}
	return column.View(c.bytes()[:c.length&column.ShortText])
}

// set fills a cell that holds nothing.
func (c *textCell) set(h *Heap, s string) {
	if len(s) > column.ShortText {
		c.blob, c.length = h.NewBlob(s), longText
		return
	}
	low, high := column.PackShort(s)
	binary.LittleEndian.PutUint64(c.bytes()[:], low)
	binary.LittleEndian.PutUint64(c.bytes()[8:], high)
}

func (c *textCell) bytes() *[16]byte { return (*[16]byte)(unsafe.Pointer(c)) }

// holdsShort reports whether the cell has the text that column.PackShort made these words of.
func (c *textCell) holdsShort(low, high uint64) bool {
	return binary.LittleEndian.Uint64(c.bytes()[:])^low|(binary.LittleEndian.Uint64(c.bytes()[8:])^high) == 0
}

func (c *textCell) release(h *Heap) {
	if c.length == longText {
		h.FreeBlob(c.blob)
	}
	*c = textCell{}
}
