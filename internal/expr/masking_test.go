package expr_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
)

// A formula is a BOOLEAN expression, with a slow and obvious way to find its outcome on a row:
// true, false, NULL or bad.
type formula struct {
	sql string
	on  func(row int) string
}

const bad = "bad"

// connected is AND or OR: the decisive value wins over a failure, which wins over NULL.
func connected(keyword, decisive string, a, b formula) formula {
	return formula{"(" + a.sql + keyword + b.sql + ")", func(row int) string {
		for _, outcome := range []string{decisive, bad, "NULL"} {
			if a.on(row) == outcome || b.on(row) == outcome {
				return outcome
			}
		}
		return a.on(row)
	}}
}

func randomFormula(r *rand.Rand, leaves []formula, depth int) formula {
	if depth == 0 || r.IntN(5) == 0 {
		return leaves[r.IntN(len(leaves))]
	}
	a, b, c := randomFormula(r, leaves, depth-1), randomFormula(r, leaves, depth-1), randomFormula(r, leaves, depth-1)
	// by gives the outcome that goes with a's, or else a's own.
	by := func(sql string, next map[string]formula) formula {
		return formula{sql, func(row int) string {
			if f, ok := next[a.on(row)]; ok {
				return f.on(row)
			}
			return a.on(row)
		}}
	}
	always := func(outcome string) formula { return formula{outcome, func(int) string { return outcome }} }
	return []formula{
		connected(" AND ", "false", a, b),
		connected(" OR ", "true", a, b),
		by("(NOT "+a.sql+")", map[string]formula{"true": always("false"), "false": always("true")}),
		by("coalesce("+a.sql+", "+b.sql+")", map[string]formula{"NULL": b}),
		by("CASE WHEN "+a.sql+" THEN "+b.sql+" ELSE "+c.sql+" END", map[string]formula{"true": b, "false": c, "NULL": c}),
	}[r.IntN(5)]
}

// truthTable has every combination of three texts that may not cast and one BOOLEAN.
func truthTable(t *testing.T) (b *binder, leaves []formula) {
	b = &binder{}
	for i, name := range []string{"p", "q", "r", "s"} {
		values, of, sql := []string{"true", "false", "NULL", bad}, column.Text, name+"::BOOLEAN"
		if name == "s" {
			values[3], of, sql = "true", column.Bool, name
		}
		texts := make([]string, 256)
		for row := range texts {
			texts[row] = values[row>>(2*i)&3]
		}
		b.add(name, vectorOf(t, of, texts...))
		leaves = append(leaves, formula{sql, func(row int) string { return texts[row] }})
	}
	return b, leaves
}

// A failure counts only if it could have changed the answer. Where only truth matters, as in a filter or a WHEN,
// NULL AND anything is not true, so an outcome may be given there although the exact one is a failure.
func TestIrrelevantFailuresAreMasked(t *testing.T) {
	b, leaves := truthTable(t)
	r := rand.New(rand.NewPCG(3, 4))
	for range 1500 {
		f := randomFormula(r, leaves, 3)
		e := b.mustParse(t, f.sql)
		selected, failures := expr.CompileFilter(e).Select(&b.batch)
		for row, got := range outcomes(expr.Compile(e), &b.batch) {
			if strings.HasPrefix(got, failed) {
				got = bad
			}
			if want := f.on(row); got != want && (want != bad || !strings.Contains(f.sql, "WHEN")) {
				t.Fatalf("row %d of %s is %s, want %s", row, f.sql, got, want)
			}
			reported := slices.ContainsFunc(failures, func(f expr.Failure) bool { return f.Row == row })
			if slices.Contains(selected, int32(row)) != (got == "true") || reported && got != bad {
				t.Fatalf("row %d of %s is %s, but the filter disagrees", row, f.sql, got)
			}
		}
	}
}

func TestFailureNamesCallAndValue(t *testing.T) {
	var b binder
	b.add("ms", vectorOf(t, column.Text, "1", "fast", "NULL"))
	rows, failures := expr.CompileFilter(b.mustParse(t, "ms::BIGINT + 1 > 0")).Select(&b.batch)
	b.batch.Cols[0].Texts[1] = "gone"
	const want = `ms::BIGINT: "fast" is not a BIGINT; try_cast gives NULL instead`
	if !slices.Equal(rows, []int32{0}) || len(failures) != 1 || failures[0].Row != 1 || failures[0].Err.Error() != want {
		t.Errorf("got rows %v and failures %v", rows, failures)
	}
}

func TestPrintedExpressionsReadBack(t *testing.T) {
	b, _ := truthTable(t)
	for _, sql := range []string{
		"NOT (s AND p = 'it''s') OR q IS NULL", "p || (q || r)", "(length(p) + 1) * -length(q) - (1 - length(r))",
		"p LIKE 'a!%' ESCAPE '!'", "p::JSON -> 'a' ->> 0", "CASE WHEN s THEN 1.5 ELSE 2.5 END", "p IN ('a', 'b')",
		"extract(hour FROM p::TIMESTAMP + INTERVAL '1 month')", "try_cast(p AS DATE) IS DISTINCT FROM DATE '2026-01-01'",
	} {
		e := b.mustParse(t, sql)
		if again := b.mustParse(t, e.String()); !expr.Equal(e, again) {
			t.Errorf("%s prints as %s, which reads as %s", sql, e, again)
		}
	}
}

func TestConjunctsInvertsAnd(t *testing.T) {
	b, _ := truthTable(t)
	e := b.mustParse(t, "s AND (p = q AND (s OR r = ''))")
	if parts := expr.Conjuncts(e); len(parts) != 3 || !expr.Equal(expr.And(append(parts, nil)...), e) || expr.And() != nil {
		t.Errorf("%s has the conjuncts %v", e, parts)
	}
}
