package table

import (
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
)

var routeAndCount = []column.Field{{Name: "route", Type: column.Text}, {Name: "n", Type: column.Int}}

func encode(e format.Encoder, routes []string, counts ...int64) string {
	return string(e.Encode(nil, []column.Vector{{Type: column.Text, Texts: routes}, {Type: column.Int, Words: counts}}, len(routes)))
}

func check(t *testing.T, got string, lines ...string) {
	t.Helper()
	if want := strings.Join(append(lines, ""), "\n"); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestAlignsByDisplayWidth(t *testing.T) {
	output, _ := format.OutputNamed("table")
	e := output.NewEncoder(routeAndCount)
	check(t, string(e.Encode(nil, []column.Vector{
		{Type: column.Text, Texts: []string{"日本語", "e\u0301", "", "x"}, Nulls: []bool{false, false, false, true}},
		{Type: column.Int, Words: []int64{12345, -7, 0, 0}, Nulls: []bool{false, false, true, false}},
	}, 4)))
	check(t, string(e.Close(nil)),
		"route  │     n",
		"───────┼──────",
		"日本語 │ 12345",
		"e\u0301      │    -7",
		"       │  NULL",
		"NULL   │     0")
}

func TestHeaderWaitsForRowsOrClose(t *testing.T) {
	e := newEncoder(routeAndCount)
	check(t, string(e.Flush(nil)))
	check(t, string(e.Close(nil)), "route │ n", "──────┼──")
}

func TestRepeatsHeaderOnlyToWiden(t *testing.T) {
	e := newEncoder(routeAndCount)
	check(t, encode(e, []string{"/a"}, 1))
	check(t, string(e.Flush(nil)), "route │ n", "──────┼──", "/a    │ 1")
	check(t, encode(e, []string{"/b", "/c", "/d"}, 2, 30, 400),
		"/b    │ 2",
		"",
		"route │   n",
		"──────┼────",
		"/c    │  30",
		"/d    │ 400")
	check(t, string(e.Close(nil)))
}

func TestLastTextColumnGrowsFreely(t *testing.T) {
	e := newEncoder(routeAndCount[:1])
	encode(e, []string{"/a"})
	check(t, string(e.Flush(nil)), "route", "─────", "/a")
	check(t, encode(e, []string{"/much/longer"}), "/much/longer")
}

func TestHoldsBoundedRowsAndBytes(t *testing.T) {
	e := newEncoder(routeAndCount)
	check(t, encode(e, make([]string, maxHeldRows-1), make([]int64, maxHeldRows-1)...))
	if got := strings.Count(encode(e, []string{"a", "b"}, 1, 2), "\n"); got != 2+maxHeldRows+1 {
		t.Errorf("wrote %d lines", got)
	}
	if encode(newEncoder(routeAndCount), []string{strings.Repeat("x", maxHeldBytes)}, 1) == "" {
		t.Error("held a huge row")
	}
}

func TestKeepsItsOwnCopyOfHeldText(t *testing.T) {
	e, chunk := newEncoder(routeAndCount), []byte("/a")
	encode(e, []string{column.View(chunk)}, 1)
	clear(chunk)
	check(t, string(e.Close(nil)), "route │ n", "──────┼──", "/a    │ 1")
}

func TestLongValueIsWholeAndPadsLittle(t *testing.T) {
	e, long := newEncoder(routeAndCount), strings.Repeat("x", 200)
	encode(e, []string{long, "short"}, 1, 2)
	padding := strings.Repeat(" ", maxWidth-5)
	check(t, string(e.Flush(nil)), "route"+padding+" │ n", strings.Repeat("─", maxWidth)+"─┼──", long+" │ 1", "short"+padding+" │ 2")
	check(t, encode(e, []string{long + long}, 3), long+long+" │ 3")
}

func TestControlCharactersStayText(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[31mred":    `\x1b[31mred`,
		"a\nb\r\tc":      `a\nb\r\tc`,
		"\x00\x07\x7f":   `\x00\x07\x7f`,
		"\u009b2J":       `\u009b2J`,
		"\u202eab\u2028": `\u202eab\u2028`,
		"\x9b\xff":       `\x9b\xff`,
		`C:\dir`:         `C:\dir`,
	} {
		e := newEncoder([]column.Field{{Name: text, Type: column.Text}})
		encode(e, []string{text})
		check(t, string(e.Close(nil)), want, strings.Repeat("─", len(want)), want)
	}
}
