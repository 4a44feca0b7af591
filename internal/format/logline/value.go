package logline

import (
	"strings"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/value"
)

// Plain is the Convert of a Splitter whose values have no escapes.
type Plain struct{}

// Convert implements Splitter.
func (Plain) Convert(c *cell.Column, data string, at cell.Cell, v *column.Vector, i int) string {
	return Set(c, v, i, at.In(data))
}

// Set makes row i of v the value that text spells, or returns the reason why it cannot.
func Set(c *cell.Column, v *column.Vector, i int, text string) (reason string) {
	if c.Inferred && c.Type != column.Text {
		if shape := ShapeOf(text, &c.Parser); c.Widens(&shape) {
			return c.Misfit()
		}
	}
	if c.Type == column.Text && !cell.ValidUTF8(text) {
		text = v.Arena.Keep(appendEscaped(v.Arena.Room(len(text)*len(`\xff`)), text))
	}
	return c.Set(v, i, text)
}

// ShapeOf returns the narrowest shape that fits a value.
func ShapeOf(text string, p *value.Parser) format.Shape {
	if text == "true" || text == "false" {
		return format.Shape{Type: column.Bool}
	}
	if number := cell.Number(text); number.Type != column.Text {
		return number
	}
	return format.Shape{Type: cell.Time(text, p)}
}

// Dashed returns the cell for data[from:to], in which a dash stands for NULL.
func Dashed(data string, from, to int) cell.Cell {
	if to == from+1 && data[from] == '-' {
		return cell.Cell{}
	}
	return cell.At(from, to, cell.Bare)
}

// Optional is Dashed for a value that is also NULL if it is empty.
func Optional(data string, from, to int) cell.Cell {
	if from == to {
		return cell.Cell{}
	}
	return Dashed(data, from, to)
}

// IsLevel reports whether a word is one of the usual names for how grave a message is.
func IsLevel(word string) bool {
	switch strings.ToUpper(strings.Trim(word, "[]:")) {
	case "TRACE", "DEBUG", "INFO", "NOTICE", "WARN", "WARNING", "ERROR", "CRITICAL", "FATAL":
		return true
	}
	return false
}

// appendEscaped appends s with \xff for each byte that is not UTF-8, as most servers would have logged it.
// Anyone on the network can put such bytes in a log, so they must not make a row unreadable.
func appendEscaped(dst []byte, s string) []byte {
	const digits = "0123456789abcdef"
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			dst = append(dst, '\\', 'x', digits[s[0]>>4], digits[s[0]&15])
		} else {
			dst = append(dst, s[:size]...)
		}
		s = s[size:]
	}
	return dst
}
