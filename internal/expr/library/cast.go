package library

import (
	"math"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/decimal"
	"github.com/weir-dsms/weir/internal/expr/jsontext"
	"github.com/weir-dsms/weir/internal/expr/kernel"
	"github.com/weir-dsms/weir/internal/value"
)

const tryCastAdvice = "; try_cast gives NULL instead"

// Described returns a type's name after its article.
func Described(t column.Type) string {
	if strings.HasPrefix(t.String(), "I") {
		return "an " + t.String()
	}
	return "a " + t.String()
}

// Conversion returns the cast between two different types, which gives NULL instead of failing if it is
// forgiving. If there is no such cast it returns nil, and perhaps advice on what to use instead.
func Conversion(from, to column.Type, forgiving bool) (_ kernel.Binder, advice string) {
	if conversion(from, to).Run == nil {
		return nil, castAdvice(from, to)
	}
	return kernel.Choose(func(kernel.Site) kernel.Kernel {
		if forgiving {
			return conversion(from, to).Forgiving()
		}
		return conversion(from, to)
	}), ""
}

func castAdvice(from, to column.Type) string {
	switch {
	case from.Numeric() && (to == column.Timestamp || to == column.Date):
		return "to_timestamp reads seconds since 1970, and from_epoch_ms milliseconds"
	case from.Numeric() && to == column.Interval:
		return "multiply by a unit, as in x * INTERVAL '1 second'"
	case to.Numeric() && (from == column.Timestamp || from == column.Date || from == column.Interval):
		return "epoch gives its seconds, and epoch_ms its milliseconds"
	}
	return ""
}

func conversion(from, to column.Type) kernel.Kernel {
	type kinds struct{ from, to column.Kind }
	outOfRange := kernel.Fault("$1 is out of range for " + to.String() + tryCastAdvice)
	switch (kinds{from.Kind, to.Kind}) {
	case kinds{column.KindInt, column.KindFloat}:
		return kernel.Loop(intToFloat)
	case kinds{column.KindInt, column.KindBool}:
		return kernel.Test1(func(x int64) bool { return x != 0 })
	case kinds{column.KindBool, column.KindInt}:
		return identity
	case kinds{column.KindFloat, column.KindInt}:
		return kernel.Try1(func(x float64) (int64, kernel.Fault) {
			n, ok := roundToInt(x)
			return n, unless(ok, outOfRange)
		})
	case kinds{column.KindDate, column.KindTimestamp}:
		return kernel.Map1(func(days int64) int64 { return days * value.MicrosPerDay })
	case kinds{column.KindTimestamp, column.KindDate}:
		return kernel.Map1(func(t int64) int64 { return value.FloorDiv(t, value.MicrosPerDay) })
	}
	switch {
	case to == column.Text:
		return kernel.BuildRow(func(dst []byte, args []*column.Vector, i int) ([]byte, kernel.Fault) {
			return value.Append(dst, args[0], i), kernel.OK
		}).Total()
	case from == column.Text:
		return parser(to)
	case from == column.JSON:
		return jsonScalarParser(to)
	case to == column.JSON:
		return toJSON
	case from.Numeric() && to.Numeric():
		return decimalConversion(from, to, outOfRange)
	}
	return kernel.Kernel{}
}

// unless returns fault unless ok.
func unless(ok bool, fault kernel.Fault) kernel.Fault {
	if ok {
		return kernel.OK
	}
	return fault
}

var identity = kernel.Loop(func(f *kernel.Frame) { copy(f.Out.Words, f.Args[0].Words) })

var toJSON = kernel.BuildRow(func(dst []byte, args []*column.Vector, i int) ([]byte, kernel.Fault) {
	return value.AppendJSON(dst, args[0], i), kernel.OK
})

func intToFloat(f *kernel.Frame) {
	out := f.Out.Floats()
	for i, x := range f.Args[0].Words[:len(out)] {
		out[i] = float64(x)
	}
}

// roundToInt rounds halves to even, and reports whether the result is a BIGINT.
func roundToInt(x float64) (int64, bool) {
	return int64(math.RoundToEven(x)), x >= math.MinInt64 && x < math.MaxInt64
}

func decimalConversion(from, to column.Type, outOfRange kernel.Fault) kernel.Kernel {
	if to == column.Float {
		return kernel.Map1(func(x column.Int128) float64 { return decimal.Float(x, int(from.Scale)) })
	}
	rescale := func(x column.Int128) (column.Int128, bool) { return decimal.Rescale(x, int(from.Scale), int(to.Scale)) }
	fit := func(x column.Int128, ok bool) (column.Int128, kernel.Fault) {
		return x, unless(ok && decimal.Fits(x, int(to.Precision)), outOfRange)
	}
	switch {
	case to == column.Int:
		return kernel.Try1(func(x column.Int128) (int64, kernel.Fault) {
			x, _ = rescale(x)
			n, ok := x.Int64()
			return n, unless(ok, outOfRange)
		})
	case from == column.Float:
		return kernel.Try1(func(x float64) (column.Int128, kernel.Fault) { return fit(decimal.FromFloat(x, int(to.Scale))) })
	case from == column.Int:
		if factor, ok := losslessFactor(column.Decimal(19, 0), to); ok {
			return kernel.Loop(func(f *kernel.Frame) { widenTimes(f.Out.Wides, f.Args[0].Words, factor) })
		}
		return kernel.Try1(func(x int64) (column.Int128, kernel.Fault) { return fit(rescale(column.Widen(x))) })
	}
	if factor, ok := losslessFactor(from, to); ok {
		return kernel.Loop(func(f *kernel.Frame) { times(f.Out.Wides, f.Args[0].Wides, factor) })
	}
	return kernel.Try1(func(x column.Int128) (column.Int128, kernel.Fault) { return fit(rescale(x)) })
}

// losslessFactor returns the word that turns every DECIMAL of one type into the other, if there is one.
func losslessFactor(from, to column.Type) (int64, bool) {
	if to.Scale < from.Scale || to.Precision-to.Scale < from.Precision-from.Scale {
		return 0, false
	}
	return decimal.Pow10(int(to.Scale - from.Scale)).Int64()
}

func widenTimes(out []column.Int128, in []int64, factor int64) {
	for i, x := range in[:len(out)] {
		out[i] = column.Widen(x).Times(factor)
	}
}

func times(out, in []column.Int128, factor int64) {
	for i, x := range in[:len(out)] {
		out[i] = x.Times(factor)
	}
}

func misfit(to column.Type) kernel.Fault {
	return kernel.Fault("$1 is not " + Described(to) + tryCastAdvice)
}

func parser(to column.Type) kernel.Kernel {
	var p value.Parser
	fault := misfit(to)
	return kernel.Kernel{Fails: true, Run: func(f *kernel.Frame) {
		for i, s := range f.Args[0].Texts {
			if !f.Out.IsNull(i) && !p.Set(f.Out, i, s) {
				f.Fail(i, fault)
			}
		}
	}}
}

// jsonScalarParser reads a JSON string, number or boolean as its text would be read, and null as NULL.
// A number with a fraction rounds to a BIGINT, as a DECIMAL does.
func jsonScalarParser(to column.Type) kernel.Kernel {
	var p value.Parser
	fault := misfit(to)
	return kernel.Kernel{Fails: true, Run: func(f *kernel.Frame) {
		for i, s := range f.Args[0].Texts {
			if f.Out.IsNull(i) {
				continue
			}
			switch kind := jsontext.Kind(s); {
			case kind == jsontext.Null:
				f.Out.SetNull(i)
			case p.Set(f.Out, i, jsontext.Text(s, &f.Out.Arena)):
			case kind == jsontext.Number && to == column.Int:
				x, parsed := decimal.Parse(strings.TrimSpace(s), 0)
				var fits bool
				if f.Out.Words[i], fits = x.Int64(); !parsed || !fits {
					f.Fail(i, fault)
				}
			default:
				f.Fail(i, fault)
			}
		}
	}}
}
