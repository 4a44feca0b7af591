// Package jsontext finds its way around the text of a JSON value without building a tree. The text must be
// valid, as a JSON column's is, so it is skimmed and not checked. Every part returned is a substring.
package jsontext

import (
	"strings"

	"github.com/go-faster/jx"

	"github.com/weir-dsms/weir/internal/column"
)

// The kinds of value, by the names that json_typeof gives them.
const (
	Object  = "object"
	Array   = "array"
	String  = "string"
	Number  = "number"
	Boolean = "boolean"
	Null    = "null"
)

// Kind returns the kind of a value.
func Kind(value string) string {
	if value = skipBlanks(value); value == "" {
		return Null
	}
	switch value[0] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case 'n':
		return Null
	}
	return Number
}

// A Cursor steps through the members of an object or the elements of an array.
type Cursor struct {
	// Key is the current member's key, still in quotes, or empty in an array.
	Key   string
	Value string
	rest  string // starts at the bracket or comma before the next value
}

// Open returns a cursor before the first part of value. It finds none unless value is of the given kind.
func Open(value, kind string) Cursor {
	if Kind(value) != kind {
		return Cursor{}
	}
	return Cursor{rest: skipBlanks(value)}
}

// Next moves to the next part, and reports whether there was one.
func (c *Cursor) Next() bool {
	if c.rest == "" || isCloser(c.rest[0]) {
		return false
	}
	if c.rest = skipBlanks(c.rest[1:]); c.rest == "" || isCloser(c.rest[0]) {
		return false
	}
	c.Value, c.rest = cut(c.rest)
	if strings.HasPrefix(c.rest, ":") {
		c.Key = c.Value
		c.Value, c.rest = cut(skipBlanks(c.rest[1:]))
	}
	return true
}

// Length returns the number of elements, or 0 if value is no array.
func Length(value string) (n int64) {
	for c := Open(value, Array); c.Next(); {
		n++
	}
	return n
}

// Element returns an array's element, counting from 0, or from the end if index is negative.
func Element(value string, index int64) (string, bool) {
	if index < 0 {
		index += Length(value)
	}
	for c := Open(value, Array); index >= 0 && c.Next(); index-- {
		if index == 0 {
			return c.Value, true
		}
	}
	return "", false
}

// Member returns the value of an object's last member with the given key.
func Member(value, key string) (member string, found bool) {
	for c := Open(value, Object); c.Next(); {
		if Spells(c.Key, key) {
			member, found = c.Value, true
			if !strings.Contains(c.rest, c.Key) {
				break
			}
		}
	}
	return member, found
}

// Spells reports whether a quoted string stands for text.
func Spells(quoted, text string) bool {
	if len(quoted) < len(text)+2 || text != "" && quoted[1] != text[0] && quoted[1] != '\\' {
		return false
	}
	if plain, ok := Plain(quoted); ok {
		return plain == text
	}
	var room [64]byte
	return string(AppendUnquoted(room[:0], quoted)) == text
}

// Plain returns the text of a value, without the quotes if it is a string, unless it has escapes to decode.
func Plain(value string) (string, bool) {
	value = strings.TrimSpace(value)
	if len(value) < 2 || value[0] != '"' {
		return value, true
	}
	return value[1 : len(value)-1], strings.IndexByte(value, '\\') < 0
}

// AppendUnquoted appends the text that a quoted string stands for.
func AppendUnquoted(dst []byte, quoted string) []byte {
	var d jx.Decoder
	d.ResetBytes(column.ViewBytes(quoted))
	if text, err := d.StrAppend(dst); err == nil {
		return text
	}
	return dst
}

// AppendText appends a value as ->> gives it.
func AppendText(dst []byte, value string) []byte {
	if plain, ok := Plain(value); ok {
		return append(dst, plain...)
	}
	return AppendUnquoted(dst, value)
}

// Text returns a value as ->> gives it, using the arena only if there are escapes to decode.
func Text(value string, arena *column.Arena) string {
	if plain, ok := Plain(value); ok {
		return plain
	}
	return arena.Keep(AppendUnquoted(arena.Room(len(value)), value))
}

// cut splits the value at the start of s from what follows it.
func cut(s string) (value, rest string) {
	end := 0
	for depth := 0; end < len(s); end++ {
		switch c := s[end]; {
		case !structural[c]:
		case c == '"':
			end = closingQuote(s, end)
		case c == '{' || c == '[':
			depth++
		case depth == 0:
			return s[:end], skipBlanks(s[end:])
		case isCloser(c):
			depth--
		}
	}
	return s, ""
}

var structural = [256]bool{
	'"': true, '{': true, '}': true, '[': true, ']': true, ',': true, ':': true,
	' ': true, '\t': true, '\n': true, '\r': true,
}

func closingQuote(s string, opening int) int {
	at := opening + 1
	for at < len(s) && s[at] != '"' {
		at += 1 + column.Bit(s[at] == '\\')
	}
	return at
}

func isCloser(c byte) bool { return c == '}' || c == ']' }

func skipBlanks(s string) string {
	for s != "" && s[0] <= ' ' {
		s = s[1:]
	}
	return s
}
