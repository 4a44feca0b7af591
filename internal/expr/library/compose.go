package library

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/chars"
	"github.com/weir-dsms/weir/internal/expr/kernel"
	"github.com/weir-dsms/weir/internal/value"
)

// composingFunctions put texts together. One whose result can be many times longer than its arguments
// stops as soon as it passes kernel.MaxText.
func composingFunctions() []*Function {
	join := kernel.Build2(func(dst []byte, a, b string) ([]byte, kernel.Fault) {
		return append(append(dst, a...), b...), kernel.OK
	})
	padding := func(before bool) *Overload {
		return form("(s TEXT, length BIGINT, fill TEXT = ' ') TEXT", pad(before))
	}
	return []*Function{
		define("||", "One after the other. Two JSON objects merge, the second's keys winning; other JSON values make one array.",
			form("(TEXT, TEXT) TEXT", join),
			form("(BYTEA, BYTEA) BYTEA", join),
			form("(JSON, JSON) JSON", kernel.Build2(concatJSON)),
			form("(TEXT, ANY) TEXT", kernel.BuildRow(concat)),
			form("(ANY, TEXT) TEXT", kernel.BuildRow(concat))),
		define("concat", "The text forms of the values that are not NULL.",
			form("(value ANY, more ANY...) TEXT", kernel.BuildRow(concat)).lenient()),
		define("concat_ws", "The values that are not NULL, with a separator between them.",
			form("(separator TEXT, values ANY...) TEXT", kernel.BuildRow(concatSeparated)).lenient()),
		define("format", "Fills in `%s`, `%L` (a quoted literal) and `%I` (a quoted name). `%2$s` picks a value, `%8s` and `%-8s` pad, and `%%` is a percent sign.",
			form("(template TEXT, values ANY...) TEXT", kernel.BuildRow(format)).lenient()),
		define("replace", "With every `old` replaced.",
			form("(s TEXT, old TEXT, new TEXT) TEXT", kernel.Build3(replace))),
		define("translate", "With each character of `old` replaced by the one at the same place in `new`, or dropped if there is none.",
			form("(s TEXT, old TEXT, new TEXT) TEXT", kernel.Build3(translate))),
		define("overlay", "`overlay(s PLACING new FROM start FOR length)`: with that many characters replaced, by default as many as `new` has.",
			form("(s TEXT, new TEXT, start BIGINT) TEXT", kernel.BuildRow(overlay)),
			form("(s TEXT, new TEXT, start BIGINT, length BIGINT) TEXT", kernel.BuildRow(overlay))),
		define("repeat", "`n` copies.", form("(s TEXT, n BIGINT) TEXT", kernel.Build2(repeat))),
		define("lpad", "Filled on the left, or cut short, to a length.", padding(true)),
		define("rpad", "Filled on the right, or cut short, to a length.", padding(false)),
		define("quote_literal", "As a SQL string literal.",
			form("(value ANY) TEXT", kernel.BuildRow(func(dst []byte, args []*column.Vector, i int) ([]byte, kernel.Fault) {
				return appendFormatted(dst, 'L', args[0], i)
			}))),
	}
}

func concat(dst []byte, args []*column.Vector, i int) ([]byte, kernel.Fault) {
	return appendJoined(dst, "", args, i), kernel.OK
}

func concatSeparated(dst []byte, args []*column.Vector, i int) ([]byte, kernel.Fault) {
	if args[0].IsNull(i) {
		return nil, kernel.Null
	}
	return appendJoined(dst, args[0].Texts[i], args[1:], i), kernel.OK
}

func appendJoined(dst []byte, separator string, values []*column.Vector, i int) []byte {
	before := ""
	for _, v := range values {
		if !v.IsNull(i) {
			dst, before = value.Append(append(dst, before...), v, i), separator
		}
	}
	return dst
}

func replace(dst []byte, s, old, replacement string) ([]byte, kernel.Fault) {
	for old != "" && len(dst) <= kernel.MaxText {
		at := strings.Index(s, old)
		if at < 0 {
			break
		}
		dst, s = append(append(dst, s[:at]...), replacement...), s[at+len(old):]
	}
	return append(dst, s...), kernel.OK
}

func translate(dst []byte, s, old, replacements string) ([]byte, kernel.Fault) {
	for _, r := range s {
		if at := strings.IndexRune(old, r); at < 0 {
			dst = utf8.AppendRune(dst, r)
		} else {
			dst = append(dst, left(replacements[chars.Offset(replacements, chars.Count(old[:at])):], 1)...)
		}
	}
	return dst, kernel.OK
}

func overlay(dst []byte, args []*column.Vector, i int) ([]byte, kernel.Fault) {
	s, replacement, start := args[0].Texts[i], args[1].Texts[i], args[2].Words[i]
	if start < 1 {
		return nil, "the start $3 is before the first character, which is at 1"
	}
	length := chars.Count(replacement)
	if len(args) > 3 {
		length = args[3].Words[i]
	}
	end := start - 1 + min(length, math.MaxInt64-start)
	return append(append(append(dst, left(s, start-1)...), replacement...), s[chars.Offset(s, end):]...), kernel.OK
}

func repeat(dst []byte, s string, n int64) ([]byte, kernel.Fault) {
	if s == "" || n <= 0 {
		return dst, kernel.OK
	}
	if n > int64(kernel.MaxText/len(s)) {
		return nil, kernel.TooLong
	}
	start := len(dst)
	end := start + int(n)*len(s)
	for dst = append(dst, s...); len(dst) < end; {
		dst = append(dst, dst[start:min(len(dst), start+end-len(dst))]...)
	}
	return dst, kernel.OK
}

func pad(before bool) kernel.Kernel {
	return kernel.Build3(func(dst []byte, s string, length int64, fill string) ([]byte, kernel.Fault) {
		missing := max(length, 0) - chars.Count(s)
		if missing <= 0 || fill == "" {
			return append(dst, s[:chars.Offset(s, length)]...), kernel.OK
		}
		if !before {
			dst, s = append(dst, s...), ""
		}
		each := chars.Count(fill)
		dst, fault := repeat(dst, fill, missing/each)
		return append(append(dst, left(fill, missing%each)...), s...), fault
	})
}
