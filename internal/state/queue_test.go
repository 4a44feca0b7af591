package state

import (
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/column/columntest"
)

func TestQueueIsFirstInFirstOut(t *testing.T) {
	const steps = 20
	columntest.Seeds(t, 30, func(t *testing.T, r *columntest.Rand) {
		types := r.Types(r.IntN(4))
		fresh := func() holder {
			h := new(Heap)
			return holder{heap: h, queue: NewQueue(h, types)}
		}
		h := fresh()
		var want []string
		for step := 1; step <= steps; step++ {
			b := r.Batch(types, columntest.Pick(r, 0, 1, 5, 50, 700))
			for c := range b.Cols {
				if b.Len() > 0 && types[c] == column.Text && r.OneIn(3) {
					b.Cols[c].Texts[r.IntN(b.Len())] = strings.Repeat("x", r.IntN(3*8*pageWords))
				}
			}
			h.queue.Append(b)
			want = append(want, columntest.Changes(b)...)
			if r.OneIn(5) {
				h = reloaded(t, h, fresh())
			}
			for len(want) > 0 && (step == steps || !r.OneIn(3)) {
				front := h.queue.Front()
				n := columntest.Pick(r, front.Len(), r.IntN(front.Len()+1))
				columntest.Equal(t, "front", columntest.Changes(front), want[:front.Len()])
				h.queue.Drop(n)
				want = want[n:]
			}
			if empty := h.queue.Front() == nil; empty != (len(want) == 0) {
				t.Fatalf("with %d rows left, empty is %v", len(want), empty)
			}
		}
		wantInUse(t, h.heap, 0)
	})
}
