package value

import (
	"bytes"
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
)

func TestAppendJSON(t *testing.T) {
	for _, c := range []struct {
		typ        column.Type
		text, want string
	}{
		{column.Bool, "t", `true`},
		{column.Float, "1e20", `1e+20`},
		{column.Float, "nan", `"NaN"`},
		{column.Float, "-inf", `"-Infinity"`},
		{column.Decimal(5, 2), "-.5", `-0.50`},
		{column.Timestamp, "2026-01-01 00:00:00.12", `"2026-01-01T00:00:00.12Z"`},
		{column.Date, "2026-01-01", `"2026-01-01"`},
		{column.Interval, "1m", `"00:01:00"`},
		{column.Text, "<é\"\n\x01>", `"<é\"\n\u0001>"`},
		{column.Bytes, "a", `"\\x61"`},
		{column.Inet, "::1", `"::1"`},
		{column.JSON, `{"a": 1}`, `{"a":1}`},
	} {
		v := oneRow(c.typ)
		new(Parser).Set(v, 0, c.text)
		if got := string(AppendJSON(nil, v, 0)); got != c.want {
			t.Errorf("%q as %v gave %s, want %s", c.text, c.typ, got, c.want)
		}
		if v.SetNull(0); string(AppendJSON(nil, v, 0)) != "null" {
			t.Errorf("a NULL %v is not null", c.typ)
		}
	}
}

// checkJSON compares with encoding/json, taking s both as a document and as the contents of a string.
func checkJSON(t *testing.T, s string) {
	var want bytes.Buffer
	wantOK := json.Compact(&want, []byte(s)) == nil && utf8.ValidString(s)
	const standardDepth = 10_000
	if got, ok := appendCompactJSON(nil, s, standardDepth); ok != wantOK || ok && string(got) != want.String() {
		t.Fatalf("compacting %q gave %q, %v", s, got, ok)
	}
	var got string
	if quoted := AppendJSONString(nil, s); json.Unmarshal(quoted, &got) != nil || !utf8.Valid(quoted) || got != string([]rune(s)) {
		t.Fatalf("quoting %q gave %s", s, quoted)
	}
}

func TestJSONAgainstStandardLibrary(t *testing.T) {
	random := seeded()
	for range 30_000 {
		s := ` {"a long plain key": [1, -0.5e+3, true, false, null, {}, [ ]],` + "\n\t" + `"é\u00e9\n": {"": "x y"}} `
		for range random.IntN(3) {
			s = mutated(random, s)
		}
		checkJSON(t, s)
		checkJSON(t, s[random.IntN(len(s)):])
	}
}
