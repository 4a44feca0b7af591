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
