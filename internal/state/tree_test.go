package state

import (
	"cmp"
	"slices"
	"sort"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/column/columntest"
)

// A treeModel drives a tree and a sorted slice alike.
type treeModel struct {
	*testing.T
	Keys
	tree   Tree
	sorted []Key
}

func (m *treeModel) rank(key Key) (below, equal int) {
	first := func(order int) int {
		return sort.Search(len(m.sorted), func(i int) bool {
			return cmp.Or(cmp.Compare(m.sorted[i].Word, key.Word), cmp.Compare(m.sorted[i].Text, key.Text)) >= order
		})
	}
	return first(0), first(1) - first(0)
}

func (m *treeModel) add(key Key, diff int) {
	below, equal := m.rank(key)
	if gotBelow, gotEqual := m.Rank(&m.tree, key); int(gotBelow) != below || int(gotEqual) != equal {
		m.Fatalf("Rank(%v): got %d and %d, want %d and %d", key, gotBelow, gotEqual, below, equal)
	}
	m.Add(&m.tree, key, int64(diff))
	m.sorted = slices.Replace(m.sorted, below, below+max(0, -diff), slices.Repeat([]Key{key}, max(0, diff))...)
	if int(m.tree.Size) != len(m.sorted) {
		m.Fatalf("got size %d, want %d", m.tree.Size, len(m.sorted))
	}
}

// removeAt takes out some copies of the key with the given rank.
func (m *treeModel) removeAt(r *columntest.Rand, rank int) {
	want := m.sorted[rank]
	_, equal := m.rank(want)
	if got, copies := m.Nth(&m.tree, int64(rank)); got != want || int(copies) != equal {
		m.Fatalf("Nth(%d): got %d of %v, want %d of %v", rank, copies, got, equal, want)
	}
	m.add(want, -1-r.IntN(equal))
}

func TestTreeAgreesWithSortedSlice(t *testing.T) {
	columntest.Seeds(t, 24, func(t *testing.T, r *columntest.Rand) {
		m := &treeModel{T: t, Keys: Keys{Heap: new(Heap), Texts: r.OneIn(2)}}
		for _, keep := range []int{300, 5, 0} {
			for range 1500 {
				if m.Texts {
					m.add(Key{Text: r.Value(column.Text).(string)}, r.IntN(3))
				} else {
					m.add(Key{Word: r.Value(column.Int).(int64)}, r.IntN(3))
				}
			}
			m.Heap = reloaded(t, holder{heap: m.Heap}, holder{heap: new(Heap)}).heap
			// Taking keys from one end empties whole nodes, as a sliding window does.
			for end := r.IntN(3); len(m.sorted) > keep; {
				m.removeAt(r, []int{0, len(m.sorted) - 1, r.IntN(len(m.sorted))}[end])
			}
		}
		m.add(Key{}, 0)
		wantInUse(t, m.Heap, 0)
	})
}
