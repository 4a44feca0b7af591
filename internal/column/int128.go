package column

import (
	"cmp"
	"math/bits"
)

// Int128 is a two's complement integer: a DECIMAL's digits, or a sum that must not overflow on the way.
// Its arithmetic wraps.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Widen returns x as an Int128.
func Widen(x int64) Int128 { return Int128{Lo: uint64(x), Hi: x >> 63} }

// Int64 returns the low word, and whether that is the whole value.
func (a Int128) Int64() (int64, bool) { return int64(a.Lo), a.Hi == int64(a.Lo)>>63 }

// Add returns a + b.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	return Int128{Lo: lo, Hi: a.Hi + b.Hi + int64(carry)}
}

// Neg returns -a.
func (a Int128) Neg() Int128 {
	lo, borrow := bits.Sub64(0, a.Lo, 0)
	return Int128{Lo: lo, Hi: -a.Hi - int64(borrow)}
}

// Times returns a * n.
func (a Int128) Times(n int64) Int128 {
	hi, lo := bits.Mul64(a.Lo, uint64(n))
	return Int128{Lo: lo, Hi: int64(hi) + a.Hi*n + int64(a.Lo)*(n>>63)}
}

// Compare returns -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Int128) Compare(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}
