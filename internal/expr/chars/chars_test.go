package chars

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAgreesWithRunes(t *testing.T) {
	r, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("@AMZ[`amz{ 0\x00\x7féÉİ日😀")
	for range 5000 {
		runes, choices := make([]rune, r.IntN(80)), 1+r.IntN(len(alphabet))
		for i := range runes {
			runes[i] = alphabet[r.IntN(choices)]
		}
		s, n := string(runes), r.IntN(84)-2
		if got := Count(s); got != int64(len(runes)) {
			t.Fatalf("Count(%q) = %d", s, got)
		}
		if got := Offset(s, int64(n)); s[:got] != string(runes[:min(max(n, 0), len(runes))]) {
			t.Fatalf("Offset(%q, %d) = %d", s, n, got)
		}
		skip := r.IntN(1 + r.IntN(40))
		if fields := append(strings.Split(s, "A"), make([]string, skip)...); Field(s, 'A', int64(skip+1)) != fields[skip] {
			t.Fatalf("Field(%q, 'A', %d) = %q", s, skip+1, Field(s, 'A', int64(skip+1)))
		}
		if places(s, 'A') != placesByWord(s, 'A') {
			t.Fatalf("the kernels disagree on %q", s)
		}
		if lower, upper := string(AppendLower(nil, s)), string(AppendUpper(nil, s)); lower != strings.ToLower(s) || upper != strings.ToUpper(s) {
			t.Fatalf("%q became %q and %q", s, lower, upper)
		}
	}
}
