package state

import (
	"cmp"
	"slices"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/column/columntest"
)

// Each record is a word that breaks ties, and then the forest's part.
func TestForestIsASortedList(t *testing.T) {
	columntest.Seeds(t, 20, func(t *testing.T, r *columntest.Rand) {
		var h Heap
		var tree Addr
		var want []Addr
		f, keys, most := NewForest(&h, 1), columntest.Pick(r, 2, 50, 1<<30), columntest.Pick(r, 5, 100, 3000)
		tie := func(a, b Addr) int { return cmp.Compare(*h.Word(a), *h.Word(b)) }
		for step := 0; step < 4*most || len(want) > 0; step++ {
			if grow := step < 4*most && r.IntN(4) > len(want)*2/most; grow || len(want) == 0 {
				record := h.Alloc(1 + ForestWords)
				*h.Word(record), *f.Key(record) = int64(r.IntN(9)), int64(r.IntN(keys))
				f.Insert(&tree, record, tie)
				at, _ := slices.BinarySearchFunc(want, record, func(a, b Addr) int { return cmp.Or(cmp.Compare(*f.Key(a), *f.Key(b)), tie(a, b), -1) })
				want = slices.Insert(want, at, record)
			} else {
				at := r.IntN(len(want)) * r.IntN(2)
				f.Remove(&tree, want[at])
				h.Free(want[at], 1+ForestWords)
				want = slices.Delete(want, at, at+1)
			}
			checkForest(t, f, tree, want, r.IntN(len(want)+1), int64(r.IntN(keys)))
		}
		wantInUse(t, &h, 0)
	})
}

func checkForest(t *testing.T, f Forest, tree Addr, want []Addr, at int, key int64) {
	t.Helper()
	padded := slices.Concat([]Addr{0}, want, []Addr{0})
	last, _ := f.Last(tree)
	if record := f.Nth(tree, int64(at)); record != padded[at+1] || f.Len(tree) != int64(len(want)) || last != padded[len(want)] {
		t.Fatalf("record %d of %d is %d, and the last of %d is %d", at, len(want), record, f.Len(tree), last)
	} else if record != 0 && (f.Position(record) != int64(at) || f.Previous(record) != padded[at] || f.Next(record) != padded[at+2]) {
		t.Fatalf("record %d is at %d, between %d and %d", at, f.Position(record), f.Previous(record), f.Next(record))
	}
	below, _ := slices.BinarySearchFunc(want, key, func(a Addr, key int64) int { return cmp.Compare(*f.Key(a), key) })
	if found, position := f.Seek(tree, func(_ Addr, k int64) bool { return k < key }); found != padded[below+1] || position != int64(below) {
		t.Fatalf("key %d is at %d, not %d", key, position, below)
	}
}

func TestDeadlinesComeInOrder(t *testing.T) {
	columntest.Seeds(t, 20, func(t *testing.T, r *columntest.Rand) {
		var d Deadlines
		due, spread := map[Addr]column.Time{}, columntest.Pick(r, 1, 5, 500)
		for now := range column.Time(2000) {
			record := Addr(now + 1)
			due[record] = now + int64(r.IntN(spread))
			d.Add(due[record], record)
			for record, at := d.Due(now); record != 0; record, at = d.Due(now) {
				if at != due[record] || at != now-1 {
					t.Fatalf("at %d, a record for %d came as %d", now, due[record], at)
				}
				delete(due, record)
			}
		}
		for _, at := range due {
			if at < 1999 {
				t.Fatalf("a record for %d never came", at)
			}
		}
	})
}
