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
		from, to, form, reason := readValue(data, end, len(data))
		if reason != "" || !isKey(data[at:end]) {
			return pairs, false
		}
		pairs, at, ok = append(pairs, pair{data[at:end], cell.At(from, to, form)}), pairEnd(to, form), ok || form != flag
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

// readValue finds the value after the key that ends at data[at], in a line that ends at data[end]. The data goes on
// after that with a control character, if at all.
func readValue(data string, at, end int) (from, to int, form cell.Form, reason string) {
	if at == end || data[at] != '=' {
		return at, at, flag, ""
	}
	if at++; at < end && data[at] == '"' {
		return readQuoted(data[:end], at+1)
	}
	for to = at; to+8 <= len(data); to += 8 {
		w := cell.Word(data, to)
		if blanks := (w - cell.Repeat(' '+1)) &^ w & cell.Repeat(0x80); blanks != 0 {
			to += cell.First(blanks)
			break
		}
	}
	for to < end && data[to] > ' ' {
		to++
	}
	if to == at || data[at] == 'n' && data[at:to] == "null" {
		return at, to, cell.Null, ""
	}
	return at, to, cell.Bare, ""
}

func readQuoted(line string, at int) (from, to int, form cell.Form, reason string) {
	form = cell.Quoted
	for to = at; to < len(line) && line[to] != '"'; {
		switch {
		case line[to] == '\\':
			to, form = to+2, cell.Escaped
		case to+9 <= len(line):
			w := cell.Word(line, to+1)
			to += 1 + cell.First(cell.Equal(w, cell.Repeat('"'))|cell.Equal(w, cell.Repeat('\\')))
		default:
			to++
		}
	}
	switch {
	case to >= len(line):
		reason = unclosedQuote
	case to+1 < len(line) && line[to+1] > ' ':
		reason = afterQuote
	}
	return at, to, form, reason
}

// pairEnd returns the offset after the pair whose value ends at the given one.
func pairEnd(to int, form cell.Form) int {
	return to + column.Bit(form&(cell.Quoted|cell.Escaped) != 0)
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
