package state

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/weir-dsms/weir/internal/column"
)

// newSlab returns memory for pages. Large state is probed at random, so it asks for huge pages, and starts on one.
// The room that is passed over for that is never touched.
func newSlab(words int) []int64 {
	const hugePageWords = 2 << 20 / 8
	if words < hugePageWords {
		return make([]int64, words)
	}
	slab := make([]int64, words+hugePageWords)
	slab = slab[-uintptr(unsafe.Pointer(&slab[0]))/8%hugePageWords:][:words]
	_ = unix.Madvise(column.Recast[byte](slab), unix.MADV_HUGEPAGE) // only a hint
	return slab
}
