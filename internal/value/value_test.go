package value

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
)

const fails = "(fails)"

// casts gives, for each type, texts and what they print as.
var casts = map[column.Type]map[string]string{
	column.Null: {"1": fails},
	column.Bool: {
		" TRUE ": "true", "t": "true", "Ye": "true", "on": "true", "1": "true",
		"fal": "false", "N": "false", "of": "false", "0": "false", "o": fails, "": fails, "truer": fails, "2": fails,
	},
	column.Int: {
		"\t+007\n": "7", "-9223372036854775808": "-9223372036854775808", "000000000000000000000001": "1",
		"9223372036854775808": fails, "1.0": fails, "-": fails, "": fails, "1_000": fails,
	},
	column.Float: {
		" .5": "0.5", "5.": "5", "-0": "-0", "1e14": "100000000000000", "1e15": "1e+15", "0.0001": "0.0001", "0.00001": "1e-05",
		"nan": "NaN", "inf": "Infinity", "-INFINITY": "-Infinity", "1e-999": "0",
		"1e999": fails, "0x1p2": fails, "1_0": fails, ".": fails, "1e": fails, "infinit": fails,
	},
	column.Decimal(5, 2): {" 1.005 ": "1.01", "-999.99": "-999.99", "999.995": fails, "abc": fails},
	column.Text:          {" a ": " a ", "": ""},
	column.Bytes:         {`\xDE ad`: `\xdead`, `\x`: `\x`, " a": `\x2061`, `\xa`: fails, `\xzz`: fails},
	column.Timestamp:     {" 2026-01-01T00:00:00.120Z ": "2026-01-01 00:00:00.12"},
	column.Date: {
		"2024-02-29": "2024-02-29", "2 Jan 2026": "2026-01-02", "2026-01-02 23:00-08": "2026-01-02", "0001-01-01": "0001-01-01",
		"2100-02-29": fails, "20260102": fails, "2026-01-02 25:00": fails,
	},
	column.Interval: {
		"0": "00:00:00", "26h 3m 4.5s": "1 day 02:03:04.5", "48 hours": "2 days", "-25h": "-1 days -01:00:00", "1 month": fails,
	},
	column.Inet: {
		" 10.1.2.3 ": "10.1.2.3", "10.1.2.3/32": "10.1.2.3", "10.1.2.3/8": "10.1.2.3/8", "2001:DB8:0::1/64": "2001:db8::1/64",
		"::ffff:1.2.3.4": "::ffff:1.2.3.4", "10.1.2.3/33": fails, "10.1.2.3/": fails, "10.1.2": fails, "fe80::1%eth0": fails,
	},
	column.JSON: {
		" { \"a b\" : [ 1.0 ,\n null ] } ": `{"a b":[1.0,null]}`, `"\u00e9é"`: `"\u00e9é"`, nested(maxJSONDepth): nested(maxJSONDepth),
		nested(maxJSONDepth + 1): fails, "": fails, "[1,]": fails, "01": fails, "1 2": fails, "\"\xff\"": fails,
	},
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func oneRow(t column.Type) *column.Vector {
	v := &column.Vector{Type: t}
	v.Reset(1)
	return v
}

func TestSetAndAppend(t *testing.T) {
	var p Parser
	for typ, texts := range casts {
		for text, want := range texts {
			got := fails
			if v := oneRow(typ); p.Set(v, 0, text) {
				got = string(Append(nil, v, 0))
			}
			if got != want {
				t.Errorf("%q as %v gave %s, want %s", text, typ, got, want)
			}
		}
	}
}

func TestGoodValuesDoNotAllocate(t *testing.T) {
	var p Parser
	out := make([]byte, 0, 1<<14)
	for typ, texts := range casts {
		v := oneRow(typ)
		for text, want := range texts {
			if want != fails && testing.AllocsPerRun(10, func() {
				v.Reset(1)
				p.Set(v, 0, text)
				AppendJSON(Append(out, v, 0), v, 0)
			}) > 0 {
				t.Errorf("%q as %v allocates", text, typ)
			}
		}
	}
}

func TestInetSortsByAddress(t *testing.T) {
	previous := ""
	for _, text := range []string{"9.0.0.0", "10.0.0.0/8", "10.0.0.0", "255.0.0.0", "::", "2001:db8::"} {
		stored, _ := parseInet(new(column.Arena), text)
		if stored <= previous {
			t.Errorf("%s is out of order", text)
		}
		previous = stored
	}
}

func FuzzSet(f *testing.F) {
	for _, texts := range casts {
		for text := range texts {
			f.Add(text)
		}
	}
	for text := range timestamps {
		f.Add(text)
	}
	for text := range intervals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var p Parser
		for typ := range casts {
			v, again := oneRow(typ), oneRow(typ)
			if !p.Set(v, 0, text) {
				continue
			}
			if printed := string(Append(nil, v, 0)); !p.Set(again, 0, printed) || column.Compare(v, 0, again, 0) != 0 {
				t.Errorf("%q as %v prints as %q, which does not read back", text, typ, printed)
			}
			if printed := AppendJSON(nil, v, 0); !json.Valid(printed) || !utf8.Valid(printed) {
				t.Errorf("%q as %v is bad JSON: %s", text, typ, printed)
			}
		}
		checkNumbers(t, text)
		checkFastPaths(t, &p, text)
		checkJSON(t, text)
	})
}
