package aggregate

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/column/columntest"
	"github.com/weir-dsms/weir/internal/expr"
)

// slide returns the result, or the error, of a call over a window of the last size values. Both arguments get the value.
func slide(t *testing.T, name string, x column.Type, size int, values ...any) (results []any) {
	t.Helper()
	s := spec{name: name, types: []column.Type{x, x}, arguments: 1 + strings.Count(lookup(name).Arguments, ",")}
	call, ok := s.bind()
	if !ok {
		t.Fatalf("%s does not take %s", name, x)
	}
	m := newMachine([]Call{call}, InOrder)
	for i, v := range values {
		b := appendRows(column.NewBatch(s.types), []row{{v, v}}, 0, int64(i), 1)
		if gone := i - size; gone >= 0 {
			appendRows(b, []row{{values[gone], values[gone]}}, 0, int64(gone), -1)
		}
		want := make([]bool, b.Len())
		want[b.Len()-1] = true
		if out, err := m.update(b, want); err != nil {
			results = append(results, err.Error())
		} else {
			results = append(results, columntest.Value(&out[0], b.Len()-1))
		}
	}
	return results
}

func TestWindowsOfTwo(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		name         string
		x            column.Type
		values, want []any
	}{
		{"sum", column.Float, row{1e20, 1.5, 1.0, nan, 2.0, 3.0}, row{1e20, 1e20, 2.5, nan, nan, 5.0}},
		{"var_pop", column.Float, row{nan, 1e20, 1e20, 1.0, 2.0}, row{nan, nan, 0.0, 2.5e39, 0.25}},
		{"var_samp", column.Float, row{1e200, 1.0, 3.0}, row{nil, "var_samp: DOUBLE overflow", 2.0}},
		{"covar_samp", column.Float, row{1e200, 1.0, 3.0}, row{nil, "covar_samp: DOUBLE overflow", 2.0}},
		{"avg", column.Interval, row{int64(2), int64(3), int64(4)}, row{int64(2), int64(2), int64(4)}},
		{
			"sum", column.Int, row{int64(math.MaxInt64), int64(1), int64(2)},
			row{int64(math.MaxInt64), "sum: BIGINT overflow; cast its argument to DECIMAL(38, 0) or DOUBLE", int64(3)},
		},
	} {
		if got := slide(t, c.name, c.x, 2, c.values...); columntest.Key(got...) != columntest.Key(c.want...) {
			t.Errorf("%s of %v: got %v, want %v", c.name, c.values, got, c.want)
		}
	}
}

func TestPointsOnALineHaveACorrelationOfOne(t *testing.T) {
	columntest.Equal(t, "corr", slide(t, "corr", column.Float, 3, 0.0, 0.0, 1.0, 7.0, 0x1p300), row{nil, nil, 1.0, 1.0, 1.0})
}

func TestSlidingMaxGrowsAndShrinksItsCandidates(t *testing.T) {
	const size = 3000
	var values, want []any
	for i := range int64(3 * size) {
		values = append(values, max(0, 2*size-i))
		want = append(want, values[max(0, i-size+1)])
	}
	columntest.Equal(t, "max", slide(t, "max", column.Int, size, values...), want)
}

func TestBind(t *testing.T) {
	n, text := &expr.Column{Name: "n", Of: column.Int}, &expr.Column{Index: 1, Name: "s", Of: column.Text}
	price := &expr.Column{Index: 2, Name: "price", Of: column.Decimal(10, 2)}
	call := func(name string, args ...expr.Expr) Request { return Request{Name: name, Args: args} }
	for _, c := range []struct {
		Request
		want string // the type, or the error
	}{
		{call("sum", n), "BIGINT"},
		{call("sum", price), "DECIMAL(38, 2)"},
		{call("avg", n), "DOUBLE"},
		{call("stddev", price), "DOUBLE"},
		{call("median", n), "DOUBLE"},
		{call("every", expr.Null()), "BOOLEAN"},
		{call("max_by", text, n), "TEXT"},
		{call("array_agg", n), "JSON"},
		{call("sum"), "sum is called as sum(x)"},
		{call("count", n, n), "count is called as count(* or x)"},
		{call("sum", text), "sum takes a number, but s is TEXT; cast it, as in s::DOUBLE"},
		{call("quantile", n, n), "quantile needs a constant fraction from 0 to 1, not n"},
		{call("quantile", n, expr.Word(column.Int, 99)), "quantile needs a fraction from 0 to 1, not 99; the 99th percentile is 0.99"},
		{call("first", n), "no time"},
		{Request{Name: "rate", Args: []expr.Expr{n}, Distinct: true}, "rate does not take DISTINCT"},
		{
			Request{Name: "json_agg", Args: []expr.Expr{n}, Distinct: true, Order: []Ordering{{By: text}}},
			"with DISTINCT, json_agg can only be ordered by its own argument",
		},
	} {
		c.TimeOrder = func() ([]Ordering, error) { return nil, errors.New("no time") }
		bound, err := Bind(c.Request, func(expr.Expr) int { return 0 })
		got := bound.Type.String()
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s%v: got %q, want %q", c.Name, c.Args, got, c.want)
		}
	}
}
