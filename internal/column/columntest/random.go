package columntest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
)

// Types has a type of every kind.
var Types = []column.Type{
	column.Null, column.Bool, column.Int, column.Float, column.Timestamp, column.Date, column.Interval,
	column.Decimal(column.MaxPrecision, 2), column.Text, column.Bytes, column.Inet, column.JSON,
}

// A Rand makes random columns.
type Rand struct {
	*rand.Rand
	// Variety is the most distinct values of one type. The first few are the type's edge cases.
	Variety int
}

// NewRand returns the generator for a seed. Any four seeds in a row go from few distinct values to many.
func NewRand(seed int) *Rand {
	return &Rand{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), Variety: [...]int{3, 12, 60, 1 << 30}[seed%4]}
}

// Seeds runs test as n subtests, each named for the seed that replays it.
func Seeds(t *testing.T, n int, test func(*testing.T, *Rand)) {
	t.Helper()
	for seed := range n {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { test(t, NewRand(seed)) })
	}
}

// Pick returns one of the choices.
func Pick[T any](r *Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// OneIn is true once in n calls.
func (r *Rand) OneIn(n int) bool { return r.IntN(n) == 0 }

// Types returns n types.
func (r *Rand) Types(n int) []column.Type {
	types := make([]column.Type, n)
	for i := range types {
		types[i] = Pick(r, Types...)
	}
	return types
}

var (
	edgeInts   = []int64{0, 1, -1, 2, 3, math.MaxInt64, math.MinInt64, 1 << 32, 255, 256}
	edgeFloats = []float64{0, 1.5, math.Copysign(0, -1), 0.1, 1e20, math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), -1e20}
	edgeTexts  = []string{"", "a", "a\x00", "\x00", "a\x00b", "é", "1234567", "12345678", "123456789012345", "1234567890123456"}
)

// Value returns a valid value of type t, which is NULL only if t is.
func (r *Rand) Value(t column.Type) any {
	k := r.IntN(r.Variety)
	bits := rand.NewPCG(uint64(k), 1).Uint64()
	n := int64(bits) >> (bits % 64) // of any magnitude
	switch t.Kind {
	case column.KindNull:
		return nil
	case column.KindBool:
		return int64(k % 2)
	case column.KindInt:
		return edgeOr(edgeInts, k, n)
	case column.KindFloat:
		return edgeOr(edgeFloats, k, math.Ldexp(float64(n), int(bits>>8%120)-90))
	case column.KindTimestamp, column.KindInterval:
		return n >> 13
	case column.KindDate:
		return n >> 48
	case column.KindDecimal:
		return column.Int128{Lo: bits, Hi: n >> 2 * int64(k%2)}
	case column.KindInet:
		return string([]byte{4, 10, byte(k >> 16), byte(k >> 8), byte(k), 32})
	case column.KindJSON:
		return fmt.Sprintf(`{"k":%d}`, n)
	}
	prefix := [8]int{0, 0, 0, 5, 7, 14, 30, 600}[bits>>8%8]
	return edgeOr(edgeTexts, k, strings.Repeat("p", prefix)+strconv.FormatInt(n, 36))
}

func edgeOr[T any](edges []T, k int, other T) T {
	if k < len(edges) {
		return edges[k]
	}
	return other
}

// Vector returns n rows of type t. Half of all vectors have NULLs, with other values under them.
func (r *Rand) Vector(t column.Type, n int) column.Vector {
	v, nullable := column.Vector{Type: t}, r.OneIn(2)
	for i := range n {
		if Append(&v, r.Value(t)); nullable && r.OneIn(5) {
			v.SetNull(i)
		}
	}
	return v
}

// Batch returns n rows in no order of time, with or without Diff and Born.
func (r *Rand) Batch(types []column.Type, n int) *column.Batch {
	stamps := func() []int64 {
		words := make([]int64, n)
		for i := range words {
			words[i] = r.Int64N(40) - 10
		}
		return words
	}
	b := &column.Batch{Time: stamps(), Diff: Pick(r, nil, stamps()), Born: Pick(r, nil, stamps())}
	for _, t := range types {
		b.Cols = append(b.Cols, r.Vector(t, n))
	}
	return b
}

// Equal ends the test at the first place where got and want differ.
func Equal[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d rows, want %d", what, len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("%s, row %d: got %v, want %v", what, i, got[i], want[i])
		}
	}
}
