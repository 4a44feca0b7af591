package cell

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/value"
)

func TestMarkerKernelsAgreeWithALoop(t *testing.T) {
	r, m := rand.New(rand.NewPCG(1, 0)), NewMarker(',', '\n', '"')
	for range 3000 {
		text, alphabet := make([]byte, r.IntN(400)), ",\n\"-\x00\xac\xffabcdefghijklmnopqrstuvwxyz"[:1+r.IntN(33)]
		at, want := r.IntN(len(text)+1), 1+r.IntN(200)
		var all []int32
		for i := range text {
			if text[i] = alphabet[r.IntN(len(alphabet))]; i >= at && strings.IndexByte(",\n\"", text[i]) >= 0 {
				all = append(all, int32(i))
			}
		}
		marks := m.Find(string(text), at, want)
		found, others := marks.Offsets[1:], marks.Others
		vectors := slices.Clone(found)
		if marks.ASCII && len(found) > 0 && slices.Max(text[at:found[len(found)-1]+1]) >= 0x80 {
			t.Fatalf("%q from %d is not ASCII", text, at)
		}
		if n := len(slices.DeleteFunc(found, func(mark int32) bool { return text[mark] == ',' })); others != n {
			t.Fatalf("%q from %d: %d others, want %d", text, at, others, n)
		}
		for _, got := range [][]int32{vectors, m.marks[:m.markWords(string(text), at, 0, want)]} {
			if len(got) < min(want, len(all)) || len(got) > len(all) || !slices.Equal(got, all[:len(got)]) {
				t.Fatalf("%q from %d: got %v, want %d or more of %v", text, at, got, want, all)
			}
		}
	}
}

func TestWordsMarkTheFirstByteOfTheirKind(t *testing.T) {
	for b := range 256 {
		for at := range 8 {
			text := []byte("01234567")
			text[at] = byte(b)
			w := Word(string(text), 0)
			for name, c := range map[string]struct {
				marks uint64
				want  bool
			}{
				"Unplain":   {Unplain(w), b < ' ' || b == '"' || b == '\\' || b >= 0x80},
				"NonDigits": {NonDigits(w), b < '0' || b > '9'},
				"Equal":     {Equal(w, Repeat(',')), b == ','},
			} {
				if c.want && First(c.marks) != at || !c.want && c.marks != 0 {
					t.Errorf("%s(%q) = %#x", name, text, c.marks)
				}
			}
		}
	}
}

// Each loop gets runs of a value with a few bytes changed. What it takes must fit the type, and mean what a cast says.
func TestLoopsAgreeWithTheParser(t *testing.T) {
	for typ, samples := range map[column.Type][]string{
		column.Int:   {"7", "120", "-4500", "12345678", "1234567890123", "0", "9999999999999999", "12345678901234567"},
		column.Float: {"5", "0.5", "-12.25", "100.001", "1234567.", "-0.000001", "10.5e3"},
		column.Timestamp: {
			"2026-01-02 03:04:05", "2026-01-02T23:00:00.120Z", "2026-01-02T03:04:55.123456+01:00", "2026-01-02 03:04:05.123456789",
			"2026-01-02 24:00:00", "2 January 2026 3:04", "02.01.2026 03:04:05 PM", "2026-03-29 01:59:59.5", "02/Jan/2026:03:04:05 +0100",
		},
	} {
		r, taken := rand.New(rand.NewPCG(2, 0)), 0
		for range 2000 {
			sample, data, cells := samples[r.IntN(len(samples))], strings.Repeat("7", r.IntN(40)), make([]Cell, 20)
			unchanged := r.IntN(10)
			for i := range cells {
				text := []byte(sample)
				for range min(max(0, i-unchanged), r.IntN(3)) {
					text[len(text)-1-r.IntN(1+r.IntN(len(text)))] = "00123456789.-:+ \xb0"[r.IntN(17)]
				}
				cells[i], data = At(len(data), len(data)+len(text), Bare), data+string(text)
			}
			c, got, want := Column{Field: format.Field{Type: typ}}, column.Vector{Type: typ}, column.Vector{Type: typ}
			got.Reset(len(cells))
			want.Reset(len(cells))
			missed := make([]int32, len(cells))
			b := Block{cells: append(cells, Cell{}), width: 1, rows: len(cells)}
			done := c.fillLeading(data, b.places(0, Bare), &got, 0)
			if done < len(cells) {
				missed = missed[:c.fill(data, b.strip(data, 0, done, Bare), &got, done, missed)]
			}
			for i, at := range cells {
				if done < len(cells) && slices.Contains(missed, int32(i-done)) {
					continue
				}
				taken++
				shape := Number(at.In(data))
				if !new(value.Parser).Set(&want, i, at.In(data)) || got.Words[i] != want.Words[i] || typ.Numeric() && c.Widens(&shape) {
					t.Fatalf("%q as %s: got %#x, want %#x", at.In(data), typ, got.Words[i], want.Words[i])
				}
			}
		}
		if taken < 20_000 {
			t.Errorf("the loop for %s took only %d values", typ, taken)
		}
	}
}
