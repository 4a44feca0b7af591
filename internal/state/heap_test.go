package state

import (
	"slices"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/column/columntest"
)

// takeAny removes a random element of *s.
func takeAny[T any](r *columntest.Rand, s *[]T) T {
	i, last := r.IntN(len(*s)), len(*s)-1
	x := (*s)[i]
	(*s)[i], *s = (*s)[last], (*s)[:last]
	return x
}

// wantInUse fails unless h has just that many bytes in blocks.
func wantInUse(t *testing.T, h *Heap, want int) {
	t.Helper()
	if got := h.InUse(); got != want {
		t.Fatalf("%d bytes are in use, want %d", got, want)
	}
}

func TestBlocksAreZeroAndNeverOverlap(t *testing.T) {
	type block struct {
		at    Addr
		words []int64
	}
	h := new(Heap)
	columntest.Seeds(t, 10, func(t *testing.T, r *columntest.Rand) {
		h.Reset()
		var live []block
		for step := range 1000 {
			n := 1 + r.IntN(columntest.Pick(r, 4, 4, exactWords+5, exactWords+5, 600, 3*pageWords))
			b := block{h.Alloc(n), slices.Repeat([]int64{int64(step + 1)}, n)}
			columntest.Equal(t, "new block", h.Words(b.at, n), make([]int64, n))
			copy(h.Words(b.at, n), b.words)
			live = append(live, b)
			if step == 500 {
				h = reloaded(t, holder{heap: h}, holder{heap: new(Heap)}).heap
			}
			for len(live) > 0 && (r.OneIn(3) || step == 999) {
				b := takeAny(r, &live)
				columntest.Equal(t, "old block", h.Words(b.at, len(b.words)), b.words)
				h.Free(b.at, len(b.words))
			}
		}
		wantInUse(t, h, 0)
	})
}

func TestFreedAndResetSpaceIsUsedAgain(t *testing.T) {
	var h Heap
	var pages, slabs []int
	for round := range 6 {
		var blobs []Blob
		for n := 0; n < 100_000; n += 1 + n/8 {
			blobs = append(blobs, h.NewBlob(string(make([]byte, n))))
		}
		pages, slabs = append(pages, len(h.pages)), append(slabs, len(h.slabs))
		for _, b := range blobs {
			h.FreeBlob(b)
		}
		if round%2 == 1 {
			h.Reset()
		}
	}
	if slices.Max(pages) != pages[0] || slices.Max(slabs) != slabs[0] {
		t.Fatalf("the heap grew: pages %v, slabs %v", pages, slabs)
	}
}

func TestBlobsKeepTheirText(t *testing.T) {
	columntest.Seeds(t, 10, func(t *testing.T, r *columntest.Rand) {
		var h Heap
		blobs, want := make([]Blob, 50), make([]string, 50)
		for range 1000 {
			i := r.IntN(len(blobs))
			if got := h.BlobText(blobs[i]); got != want[i] {
				t.Fatalf("got %q, want %q", got, want[i])
			}
			h.FreeBlob(blobs[i])
			want[i] = r.Value(column.Bytes).(string)
			blobs[i] = h.NewBlob(want[i])
		}
	})
}
