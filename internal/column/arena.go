package column

import (
	"unsafe"

	"github.com/weir-dsms/weir/internal/invariants"
)

// An Arena holds the bytes of text values. They stay put until Reset, after which the space is used again,
// so an arena in steady use allocates nothing.
type Arena struct {
	block   []byte
	retired int // bytes in outgrown blocks, which live as long as strings point into them
}

// Room returns an empty slice with capacity for at least n bytes. Append to it and pass the result to Keep.
func (a *Arena) Room(n int) []byte {
	if cap(a.block)-len(a.block) < n {
		a.retired += len(a.block)
		a.block = make([]byte, 0, max(n, 2*cap(a.block), 256))
	}
	return a.block[len(a.block):]
}

// Keep returns b as a string that lasts until Reset. It copies b unless b was built in the last Room.
func (a *Arena) Keep(b []byte) string {
	free := a.block[len(a.block):]
	if len(b) == 0 || len(b) > cap(free) || unsafe.SliceData(b) != unsafe.SliceData(free) {
		return a.Copy(View(b))
	}
	a.block = a.block[:len(a.block)+len(b)]
	return View(b)
}

// Copy returns a copy of s that lasts until Reset.
func (a *Arena) Copy(s string) string {
	if s == "" {
		return ""
	}
	b := append(a.Room(len(s)), s...)
	a.block = a.block[:len(a.block)+len(s)]
	return View(b)
}

// Reset ends the life of every string in the arena.
func (a *Arena) Reset() {
	invariants.Scribble(a.block)
	a.block, a.retired = a.block[:0], 0
}

// Bytes returns the memory that the arena holds.
func (a *Arena) Bytes() int { return a.retired + cap(a.block) }

// View returns b as a string without copying. The string is valid only while b is unchanged.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// ViewBytes returns the bytes of s without copying. They must not be changed.
func ViewBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// SameView reports whether two strings are the very same bytes in memory, which is a quick way to know that they are
// equal. Functions give a repeated result that way, and Own keeps it so.
func SameView(a, b string) bool {
	return unsafe.StringData(a) == unsafe.StringData(b) && len(a) == len(b)
}
