package value

import (
	"encoding/hex"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
)

// AppendJSON appends row i as a JSON value on one line. Numbers and booleans are bare and timestamps are RFC 3339.
// Everything else is its text form in a string, as are NaN and the infinities, for which JSON has no number.
func AppendJSON(dst []byte, v *column.Vector, i int) []byte {
	if v.IsNull(i) {
		return append(dst, "null"...)
	}
	switch v.Type.Kind {
	case column.KindNull:
		return append(dst, "null"...)
	case column.KindBool, column.KindInt, column.KindDecimal:
		return Append(dst, v, i)
	case column.KindFloat:
		if f := v.Floats()[i]; math.Abs(f) <= math.MaxFloat64 {
			return AppendFloat(dst, f)
		}
	case column.KindTimestamp:
		return append(appendInstant(append(dst, '"'), v.Words[i], 'T', "Z"), '"')
	case column.KindText:
		return AppendJSONString(dst, v.Texts[i])
	case column.KindBytes:
		return append(Append(append(dst, `"\`...), v, i), '"') // the backslash escapes that of \x
	case column.KindJSON:
		return appendOnOneLine(dst, v.Texts[i])
	}
	return append(Append(append(dst, '"'), v, i), '"')
}

// appendOnOneLine appends valid JSON, in which a line break can only be space between tokens.
func appendOnOneLine(dst []byte, s string) []byte {
	if strings.IndexByte(s, '\n') < 0 && strings.IndexByte(s, '\r') < 0 {
		return append(dst, s...)
	}
	dst, _ = appendCompactJSON(dst, s, math.MaxInt)
	return dst
}

// AppendJSONString appends s in quotes, escaping only what JSON requires. Bytes that are not UTF-8 become U+FFFD.
func AppendJSONString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	copied := 0
	for i := skipPlain(s, 0); i < len(s); i = skipPlain(s, i) {
		r, size := utf8.DecodeRuneInString(s[i:])
		if size == 1 {
			dst, copied = appendEscape(append(dst, s[copied:i]...), r), i+1
		}
		i += size
	}
	return append(append(dst, s[copied:]...), '"')
}

func appendEscape(dst []byte, r rune) []byte {
	if r == utf8.RuneError {
		return utf8.AppendRune(dst, r)
	}
	if i := strings.IndexByte("\"\\\b\f\n\r\t", byte(r)); i >= 0 {
		return append(dst, '\\', `"\bfnrt`[i])
	}
	return hex.AppendEncode(append(dst, `\u00`...), []byte{byte(r)})
}

// skipPlain returns the offset of the first byte from i on that is a control character, a quote, a backslash or
// not ASCII, or len(s).
func skipPlain(s string, i int) int {
	for i+8 <= len(s) && isPlainWord(load64(s[i:])) {
		i += 8
	}
	if i+8 > len(s) && len(s) >= 8 && isPlainWord(load64(s[len(s)-8:])) {
		return len(s)
	}
	for i < len(s) && s[i]-' ' < utf8.RuneSelf-' ' && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}

// isPlainWord relies on subtraction setting the high bit of an ASCII byte only if some byte borrows.
func isPlainWord(w uint64) bool {
	return (w|(w-' '*eachByte)|((w^'"'*eachByte)-eachByte)|((w^'\\'*eachByte)-eachByte))&highBits == 0
}
