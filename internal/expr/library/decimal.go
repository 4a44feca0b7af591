package library

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/decimal"
	"github.com/weir-dsms/weir/internal/expr/kernel"
)

const decimalOverflow kernel.Fault = "DECIMAL overflow: with $1 and $2 the result needs more than 38 digits; cast an operand to DOUBLE"

func noScale([]kernel.Arg) int { return 0 }

func sumOfScales(args []kernel.Arg) int { return int(args[0].Type.Scale + args[1].Type.Scale) }

// aligned lifts an operation on two DECIMALs that have been brought to the wider of their scales.
func aligned(operation func(a, b column.Int128) (column.Int128, kernel.Fault)) kernel.Binder {
	return kernel.Choose(func(site kernel.Site) kernel.Kernel {
		left, right := int(site.Args[0].Type.Scale), int(site.Args[1].Type.Scale)
		if left == right {
			return kernel.Try2(operation)
		}
		return kernel.Try2(func(a, b column.Int128) (column.Int128, kernel.Fault) {
			var ok bool
			if left < right {
				a, ok = decimal.Rescale(a, left, right)
			} else {
				b, ok = decimal.Rescale(b, right, left)
			}
			if !ok {
				return a, decimalOverflow
			}
			return operation(a, b)
		})
	})
}

func addDecimals(subtract bool) kernel.Binder {
	return aligned(func(a, b column.Int128) (column.Int128, kernel.Fault) {
		if subtract {
			b = b.Neg()
		}
		sum, ok := decimal.Add(a, b)
		return sum, unless(ok, decimalOverflow)
	})
}

func divideDecimals(wantRemainder bool) kernel.Binder {
	return aligned(func(a, b column.Int128) (column.Int128, kernel.Fault) {
		if b == (column.Int128{}) {
			return b, kernel.Null
		}
		q, r := decimal.QuoRem(a, b)
		if wantRemainder {
			return r, kernel.OK
		}
		return q, kernel.OK
	})
}

func multiplyDecimals(site kernel.Site) kernel.Kernel {
	// A constant factor needs no check if the operands' precisions leave room for any product.
	if site.Args[0].Type.Precision+site.Args[1].Type.Precision <= column.MaxPrecision {
		for i, arg := range site.Args {
			if arg.Constant == nil {
				continue
			}
			if factor, ok := arg.Constant.Wides[0].Int64(); ok {
				return kernel.Loop(func(f *kernel.Frame) { times(f.Out.Wides, f.Args[0].Wides, factor) }).Reading(1 - i)
			}
		}
	}
	exact, kept := sumOfScales(site.Args), int(site.Result.Scale)
	return kernel.Try2(func(a, b column.Int128) (column.Int128, kernel.Fault) {
		x, ok := decimal.Mul(a, b)
		if ok && kept < exact {
			x, ok = decimal.Rescale(x, exact, kept)
		}
		return x, unless(ok, decimalOverflow)
	})
}

// A rounding drops the last digits of x, of which there are from 1 to 38.
type rounding func(x column.Int128, digits int) column.Int128

func roundHalfAway(x column.Int128, digits int) column.Int128 {
	x, _ = decimal.Rescale(x, digits, 0)
	return x
}

// roundToward rounds up for a direction of 1, down for -1, and toward zero for 0.
func roundToward(direction int) rounding {
	return func(x column.Int128, digits int) column.Int128 {
		q, r := decimal.QuoRem(x, decimal.Pow10(digits))
		if r.Compare(column.Int128{}) == direction {
			return q.Add(column.Widen(int64(direction)))
		}
		return q
	}
}

// to rounds x, of the given scale, to a number of places, and returns it at the result's scale.
func (round rounding) to(x column.Int128, scale int, places int64, resultScale int) (column.Int128, kernel.Fault) {
	if places < int64(scale-column.MaxPrecision) {
		return column.Int128{}, kernel.OK
	}
	if places < int64(scale) {
		x, scale = round(x, scale-int(places)), int(places)
	}
	if x == (column.Int128{}) {
		return x, kernel.OK
	}
	x, ok := decimal.Rescale(x, scale, resultScale)
	return x, unless(ok, "DECIMAL overflow: $1 would need more than 38 digits; cast it to DOUBLE")
}

// whole binds a rounding to a whole number.
func (round rounding) whole() kernel.Binder {
	return kernel.Choose(func(site kernel.Site) kernel.Kernel {
		scale := int(site.Args[0].Type.Scale)
		return kernel.Try1(func(x column.Int128) (column.Int128, kernel.Fault) { return round.to(x, scale, 0, 0) }).Total()
	})
}

// toPlaces binds a rounding whose second argument is the number of places.
func (round rounding) toPlaces() kernel.Binder {
	return kernel.Choose(func(site kernel.Site) kernel.Kernel {
		scale, resultScale := int(site.Args[0].Type.Scale), int(site.Result.Scale)
		return kernel.Try2(func(x column.Int128, places int64) (column.Int128, kernel.Fault) {
			return round.to(x, scale, places, resultScale)
		})
	})
}

// scaleOfPlaces is the number of places if that is a constant, and otherwise the first argument's scale.
func scaleOfPlaces(args []kernel.Arg) int {
	if places := args[1].Constant; places != nil {
		return int(min(max(places.Words[0], 0), column.MaxPrecision))
	}
	return int(args[0].Type.Scale)
}
