package jsonl

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/format/formattest"
)

// standardValue returns what encoding/json finds at a path, as a JSON column or a TEXT one would hold it.
// The paths in use are digits, which have no letter case.
func standardValue(raw json.RawMessage, f format.Field) string {
	for _, key := range f.Path {
		var object map[string]json.RawMessage
		if json.Unmarshal(raw, &object) != nil || object[key] == nil || string(object[key]) == "null" {
			return formattest.Null
		}
		raw = object[key]
	}
	text, compact := string(raw), new(bytes.Buffer)
	if f.Type == column.JSON && json.Compact(compact, raw) == nil {
		return compact.String()
	}
	_ = json.Unmarshal(raw, &text) // which leaves text alone unless the value is a string
	return text
}

// sameText allows for JSON's leaving open how much half of a surrogate pair spoils.
func sameText(got, want string) bool {
	ascii := func(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) }
	return got == want || strings.Contains(want, "\uFFFD") && slices.Equal(ascii(got), ascii(want))
}

func FuzzAgainstStandardLibrary(f *testing.F) {
	f.Add(`{"1":"a\u00e9\ud83d\ude00\n","2":{"1":-1.5e+3,"2":[true, false]}}` + "\n" + `{"2": {"1": "\ud83d\u0041\udc00"}, "1": null}`)
	f.Add(`{"a rather long key, to be sure":1,"1":10.25}` + "\n" + `{"a rather long key, to be safe":1,"1":1.}` + "\n{}")
	f.Add(`{"1":"\ud83d\ud83d\ude00\ud83d\n\udc00\udc00"}`)
	for _, c := range tables {
		f.Add(quoted(c.text))
	}
	lines := formattest.MustOpen(f, "jsonl", "")
	request := format.Request{Fields: []format.Field{
		formattest.Declared("1", column.Text), formattest.Declared("2", column.JSON), formattest.Declared("2.1", column.Text),
	}}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Count(text, "[")+strings.Count(text, "{") > format.MaxJSONDepth {
			t.Skip("encoding/json allows deeper nesting")
		}
		var got, want [][]string
		for line := range strings.Lines(text) {
			if line = strings.Trim(strings.TrimPrefix(line, cell.BOM), blanks); line == "" {
				continue
			}
			var values []string
			for i := 0; i < len(request.Fields) && line[0] == '{' && json.Valid([]byte(line)) && utf8.ValidString(line); i++ {
				values = append(values, standardValue([]byte(line), request.Fields[i]))
			}
			want = append(want, values)
		}
		for _, row := range lines.With(text).Rows(t, request) {
			got = append(got, row.Values)
		}
		if !slices.EqualFunc(got, want, func(a, b []string) bool { return slices.EqualFunc(a, b, sameText) }) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

// However an input is laid out, the rows that inference has seen fit what it inferred.
func FuzzInferredRowsFit(f *testing.F) {
	for _, c := range tables {
		f.Add(quoted(c.text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		in, err := formattest.Open("jsonl", text, format.Options{})
		if err != nil {
			t.Skip(err)
		}
		request, wellFormed := in.Inferred(), in.Rows(t, format.Request{})
		request.Closed = true
		if rows := in.Rows(t, request); !slices.EqualFunc(rows, wellFormed, func(a, b formattest.Row) bool { return a.Fault == b.Fault }) {
			t.Fatalf("%q with the inferred columns, %q with none", rows, wellFormed)
		}
	})
}
