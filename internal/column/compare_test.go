package column_test

import (
	"encoding/binary"
	"math/big"
	"slices"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/column/columntest"
)

func TestCompareAndHashAgreeWithTheModel(t *testing.T) {
	const n = 20
	columntest.Seeds(t, 20, func(t *testing.T, r *columntest.Rand) {
		for _, typ := range columntest.Types {
			a, b := r.Vector(typ, n), r.Vector(typ, n)
			var hashA, hashB [n]uint64
			column.Hash(hashA[:], []column.Vector{a}, 5)
			column.Hash(hashB[:], []column.Vector{b}, 5)
			for k := range n * n {
				i, j := k/n, k%n
				x, y := columntest.Value(&a, i), columntest.Value(&b, j)
				want := columntest.Compare(x, y)
				if got := column.Compare(&a, i, &b, j); got != want || (hashA[i] == hashB[j]) != (want == 0) {
					t.Fatalf("%s %v against %v: got %d, want %d; hashes %x and %x", typ, x, y, got, want, hashA[i], hashB[j])
				}
			}
		}
	})
}

func TestHashSpreadsAGridOfKeys(t *testing.T) {
	const side, buckets = 256, 256
	for _, stride := range []int64{1, 1_000_000, 1 << 40} {
		cols := column.NewBatch([]column.Type{column.Int, column.Int}).Cols
		for i := range int64(side * side) {
			cols[0].Words, cols[1].Words = append(cols[0].Words, i/side*stride), append(cols[1].Words, i%side*stride)
		}
		hashes := make([]uint64, side*side)
		column.Hash(hashes, cols, 0)
		for shift := 0; shift < 64; shift += 8 {
			counts := make([]int, buckets)
			for _, h := range hashes {
				counts[h>>shift%buckets]++
			}
			if least, most := slices.Min(counts), slices.Max(counts); least < 170 || most > 350 {
				t.Errorf("stride %d, bits from %d: buckets hold %d to %d keys, want about 256", stride, shift, least, most)
			}
		}
	}
}

func TestInt128AgreesWithBigInt(t *testing.T) {
	modulus := new(big.Int).Lsh(big.NewInt(1), 128)
	columntest.Seeds(t, 10, func(t *testing.T, r *columntest.Rand) {
		word := func() int64 { return r.Value(column.Int).(int64) }
		check := func(op string, got column.Int128, want *big.Int) {
			if gap := new(big.Int).Sub(columntest.Big(got), want); gap.Mod(gap, modulus).Sign() != 0 {
				t.Fatalf("%s: got %v, want %v", op, columntest.Big(got), want)
			}
		}
		for range 200 {
			a, b, n := column.Int128{Lo: uint64(word()), Hi: word()}, column.Widen(word()), word()
			x := columntest.Big(a)
			check("Add", a.Add(b), new(big.Int).Add(x, columntest.Big(b)))
			check("Neg", a.Neg(), new(big.Int).Neg(x))
			check("Times", a.Times(n), new(big.Int).Mul(x, big.NewInt(n)))
			if _, fits := a.Int64(); fits != x.IsInt64() {
				t.Fatalf("Int64 of %v: fits is %v", x, fits)
			}
		}
	})
}

func TestPackShortGivesTheBytesAndTheLength(t *testing.T) {
	const text = "\xffabcdefghijklmn\xfe"
	for n := range column.ShortText + 1 {
		want := [16]byte{15: byte(n)}
		copy(want[:], text[:n])
		if low, high := column.PackShort(text[:n]); low != binary.LittleEndian.Uint64(want[:]) || high != binary.LittleEndian.Uint64(want[8:]) {
			t.Errorf("%q gave %#x, %#x", text[:n], low, high)
		}
	}
}
