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
		skip := r.IntN(6)
		parts := strings.SplitN(s, "A", skip+1)
		if rest, ok := After(s, 'A', int64(skip)); ok != (len(parts) > skip) || ok && rest != parts[skip] {
			t.Fatalf("After(%q, 'A', %d) = %q, %t", s, skip, rest, ok)
		}
		if lower, upper := string(AppendLower(nil, s)), string(AppendUpper(nil, s)); lower != strings.ToLower(s) || upper != strings.ToUpper(s) {
			t.Fatalf("%q became %q and %q", s, lower, upper)
		}
	}
}
