package jsonl

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/formattest"
)

// In these cases a single quote stands for a double one.
var tables = []struct{ text, want string }{
	{`{'a':1,'b':'x'}` + "\n" + `{'b':'y','a':2.5}` + "\n{}\n" + `{'a':null,'c':true}`,
		"a DOUBLE|b TEXT|c BOOLEAN\n1|x|<null>\n2.5|y|<null>\n<null>|<null>|<null>\n<null>|<null>|true"},
	{`{'t':'2026-01-02T03:04:05+01:00','d':'2026\/01\/02','n':'12','z':null}`,
		"t TIMESTAMP|d DATE|n TEXT|z NULL\n2026-01-02 02:04:05|2026-01-02|12|<null>"},
	{`{'a':1}` + "\n" + `{'a':'x'}` + "\n" + `{'a':false}`, "a TEXT\n1\nx\nfalse"},
	{`{'a':'x\n'}` + "\n" + `{'a': [1, {'b' : 'c d'}]}` + "\n" + `{'a':-0}`, "a JSON\n'x\\n'\n[1,{'b':'c d'}]\n-0"},
	{`{'a':18446744073709551615,'b':1e999}`, "a TEXT|b TEXT\n18446744073709551615|1e999"},
	{`{'\u00e9\'':'\ud83d\ude00 \ud83d \u0041\\\t\/é'}`, "é' TEXT\n😀 \uFFFD A\\\t/é"},
	{`{'a':'x','a':2}`, "a BIGINT\n2"},
	{`{'level':1}` + "\n" + `{'Level':2}`, "level BIGINT\n1\n2"},
	{`{'a':1,'A':2}` + "\n" + `{'A':3,'a':4}`, "a BIGINT|A BIGINT\n1|2\n4|3"},
	{"\xef\xbb\xbf\r\n {'a' : 1 } \r\n\t\n\xef\xbb\xbf{'a':2}\r\n", "a BIGINT\n1\n2"},
	{`[{'a':1,'b':'},\''},{'a':2}]`, "a BIGINT|b TEXT\n1|},'\n2|<null>"},
	{"[\n  {\n    'a': [\n 1,\n 2]\n  },\n  7,\n  {'a': {}}\n]\n", "a JSON\n[1,2]\n! is not a JSON object; each row must be one, from { to }\n{}"},
	{"{\r\n  'a': 1\r\n}\r\n{\r\n  'a': 2", "a BIGINT\n1\n! is cut off: it ends before its JSON object does"},
	{"{'a': 1,\n 'b': 2}{'a': 3}", "a BIGINT|b BIGINT\n1|2\n3|<null>"},
	{"{'a':\n{'a':1}\n{'a':2}\n", "a BIGINT\n! is cut off: it ends before its JSON object does\n1\n2"},
	{"[]", "\n"},
}

func quoted(s string) string { return strings.ReplaceAll(s, "'", `"`) }

// both returns an input as it is, and with enough room after it to be scanned where it lies.
func both(t *testing.T, text string) []formattest.Input {
	t.Helper()
	return []formattest.Input{
		formattest.MustOpen(t, "jsonl", quoted(text)),
		formattest.MustOpen(t, "jsonl", quoted(text)+strings.Repeat("\n", 2*slack)),
	}
}

func TestTables(t *testing.T) {
	for _, c := range tables {
		for _, in := range both(t, c.text) {
			formattest.Equal(t, c.text, in.Table(t), quoted(c.want))
		}
	}
}

func TestDeclaredFields(t *testing.T) {
	for _, c := range []struct {
		path       string
		typ        column.Type
		text, want string
	}{
		{"a.b.c", column.Int, `{'a':{'x':[],'b':{'c':1}}}`, "1"},
		{"a.b", column.Int, `{'a':[{'b':1}],'b':2}`, "<null>"},
		{"a.b", column.Int, `{'a':{'b':1},'a':{'c':2}}`, "<null>"},
		{"a.b", column.Int, `{'A':{'B':1}}`, "1"},
		{"a.b", column.Int, `{'a':{},'A':{'b':1}}`, "<null>"},
		{"ab", column.Int, `{'AB':1,'ab':null,'Ab':3}`, "<null>"},
		{"a", column.Int, `{'a':'007'}`, "7"},
		{"a", column.Int, `{'a':1.5}`, "! '1.5' is not a BIGINT"},
		{"a", column.Decimal(5, 2), `{'a':1.5}`, "1.50"},
		{"a", column.Inet, `{'a':'10.0.0.1'}`, "10.0.0.1"},
		{"a", column.Text, `{'a':{'b':1}}`, "{'b':1}"},
		{"a", column.JSON, `{'a':null}`, "<null>"},
	} {
		for _, in := range both(t, c.text) {
			request := format.Request{Fields: []format.Field{formattest.Declared(c.path, c.typ)}}
			formattest.Equal(t, c.text, in.Text(t, request), quoted(c.want))
		}
	}
}

func nest(depth int) string { return strings.Repeat(`{"b":`, depth) + "1" + strings.Repeat("}", depth) }

func TestMalformedRowsAreUnreadableWhateverIsRequested(t *testing.T) {
	for text, want := range map[string]string{
		`{'a':1,'b':01}`:              "at its character 12",
		`{'a':1,'b':[1,]}`:            "at its character 15",
		`{'a':1,'b':'\x'}`:            "at its character 13",
		`{'a':1,'b':NaN}`:             "NaN",
		`{'a':1,}`:                    "at its character 8",
		`{'a':1}{'a':2}`:              "at its character 8",
		"{'a':1,'b':'\t'}":            "at its character 13",
		"{'a':1,'b':'\xe9'}":          "UTF-8",
		`{'a':1,'b':'x`:               "cut off",
		`[1]`:                         "not a JSON object",
		nest(format.MaxJSONDepth + 1): "more than 1000 deep",
	} {
		for _, in := range both(t, "{'a':1,'b':{'b':2}}\n"+text+"\n{'a':3}") {
			for _, request := range []format.Request{{}, in.Inferred("a"), in.Inferred("b.b")} {
				if rows := in.Rows(t, request); len(rows) != 3 || rows[0].Fault+rows[2].Fault != "" || !strings.Contains(rows[1].Fault, want) {
					t.Errorf("%.40q gave %q, want %q in the second row", text, rows, want)
				}
			}
		}
	}
	if in := formattest.MustOpen(t, "jsonl", nest(format.MaxJSONDepth)); in.Rows(t, in.Inferred())[0].Fault != "" {
		t.Error("the deepest row allowed is unreadable")
	}
}

func TestInferredMisfitsAreExplained(t *testing.T) {
	in := formattest.MustOpen(t, "jsonl", `{"a":1}`)
	request := in.Inferred()
	request.Closed = true
	text := quoted("{'a':'2'}\n{'a':1,'b':null}\n{'A':3}\n{'a':1,'A':3}")
	formattest.Equal(t, text, in.With(text).Text(t, request), quoted(`! '2' is a JSON string, so it is not a BIGINT
! has the key 'b', which no earlier row had
3
! has the key 'A', which no earlier row had`))
}

func TestMoreKeysThanLinks(t *testing.T) {
	var text strings.Builder
	for i := range maxLinks + 100 {
		fmt.Fprintf(&text, `{"k%d%s":0,"a":%d}`+"\n", i, strings.Repeat("x", maxLinkBytes*column.Bit(i%999 == 0)), i)
	}
	rows := formattest.MustOpen(t, "jsonl", text.String()).Rows(t, format.Request{Fields: []format.Field{formattest.Declared("a", column.Int)}})
	for i := range maxLinks + 100 {
		if rows[i].String() != strconv.Itoa(i) {
			t.Fatalf("row %d is %q", i, rows[i])
		}
	}
}

func TestOpenAndRecognize(t *testing.T) {
	for head, short := range map[string]bool{"": true, "\xef\xbb": true, " [\n": true, `{"a":`: true, `[{"a"`: false, "{\n": false, "{}\n": false} {
		if _, err := open([]byte(head), false, format.Options{}); errors.Is(err, format.ErrShortHead) != short {
			t.Errorf("open(%q) gave %v", head, err)
		}
	}
	if _, err := open([]byte("\xff\xfe{\x00}\x00"), true, format.Options{}); err == nil || !strings.Contains(err.Error(), "UTF-16") {
		t.Errorf("UTF-16 gave %v", err)
	}
	for head, want := range map[string]bool{`{"a`: true, "[\n {\n \"a\"": true, "started\n{\"a\":1}\n": true, "[INFO] x": false, "{a},b": false} {
		if got := recognize([]byte(head)) >= 50; got != want {
			t.Errorf("recognize(%q) gave %v", head, got)
		}
	}
}

func randomObject(r *rand.Rand, kind, depth int) string {
	var members []string
	for i, key := range []string{"a", "b", "A", "a", `\u0062`, "c"} {
		if r.IntN(16) > 13*column.Bit(i < 2) {
			continue
		}
		value := formattest.Spelling(r, kind+i)
		switch choice := r.IntN(30); {
		case choice == 0:
			value = []string{"null", "[]", `"2026\u002d01-02"`}[r.IntN(3)]
		case depth == 0 && (choice == 1 || i == 1 && kind%3 == 0):
			value = randomObject(r, kind/3, 1)
		case choice == 2 || !wellFormed(`{"":`+value+"}", false):
			value = `"` + value + `"`
		}
		members = append(members, `"`+key+`":`+value)
	}
	r.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	return "{" + strings.Join(members, ",") + "}"
}

func TestInferredFieldsTakeWhatDoesNotWidenThem(t *testing.T) {
	formattest.MustOpen(t, "jsonl", "").CheckInference(t, func(r *rand.Rand, kind int) string { return randomObject(r, kind, 0) + "\n" })
}
