package state

import (
	"golang.org/x/sys/unix"

	"github.com/weir-dsms/weir/internal/column"
)

// newSlab returns memory for pages. Large state is probed at random, so it asks for huge pages.
func newSlab(words int) []int64 {
	const hugePageWords = 2 << 20 / 8
	slab := make([]int64, words)
	if words >= 2*hugePageWords {
		_ = unix.Madvise(column.Recast[byte](slab), unix.MADV_HUGEPAGE) // only a hint
	}
	return slab
}
