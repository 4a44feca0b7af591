package aggregate

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/column/columntest"
	"github.com/weir-dsms/weir/internal/value"
)

// The columns of a test row.
const (
	colX = iota
	colY
	colBy
	colPass
	colTime
	colRank
)

type row = []any

// overflowed stands for a result that must be an error.
type overflowed struct{}

// near is a DOUBLE result that may be a few roundings off.
type near float64

// A spec is a call, in the terms that the oracle recomputes it from.
type spec struct {
	name             string
	types            []column.Type
	arguments        int // columns, from colX on
	filter, distinct bool
	ordered          bool // by colBy; or by colX itself, where only that is allowed
	desc, nullsFirst bool
	fraction         float64
}

func (s spec) ordersItsArgument() bool {
	return s.distinct || slices.Contains([]string{"quantile", "percentile_cont", "mode"}, s.name)
}

// counted returns the rows that count, in the order of the call.
func (s spec) counted(rows []row) []row {
	seen := map[string]bool{}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		if s.filter && r[colPass] != int64(1) || s.name != "json_agg" && slices.Contains(r[:s.arguments], nil) {
			return true
		}
		if !s.distinct || s.name == "first" || s.name == "last" {
			return false
		}
		key := columntest.Key(r[:s.arguments]...)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(s.compare(a, b), columntest.Compare(a[colX], b[colX])) })
	return rows
}

func (s spec) compare(a, b row) int {
	by := colBy
	if s.ordersItsArgument() {
		by = colX
	}
	switch s.name {
	case "arg_min", "arg_max":
		return columntest.Compare(a[colY], b[colY])
	case "min", "max", "bool_and", "bool_or", "median":
		return 0
	}
	switch hasNull := a[by] == nil || b[by] == nil; {
	case s.ordered && (hasNull && s.nullsFirst || !hasNull && s.desc):
		return columntest.Compare(b[by], a[by])
	case s.ordered || by == colX && s.name != "first" && s.name != "last":
		return columntest.Compare(a[by], b[by])
	}
	return cmp.Or(columntest.Compare(a[colTime], b[colTime]), columntest.Compare(a[colRank], b[colRank]))
}

// recompute returns the call's result over all of a group's rows.
func (s spec) recompute(rows []row) any {
	rows = s.counted(rows)
	switch {
	case s.name == "count":
		return int64(len(rows))
	case len(rows) == 0:
		return nil
	}
	xs := columnOf(rows, colX)
	switch s.name {
	case "min", "bool_and", "first", "arg_min":
		return xs[0]
	case "max", "bool_or", "last", "arg_max":
		return xs[len(xs)-1]
	case "quantile":
		i := 0
		for float64(i+1) < s.fraction*float64(len(xs)) {
			i++
		}
		return xs[i]
	case "median", "percentile_cont":
		return s.interpolate(xs)
	case "mode":
		copies := map[string]int{}
		for _, x := range xs {
			copies[columntest.Key(x)]++
		}
		return slices.MaxFunc(xs, func(a, b any) int { return copies[columntest.Key(a)] - copies[columntest.Key(b)] })
	case "string_agg":
		return s.join(xs, "; ", value.Append)
	case "json_agg":
		return "[" + s.join(xs, ",", value.AppendJSON) + "]"
	case "sum", "avg":
		return s.total(xs)
	case "increase", "rate":
		return s.rise(rows)
	}
	return s.statistic(xs, columnOf(rows, s.arguments-1))
}

func columnOf(rows []row, c int) (values []any) {
	for _, r := range rows {
		values = append(values, r[c])
	}
	return values
}

func (s spec) join(xs []any, separator string, write func([]byte, *column.Vector, int) []byte) string {
	v, parts := column.Vector{Type: s.types[colX]}, []string{}
	for i, x := range xs {
		if f, ok := x.(float64); ok {
			x = f + 0 // an ordered set has one zero
		}
		columntest.Append(&v, x)
		parts = append(parts, string(write(nil, &v, i)))
	}
	return strings.Join(parts, separator)
}

// exact returns a finite number with so many bits that sums and products lose none.
func exact(x any) *big.Float {
	f := new(big.Float).SetPrec(2200)
	switch x := x.(type) {
	case int64:
		return f.SetInt64(x)
	case column.Int128:
		return f.SetInt(columntest.Big(x))
	}
	return f.SetFloat64(x.(float64))
}

func rounded(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

func float(x any) float64 {
	if n, ok := x.(int64); ok {
		return float64(n)
	}
	return x.(float64)
}

// exactSum returns the sum of the finite values, and the sum of the others.
func exactSum(xs []any) (sum *big.Float, special float64) {
	sum = exact(0.0)
	for _, x := range xs {
		if f, ok := x.(float64); ok && (math.IsNaN(f) || math.IsInf(f, 0)) {
			special += f
		} else {
			sum.Add(sum, exact(x))
		}
	}
	return sum, special
}

func (s spec) total(xs []any) any {
	sum, special := exactSum(xs)
	t, n := s.types[colX], float64(len(xs))
	whole, _ := sum.Int(nil)
	switch {
	case special != 0:
		return special
	case math.IsInf(rounded(sum), 0):
		return overflowed{}
	case s.name == "avg" && t == column.Interval:
		return int64(math.RoundToEven(rounded(sum) / n))
	case s.name == "avg":
		return near(rounded(sum) / n / math.Pow10(int(t.Scale)))
	case t == column.Float:
		return rounded(sum)
	case t.Kind == column.KindDecimal && len(new(big.Int).Abs(whole).String()) <= column.MaxPrecision:
		return column.Int128{Lo: new(big.Int).And(whole, new(big.Int).SetUint64(math.MaxUint64)).Uint64(), Hi: whole.Rsh(whole, 64).Int64()}
	case whole.IsInt64():
		return whole.Int64()
	}
	return overflowed{}
}

func (s spec) interpolate(xs []any) any {
	at := s.fraction * float64(len(xs)-1)
	low, high := xs[int(at)], xs[int(math.Ceil(at))]
	var step float64
	if columntest.Compare(low, high) != 0 {
		step = (at - math.Floor(at)) * (float(high) - float(low))
	}
	if s.types[colX].Numeric() {
		return near(float(low) + step)
	}
	return low.(int64) + int64(math.RoundToEven(step))
}

func (s spec) rise(rows []row) any {
	var steps []any
	for i, r := range rows[1:] {
		from, to := rows[i][colX], r[colX]
		switch {
		case r[colRank] == rows[i][colRank]: // a copy of one reading
		case columntest.Compare(to, from) < 0:
			steps = append(steps, float(to))
		case s.types[colX] == column.Int:
			steps = append(steps, rounded(exact(0.0).Sub(exact(to), exact(from))))
		default:
			steps = append(steps, float(to)-float(from))
		}
	}
	sum, special := exactSum(steps)
	span := float(rows[len(rows)-1][colTime]) - float(rows[0][colTime])
	switch {
	case s.name == "increase":
		span = 1
	case span == 0:
		return nil
	case s.types[colTime] == column.Timestamp:
		span /= 1e6
	}
	return near((rounded(sum) + special) / span)
}

// deviations returns the sum of (a - mean of a) * (b - mean of b).
func deviations(as, bs []any) float64 {
	sumA, specialA := exactSum(as)
	sumB, specialB := exactSum(bs)
	if specialA != 0 || specialB != 0 {
		return math.NaN()
	}
	n, total := exact(int64(len(as))), exact(0.0)
	for i := range as {
		a, b := exact(as[i]), exact(bs[i])
		total.Add(total, a.Mul(a.Sub(a.Mul(a, n), sumA), b.Sub(b.Mul(b, n), sumB)))
	}
	return rounded(total) / float64(len(as)*len(as))
}

// statistic returns nothing that a result could equal for a function that the oracle does not know.
func (s spec) statistic(ys, xs []any) any {
	n := float64(len(ys) - column.Bit(strings.HasSuffix(s.name, "_samp")))
	xy := deviations(xs, ys)
	unlessZero := func(divisor, result float64) any {
		if divisor == 0 {
			return nil
		}
		return near(result)
	}
	switch s.name {
	case "var_pop", "var_samp", "covar_pop", "covar_samp":
		return unlessZero(n, xy/n)
	case "stddev_pop", "stddev_samp":
		return unlessZero(n, math.Sqrt(xy/n))
	case "regr_slope":
		xx := deviations(xs, xs)
		return unlessZero(xx, xy/xx)
	case "corr":
		xx, yy := deviations(xs, xs), deviations(ys, ys)
		if yy == 0 {
			return nil
		}
		return unlessZero(xx, xy/math.Sqrt(xx*yy))
	}
	return "the oracle lacks " + s.name
}

func agrees(got, want any) bool {
	if w, ok := want.(near); ok {
		g, isFloat := got.(float64)
		return isFloat && (columntest.Compare(g, float64(w)) == 0 || math.Abs(g/float64(w)-1) < 1e-14)
	}
	return columntest.Key(got) == columntest.Key(want)
}
