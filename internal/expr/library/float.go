package library

import (
	"math"

	"github.com/weir-dsms/weir/internal/expr/kernel"
)

const floatOverflow kernel.Fault = "DOUBLE overflow with $1 and $2; the largest DOUBLE is about 1.8e308"

func isFinite(x float64) bool { return math.Float64bits(x)<<1 < 0x7ff<<53 }

// overflowed reports whether finite operands gave an infinite result.
func overflowed(result, a, b float64) bool { return !isFinite(result) && isFinite(a) && isFinite(b) }

func failOverflows(f *kernel.Frame) {
	out, a, b := operands[float64, float64](f)
	for i, x := range out {
		if overflowed(x, a[i], b[i]) {
			f.Fail(i, floatOverflow)
		}
	}
}

func addFloats(f *kernel.Frame) {
	out, a, b := operands[float64, float64](f)
	for i := range out {
		out[i] = a[i] + b[i]
	}
	failOverflows(f)
}

func subtractFloats(f *kernel.Frame) {
	out, a, b := operands[float64, float64](f)
	for i := range out {
		out[i] = a[i] - b[i]
	}
	failOverflows(f)
}

func multiplyFloats(f *kernel.Frame) {
	out, a, b := operands[float64, float64](f)
	for i := range out {
		out[i] = a[i] * b[i]
	}
	failOverflows(f)
}

func divideFloats(f *kernel.Frame) {
	out, a, b := operands[float64, float64](f)
	for i := range out {
		if out[i] = a[i] / b[i]; b[i] == 0 {
			f.Out.SetNull(i)
		}
	}
	failOverflows(f)
}

func floatQuotient(a, b float64) (float64, kernel.Fault) {
	if b == 0 {
		return 0, kernel.Null
	}
	return math.Trunc(a / b), unless(!overflowed(a/b, a, b), floatOverflow)
}

func floatRemainder(a, b float64) (float64, kernel.Fault) {
	const exactIntegers = 1 << 53
	switch {
	case b == 0:
		return 0, kernel.Null
	case a == math.Trunc(a) && b == math.Trunc(b) && math.Abs(a) < exactIntegers && math.Abs(b) < exactIntegers:
		return float64(int64(a) % int64(b)), kernel.OK // many times faster than math.Mod
	}
	return math.Mod(a, b), kernel.OK
}

func power(a, b float64) (float64, kernel.Fault) {
	result := math.Pow(a, b)
	switch {
	case a == 0 && b < 0:
		return 0, kernel.Null // a division by zero
	case a < 0 && isFinite(b) && b != math.Trunc(b):
		return 0, "the negative number $1 has no real power $2"
	}
	return result, unless(!overflowed(result, a, b), floatOverflow)
}
