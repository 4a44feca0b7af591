package access

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/format/formattest"
)

const (
	when     = "[02/Jan/2026:03:04:05 +0100]"
	start    = "10.0.0.1 - - " + when
	combined = start + ` "GET /a?b=1 HTTP/1.1" 200 512 "https://example.com/" "curl/8 (x; y)"`
)

var lines = []struct{ line, columns, want string }{
	{combined, "", "2026-01-02 02:04:05|10.0.0.1|<null>|GET /a?b=1 HTTP/1.1|GET|/a?b=1|HTTP/1.1|200|512|https://example.com/|curl/8 (x; y)"},
	{start + ` "GET / HTTP/1.0" 304 -`, "status bytes referer agent", "304|<null>|<null>|<null>"},
	{combined + ` "10.0.0.2" 0.003`, "agent", "curl/8 (x; y)"},
	{start + ` "GET / HTTP/1.0" 200 5 0.003`, "bytes referer", "5|<null>"},
	{`::1 id ann ` + when + ` "-" 408 0 "-" "-"`, "client remote_user request method agent", "::1|ann|<null>|<null>|<null>"},
	{`host.example - Ann [B] Lee ` + when + ` "" 400 0`, "client remote_user request", "host.example|Ann [B] Lee|"},
	{`www.example.com:443 ` + combined, "client remote_user", "10.0.0.1|<null>"},
	{`h - - [2026-01-02T03:04:05Z] "GET / HTTP/2" - 1`, "ts protocol status bytes", "2026-01-02 03:04:05|HTTP/2|<null>|1"},
	{start + ` "\x16\x03\x01" 400 9`, "request method path protocol", `\x16\x03\x01|<null>|<null>|<null>`},
	{start + ` "t3 12.1.2\n" 400 9`, "method path", "<null>|<null>"},
	{start + ` "GET /old" 200 9`, "method path protocol", "GET|/old|<null>"},
	{start + ` "GET /a b HTTP/1.1" 400 9`, "path protocol", "/a b|HTTP/1.1"},
	{start + ` "GET /\" 500 1 HTTP/1.1" 404 9 "a\\" "say \"hi\" now"`, "path status referer agent", `/\" 500 1|404|a\\|say \"hi\" now`},
	{start + ` "GET /"raw" HTTP/1.1" 404 9`, "path status", `/"raw"|404`},
	{start + " \"GET /\xff\xc3\xa9 HTTP/1.1\" 404 9", "path", `/\xffé`},
	{strings.TrimSuffix(combined, ` y)"`), "status agent", "200|curl/8 (x;"},
	{start + ` "GET / HTTP/1.1" 200 5 "https://exa`, "referer agent", "https://exa|<null>"},
	{start + ` "GET /cut`, "client", "! " + noStatus},
	{start + ` "GET / HTTP/1.1" 200`, "client", "! " + noSize},
	{start + ` "GET / HTTP/1.1" 200 many`, "bytes", `! "many" is not a BIGINT`},
	{`h - - [32/Jan/2026:03:04:05 +0100] "-" 200 1`, "ts", `! "32/Jan/2026:03:04:05 +0100" is not a TIMESTAMP`},
	{"Traceback (most recent call last):", "client", "! " + noTime},
}

func TestLines(t *testing.T) {
	for _, c := range lines {
		for _, text := range []string{c.line, "\xef\xbb\xbf" + c.line + "\r\n \r\n"} {
			in := formattest.MustOpen(t, "access", text)
			formattest.Equal(t, text, in.Text(t, in.Inferred(strings.Fields(c.columns)...)), c.want)
		}
	}
}

func TestDeclaredTypes(t *testing.T) {
	in := formattest.MustOpen(t, "access", combined)
	fields := []format.Field{formattest.Declared("CLIENT", column.Inet), formattest.Declared("status", column.Text)}
	formattest.Equal(t, combined, in.Text(t, format.Request{Fields: fields}), "10.0.0.1|200")
	_, err := in.NewDecoder(format.Request{Fields: []format.Field{formattest.Declared("referrer", column.Text)}})
	if err == nil || !strings.Contains(err.Error(), "referer") {
		t.Errorf("a misspelt column gave %v", err)
	}
}

func TestCarriageReturnsAloneAreRefused(t *testing.T) {
	if _, err := open([]byte(combined+"\r"+combined), true, format.Options{}); !errors.Is(err, cell.ErrCarriageReturns) {
		t.Errorf("got %v", err)
	}
}

func TestRecognize(t *testing.T) {
	for head, want := range map[string]bool{
		combined:                             true,
		"starting\n" + combined + "\n10.0.0": true,
		"a,b\n1,2\n":                         false,
		`h - - [soon] "-" 200 1`:             false,
		`{"log": "` + combined + `"}`:        false,
	} {
		if got := recognize([]byte(head)) >= 50; got != want {
			t.Errorf("%q: got %v", head, got)
		}
	}
}

// Every line that is not blank is one row, whose texts are UTF-8 and whose fate does not depend on the texts requested.
func FuzzDecode(f *testing.F) {
	for _, c := range lines {
		f.Add(c.line)
	}
	empty := formattest.MustOpen(f, "access", "")
	f.Fuzz(func(t *testing.T, text string) {
		in, want := empty.With(text), 0
		for line := range strings.Lines(text) {
			want += column.Bit(strings.Trim(line, " \t\r\n") != "")
		}
		all, few := in.Rows(t, in.Inferred()), in.Rows(t, in.Inferred("ts", "status", "bytes"))
		if len(all) != want || len(few) != want {
			t.Fatalf("%d and %d rows from %d lines", len(all), len(few), want)
		}
		for i, row := range all {
			if row.Fault != few[i].Fault || !utf8.ValidString(row.String()) {
				t.Fatalf("%q with all columns, %q with few", row, few[i])
			}
		}
	})
}

func traffic(t testing.TB) formattest.Input {
	return formattest.MustOpen(t, "access", formattest.Generate(func(r *rand.Rand, now time.Time) string {
		referer := "-"
		if r.IntN(2) == 0 {
			referer = "https://example.com/" + formattest.Letters(r, 0, 40)
		}
		return fmt.Sprintf(`10.%d.%d.%d - - [%s] "%s /%s HTTP/1.1" %d %d "%s" "Mozilla/5.0 (%s)"`,
			r.IntN(256), r.IntN(256), r.IntN(256), now.Format("02/Jan/2006:15:04:05 -0700"), []string{"GET", "GET", "GET", "POST"}[r.IntN(4)],
			formattest.Letters(r, 5, 50), 200+r.IntN(4)*100, r.IntN(100_000), referer, formattest.Letters(r, 50, 120))
	}))
}

func TestDecodeDoesNotAllocate(t *testing.T) {
	in := traffic(t)
	in.CheckNoAllocations(t, in.Inferred())
}

func BenchmarkDecode(b *testing.B) {
	in := traffic(b)
	in.Benchmark(b, "3", "ts", "path", "status")
	in.Benchmark(b, "all")
}
