package csv

import (
	stdcsv "encoding/csv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/formattest"
)

// Whatever encoding/csv reads as rows of two fields, this package reads alike, apart from the rows that it passes over.
func FuzzAgainstStandardLibrary(f *testing.F) {
	for _, c := range tables {
		f.Add(c.text)
	}
	f.Add(strings.Repeat("plain,row\n\"quoted, with\nlines\",\"\"\"\"\n,x\n", 20))
	const header = "the first column,the second column"
	in := formattest.MustOpen(f, "csv", header)
	request := format.Request{Fields: []format.Field{
		formattest.Declared("the first column", column.Text), formattest.Declared("the second column", column.Text),
	}}
	f.Fuzz(func(t *testing.T, text string) {
		rows := in.With(text).Rows(t, request)
		standard := stdcsv.NewReader(strings.NewReader(text))
		standard.FieldsPerRecord = 2
		want, err := standard.ReadAll()
		if err != nil || !utf8.ValidString(text) || strings.Contains(text, header) || strings.Contains(text, formattest.Null) {
			return
		}
		var got [][]string
		alike := strings.NewReplacer(formattest.Null, "", "\r\n", "\n")
		for _, row := range rows {
			if row.Fault != "" {
				t.Fatal(row)
			}
			got = append(got, []string{alike.Replace(row.Values[0]), alike.Replace(row.Values[1])})
		}
		empty := func(row []string) bool { return strings.Trim(row[0]+row[1], " \t\r") == "" }
		if got, want = slices.DeleteFunc(got, empty), slices.DeleteFunc(want, empty); !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

// Whatever the layout is taken to be, the rows that inference has seen fit what it inferred.
func FuzzInferredRowsFit(f *testing.F) {
	for _, c := range tables {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		in, err := formattest.Open("csv", text, format.Options{})
		if err != nil {
			t.Skip(err)
		}
		got, want := in.Text(t, in.Inferred()), in.Text(t, format.Request{})
		if utf8.ValidString(text) && !strings.Contains(text, "!") && strings.Count(got, "! ") != strings.Count(want, "! ") {
			t.Fatalf("%q with the inferred columns, %q with none", got, want)
		}
	})
}

// Cut looks only at a tail, and must agree with a walk over the rows from the start.
func TestCutIsExact(t *testing.T) {
	pieces := []string{`"`, `""`, ",", ",", "\n", "\n", " ", "x", "some text", `"a,` + "\n" + `b"`, `,"",`}
	for seed := range uint64(3000) {
		r, data := rand.New(rand.NewPCG(seed, 0)), ""
		d, some := &dialect{layout: layout{separator: ',', padded: seed%2 == 0}}, r.Perm(len(pieces))[:2+r.IntN(8)]
		for range r.IntN(1500) {
			data += pieces[some[r.IntN(len(some))]]
		}
		want := 0
		for {
			_, next, fault := d.split(data, want, nil)
			if fault == unclosedQuote || next == want || data[next-1] != '\n' {
				break
			}
			want = next
		}
		if got := d.Cut([]byte(data)); got != want {
			t.Fatalf("seed %d: cut %q at %d, want %d", seed, data, got, want)
		}
	}
}
