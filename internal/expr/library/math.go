package library

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/kernel"
)

func mathFunctions() []*Function {
	ofDouble := func(names, help string, fn func(float64) float64) *Function {
		return define(names, help, form("(x DOUBLE) DOUBLE", partial(fn)))
	}
	commonLog := form("(x DOUBLE) DOUBLE", kernel.Try1(func(x float64) (float64, kernel.Fault) { return logarithm(10, x) }))
	return []*Function{
		define("abs", "The magnitude.",
			form("(x BIGINT) BIGINT", kernel.Try1(absWord)),
			form("(x DECIMAL) DECIMAL", kernel.Map1(func(x column.Int128) column.Int128 { return x.Times(x.Hi>>63 | 1) })),
			form("(x DOUBLE) DOUBLE", kernel.Map1(math.Abs)),
			form("(x INTERVAL) INTERVAL", kernel.Try1(absWord))),
		define("sign", "-1, 0 or 1.",
			form("(x BIGINT) BIGINT", kernel.Map1(func(x int64) int64 { return int64(cmp.Compare(x, 0)) })),
			form("(x DOUBLE) DOUBLE", kernel.Map1(func(x float64) float64 { return float64(column.Bit(x > 0) - column.Bit(x < 0)) }))),
		ofDouble("sqrt", "The square root.", math.Sqrt),
		ofDouble("cbrt", "The cube root.", math.Cbrt),
		ofDouble("exp", "e to the power of x.", math.Exp),
		ofDouble("ln", "The natural logarithm.", math.Log),
		define("log", "The logarithm, by default to base 10.", commonLog,
			form("(base DOUBLE, x DOUBLE) DOUBLE", kernel.Try2(logarithm))),
		define("log10", "The logarithm to base 10.", commonLog),
		ofDouble("log2", "The logarithm to base 2.", math.Log2),
		define("pi", "3.14159...", form("() DOUBLE", kernel.Loop(func(f *kernel.Frame) { column.Fill(f.Out.Floats(), math.Pi) }))),
		ofDouble("degrees", "Radians as degrees.", func(x float64) float64 { return x / (math.Pi / 180) }),
		ofDouble("radians", "Degrees as radians.", func(x float64) float64 { return x * (math.Pi / 180) }),
		ofDouble("sin", "The sine. Angles are in radians.", math.Sin),
		ofDouble("cos", "The cosine.", math.Cos),
		ofDouble("tan", "The tangent.", math.Tan),
		define("cot", "The cotangent.", form("(x DOUBLE) DOUBLE", kernel.Map1(func(x float64) float64 { return 1 / math.Tan(x) }))),
		ofDouble("asin", "The inverse sine.", math.Asin),
		ofDouble("acos", "The inverse cosine.", math.Acos),
		ofDouble("atan", "The inverse tangent.", math.Atan),
		define("atan2", "The angle of the point (x, y).", form("(y DOUBLE, x DOUBLE) DOUBLE", kernel.Map2(math.Atan2))),
		ofDouble("sinh", "The hyperbolic sine.", math.Sinh),
		ofDouble("cosh", "The hyperbolic cosine.", math.Cosh),
		ofDouble("tanh", "The hyperbolic tangent.", math.Tanh),
		ofDouble("asinh", "The inverse hyperbolic sine.", math.Asinh),
		ofDouble("acosh", "The inverse hyperbolic cosine.", math.Acosh),
		ofDouble("atanh", "The inverse hyperbolic tangent.", math.Atanh),
		ofDouble("erf", "The error function.", math.Erf),
		ofDouble("erfc", "1 - erf(x), without the loss of precision.", math.Erfc),
		define("isnan", "Whether x is NaN.", form("(x DOUBLE) BOOLEAN", kernel.Test1(math.IsNaN))),
		define("isfinite", "Whether x is neither infinite nor NaN.", form("(x DOUBLE) BOOLEAN", kernel.Test1(isFinite))),
		define("gcd", "The greatest common divisor.", form("(a BIGINT, b BIGINT) BIGINT", kernel.Try2(gcd))),
		define("lcm", "The least common multiple.", form("(a BIGINT, b BIGINT) BIGINT", kernel.Try2(lcm))),
		define("factorial", "1 * 2 * ... * n, for n up to 20.", form("(n BIGINT) BIGINT", kernel.Try1(factorial))),
		define("bit_count", "The number of bits that are set.",
			form("(x BIGINT) BIGINT", kernel.Map1(func(x int64) int64 { return int64(bits.OnesCount64(uint64(x))) }))),
		define("width_bucket", "Which of `n` equal buckets from `low` to `high` holds x, counting from 1. Outside them it is 0 or `n + 1`.",
			form("(x DOUBLE, low DOUBLE, high DOUBLE, n BIGINT) BIGINT", kernel.TryRow(widthBucket))),
	}
}

// partial lifts a function that marks the arguments it has no answer for with NaN or an infinity.
func partial(fn func(float64) float64) kernel.Kernel {
	return kernel.Try1(func(x float64) (float64, kernel.Fault) {
		switch y := fn(x); {
		case isFinite(y) || math.IsNaN(x):
			return y, kernel.OK
		case math.IsNaN(y) || x == 0:
			return y, "it is not defined for $1"
		default:
			return y, unless(!isFinite(x), "the result for $1 is too large for a DOUBLE")
		}
	})
}

func absWord(x int64) (int64, kernel.Fault) {
	if x < 0 {
		return negateWord(x)
	}
	return x, kernel.OK
}

// logarithm is exact for whole powers of the base, so that floor(log(1000)) is 3.
func logarithm(base, x float64) (float64, kernel.Fault) {
	switch {
	case base <= 0 || x <= 0:
		return 0, "zero and negative numbers have no logarithm"
	case base == 1:
		return 0, kernel.Null // a division by zero
	}
	y := math.Log(x) / math.Log(base)
	if whole := math.Round(y); math.Abs(y-whole) < 1e-9 && math.Pow(base, whole) == x {
		return whole + 0, kernel.OK
	}
	return y, kernel.OK
}

const resultOverflow kernel.Fault = "BIGINT overflow with $1 and $2"

func gcd(a, b int64) (int64, kernel.Fault) {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a), unless(a != math.MinInt64, resultOverflow)
}

func lcm(a, b int64) (int64, kernel.Fault) {
	if a == 0 || b == 0 {
		return 0, kernel.OK
	}
	common, _ := gcd(a, b)
	multiple, ok := product(a/common, b)
	return max(multiple, -multiple), unless(ok && multiple != math.MinInt64, resultOverflow)
}

func factorial(n int64) (int64, kernel.Fault) {
	if n < 0 || n > 20 {
		return 0, "$1 is not from 0 to 20, the numbers whose factorial is a BIGINT"
	}
	result := int64(1)
	for ; n > 1; n-- {
		result *= n
	}
	return result, kernel.OK
}

func widthBucket(args []*column.Vector, i int) (int64, kernel.Fault) {
	x, low, high, n := args[0].Floats()[i], args[1].Floats()[i], args[2].Floats()[i], args[3].Words[i]
	if low > high {
		x, low, high = -x, -low, -high
	}
	switch {
	case n < 1 || n > math.MaxInt32:
		return 0, "$4 is not a number of buckets from 1 to 2147483647"
	case math.IsNaN(x) || low == high || !isFinite((high-low)*float64(n)):
		return 0, "it needs a number and two different finite bounds, not $1, $2 and $3"
	case x < low:
		return 0, kernel.OK
	case x >= high:
		return n + 1, kernel.OK
	}
	return min(int64(float64(n)*(x-low)/(high-low))+1, n), kernel.OK
}
