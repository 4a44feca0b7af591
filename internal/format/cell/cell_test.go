package cell

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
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
		vectors := slices.Clone(m.Find(string(text), at, want))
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
