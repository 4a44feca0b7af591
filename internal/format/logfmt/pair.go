package logfmt

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format/cell"
)

// A line is pairs with blanks between them:
//
//	level=info msg="said \"hi\"" error= cached
//
// Each function here is given data that ends with the line.

// flag is the form of the value of a key that stands alone, which is true.
const flag = cell.Nested

const (
	noPairs       = "is not logfmt: it has no key=value"
	badKey        = "is not logfmt: a key is empty, holds a quote or is not UTF-8"
	unclosedQuote = "has a quote that is never closed; the line may be cut off"
	afterQuote    = "has text after a closing quote"
)

type pair struct {
	key   string
	value cell.Cell
}

// appendPairs appends those of a line, and reports whether it is readable.
func appendPairs(pairs []pair, data string) (_ []pair, ok bool) {
	for at := skipBlanks(data, 0); at < len(data); at = skipBlanks(data, at) {
		end := keyEnd(data, at)
		value, next, reason := readValue(data, end)
		if reason != "" || !isKey(data[at:end]) {
			return pairs, false
		}
		pairs, at, ok = append(pairs, pair{data[at:end], value}), next, ok || value.Form != flag
	}
	return pairs, ok
}

func skipBlanks(data string, at int) int {
	for at < len(data) && data[at] <= ' ' {
		at++
	}
	return at
}

func keyEnd(data string, at int) int {
	for at < len(data) && data[at] > ' ' && data[at] != '=' {
		at++
	}
	return at
}

func isKey(s string) bool { return s != "" && !strings.Contains(s, `"`) && cell.ValidUTF8(s) }

// readValue reads what follows the key that ends at data[at].
func readValue(data string, at int) (value cell.Cell, next int, reason string) {
	if at == len(data) || data[at] != '=' {
		return cell.At(at, at, flag), at, ""
	}
	if at++; at < len(data) && data[at] == '"' {
		return readQuoted(data, at+1)
	}
	end := bareEnd(data, at)
	if end == at || data[at:end] == "null" {
		return cell.At(at, end, cell.Null), end, ""
	}
	return cell.At(at, end, cell.Bare), end, ""
}

// bareEnd returns the offset of the first blank or control character from at on.
func bareEnd(data string, at int) int {
	for ; at+8 <= len(data); at += 8 {
		w := cell.Word(data, at)
		if blanks := (w - cell.Repeat(' '+1)) &^ w & cell.Repeat(0x80); blanks != 0 {
			return at + cell.First(blanks)
		}
	}
	for at < len(data) && data[at] > ' ' {
		at++
	}
	return at
}

func readQuoted(data string, from int) (value cell.Cell, next int, reason string) {
	form, end := cell.Quoted, cell.Index(data, from, len(data), '"')
	for at := cell.Index(data, from, end, '\\'); at < end; at = cell.Index(data, min(at+2, end), end, '\\') {
		if form = cell.Escaped; at+1 == end && end < len(data) {
			end = cell.Index(data, end+1, len(data), '"')
		}
	}
	switch {
	case end == len(data):
		reason = unclosedQuote
	case end+1 < len(data) && data[end+1] > ' ':
		reason = afterQuote
	}
	return cell.At(from, end, form), end + 1, reason
}

// textOf returns a value that is not NULL, without its escapes.
func textOf(data string, value cell.Cell, arena *column.Arena) string {
	switch text := value.In(data); value.Form {
	case flag:
		return "true"
	case cell.Escaped:
		return arena.Keep(appendUnescaped(arena.Room(len(text)), text))
	default:
		return text
	}
}

// appendUnescaped undoes the escapes of Go and JSON, which are what loggers write. Any other backslash is text.
func appendUnescaped(dst []byte, s string) []byte {
	for {
		plain := cell.Index(s, 0, len(s), '\\')
		if dst, s = append(dst, s[:plain]...), s[plain:]; s == "" {
			return dst
		}
		r, isRune, rest, err := strconv.UnquoteChar(s, '"')
		switch pairLen := len(`\ud83d\ude00`); {
		case err == nil && isRune:
			dst = utf8.AppendRune(dst, r)
		case err == nil:
			dst = append(dst, byte(r))
		case surrogatePair(s) != utf8.RuneError:
			dst, rest = utf8.AppendRune(dst, surrogatePair(s)), s[pairLen:]
		default:
			dst, rest = append(dst, '\\'), s[1:]
		}
		s = rest
	}
}

// surrogatePair returns the character of the two escapes that s starts with, or utf8.RuneError.
func surrogatePair(s string) rune {
	if len(s) < len(`\ud83d\ude00`) || s[1] != 'u' || s[6:8] != `\u` {
		return utf8.RuneError
	}
	high, _ := strconv.ParseUint(s[2:6], 16, 16) // zero is no surrogate
	low, _ := strconv.ParseUint(s[8:12], 16, 16)
	return utf16.DecodeRune(rune(high), rune(low))
}
