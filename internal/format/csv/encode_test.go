package csv

import (
	"bytes"
	stdcsv "encoding/csv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/value"
)

func TestEncodeFields(t *testing.T) {
	output, _ := format.OutputNamed("csv")
	for _, c := range []struct {
		typ        column.Type
		text, want string
	}{
		{column.Text, "plain text", "plain text"},
		{column.Text, "", `""`},
		{column.Text, "a,b", `"a,b"`},
		{column.Text, `say "hi"`, `"say ""hi"""`},
		{column.Text, "a\r\nb", "\"a\r\nb\""},
		{column.Text, " a", `" a"`},
		{column.Text, "a\t", "\"a\t\""},
		{column.Text, "=1+2", "=1+2"},
		{column.JSON, `{"a":1}`, `"{""a"":1}"`},
		{column.Bool, "t", "true"},
		{column.Int, "-12", "-12"},
		{column.Float, "1e15", "1e+15"},
		{column.Decimal(5, 2), "1.5", "1.50"},
		{column.Timestamp, "2026-01-01T00:00:00.120Z", "2026-01-01 00:00:00.12"},
		{column.Interval, "26h", "1 day 02:00:00"},
		{column.Bytes, ",", `\x2c`},
	} {
		v := column.Vector{Type: c.typ}
		v.Reset(2)
		new(value.Parser).Set(&v, 0, c.text)
		v.SetNull(1)
		e := output.NewEncoder([]column.Field{{Name: "a", Type: c.typ}, {Name: "b,c", Type: c.typ}})
		want := "a,\"b,c\"\n" + c.want + "," + c.want + "\n,\n"
		if got := string(e.Close(e.Encode(nil, []column.Vector{v, v}, 2))); got != want {
			t.Errorf("%v %q: got %q, want %q", c.typ, c.text, got, want)
		}
	}
}

func TestEncodeHeaderOnce(t *testing.T) {
	columns := []column.Field{{Name: "n", Type: column.Int}}
	if got := string(encoderFor(columns).Close(nil)); got != "n\n" {
		t.Errorf("Close gave %q", got)
	}
	e := encoderFor(columns)
	if got := string(e.Flush(nil)); got != "n\n" {
		t.Errorf("Flush gave %q", got)
	}
	if got := string(e.Close(e.Encode(nil, []column.Vector{{Type: column.Int, Words: []int64{1}}}, 1))); got != "1\n" {
		t.Errorf("after Flush, got %q", got)
	}
}

func TestEncodeAgainstStandardReader(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", " ", ",", `"`, "\n", "\rx", strings.Repeat("long", 10)}
	cols, want := []column.Vector{{Type: column.Text}, {Type: column.Text}}, [][]string{{"a", "b"}}
	for range 5000 {
		row := make([]string, len(cols))
		for c := range cols {
			for range random.IntN(5) {
				row[c] += pieces[random.IntN(len(pieces))]
			}
			cols[c].Texts = append(cols[c].Texts, row[c])
		}
		want = append(want, row)
	}
	e := encoderFor([]column.Field{{Name: "a", Type: column.Text}, {Name: "b", Type: column.Text}})
	got, err := stdcsv.NewReader(bytes.NewReader(e.Encode(nil, cols, cols[0].Len()))).ReadAll()
	if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the rows did not read back: %v", err)
	}
}
