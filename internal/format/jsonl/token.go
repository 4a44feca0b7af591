package jsonl

import (
	"strings"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
)

// The functions here check JSON and pass over it. They test no bounds, and rely instead on this: the row ends with a
// line feed, which no token may hold, and at least slack bytes follow that.
//
// Each takes the offset where its token starts and returns the offset after it or, at a fault, the complement of the
// fault's offset, which is negative.
const slack = 32

// The words of JSON, first byte lowest.
const (
	wordTrue  = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24
	wordNull  = 'n' | 'u'<<8 | 'l'<<16 | 'l'<<24
	wordFalse = 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32
)

// tooDeep stands in for a fault's offset when the fault is the nesting.
const tooDeep = -1 << 31

func skipBlanks(data string, at int) int {
	for b := cell.Byte(data, at); b <= ' ' && (b == ' ' || b == '\t' || b == '\r'); b = cell.Byte(data, at) {
		at++
	}
	return at
}

// skipValue passes over a value that lies within depth arrays and objects, and says how it is written.
func skipValue(data string, at, depth int) (int, cell.Form) {
	switch w := cell.Word(data, at); {
	case byte(w) == '"':
		return skipString(data, at+1)
	case byte(w) == '{' || byte(w) == '[':
		return skipNested(data, at, depth), cell.Nested
	case uint32(w) == wordNull:
		return at + len("null"), cell.Null
	case uint32(w) == wordTrue:
		return at + len("true"), cell.Bare
	case w&(1<<40-1) == wordFalse:
		return at + len("false"), cell.Bare
	default:
		return skipNumber(data, at), cell.Bare
	}
}

func skipNested(data string, at, depth int) int {
	if depth == format.MaxJSONDepth {
		return tooDeep
	}
	closing := cell.Byte(data, at) + 2 // for both kinds of bracket
	if at = skipBlanks(data, at+1); cell.Byte(data, at) == closing {
		return at + 1
	}
	for {
		if closing == '}' {
			if _, at = skipKey(data, at); at < 0 {
				return at
			}
		}
		if at, _ = skipValue(data, at, depth+1); at < 0 {
			return at
		}
		switch at = skipBlanks(data, at); cell.Byte(data, at) {
		case closing:
			return at + 1
		case ',':
			at = skipBlanks(data, at+1)
		default:
			return ^at
		}
	}
}

// skipKey passes over a key, its colon and the blanks after both. It returns the key as well.
func skipKey(data string, at int) (cell.Cell, int) {
	if cell.Byte(data, at) != '"' {
		return cell.Cell{}, ^at
	}
	end, form := skipString(data, at+1)
	if end < 0 {
		return cell.Cell{}, end
	}
	colon := skipBlanks(data, end)
	if cell.Byte(data, colon) != ':' {
		return cell.Cell{}, ^colon
	}
	return cell.At(at+1, end-1, form), skipBlanks(data, colon+1)
}

// skipPlain returns the offset of the first byte from at on that a string cannot simply hold.
func skipPlain(data string, at int) int {
	for ; ; at += 8 {
		if marks := cell.Unplain(cell.Word(data, at)); marks != 0 {
			return at + cell.First(marks)
		}
	}
}

// skipString starts after the opening quote.
func skipString(data string, at int) (int, cell.Form) {
	form := cell.Quoted
	for {
		at = skipPlain(data, at)
		size := 0
		switch b := cell.Byte(data, at); {
		case b == '"':
			return at + 1, form
		case b == '\\':
			size, form = escapeSize(data[at:]), cell.Escaped
		case b >= utf8.RuneSelf:
			_, size = utf8.DecodeRuneInString(data[at:])
		}
		if size < 2 {
			return ^at, form
		}
		at += size
	}
}

// escapeSize returns the length of the escape that s starts with, or 0 if JSON has no such escape.
func escapeSize(s string) int {
	switch s[1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 2
	case 'u':
		if strings.TrimLeft(s[2:6], "0123456789abcdefABCDEF") == "" {
			return 6
		}
	}
	return 0
}

func skipDigits(data string, at int) int {
	for ; ; at += 8 {
		if marks := cell.NonDigits(cell.Word(data, at)); marks != 0 {
			return at + cell.First(marks)
		}
	}
}

func skipNumber(data string, at int) int {
	if cell.Byte(data, at) == '-' {
		at++
	}
	end := skipDigits(data, at)
	if end == at || end > at+1 && cell.Byte(data, at) == '0' {
		return ^at
	}
	if cell.Byte(data, end) == '.' {
		if at, end = end+1, skipDigits(data, end+1); end == at {
			return ^at
		}
	}
	if cell.Byte(data, end)|0x20 == 'e' {
		if at = end + 1; cell.Byte(data, at) == '-' || cell.Byte(data, at) == '+' {
			at++
		}
		if end = skipDigits(data, at); end == at {
			return ^at
		}
	}
	return end
}
