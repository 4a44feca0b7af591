package expr_test

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/expr/library"
)

// samples has ordinary values and extremes of each type, between bars.
var samples = map[column.Type]string{
	column.Bool:          "true|false",
	column.Int:           "1|2|3|0|1|2|-1|-2|5|12|28|65|2026|9223372036854775807|-9223372036854775808",
	column.Float:         "0.5|1|2|0|-1|2.5|-3.5|1000|0.001|1e300|-1e300|NaN|Infinity|-Infinity",
	column.Decimal(9, 3): "1.5|0|-2.5|0.125|1234.567|-0.05|999999.999",
	column.Timestamp: "2026-01-31 15:04:05.678901|2024-02-29 00:00:00|1969-12-31 23:59:59.5|2026-03-08 07:30:00|" +
		"2026-11-01 05:30:00|2026-11-01 06:30:00|2021-01-03 12:00:00|2000-12-31 01:02:03|0001-01-01|9999-12-31 23:59:59",
	column.Date:     "2026-01-31|2024-02-29|1969-12-31|0001-01-01|9999-12-31",
	column.Interval: "1 second|15 minutes|2 days 03:04:05.5|-90 minutes|0|7 days|100000000 days",
	column.Text:     `a|abc||b|,|a,b,,c|  Hello wörld 42 |ÀÉîõ straße 日本語 text|abcabcABC|12ms|it's "q"\|%s-%3s|k=v x="a b"|0|ff|2026-01-31`,
	column.Bytes:    `\x|\x00ff|abc|\xe697a5`,
	column.Inet:     "10.1.2.3|10.0.0.0/8|10.1.2.3/20|0.0.0.0/0|::1|2001:db8::1/33|::ffff:1.2.3.4",
	column.JSON:     `{"a":1,"b":{"a":[1,null,"x"]},"0":null}|[1,"a",[2],{"a":1}]|{"a":1.0}|["a"]|[]|{}|"a"|"\u0061\n"|1|null|true`,
}

// settings has values for the TEXT parameters with these names.
var settings = map[string]string{
	"pattern":  `b|^a|(a)(x)?|[a-c]+|\d+|,|ö.|a%|%b_|c$|(`,
	"flags":    "|i|g",
	"escape":   `\|!|`,
	"unit":     "hour|day|second|week|month|quarter|year|decade|century|millennium|milliseconds|minute|never",
	"field":    "hour|day|second|week|month|year|epoch|dow|doy|isodow|isoyear|quarter|century|microseconds|minute|never",
	"zone":     "America/New_York|UTC|Asia/Kolkata|PST|UTC+3|Australia/Lord_Howe|Nowhere",
	"template": "YYYY-MM-DD|HH24:MI:SS.US|FMDay DDth Mon YY HH12 am|IYYY-IW-ID DDD J WW W Q CC|999.99|FM9,990.099|S0999|%s",
	"path":     "{b,a,2}|{a}|{}|{-1,a}|a",
	"encoding": "hex|base64|UTF8",
}

// A generator makes calls of one overload.
type generator struct {
	*rand.Rand
	name     string
	overload *library.Overload
}

func eachOverload(t *testing.T, test func(t *testing.T, g generator)) {
	for _, f := range expr.Functions() {
		for _, o := range f.Overloads {
			t.Run(f.Name+o.Signature, func(t *testing.T) { test(t, generator{rand.New(rand.NewPCG(1, 2)), f.Name, o}) })
		}
	}
}

var everyType = []column.Type{
	column.Int, column.Text, column.Float, column.Decimal(9, 3), column.Bool, column.Timestamp,
	column.Date, column.Interval, column.Bytes, column.Inet, column.JSON,
}

var parameterName = regexp.MustCompile(`(\w*) ?\b[A-Z]+\b`)

func (g generator) isSetting(i int) (choices string, ok bool) {
	names := parameterName.FindAllStringSubmatch(g.overload.Signature, -1)
	choices, ok = settings[names[min(i, len(g.overload.Params)-1)][1]]
	return choices, ok && g.name != "format"
}

// arguments returns a column of the given length for each parameter. A NULL has an ordinary value under it.
func (g generator) arguments(t *testing.T, rows int, nulls bool) []column.Vector {
	shared := everyType[g.IntN(len(everyType))]
	args := make([]column.Vector, len(g.overload.Params)+column.Bit(g.overload.Variadic)*(1+2*g.IntN(2)))
	for i := range args {
		p := g.overload.Param(i)
		of := column.Type{Kind: p.Kind}
		if p.Class != library.Fixed {
			of = shared
		} else if p.Kind == column.KindDecimal {
			of = column.Decimal(9, 3)
		}
		choices, ok := g.isSetting(i)
		if !ok || of != column.Text {
			choices = samples[of]
		}
		pool, texts := strings.Split(choices, "|"), make([]string, rows)
		for row := range texts {
			texts[row] = pool[g.IntN(len(pool))]
		}
		args[i] = vectorOf(t, of, texts...)
		for row := range texts {
			if nulls && g.IntN(12) == 0 {
				args[i].SetNull(row)
			}
		}
	}
	return args
}

func literalAt(v *column.Vector, row int) expr.Expr { return &expr.Literal{Value: v.Slice(row, row+1)} }

// call binds the function with the first row of each argument that is to be constant, and a column for the others.
func (g generator) call(args []column.Vector, constant func(i int) bool) (*binder, expr.Expr, error) {
	b, operands := &binder{}, make([]expr.Expr, len(args))
	for i := range args {
		if operands[i] = b.add("", args[i]); constant(i) {
			operands[i] = literalAt(&args[i], 0)
		}
	}
	e, err := expr.NewCall(g.name, operands...)
	return b, e, err
}

// A batch, with any mix of constant and varying arguments, gives what each row gives when folded on its own.
func TestBatchesAgreeWithRows(t *testing.T) {
	eachOverload(t, func(t *testing.T, g generator) {
		for trial := range 24 {
			args := g.arguments(t, 24, trial%3 > 0)
			b, e, err := g.call(args, func(int) bool { return trial > 3 && g.IntN(2) == 0 })
			if err != nil {
				continue // a bad constant
			}
			p := expr.Compile(e)
			p.Eval(b.batch.Slice(new(column.Batch), 7, 20)) // leaves stale values behind
			for row, got := range outcomes(p, &b.batch) {
				alone := expr.Replace(e, func(e expr.Expr) expr.Expr {
					if c, ok := e.(*expr.Column); ok {
						return literalAt(&args[c.Index], row)
					}
					return nil
				})
				want := new(binder).outcome(alone, nil)
				if got != want && (!strings.HasPrefix(got, failed) || !strings.HasPrefix(want, failed)) {
					t.Fatalf("row %d of %s is «%s», but alone, as %s, it is «%s»", row, e, got, alone, want)
				}
				checkWellFormed(t, e, got)
			}
		}
	})
}

func checkWellFormed(t *testing.T, e expr.Expr, got string) {
	t.Helper()
	switch {
	case strings.HasPrefix(got, failed):
		if !expr.CanFail(e) {
			t.Fatalf("%s claims that it cannot fail, but gives %s", e, got)
		}
	case !utf8.ValidString(got) || e.Type() == column.JSON && got != "NULL" && !json.Valid([]byte(got)):
		t.Fatalf("%s gives %q, which is not a %s", e, got, e.Type())
	}
}

func TestRowsCostNoAllocation(t *testing.T) {
	const rows = 200
	eachOverload(t, func(t *testing.T, g generator) {
		measured := false
		for trial := 0; trial < 6 || !measured && trial < 100; trial++ {
			b, e, err := g.call(g.arguments(t, rows, true), func(i int) bool {
				_, setting := g.isSetting(i)
				return setting
			})
			if err != nil {
				continue
			}
			p := expr.Compile(e)
			var good []int32
			for row, got := range outcomes(p, &b.batch) {
				if !strings.HasPrefix(got, failed) {
					good = append(good, int32(row))
				}
			}
			batch := column.NewBatch(b.batch.Types()).Pick(&b.batch, good)
			p.Eval(batch) // arenas settle
			if n := testing.AllocsPerRun(3, func() { p.Eval(batch) }); n > 0 {
				t.Fatalf("%s allocates %v times for %d rows", e, n, len(good))
			}
			measured = measured || len(good) > 0 || len(b.names) == 0
		}
		if !measured {
			t.Error("no call had a good row")
		}
	})
}
