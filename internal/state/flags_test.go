package state

import (
	"testing"

	"github.com/weir-dsms/weir/internal/column/columntest"
)

func TestFlagsAgreeWithAMap(t *testing.T) {
	columntest.Seeds(t, 4, func(t *testing.T, r *columntest.Rand) {
		var heap Heap
		f, want := NewFlags(&heap, r.Uint64()), map[[2]int64]int64{}
		groups, values := 1+r.IntN(3000), 1+r.Int64N(100)
		for range 200 {
			records, words, flags, fresh := []Addr{}, []int64{}, []int64{}, []int64{}
			for range r.IntN(500) {
				record, word, flag := Addr(8+64*r.IntN(groups)), r.Int64N(values)<<40, int64(r.Uint32()&r.Uint32())*r.Int64N(2)
				pair := [2]int64{int64(record), word}
				records, words, flags, fresh = append(records, record), append(words, word), append(flags, flag), append(fresh, flag&^want[pair])
				want[pair] |= flag
			}
			f.Raise(records, words, flags)
			for i := range flags {
				if flags[i] != fresh[i] {
					t.Fatalf("record %d, word %#x: %#x are new, want %#x", records[i], words[i], flags[i], fresh[i])
				}
			}
		}
	})
}
