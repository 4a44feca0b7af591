package logfmt

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/formattest"
)

var inputs = map[string]string{
	"ts=\"2026-01-02T03:04:05Z\" n=1 ok=true\r\n\nn=2.5  url=/a?b=c\tcached\n": "ts TIMESTAMP|n DOUBLE|ok BOOLEAN|url TEXT|cached BOOLEAN\n" +
		"2026-01-02 03:04:05|1|true|<null>|<null>\n<null>|2.5|<null>|/a?b=c|true",
	`a= b="" c=null d="null"`:                         "a NULL|b TEXT|c NULL|d TEXT\n<null>||<null>|null",
	`a="say \"hi\"\\" b="\u00e9\ud83d\ude00\t\d\xff"`: "a TEXT|b TEXT\nsay \"hi\"\\|é😀\t\\d\\xff",
	"a=x a=007 http.status=1":                         "a TEXT|http.status BIGINT\n007|1",
	"level=1\nLevel=2":                                "level BIGINT\n1\n2",
	"a=1 A=2\nA=3":                                    "a BIGINT|A BIGINT\n1|2\n3|3",
	"a_rather_long_key_indeed=1\na_rather_long_key_indeed_too=2 padding=abcdefgh": "a_rather_long_key_indeed BIGINT|a_rather_long_key_indeed_too BIGINT|padding TEXT\n" +
		"1|<null>|<null>\n<null>|2|abcdefgh",
	"a=1\npanic: it broke\na=\"cut\na=\"x\"y\n=1\na=2": "a BIGINT\n1\n! " + noPairs + "\n! " + unclosedQuote + "\n! " + afterQuote + "\n! " + badKey + "\n2",
}

func TestInputs(t *testing.T) {
	for text, want := range inputs {
		formattest.Equal(t, text, formattest.MustOpen(t, "logfmt", text).Table(t), want)
	}
}

func TestADottedKeyNeedsQuotes(t *testing.T) {
	_, err := formattest.MustOpen(t, "logfmt", "a.b=1").NewDecoder(format.Request{Fields: []format.Field{formattest.Declared("a.b", column.Int)}})
	if err == nil || !strings.Contains(err.Error(), `"a.b"`) {
		t.Errorf("got %v", err)
	}
}

func TestInference(t *testing.T) {
	formattest.MustOpen(t, "logfmt", "").CheckInference(t, func(r *rand.Rand, kind int) string {
		text := formattest.Spelling(r, kind)
		if strings.Contains(text, " ") || r.IntN(4) == 0 {
			text = strconv.Quote(text)
		}
		return "v=" + text + strings.Repeat(" rare=1", r.IntN(20)/19) + "\n"
	})
}

func TestRecognize(t *testing.T) {
	for head, want := range map[string]bool{
		"starting\nlevel=info msg=\"a, b\" done\n": true,
		"v=1\n":                        true,
		"sep=;\na;b\n":                 false,
		"url,n\n/a?b=c,1\n":            false,
		"q=1,2\n":                      false,
		"x=1 is what the user typed\n": false,
	} {
		if got := recognize([]byte(head)) > 0; got != want {
			t.Errorf("%q: got %v", head, got)
		}
	}
}

// Inference and decoding split lines by different code, which must agree on the lines that are readable.
func FuzzDecode(f *testing.F) {
	for text := range inputs {
		f.Add(text)
	}
	empty := formattest.MustOpen(f, "logfmt", "")
	f.Fuzz(func(t *testing.T, text string) {
		recognize([]byte(text))
		in := empty.With(text)
		in.CheckLines(t)
		for _, row := range in.Rows(t, in.Inferred()) {
			line, _, _ := strings.Cut(text[row.Start:], "\n")
			if _, ok := appendPairs(nil, line); ok != (row.Fault == "") {
				t.Fatalf("%q gave %q", line, row)
			}
		}
	})
}
