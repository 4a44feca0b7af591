package library

import (
	"math"
	"math/bits"

	"github.com/weir-dsms/weir/internal/expr/kernel"
)

// The loops here compute every row and gather the signs of overflow as they go. Only if there is one do they
// look for the rows at fault.

func intOverflow(operator string) kernel.Fault {
	return kernel.Fault("BIGINT overflow in $1 " + operator + " $2; cast an operand to DOUBLE or DECIMAL(38, 0)")
}

// sumOverflow is negative if sum, which is a + b, wrapped around.
func sumOverflow(a, b, sum int64) int64 { return (a ^ sum) & (b ^ sum) }

func addWords(overflow kernel.Fault) kernel.Kernel {
	return kernel.Checked(func(f *kernel.Frame) {
		out, a, b := operands[int64, int64](f)
		a, b = a[:len(out)], b[:len(out)]
		var signs int64
		for i := range out {
			x, y := a[i], b[i]
			out[i], signs = x+y, signs|sumOverflow(x, y, x+y)
		}
		for i := 0; signs < 0 && i < len(out); i++ {
			if sumOverflow(a[i], b[i], out[i]) < 0 {
				f.Fail(i, overflow)
			}
		}
	})
}

func subtractWords(overflow kernel.Fault) kernel.Kernel {
	return kernel.Checked(func(f *kernel.Frame) {
		out, a, b := operands[int64, int64](f)
		a, b = a[:len(out)], b[:len(out)]
		var signs int64
		for i := range out {
			x, y := a[i], b[i]
			out[i], signs = x-y, signs|sumOverflow(x-y, y, x)
		}
		for i := 0; signs < 0 && i < len(out); i++ {
			if sumOverflow(out[i], b[i], a[i]) < 0 {
				f.Fail(i, overflow)
			}
		}
	})
}

// multiplyWords knows that factors of 32 bits cannot overflow.
func multiplyWords(overflow kernel.Fault) kernel.Kernel {
	return kernel.Checked(func(f *kernel.Frame) {
		out, a, b := operands[int64, int64](f)
		a, b = a[:len(out)], b[:len(out)]
		var large int64
		for i := range out {
			x, y := a[i], b[i]
			out[i], large = x*y, large|(x-math.MinInt32)|(y-math.MinInt32)
		}
		for i := 0; large>>32 != 0 && i < len(out); i++ {
			if _, ok := product(a[i], b[i]); !ok {
				f.Fail(i, overflow)
			}
		}
	})
}

// product returns a * b, and whether that is a BIGINT.
func product(a, b int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return int64(lo), int64(hi)-a>>63&b-b>>63&a == int64(lo)>>63
}

func negateWord(x int64) (int64, kernel.Fault) {
	return -x, unless(x != math.MinInt64, "overflow: $1 has no positive counterpart in 64 bits")
}

func quotient(a, b int64) (int64, kernel.Fault) {
	switch b {
	case 0:
		return 0, kernel.Null
	case -1:
		return negateWord(a)
	}
	return a / b, kernel.OK
}

func remainder(a, b int64) (int64, kernel.Fault) {
	if b == 0 {
		return 0, kernel.Null
	}
	return a % b, kernel.OK
}

func divideWords(general func(a, b int64) (int64, kernel.Fault), byConstant func(divisor, *kernel.Frame)) kernel.Binder {
	return kernel.Choose(func(site kernel.Site) kernel.Kernel {
		c := site.Args[1].Constant
		if c == nil || c.Words[0] < 2 {
			return kernel.Try2(general)
		}
		d := newDivisor(c.Words[0])
		return kernel.Loop(func(f *kernel.Frame) { byConstant(d, f) }).Reading(0)
	})
}

// A divisor divides by a constant with a multiplication and a shift, after Granlund and Montgomery:
// with 2^l >= d and m = floor(2^(63+l) / d) + 1, floor(n / d) is floor(n * m / 2^(63+l)) for 0 <= n <= 2^63.
type divisor struct {
	value      int64
	multiplier uint64
	shift      uint
}

// newDivisor needs d to be at least 2.
func newDivisor(d int64) divisor {
	shift := uint(bits.Len64(uint64(d-1))) - 1
	m, _ := bits.Div64(1<<shift, 0, uint64(d))
	return divisor{value: d, multiplier: m + 1, shift: shift}
}

func (d divisor) divide(x int64) int64 {
	sign := x >> 63
	hi, _ := bits.Mul64(uint64(x^sign-sign), d.multiplier)
	return int64(hi>>(d.shift&63)) ^ sign - sign
}

func (d divisor) quotients(f *kernel.Frame) {
	out := f.Out.Words
	for i, x := range f.Args[0].Words[:len(out)] {
		out[i] = d.divide(x)
	}
}

func (d divisor) remainders(f *kernel.Frame) {
	out := f.Out.Words
	for i, x := range f.Args[0].Words[:len(out)] {
		out[i] = x - d.divide(x)*d.value
	}
}
