package jsonl

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/format/formattest"
)

// Each kernel gets a row with a few bytes changed, after it has learnt the original. Whatever it takes, the functions
// that define the syntax must take too, and alike.
func TestKernelsAgreeWithTheDefinition(t *testing.T) {
	values := []string{
		"0", "-0.5", "12", "-345.678", "1e5", "true", "false", "null", `""`, `"é"`, `"a\"b"`, "123456789012345678901234567890123456",
		"0." + strings.Repeat("7", 40), "1234567890123456", `"fifteen letters"`, `"` + strings.Repeat("long ", 20) + `"`,
	}
	keys := []string{"a", "twelve bytes", "a key of twenty bytes", "a key that is longer than two vectors"}
	r, taken := rand.New(rand.NewPCG(3, 0)), 0
	for range 20_000 {
		key := keys[r.IntN(len(keys))]
		row := []byte(`{"` + key + `":` + values[r.IntN(len(values))] + "}")
		root, _ := newTree([]format.Field{formattest.Declared(key, column.Text)})
		s, want := scanner{root: root}, make([]cell.Cell, root.end)
		s.row(string(row), 0, want)
		for range r.IntN(3) {
			const bytes = "\"\\\x00\x1f\x7f\x80/:0.-+eE ,}a"
			row[1+r.IntN(len(row)-1)] = bytes[r.IntN(len(bytes))]
		}
		data, first := string(row)+"\n"+strings.Repeat("1", slack), root.start.next
		for _, kernel := range []func(string, int, *link, []cell.Cell) (*link, int){run, runWords} {
			got := make([]cell.Cell, root.end)
			last, next := kernel(data, 0, &root.start, got)
			if last == &root.start && next == 0 && slices.Equal(got, make([]cell.Cell, root.end)) {
				continue
			}
			taken++
			end := anyValue(data, len(first.text), 1, &want[1])
			if end < 0 && data[next] == '.' {
				continue // a point with no digits is the next link's fault
			}
			if !strings.HasPrefix(data, first.text) || got[1] != want[1] || next != end+column.Bit(last.closes) || last.closes && data[end] != '}' {
				t.Fatalf("%q: got %+v up to %d, want %+v up to %d", row, got[1], next, want[1], end)
			}
		}
	}
	if taken < 5000 {
		t.Errorf("the kernels took only %d members", taken)
	}
}
