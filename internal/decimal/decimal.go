// Package decimal is DECIMAL's arithmetic. A value is an integer of at most 38 digits; its scale, the number of
// them that follow the point, belongs to the type and is passed beside it.
//
// A function that returns a bool returns false when the result has more than 38 digits.
package decimal

import (
	"encoding/binary"
	"math/big"
	"math/bits"

	"github.com/weir-dsms/weir/internal/column"
)

var powersOfTen = func() (powers [column.MaxPrecision + 1]column.Int128) {
	powers[0] = column.Widen(1)
	for n := 1; n < len(powers); n++ {
		powers[n] = powers[n-1].Times(10)
	}
	return powers
}()

// Pow10 returns 10^n, for n from 0 to 38.
func Pow10(n int) column.Int128 { return powersOfTen[n] }

// Fits reports whether x has at most precision digits, which is from 0 to 38.
func Fits(x column.Int128, precision int) bool { return below(magnitude(x), powersOfTen[precision]) }

// Add returns a + b. Both have the scale of the result.
func Add(a, b column.Int128) (column.Int128, bool) {
	sum := a.Add(b)
	wrapped := (a.Hi^sum.Hi)&(b.Hi^sum.Hi) < 0
	return sum, !wrapped && Fits(sum, column.MaxPrecision)
}

// Mul returns a * b, whose scale is the sum of theirs.
func Mul(a, b column.Int128) (column.Int128, bool) {
	negative := a.Hi^b.Hi < 0
	wide, narrow := magnitude(a), magnitude(b)
	if narrow.Hi != 0 {
		wide, narrow = narrow, wide
	}
	hi, lo := bits.Mul64(wide.Lo, narrow.Lo)
	excess, middle := bits.Mul64(uint64(wide.Hi), narrow.Lo)
	hi, carry := bits.Add64(hi, middle, 0)
	product := column.Int128{Lo: lo, Hi: int64(hi)}
	ok := uint64(narrow.Hi)|excess|carry == 0 && below(product, powersOfTen[column.MaxPrecision])
	return negatedIf(negative, product), ok
}

// QuoRem returns a / b, rounded toward zero, and the remainder, which has the sign of a. B must not be zero.
func QuoRem(a, b column.Int128) (q, r column.Int128) {
	q, r = divide(magnitude(a), magnitude(b))
	return negatedIf(a.Hi^b.Hi < 0, q), negatedIf(a.Hi < 0, r)
}

// Rescale moves x from one scale to another, rounding halves away from zero. Either scale may be negative.
func Rescale(x column.Int128, from, to int) (column.Int128, bool) {
	switch shift := to - from; {
	case shift > column.MaxPrecision:
		return column.Int128{}, x == column.Int128{}
	case shift >= 0:
		return Mul(x, powersOfTen[shift])
	case shift < -column.MaxPrecision:
		return column.Int128{}, true
	}
	unit := powersOfTen[from-to]
	q, r := divide(magnitude(x), unit)
	if !below(r.Add(r), unit) {
		q = q.Add(column.Widen(1))
	}
	return negatedIf(x.Hi < 0, q), true
}

// magnitude returns |x|, to be read as unsigned so that the least Int128 has one too.
func magnitude(x column.Int128) column.Int128 { return negatedIf(x.Hi < 0, x) }

func negatedIf(negative bool, x column.Int128) column.Int128 {
	if negative {
		return x.Neg()
	}
	return x
}

// below reports whether magnitude a is less than magnitude b.
func below(a, b column.Int128) bool {
	_, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	_, borrow = bits.Sub64(uint64(a.Hi), uint64(b.Hi), borrow)
	return borrow != 0
}

// divide divides magnitudes.
func divide(a, b column.Int128) (q, r column.Int128) {
	switch {
	case a.Hi|b.Hi == 0:
		return column.Int128{Lo: a.Lo / b.Lo}, column.Int128{Lo: a.Lo % b.Lo}
	case b.Hi == 0:
		q.Hi = int64(uint64(a.Hi) / b.Lo)
		q.Lo, r.Lo = bits.Div64(uint64(a.Hi)%b.Lo, a.Lo, b.Lo)
		return q, r
	case below(a, b):
		return q, a
	}
	quotient, remainder := new(big.Int).QuoRem(bigOfMagnitude(a), bigOfMagnitude(b), new(big.Int))
	return magnitudeOfBig(quotient), magnitudeOfBig(remainder)
}

func bigOfMagnitude(x column.Int128) *big.Int {
	var b [16]byte
	binary.BigEndian.PutUint64(b[:], uint64(x.Hi))
	binary.BigEndian.PutUint64(b[8:], x.Lo)
	return new(big.Int).SetBytes(b[:])
}

func magnitudeOfBig(x *big.Int) column.Int128 {
	var b [16]byte
	x.FillBytes(b[:])
	return column.Int128{Lo: binary.BigEndian.Uint64(b[8:]), Hi: int64(binary.BigEndian.Uint64(b[:]))}
}
