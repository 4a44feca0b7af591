package state

import (
	"errors"
	"slices"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/column/columntest"
)

// A holder is a heap and what lives in it.
type holder struct {
	heap  *Heap
	table *Table
	queue *Queue
	batch *column.Batch
}

func (h holder) Visit(v *Visitor) {
	if h.heap != nil {
		v.Heap(h.heap)
	}
	if h.table != nil {
		h.table.Visit(v)
	}
	if h.queue != nil {
		h.queue.Visit(v)
	}
	if h.batch != nil {
		v.Batch(h.batch)
	}
}

func saved(t *testing.T, h holder) []byte {
	t.Helper()
	data, err := Save(h)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// reloaded returns fresh with the state of old.
func reloaded(t *testing.T, old, fresh holder) holder {
	t.Helper()
	data := saved(t, old)
	if err := Restore(fresh, data); err != nil {
		t.Fatal(err)
	}
	clear(data) // nothing may point into it
	return fresh
}

func newHolder(types []column.Type) holder {
	h := new(Heap)
	return holder{h, NewTable(h, types, 1), NewQueue(h, types), column.NewBatch(types)}
}

func TestBatchSurvivesRestore(t *testing.T) {
	columntest.Seeds(t, 20, func(t *testing.T, r *columntest.Rand) {
		b := r.Batch(r.Types(4), r.IntN(30))
		got := reloaded(t, holder{batch: b}, holder{batch: column.NewBatch(b.Types())}).batch
		columntest.Equal(t, "restored", columntest.Changes(got), columntest.Changes(b))
	})
}

func TestDamagedSnapshotIsRefused(t *testing.T) {
	columntest.Seeds(t, 10, func(t *testing.T, r *columntest.Rand) {
		types := r.Types(3)
		h, b := newHolder(types), r.Batch(types, 20)
		h.table.Upsert(b.Cols, b.Len())
		h.queue.Append(b)
		h.batch.Keep(b)
		data := saved(t, h)
		for range 30 {
			at := columntest.Pick(r, r.IntN(10), r.IntN(len(data)), len(data)-1-r.IntN(100))
			flipped := slices.Clone(data)
			flipped[at] ^= 1 << r.IntN(8)
			for what, damaged := range map[string][]byte{"cut": data[:at], "flipped": flipped, "padded": slices.Insert(slices.Clone(data), at, 0)} {
				if err := Restore(newHolder(types), damaged); !errors.Is(err, ErrDamaged) {
					t.Fatalf("%s at byte %d of %d: got error %v", what, at, len(data), err)
				}
			}
		}
	})
}

func TestSnapshotOfAnotherHolderIsRefused(t *testing.T) {
	one, two := []column.Type{column.Int}, []column.Type{column.Int, column.Text}
	holders := func() []holder { return []holder{{}, {heap: new(Heap)}, newHolder(one), newHolder(two)} }
	for i, from := range holders() {
		for j, to := range holders() {
			if err := Restore(to, saved(t, from)); errors.Is(err, ErrDamaged) != (i != j) {
				t.Errorf("holder %d into holder %d: got error %v", i, j, err)
			}
		}
	}
}

func TestBytesCountsTheHeap(t *testing.T) {
	h := holder{heap: new(Heap)}
	h.heap.Alloc(2 * pageWords)
	if got, want := Bytes(h), 3*pageWords*8; got != want {
		t.Fatalf("got %d bytes, want %d", got, want)
	}
}
