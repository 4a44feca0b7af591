package weir_test

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weir-dsms/weir"
)

func TestScalarFunctions(t *testing.T) {
	e, _ := open(t, weir.Options{}, "(n BIGINT)")
	must(t, errors.Join(
		e.Register("Halve", func(x float64) float64 { return x / 2 }),
		e.Register("or_none", func(s *string) string { return *cmp.Or(s, new("none")) }),
		e.Register("picky", func(n int8) (*int8, error) {
			return &[]int8{0, 1}[n], map[bool]error{true: errors.New("$1 is none")}[n == 0]
		}),
		e.Exec(t.Context(), "CREATE VIEW v(n, word) AS VALUES (1, 'a'), (NULL, NULL)"),
	))
	equal(t, all(t, weir.Query[[]any](t.Context(), e, "SELECT HALVE(n), or_none(word), picky(n) FROM v ORDER BY n")),
		[][]any{{0.5, "a", int64(1)}, {nil, "none", nil}})
	equal(t, all(t, weir.Query[*int](t.Context(), e, "SELECT CASE WHEN n > 1 THEN picky(n - 1) END FROM v")), []*int{nil, nil})
	for sql, message := range map[string]string{
		"picky(n - 1)": "picky: $1 is none", "picky(n + 1)": "picky: panic: runtime error: index out of range",
		"picky(n + 200)": "201 does not fit a Go int8", "halve(word)": "halve does not take (TEXT)", "halv(n)": `did you mean "halve"?`,
	} {
		failsWith(t, reading[any](t, e, "SELECT "+sql+" FROM v"), message)
	}
	other, _ := open(t, weir.Options{}, "(n BIGINT)")
	failsWith(t, reading[any](t, other, "SELECT halve(1)"), `there is no function "halve"`)
}

func TestWhatCannotBeRegistered(t *testing.T) {
	e, _ := open(t, weir.Options{}, "(n BIGINT)")
	good := func(int) int { return 0 }
	must(t, e.Register("mine", good))
	for _, name := range []string{"MINE", "sum", "lower", "rank", "now"} {
		failsWith(t, e.Register(name, good), "a function with that name already")
	}
	for _, name := range []string{"", "a b", "select", "cast", "1", "a.b", "+"} {
		failsWith(t, e.Register(name, good), "SQL cannot call that name")
	}
	failsWith(t, e.Register("f", nil), "must be a function")
	failsWith(t, e.Register("f", func(int) {}), "return a value")
	failsWith(t, e.Register("f", func(chan int) int { return 0 }), "no type for a Go chan int")
	failsWith(t, e.Register("f", weir.Aggregate[int, int, int]{}), "needs both Add and Result")
}

// However its state is kept, an aggregate that adds must agree with sum at every instant.
func TestAggregatesAgreeWithSum(t *testing.T) {
	e, _ := open(t, weir.Options{Workers: 2}, "(n BIGINT)")
	add, result := func(s *int, x int) { *s += x }, func(s *int) int { return *s }
	must(t, errors.Join(
		e.Register("running", weir.Aggregate[int, int, int]{Add: add, Remove: func(s *int, x int) { *s -= x }, Result: result}),
		e.Register("forward", weir.Aggregate[int, int, int]{Add: add, Result: result}),
		e.Register("listed", weir.Aggregate[[]byte, int, int]{
			Add:    func(s *[]byte, x int) { *s = append(*s, make([]byte, x)...) },
			Result: func(s *[]byte) int { return len(*s) },
		}),
		e.Exec(t.Context(), "CREATE VIEW r AS SELECT ts, route, nullif(ms % 7, 3) AS x FROM 'examples/app.jsonl'"),
	))
	for _, query := range []string{
		"SELECT route, f(x), f(DISTINCT x), f(x) FILTER (WHERE x > 4) FROM r [RANGE 20 SECONDS] GROUP BY route",
		"SELECT f(x) FROM r [RANGE 1 SECOND]",
		"SELECT ISTREAM(route, f(x)) FROM r GROUP BY route",
		"SELECT route, f(x) FROM r [RANGE 1 MINUTE SLIDE 10 SECONDS] GROUP BY route",
		"SELECT window_end, f(x) FROM TUMBLE(r, ts, INTERVAL '10 seconds') GROUP BY window_end",
		"SELECT route, f(x) FROM SESSION(r PARTITION BY route, ts, INTERVAL '5 seconds') GROUP BY route, window_start, window_end",
		"SELECT f(x) OVER (PARTITION BY route ORDER BY ts ROWS 3 PRECEDING) FROM r",
		"SELECT f(a.x) FROM r [RANGE 9 SECONDS] a JOIN r [ROWS 4] b USING (route)",
	} {
		using := func(name string) [][]any {
			return all(t, subscribe[[]any](t, e, strings.ReplaceAll(query, " f(", " "+name+"(")).All())
		}
		want := using("sum")
		for _, name := range []string{"running", "forward", "listed"} {
			if got := using(name); len(want) == 0 || fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("%s with %s gave\n%v\nbut with sum\n%v", query, name, got, want)
			}
		}
	}
	failsWith(t, reading[any](t, e, "SELECT listed(-x) FROM r"), "listed: panic: runtime error")
	failsWith(t, reading[any](t, e, "SELECT running(route) FROM r"), "is TEXT where BIGINT is needed")
}
