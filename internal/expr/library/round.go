package library

import (
	"math"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/decimal"
	"github.com/weir-dsms/weir/internal/expr/kernel"
)

func roundingFunctions() []*Function {
	whole := func(exact rounding, inexact func(float64) float64) []*Overload {
		return []*Overload{
			form("(x BIGINT) BIGINT", identity),
			form("(x DOUBLE) DOUBLE", kernel.Map1(inexact)),
			form("(x DECIMAL) DECIMAL", exact.whole()).scaled(noScale),
		}
	}
	toPlaces := func(exact rounding, inexact func(float64) float64) []*Overload {
		return []*Overload{
			form("(x DOUBLE, places BIGINT) DOUBLE", floatToPlaces(inexact)),
			form("(x DECIMAL, places BIGINT) DECIMAL", exact.toPlaces()).scaled(scaleOfPlaces),
		}
	}
	return []*Function{
		define("round", "To the nearest whole number or decimal place; negative places give tens and hundreds. "+
			"Halves go away from zero, but to even for a DOUBLE with no places given.",
			append(whole(roundHalfAway, math.RoundToEven), toPlaces(roundHalfAway, math.Round)...)...),
		define("trunc truncate", "Rounded toward zero.",
			append(whole(roundToward(0), math.Trunc), toPlaces(roundToward(0), math.Trunc)...)...),
		define("floor", "Rounded down.", whole(roundToward(-1), math.Floor)...),
		define("ceil ceiling", "Rounded up.", whole(roundToward(1), math.Ceil)...),
	}
}

// floatToPlaces rounds the decimal number that a DOUBLE prints as. The DOUBLE for 2.675 is a little below it,
// and scaling may lose as much again, so a nudge of two units in the last place restores the tie.
func floatToPlaces(round func(float64) float64) kernel.Kernel {
	const (
		nudge      = 1 + 0x1p-51
		farthest   = 308  // the last power of ten that is a DOUBLE
		nudgeable  = 1e14 // above this the nudge would change a digit that counts
		noFraction = 1 << 52
	)
	return kernel.Map2(func(x float64, places int64) float64 {
		up, down := math.Pow10(int(min(max(places, 0), farthest))), math.Pow10(-int(max(min(places, 0), -farthest)))
		scaled := x * up / down
		switch size := math.Abs(scaled); {
		case size < nudgeable:
			scaled *= nudge
		case size >= noFraction:
			return x
		}
		return round(scaled)/up*down + 0 // adding zero makes -0 positive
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
