// Package pattern matches text against LIKE, SIMILAR TO and regular expression patterns.
package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// A Regexp finds what the standard library's would, and serves one goroutine.
//
// It first looks for a literal that every match must contain. Then it tries a backtracker, which allocates
// nothing and is several times faster, under a budget proportional to the text. The standard library takes
// the patterns and texts that are beyond the backtracker, so matching stays linear in the text.
type Regexp struct {
	std *regexp.Regexp
	// required is in every match, at most lead bytes after its start.
	required string
	lead     int
	anchored bool
	quick    *backtracker // nil if the pattern is beyond it
}

// unbounded is longer than any text.
const unbounded = 1 << 30

// respell gives PostgreSQL's escapes for the edges of words and of the text their RE2 names.
var respell = strings.NewReplacer(`\\`, `\\`, `\y`, `\b`, `\Y`, `\B`, `\Z`, `\z`)

// Compile reads an RE2 pattern in which, as in PostgreSQL, a dot matches a newline. The flags are
// i (ignore case), c (heed it), n or m (lines count for dot, ^ and $), s (they do not) and q (no special characters).
func Compile(pattern, flags string) (*Regexp, error) {
	source, fold, lines := respell.Replace(pattern), "", "s"
	for _, flag := range flags {
		switch flag {
		case 'i':
			fold = "i"
		case 'c':
			fold = ""
		case 'n', 'm':
			lines = "m"
		case 's':
			lines = "s"
		case 'q':
			source = regexp.QuoteMeta(pattern)
		default:
			return nil, fmt.Errorf("%q is not a flag here; the flags are i, c, g, n, m, s and q", flag)
		}
	}
	source = "(?" + fold + lines + ")" + source
	tree, err := syntax.Parse(source, syntax.Perl)
	if bad := (*syntax.Error)(nil); errors.As(err, &bad) {
		return nil, fmt.Errorf("%q is not an RE2 regular expression: %s", pattern, bad.Code)
	}
	std, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	r := &Regexp{std: std, quick: newBacktracker(tree.Simplify(), std.NumSubexp())}
	r.study(tree, 0)
	return r, nil
}

// study notes the anchor and the longest literal that every match passes through. The part re starts at most
// lead bytes into a match, and study returns the same bound for its end.
func (r *Regexp) study(re *syntax.Regexp, lead int) int {
	switch re.Op {
	case syntax.OpBeginText:
		r.anchored = true
	case syntax.OpLiteral:
		if text := string(re.Rune); re.Flags&syntax.FoldCase == 0 && len(text) > len(r.required) {
			r.required, r.lead = text, lead
		}
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range re.Sub {
			lead = r.study(sub, lead)
		}
		return lead
	}
	return min(lead+longest(re), unbounded)
}

// longest returns a bound on the bytes that re can match.
func longest(re *syntax.Regexp) (n int) {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 {
			return utf8.UTFMax * len(re.Rune)
		}
		return len(string(re.Rune))
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return utf8.UTFMax
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		return unbounded
	}
	for _, sub := range re.Sub {
		n = min(n+longest(sub), unbounded)
	}
	return n
}

// Groups returns the number of capturing groups.
func (r *Regexp) Groups() int { return r.std.NumSubexp() }

// A Match holds the start and end of the whole match and then of each group, or -1 for a group that took no part.
// It is valid until its Regexp is used again.
type Match []int

// Group returns the part of s that group n matched, and whether it took part.
func (m Match) Group(s string, n int) (string, bool) {
	if n < 0 || n >= len(m)/2 || m[2*n] < 0 {
		return "", false
	}
	return s[m[2*n]:m[2*n+1]], true
}

// Matches reports whether s contains a match.
func (r *Regexp) Matches(s string) bool {
	if m, sure := r.search(s, 0, true); sure {
		return m != nil
	}
	return r.std.MatchString(s)
}

// Find returns the first match in s, or nil.
func (r *Regexp) Find(s string) Match {
	if m, sure := r.search(s, 0, true); sure {
		return m
	}
	return r.std.FindStringSubmatchIndex(s)
}

// Each calls visit on successive matches in s until it returns false. An empty match right after
// another match does not count.
func (r *Regexp) Each(s string, visit func(Match) bool) {
	for from, end, seen := 0, -1, 0; from <= len(s); {
		m, sure := r.search(s, from, from == 0)
		if !sure {
			for _, m := range r.std.FindAllStringSubmatchIndex(s, -1)[seen:] {
				if !visit(m) {
					break
				}
			}
			return
		}
		if m == nil {
			return
		}
		if m[1] > end {
			if seen++; !visit(m) {
				return
			}
		}
		if from, end = m[1], m[1]; m[0] == m[1] {
			from += runeLength(s, from)
		}
	}
}

// search returns the first match at or after from, and whether it could tell. A fresh search gets a new budget.
func (r *Regexp) search(s string, from int, fresh bool) (m Match, sure bool) {
	if r.quick == nil {
		return nil, !strings.Contains(s, r.required)
	}
	if fresh {
		r.quick.load(s)
	}
	for at, literal := from, -1; at <= len(s); at += runeLength(s, at) {
		if literal < at && r.required != "" {
			skip := strings.Index(s[at:], r.required)
			if skip < 0 {
				break
			}
			literal = at + skip
			for at = max(at, literal-r.lead); at < literal && !utf8.RuneStart(s[at]); {
				at++
			}
		}
		if r.anchored && at > 0 {
			break
		}
		if m = r.quick.matchAt(at); m != nil || r.quick.budget < 0 {
			return m, r.quick.budget >= 0
		}
	}
	return nil, true
}

// runeLength returns the bytes in the character at s[at:], or 1 at the end.
func runeLength(s string, at int) int {
	if at == len(s) || s[at] < utf8.RuneSelf {
		return 1
	}
	_, n := utf8.DecodeRuneInString(s[at:])
	return n
}
