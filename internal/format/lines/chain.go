package lines

import (
	"math"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/expr/pattern"
	"github.com/weir-dsms/weir/internal/format/cell"
)

// A chain follows only a pattern's first choices, from the start of the line, and never goes back on one. A pattern
// for a log is written so that those match. If they do, it is the match that any search would find, since it passes
// over a choice only where the very next bytes rule it out. If they do not, that says nothing, and a real search follows.
type chain struct {
	links []link
	match pattern.Match
}

type operation uint8

const (
	literal operation = iota // passes text
	run                      // passes from fewest to most bytes of the set; see link.stop
	mark                     // notes the place in match[target]
	branch                   // goes on at target, unless the next byte is in the set
	jump                     // goes on at target
	atStart
	atEnd
)

type link struct {
	operation operation
	text      string // for a run, the literal after it, if any
	target    int

	set          *byteSet
	fewest, most int
	lazy         bool
	// vague says that the set leaves out the bytes beyond ASCII though they may belong, so it cannot stop at one.
	vague bool
	// outside is the bytes that are not in the set, and search says that there is one at most, so it is quicker to look for.
	outside []byte
	search  bool
}

type byteSet [256]bool

// newChain returns nil if the pattern has parts that are beyond a chain. It is for lines, so they hold no line end.
func newChain(re *syntax.Regexp) *chain {
	c := &chain{match: make(pattern.Match, 2*re.MaxCap()+2)}
	if !c.add(re) {
		return nil
	}
	for i := range c.links {
		next := i + 1
		for next < len(c.links) && c.links[next].operation == mark {
			next++
		}
		if l := &c.links[i]; l.operation == run && next < len(c.links) && c.links[next].operation == literal {
			l.text = c.links[next].text
		}
	}
	return c
}

func (c *chain) push(l link) (index int) {
	c.links = append(c.links, l)
	return len(c.links) - 1
}

func (c *chain) add(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpEmptyMatch:
	case syntax.OpBeginText, syntax.OpBeginLine:
		c.push(link{operation: atStart})
	case syntax.OpEndText, syntax.OpEndLine:
		c.push(link{operation: atEnd})
	case syntax.OpLiteral:
		c.push(link{operation: literal, text: string(re.Rune)})
		return isPlain(re)
	case syntax.OpCapture:
		c.push(link{operation: mark, target: 2 * re.Cap})
		defer c.push(link{operation: mark, target: 2*re.Cap + 1})
		return c.add(re.Sub[0])
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !c.add(sub) })
	case syntax.OpAlternate:
		return c.addChoice(re.Sub)
	case syntax.OpQuest:
		return re.Flags&syntax.NonGreedy == 0 && c.addChoice([]*syntax.Regexp{re.Sub[0], {Op: syntax.OpEmptyMatch}})
	case syntax.OpStar:
		return c.addRun(re.Sub[0], 0, -1, re.Flags)
	case syntax.OpPlus:
		return c.addRun(re.Sub[0], 1, -1, re.Flags)
	case syntax.OpRepeat:
		return c.addRun(re.Sub[0], re.Min, re.Max, re.Flags)
	default:
		return c.addRun(re, 1, 1, 0)
	}
	return true
}

// isPlain reports whether a literal matches its own bytes and no others.
func isPlain(re *syntax.Regexp) bool {
	return re.Flags&syntax.FoldCase == 0 && !slices.ContainsFunc(re.Rune, func(r rune) bool { return r == utf8.RuneError || !utf8.ValidRune(r) })
}

func (c *chain) addChoice(choices []*syntax.Regexp) bool {
	if len(choices) == 1 {
		return c.add(choices[0])
	}
	test := c.push(link{operation: branch})
	if !c.add(choices[0]) {
		return false
	}
	done := c.push(link{operation: jump})
	c.links[test].set, c.links[test].target = firstBytes(c.links[test+1:]), len(c.links)
	ok := c.addChoice(choices[1:])
	c.links[done].target = len(c.links)
	return ok
}

// firstBytes returns the bytes that the links can start with, or nil if that is not plain to see.
func firstBytes(links []link) *byteSet {
	switch l := links[slices.IndexFunc(links, func(l link) bool { return l.operation != mark })]; {
	case l.operation == literal:
		set := new(byteSet)
		set[l.text[0]] = true
		return set
	case l.operation == run && l.fewest > 0 && !l.vague:
		return l.set
	}
	return nil
}

// addRun adds from fewest to most of one character. A negative most is no limit.
func (c *chain) addRun(one *syntax.Regexp, fewest, most int, flags syntax.Flags) bool {
	ranges := one.Rune
	switch {
	case one.Op == syntax.OpAnyChar || one.Op == syntax.OpAnyCharNotNL:
		ranges = []rune{0, unicode.MaxRune}
	case one.Op == syntax.OpLiteral && len(one.Rune) == 1 && isPlain(one):
		ranges = []rune{one.Rune[0], one.Rune[0]}
	case one.Op != syntax.OpCharClass:
		return false
	}
	l := link{operation: run, set: new(byteSet), fewest: fewest, most: most, lazy: flags&syntax.NonGreedy != 0}
	for ; len(ranges) > 0; ranges = ranges[2:] {
		last := min(ranges[1], utf8.RuneSelf-1)
		// Bytes can stand for characters if they are all in the set, and need no counting.
		if ranges[0] <= utf8.RuneSelf && ranges[1] == unicode.MaxRune && fewest <= 1 && most < 0 && !l.lazy {
			last = math.MaxUint8
		}
		for b := ranges[0]; b <= last; b++ {
			l.set[b] = true
		}
		l.vague = l.vague || ranges[1] >= utf8.RuneSelf && last < utf8.RuneSelf
	}
	for b, in := range l.set {
		if !in && b != '\n' {
			l.outside = append(l.outside, byte(b))
		}
	}
	if l.search = len(l.outside) <= 1; most < 0 {
		l.most = math.MaxInt32
	}
	c.push(l)
	return true
}

// find returns the match, or nil if the first choices do not lead to one.
func (c *chain) find(line string) pattern.Match {
	for i := range c.match {
		c.match[i] = -1
	}
	links, at := c.links, 0
	for i := 0; i < len(links); i++ {
		switch l := &links[i]; l.operation {
		case literal:
			if !l.startsAt(line, at) {
				return nil
			}
			at += len(l.text)
		case run:
			if at = l.stop(line, at); at < 0 {
				return nil
			}
		case mark:
			c.match[l.target] = at
		case branch:
			if l.set != nil && (at == len(line) || !l.set[line[at]]) {
				i = l.target - 1
			}
		case jump:
			i = l.target - 1
		default:
			if l.operation == atStart && at > 0 || l.operation == atEnd && at < len(line) {
				return nil
			}
		}
	}
	c.match[0], c.match[1] = 0, at
	return c.match
}

func (l *link) startsAt(line string, at int) bool {
	if len(l.text) > len(line)-at {
		return false
	}
	for i := range len(l.text) { // most are a byte or two, for which a call costs more
		if line[at+i] != l.text[i] {
			return false
		}
	}
	return true
}

// stop returns the end of the longest run from the given place, or for a lazy one the shortest, that its text follows;
// or -1.
func (l *link) stop(line string, from int) int {
	end, limit := from, min(len(line), from+l.most)
	switch {
	case !l.search:
		for set, within := l.set, line[:limit]; end < len(within) && set[within[end]]; {
			end++
		}
	case l.outside == nil:
		end = limit
	default:
		end = cell.Near(line, from, limit, l.outside[0])
	}
	if from += l.fewest; end < from || l.vague && !l.lazy && end < limit && line[end] >= utf8.RuneSelf {
		return -1
	}
	if !l.lazy && l.startsAt(line, end) {
		return end
	}
	within, find := line[from:min(len(line), end+len(l.text))], strings.LastIndex
	if l.lazy {
		find = strings.Index
	}
	if at := find(within, l.text); at >= 0 {
		return from + at
	}
	return -1
}
