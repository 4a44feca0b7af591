package jsonl

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
)

func TestEncodeRows(t *testing.T) {
	output, _ := format.OutputNamed("jsonl")
	e := output.NewEncoder([]column.Field{{Name: "ts", Type: column.Timestamp}, {Name: `a"b`, Type: column.JSON}})
	got := e.Encode(nil, []column.Vector{
		{Type: column.Timestamp, Words: []int64{120_000, 0}, Nulls: []bool{false, true}},
		{Type: column.JSON, Texts: []string{"[1,\n  2]", "{}"}},
	}, 2)
	want := `{"ts":"1970-01-01T00:00:00.12Z","a\"b":[1,2]}` + "\n" + `{"ts":null,"a\"b":{}}` + "\n"
	if got = e.Close(e.Flush(got)); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEncodeKeysAreDistinct(t *testing.T) {
	got := format.DistinctNames([]column.Field{{Name: "n"}, {Name: "n"}, {Name: "n_2"}, {Name: "n"}, {Name: "n_2"}})
	if want := []string{"n", "n_3", "n_2", "n_4", "n_2_2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEncodeAgainstStandardReader(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	e := encoderFor([]column.Field{{Name: "N", Type: column.Int}, {Name: "S", Type: column.Text}})
	for range 2000 {
		var got, want struct {
			N int64
			S string
		}
		want.N = int64(random.Uint64())
		for range random.IntN(20) {
			want.S += string(random.Int32N(200))
		}
		line := e.Encode(nil, []column.Vector{{Type: column.Int, Words: []int64{want.N}}, {Type: column.Text, Texts: []string{want.S}}}, 1)
		if err := json.Unmarshal(line, &got); err != nil || got != want || bytes.Count(line, []byte("\n")) != 1 {
			t.Fatalf("%s read back as %v, %v; want %v", line, got, err, want)
		}
	}
}
