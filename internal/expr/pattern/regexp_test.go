package pattern

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func randomPattern(r *rand.Rand, depth int) string {
	if depth == 0 {
		atoms := []string{"a", "b", "ab", "é", "bé", ".", "[ab]", "[^a]", `\s`, "^", "$", `\b`, ""}
		return atoms[r.IntN(len(atoms))]
	}
	a, b := randomPattern(r, r.IntN(depth)), randomPattern(r, depth-1)
	repeat := []string{"*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}"}[r.IntN(8)]
	return []string{a + b, b + a, "(" + b + ")", "(?:" + a + "|" + b + ")", "(?:" + a + ")" + repeat + b, b + "(" + a + ")" + repeat}[r.IntN(6)]
}

func checkAgainstStandard(t *testing.T, re *Regexp, s string) {
	t.Helper()
	want := re.std.FindAllStringSubmatchIndex(s, -1)
	var got [][]int
	re.Each(s, func(m Match) bool {
		got = append(got, slices.Clone(m))
		return true
	})
	if !slices.EqualFunc(got, want, slices.Equal) || re.Matches(s) != (want != nil) || !slices.Equal(re.Find(s), re.std.FindStringSubmatchIndex(s)) {
		t.Fatalf("%s in %q: got %v, want %v", re.std, s, got, want)
	}
}

func TestAgreesWithStandardLibrary(t *testing.T) {
	r, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("aabbéAÉ \n")
	for range 8000 {
		re, err := Compile(randomPattern(r, 1+r.IntN(5)), []string{"", "", "i", "n"}[r.IntN(4)])
		if err != nil {
			t.Fatal(err)
		}
		for range 12 {
			text := make([]rune, r.IntN(14))
			for i := range text {
				text[i] = alphabet[r.IntN(len(alphabet))]
			}
			checkAgainstStandard(t, re, string(text))
		}
	}
}

// Unbounded backtracking would take years over these.
func TestBacktrackingIsBounded(t *testing.T) {
	text := "ab" + strings.Repeat("a", 20000) + "cb"
	for _, source := range []string{"a*a*a*a*a*a*b", "(a|a?){30}b", "(a*)*b", ".*?a.*?a.*?a.*?[d-e]"} {
		re, err := Compile(source, "")
		if err != nil {
			t.Fatal(err)
		}
		checkAgainstStandard(t, re, text)
	}
}
