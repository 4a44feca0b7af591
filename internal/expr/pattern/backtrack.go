package pattern

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A backtracker matches patterns whose only loops are over single characters, as most patterns for logs are.
// Each part is a function that matches itself and then calls the rest, so the depth of the calls is bounded by
// the pattern and not by the text.
type backtracker struct {
	start       step
	unsupported bool
	text        string
	match       Match
	// budget counts down the work done on text. Once it is negative, no answer can be trusted.
	budget int
}

// A step reports whether the rest of the pattern matches at a position of the text.
type step func(at int) bool

// newBacktracker returns nil if it cannot match the simplified pattern re.
func newBacktracker(re *syntax.Regexp, groups int) *backtracker {
	b := &backtracker{match: make(Match, 2*groups+2)}
	b.start = b.compile(re, func(at int) bool {
		b.match[1] = at
		return true
	})
	if b.unsupported {
		return nil
	}
	return b
}

func (b *backtracker) load(text string) { b.text, b.budget = text, 16*len(text)+256 }

func (b *backtracker) matchAt(at int) Match {
	for i := range b.match {
		b.match[i] = -1
	}
	if b.match[0] = at; !b.start(at) {
		return nil
	}
	return b.match
}

func (b *backtracker) spend(work int) bool {
	b.budget -= work
	return b.budget >= 0
}

var assertions = map[syntax.Op]syntax.EmptyOp{
	syntax.OpBeginLine: syntax.EmptyBeginLine, syntax.OpEndLine: syntax.EmptyEndLine,
	syntax.OpWordBoundary: syntax.EmptyWordBoundary, syntax.OpNoWordBoundary: syntax.EmptyNoWordBoundary,
}

func (b *backtracker) compile(re *syntax.Regexp, rest step) step {
	switch re.Op {
	case syntax.OpEmptyMatch:
		return rest
	case syntax.OpBeginText:
		return func(at int) bool { return at == 0 && rest(at) }
	case syntax.OpEndText:
		return func(at int) bool { return at == len(b.text) && rest(at) }
	case syntax.OpBeginLine, syntax.OpEndLine, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return b.assertion(assertions[re.Op], rest)
	case syntax.OpLiteral:
		return b.literal(re, rest)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return b.one(classOf(re), rest)
	case syntax.OpCapture:
		return b.mark(2*re.Cap, b.compile(re.Sub[0], b.mark(2*re.Cap+1, rest)))
	case syntax.OpConcat:
		for _, sub := range slices.Backward(re.Sub) {
			rest = b.compile(sub, rest)
		}
		return rest
	case syntax.OpAlternate:
		either := b.compile(re.Sub[0], rest)
		for _, sub := range re.Sub[1:] {
			either = b.either(either, b.compile(sub, rest))
		}
		return either
	case syntax.OpQuest:
		if re.Flags&syntax.NonGreedy != 0 {
			return b.either(rest, b.compile(re.Sub[0], rest))
		}
		return b.either(b.compile(re.Sub[0], rest), rest)
	case syntax.OpStar, syntax.OpPlus:
		if c := classOf(re.Sub[0]); c != nil {
			return b.loop(re, c, rest)
		}
	}
	b.unsupported = true
	return rest
}

func (b *backtracker) assertion(want syntax.EmptyOp, rest step) step {
	return func(at int) bool {
		before, after := rune(-1), rune(-1)
		if at > 0 {
			before = rune(b.text[at-1])
		}
		if at < len(b.text) {
			after = rune(b.text[at])
		}
		return syntax.EmptyOpContext(before, after)&want != 0 && rest(at)
	}
}

func (b *backtracker) literal(re *syntax.Regexp, rest step) step {
	if re.Flags&syntax.FoldCase == 0 {
		text := string(re.Rune)
		return func(at int) bool { return strings.HasPrefix(b.text[at:], text) && rest(at+len(text)) }
	}
	for _, r := range slices.Backward(re.Rune) {
		rest = b.one(classOf(&syntax.Regexp{Op: syntax.OpLiteral, Flags: re.Flags, Rune: []rune{r}}), rest)
	}
	return rest
}

func (b *backtracker) one(c *class, rest step) step {
	return func(at int) bool {
		n := c.accept(b.text, at)
		return n > 0 && rest(at+n)
	}
}

func (b *backtracker) mark(slot int, rest step) step {
	return func(at int) bool {
		old := b.match[slot]
		if b.match[slot] = at; rest(at) {
			return true
		}
		b.match[slot] = old
		return false
	}
}

func (b *backtracker) either(first, second step) step {
	return func(at int) bool { return b.spend(1) && (first(at) || second(at)) }
}

func (b *backtracker) loop(re *syntax.Regexp, c *class, rest step) step {
	star := func(at int) bool {
		end := c.span(b.text, at)
		for b.spend(end - at); b.spend(1); {
			if rest(end) {
				return true
			}
			if end == at {
				break
			}
			_, n := utf8.DecodeLastRuneInString(b.text[at:end])
			end -= n
		}
		return false
	}
	if re.Flags&syntax.NonGreedy != 0 {
		star = func(at int) bool {
			for n := 1; n > 0 && b.spend(1); at += n {
				if rest(at) {
					return true
				}
				n = c.accept(b.text, at)
			}
			return false
		}
	}
	if re.Op == syntax.OpPlus {
		return b.one(c, star)
	}
	return star
}

// A class is a set of characters.
type class struct {
	ascii  [256]bool // false from utf8.RuneSelf on
	ranges []rune    // pairs of first and last
}

// classOf returns nil unless re matches exactly one character.
func classOf(re *syntax.Regexp) *class {
	c := &class{}
	switch {
	case re.Op == syntax.OpCharClass:
		c.ranges = re.Rune
	case re.Op == syntax.OpAnyChar:
		c.ranges = []rune{0, unicode.MaxRune}
	case re.Op == syntax.OpAnyCharNotNL:
		c.ranges = []rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune}
	case re.Op == syntax.OpLiteral && len(re.Rune) == 1:
		first := re.Rune[0]
		c.ranges = []rune{first, first}
		for r := unicode.SimpleFold(first); re.Flags&syntax.FoldCase != 0 && r != first; r = unicode.SimpleFold(r) {
			c.ranges = append(c.ranges, r, r)
		}
	default:
		return nil
	}
	for r := range rune(utf8.RuneSelf) {
		c.ascii[r] = c.has(r)
	}
	return c
}

func (c *class) has(r rune) bool {
	for i := 0; i < len(c.ranges); i += 2 {
		if c.ranges[i] <= r && r <= c.ranges[i+1] {
			return true
		}
	}
	return false
}

// accept returns the length of the character at s[at:] if it is in c, and otherwise 0.
func (c *class) accept(s string, at int) int {
	if at == len(s) {
		return 0
	}
	if c.ascii[s[at]] {
		return 1
	}
	if r, n := utf8.DecodeRuneInString(s[at:]); r >= utf8.RuneSelf && c.has(r) {
		return n
	}
	return 0
}

// span returns the end of the run of c's characters at s[at:].
func (c *class) span(s string, at int) int {
	for {
		for at < len(s) && c.ascii[s[at]] {
			at++
		}
		n := c.accept(s, at)
		if n == 0 {
			return at
		}
		at += n
	}
}
