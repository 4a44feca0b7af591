package lines

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/expr/pattern"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/formattest"
)

func TestEveryLineIsARow(t *testing.T) {
	const text = "\xef\xbb\xbfa, b\r\n\n  \n\xff\nlast"
	formattest.Equal(t, text, formattest.MustOpen(t, "lines", text).Table(t), "line TEXT\na, b\n\n  \n\\xff\nlast")
}

func TestRecognize(t *testing.T) {
	for head, want := range map[string]bool{
		"2026-01-02 03:04:05,678 INFO up, at last\n": true,
		"[2026-01-02 03:04:05] [error] down\n":       true,
		"2026-01-02 03:04:05,678,INFO\n":             false,
		"ts,note\n2026-01-02 03:04:05,an error\n":    false,
	} {
		if got := recognize([]byte(head)) > 0; got != want {
			t.Errorf("%q: got %v", head, got)
		}
	}
}

func TestGroupsAreColumns(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{
			`^(?<day>\S+) (?P<n>\S*) (x|y)(?: (?<rest>.*))?$`, "2026-01-02 1 x a b\r\n\n2026-01-03 - y\nnonsense\n2026-01-04  y\n",
			"day DATE|n BIGINT|rest TEXT\n2026-01-02|1|a b\n2026-01-03|<null>|<null>\n! does not match the pattern\n2026-01-04|<null>|<null>",
		},
		{`(?i)took (?<ms>[\d.]+)|(?<ms>\d+) ms`, "it TOOK 1.5\nin 2 ms", "ms DOUBLE\n1.5\n2"},
	} {
		formattest.Equal(t, c.pattern, formattest.MustOpenWith(t, "regex", c.text, format.Options{Pattern: c.pattern}).Table(t), c.want)
	}
}

func TestBadPatterns(t *testing.T) {
	for pattern, want := range map[string]string{"": "needs a pattern", `(\d+)`: "no named group", `(?<a>`: "missing closing )", `(?<a>x)\1`: `\1`} {
		if _, err := formattest.Open("regex", "x\n", format.Options{Pattern: pattern}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", pattern, err)
		}
	}
}

func TestInference(t *testing.T) {
	formattest.MustOpenWith(t, "regex", "", format.Options{Pattern: `<(?<v>.*)>`}).CheckInference(t, func(r *rand.Rand, kind int) string {
		return "<" + formattest.Spelling(r, kind) + ">\n"
	})
}

// chainAgrees reports whether a chain found a match, and fails the test unless the standard library finds the same.
func chainAgrees(t *testing.T, pattern, line string) bool {
	std, err := regexp.Compile(pattern)
	if err != nil || strings.Contains(line, "\n") {
		return false
	}
	tree, _ := syntax.Parse(pattern, syntax.Perl)
	c := newChain(tree)
	if c == nil {
		return false
	}
	got, want := c.find(line), std.FindStringSubmatchIndex(line)
	if got != nil && !slices.Equal(got, want) {
		t.Fatalf("%q in %q: got %v, want %v", pattern, line, got, want)
	}
	return got != nil
}

func randomPattern(r *rand.Rand, depth int) (pattern string) {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	for range 1 + r.IntN(3) {
		if depth > 0 && r.IntN(3) == 0 {
			pattern += "(" + randomPattern(r, depth-1) + pick("", "", "|", "|"+randomPattern(r, depth-1)) + ")" + pick("", "", "?")
		} else {
			pattern += pick("a", "b", " ", "é", "ab", ".", `\S`, "[^b]", "[aé]", `\w`, "(?:$)") + pick("", "", "*", "+", "?", "*?", "+?", "{2}", "{1,2}", "{2,}")
		}
	}
	return pattern
}

func TestAChainFindsWhatASearchWould(t *testing.T) {
	const trials = 15_000
	r, found := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		line := ""
		for range r.IntN(8) {
			line += []string{"a", "a", "b", " ", "é", "\xc3"}[r.IntN(6)]
		}
		if chainAgrees(t, randomPattern(r, 2), line) {
			found++
		}
	}
	if found < trials/10 {
		t.Errorf("only %d matches, which shows little", found)
	}
}

const (
	typicalPattern = `^(?<ts>\S+ \S+) \[(?<region>[^\]]+)\] (?<status>\d{3}) (?<bytes>\d+|-) (?:(?<ms>[\d.]+)ms )?"(?<message>.*)"$`
	typicalLine    = `2026-01-02 03:04:05.678 [eu-north] 200 - 53.851ms "served item 53851 to user é"`
)

func FuzzChain(f *testing.F) {
	f.Add(typicalPattern, typicalLine)
	f.Add(`(a|ab)(c|bcd)?(.*?) `, "abcd e")
	f.Fuzz(func(t *testing.T, pattern, line string) { chainAgrees(t, pattern, line) })
}

func TestATypicalPatternNeedsNoSearch(t *testing.T) {
	if !chainAgrees(t, typicalPattern, typicalLine) {
		t.Error("the chain found no match")
	}
}

func BenchmarkFind(b *testing.B) {
	tree, _ := syntax.Parse(typicalPattern, syntax.Perl)
	search, _ := pattern.Compile(typicalPattern, "")
	for name, find := range map[string]func(string) pattern.Match{"chain": newChain(tree).find, "search": search.Find} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				find(typicalLine)
			}
		})
	}
}
