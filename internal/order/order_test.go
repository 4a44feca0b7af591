package order

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/column/columntest"
)

// stableOrder is the model of every sorter.
func stableOrder(n int, compare func(i, j int32) int) []int32 {
	rows := Identity(nil, n)
	slices.SortStableFunc(rows, compare)
	return rows
}

func TestKeySorterIsStable(t *testing.T) {
	var s KeySorter
	columntest.Seeds(t, 100, func(t *testing.T, r *columntest.Rand) {
		n := columntest.Pick(r, 0, 1, insertionLimit, insertionLimit+1, 300, 3000)
		keys := r.Vector(columntest.Pick(r, column.Bool, column.Int, column.Date, column.Float), n).Words
		want := stableOrder(n, func(i, j int32) int { return cmp.Compare(keys[i], keys[j]) })
		sorted, rows := slices.Sorted(slices.Values(keys)), Identity(nil, n)
		s.Sort(keys, rows)
		columntest.Equal(t, "rows", rows, want)
		columntest.Equal(t, "keys", keys, sorted)
	})
}

// compareValues is ORDER BY for one key.
func compareValues(a, b any, key Key) int {
	hasNull := a == nil || b == nil
	if hasNull && key.NullsFirst || !hasNull && key.Descending {
		a, b = b, a
	}
	return columntest.Compare(a, b)
}

func TestSortingAndPackingFollowOrderBy(t *testing.T) {
	var s RowSorter
	columntest.Seeds(t, 300, func(t *testing.T, r *columntest.Rand) {
		n := columntest.Pick(r, 0, 10, 100, 500)
		cols := r.Batch(r.Types(3), n).Cols
		keys := make([]Key, 1+r.IntN(3))
		for i := range keys {
			keys[i] = Key{Column: r.IntN(len(cols)), Descending: r.OneIn(2), NullsFirst: r.OneIn(2)}
		}
		values, packed := make([][]any, n), make([][]byte, n)
		for i := range n {
			values[i] = columntest.Row(cols, i)
			for _, key := range keys {
				packed[i] = Pack(packed[i], &cols[key.Column], i, key)
			}
		}
		want := stableOrder(n, func(i, j int32) (c int) {
			for _, key := range keys {
				c = cmp.Or(c, compareValues(values[i][key.Column], values[j][key.Column], key))
			}
			return c
		})
		rows := Identity(nil, n)
		s.Sort(cols, keys, rows)
		columntest.Equal(t, "RowSorter", rows, want)
		columntest.Equal(t, "Pack", stableOrder(n, func(i, j int32) int { return bytes.Compare(packed[i], packed[j]) }), want)
	})
}

func TestUnpackInvertsPack(t *testing.T) {
	columntest.Seeds(t, 50, func(t *testing.T, r *columntest.Rand) {
		for _, typ := range columntest.Types {
			want, v := r.Value(typ), column.Vector{Type: typ}
			columntest.Append(&v, want, r.Value(typ))
			Unpack(&v, 1, string(Pack(nil, &v, 0, Key{})))
			if got := columntest.Value(&v, 1); columntest.Compare(got, want) != 0 {
				t.Fatalf("%s: got %v, want %v", typ, got, want)
			}
		}
	})
}

func TestMergerIsStable(t *testing.T) {
	columntest.Seeds(t, 100, func(t *testing.T, r *columntest.Rand) {
		types, limit := r.Types(2), columntest.Pick(r, 1, 7, 1000)
		m := NewMerger(types, limit)
		for range 4 {
			var added, got, want []string
			var times []column.Time
			for range r.IntN(4) {
				b := r.Batch(types, r.IntN(50))
				if !r.OneIn(5) {
					slices.Sort(b.Time)
				}
				from := r.IntN(b.Len() + 1)
				m.Add(b, from, b.Len())
				added, times = append(added, columntest.Changes(b)[from:]...), append(times, b.Time[from:]...)
			}
			for _, i := range stableOrder(len(times), func(i, j int32) int { return cmp.Compare(times[i], times[j]) }) {
				want = append(want, added[i])
			}
			err := m.Drain(func(b *column.Batch) error {
				if got = append(got, columntest.Changes(b)...); b.Len() == 0 || b.Len() > limit {
					return errors.New("a batch is empty or over the limit")
				}
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
			columntest.Equal(t, "merged", got, want)
		}
	})
}

func TestMergerStopsAtAnErrorAndEmpties(t *testing.T) {
	m, full, pushes := NewMerger(nil, 1), errors.New("full"), 0
	push := func(*column.Batch) error { pushes++; return full }
	m.Add(&column.Batch{Time: []column.Time{2, 1}}, 0, 2)
	if first, second := m.Drain(push), m.Drain(push); !errors.Is(first, full) || second != nil || pushes != 1 {
		t.Fatalf("got errors %v and %v after %d pushes", first, second, pushes)
	}
}
