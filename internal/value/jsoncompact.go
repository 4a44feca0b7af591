package value

import (
	"strings"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
)

// maxJSONDepth bounds the nesting of a JSON value, so that code may walk one by recursion.
const maxJSONDepth = 1000

func parseJSON(arena *column.Arena, s string) (string, bool) {
	compact, ok := appendCompactJSON(arena.Room(len(s)), s, maxJSONDepth)
	if !ok {
		return "", false
	}
	return arena.Keep(compact), true
}

// appendCompactJSON appends s without the space between its tokens, and reports whether s is one JSON value
// with at most depth levels of arrays and objects.
func appendCompactJSON(dst []byte, s string, depth int) ([]byte, bool) {
	c := compactor{cursor: cursor{rest: s}, pending: s, out: dst}
	c.value(depth)
	c.flush()
	return c.out, c.done()
}

// A compactor checks JSON and copies it a run at a time, from one space to the next.
type compactor struct {
	cursor
	pending string // the text from the first byte that is neither copied nor dropped
	out     []byte
}

func (c *compactor) flush() { c.out = append(c.out, c.pending[:len(c.pending)-len(c.rest)]...) }

func (c *compactor) dropSpace() {
	if c.rest == "" || c.rest[0] > ' ' {
		return
	}
	c.flush()
	c.rest = strings.TrimLeft(c.rest, " \t\r\n")
	c.pending = c.rest
}

// value reads a value and the space around it.
func (c *compactor) value(depth int) {
	c.dropSpace()
	switch c.peek() {
	case '{':
		c.container('}', depth)
	case '[':
		c.container(']', depth)
	case '"':
		c.quoted()
	case 't', 'f', 'n':
		word := c.letters()
		c.require(word == "true" || word == "false" || word == "null")
	default:
		c.numeral()
	}
	c.dropSpace()
}

func (c *compactor) container(end byte, depth int) {
	c.require(depth > 0)
	c.take(1)
	if c.dropSpace(); c.skip(end) {
		return
	}
	for more := true; more && !c.failed; more = c.skip(',') {
		if end == '}' {
			c.dropSpace()
			c.quoted()
			c.dropSpace()
			c.require(c.skip(':'))
		}
		c.value(depth - 1)
	}
	c.require(c.skip(end))
}

func (c *compactor) quoted() {
	c.require(c.skip('"'))
	for !c.failed {
		c.take(skipPlain(c.rest, 0))
		switch {
		case c.skip('"'):
			return
		case c.skip('\\'):
			c.escape()
		default:
			_, size := utf8.DecodeRuneInString(c.rest)
			c.require(len(c.take(size)) > 1)
		}
	}
}

// escape reads what follows a backslash.
func (c *compactor) escape() {
	allowed, length := `"\/bfnrt`, 1
	if c.skip('u') {
		allowed, length = "0123456789abcdefABCDEF", 4
	}
	for range length {
		c.require(strings.IndexByte(allowed, c.peek()) >= 0 && c.skip(c.peek()))
	}
}

func (c *compactor) numeral() {
	c.skip('-')
	c.require(c.skip('0') || c.digits() != "")
	if c.skip('.') {
		c.require(c.digits() != "")
	}
	if c.skip('e') || c.skip('E') {
		c.sign()
		c.require(c.digits() != "")
	}
}
