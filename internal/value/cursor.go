package value

import "strings"

// A cursor reads a text from left to right. Failure sticks, so a grammar is a plain run of calls with one check
// at its end.
type cursor struct {
	rest   string
	failed bool
}

// done reports whether all of the text was read, and read well.
func (c *cursor) done() bool { return !c.failed && c.rest == "" }

func (c *cursor) require(condition bool) { c.failed = c.failed || !condition }

// peek returns the next byte, or zero at the end.
func (c *cursor) peek() byte {
	if c.rest == "" {
		return 0
	}
	return c.rest[0]
}

func (c *cursor) take(n int) (taken string) {
	taken, c.rest = c.rest[:n], c.rest[n:]
	return taken
}

// skip passes over b if it is next, and reports whether it was.
func (c *cursor) skip(b byte) bool {
	if c.rest == "" || c.rest[0] != b {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

// skipBlanks reports whether there were any.
func (c *cursor) skipBlanks() bool {
	n := 0
	for n < len(c.rest) && isBlank(c.rest[n]) {
		n++
	}
	return c.take(n) != ""
}

// skipWord passes over the next run of letters if it is word, in any case, and reports whether it was.
func (c *cursor) skipWord(word string) bool {
	ahead := *c
	if !strings.EqualFold(ahead.letters(), word) {
		return false
	}
	*c = ahead
	return true
}

// sign reads an optional sign, as 1 or -1.
func (c *cursor) sign() int64 {
	if c.skip('-') {
		return -1
	}
	c.skip('+')
	return 1
}

// letters reads a run of ASCII letters, which may be empty.
func (c *cursor) letters() string {
	n := 0
	for n < len(c.rest) && isLetter(c.rest[n]) {
		n++
	}
	return c.take(n)
}

// countDigits returns the length of the run of digits that is next.
func (c *cursor) countDigits() int {
	n := 0
	for n < len(c.rest) && isDigit(c.rest[n]) {
		n++
	}
	return n
}

// digits reads a run of digits, which may be empty.
func (c *cursor) digits() string { return c.take(c.countDigits()) }

// number reads as many digits as there are, up to most, and fails if that is below fewest.
func (c *cursor) number(fewest, most int) (x int) {
	n := 0
	for ; n < most && n < len(c.rest) && isDigit(c.rest[n]); n++ {
		x = x*10 + int(c.rest[n]-'0')
	}
	c.take(n)
	c.require(n >= fewest)
	return x
}

func isDigit(b byte) bool  { return b-'0' <= 9 }
func isLetter(b byte) bool { return lower(b)-'a' < 26 }
func isBlank(b byte) bool  { return b == ' ' || '\t' <= b && b <= '\r' }

// lower returns an ASCII letter in lower case. Other bytes may change, but not into letters.
func lower(b byte) byte { return b | 0x20 }

func trimBlanks(s string) string {
	for s != "" && isBlank(s[0]) {
		s = s[1:]
	}
	for s != "" && isBlank(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

// abbreviates reports whether s is a prefix of word, which is lower-case letters, in any case.
func abbreviates(s, word string) bool {
	if len(s) > len(word) {
		return false
	}
	for i := range len(s) {
		if lower(s[i]) != word[i] {
			return false
		}
	}
	return true
}
