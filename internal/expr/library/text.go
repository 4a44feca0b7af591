package library

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/chars"
	"github.com/weir-dsms/weir/internal/expr/kernel"
)

// textFunctions measure a text or take a part of it. A part is a view of the argument, so nothing is copied.
func textFunctions() []*Function {
	slicing := func() []*Overload {
		return []*Overload{
			form("(s TEXT, start BIGINT) TEXT", suffix(chars.Offset)),
			form("(s TEXT, start BIGINT, length BIGINT) TEXT", slice(chars.Offset)),
			form("(s BYTEA, start BIGINT) BYTEA", suffix(byteOffset)),
			form("(s BYTEA, start BIGINT, length BIGINT) BYTEA", slice(byteOffset)),
		}
	}
	trimming := func(trim func(s, cutset string) string) *Overload {
		return form("(s TEXT, characters TEXT = ' ') TEXT", kernel.Map2(trim))
	}
	byteCount := func(factor int64) []*Overload {
		k := kernel.Map1(func(s string) int64 { return factor * int64(len(s)) })
		return []*Overload{form("(s TEXT) BIGINT", k), form("(s BYTEA) BIGINT", k)}
	}
	return []*Function{
		define("length char_length character_length", "The number of characters, or of bytes in a BYTEA.",
			form("(s TEXT) BIGINT", kernel.Map1(chars.Count)), byteCount(1)[1]),
		define("octet_length", "The number of bytes.", byteCount(1)...),
		define("bit_length", "The number of bits.", byteCount(8)...),
		define("substr", "The characters from position `start` on. The first is at 1.", slicing()...),
		define("substring", "`substring(s FROM start FOR length)` is `substr`. "+
			"`substring(s FROM pattern)` is the first group of a regular expression's first match, or the whole match if it has no group.",
			append(slicing(), form("(s TEXT, pattern TEXT) TEXT", withRegexp(firstGroup, 1)))...),
		define("left", "The first `n` characters, or all but the last `-n`.",
			form("(s TEXT, n BIGINT) TEXT", kernel.Map2(left))),
		define("right", "The last `n` characters, or all but the first `-n`.",
			form("(s TEXT, n BIGINT) TEXT", kernel.Map2(right))),
		define("btrim trim", "`trim(BOTH characters FROM s)`: s without any of the characters at its ends.", trimming(strings.Trim)),
		define("ltrim", "`trim(LEADING characters FROM s)`.", trimming(strings.TrimLeft)),
		define("rtrim", "`trim(TRAILING characters FROM s)`.", trimming(strings.TrimRight)),
		define("split_part", "Field `n`, counting from 1, or from the end if negative. It is empty if there is none.",
			form("(s TEXT, delimiter TEXT, n BIGINT) TEXT", failingUnless(2, 1, kernel.Try3(splitPart)))),
		define("strpos instr", "`position(part IN s)`: where the part first starts, counting from 1, or 0.",
			form("(s TEXT, part TEXT) BIGINT", kernel.Map2(position))),
		define("starts_with", "Whether s begins with the prefix.",
			form("(s TEXT, prefix TEXT) BOOLEAN", kernel.Test2(strings.HasPrefix))),
		define("ends_with", "Whether s ends with the suffix.",
			form("(s TEXT, suffix TEXT) BOOLEAN", kernel.Test2(strings.HasSuffix))),
		define("contains", "Whether the part is in s.",
			form("(s TEXT, part TEXT) BOOLEAN", kernel.Test2(strings.Contains))),
		define("ascii", "The code point of the first character, or 0 if there is none.",
			form("(s TEXT) BIGINT", kernel.Map1(firstCodePoint))),
		define("chr", "The character with a code point.",
			form("(code BIGINT) TEXT", kernel.Build1(character))),
		define("lower lcase", "In lower case.", form("(s TEXT) TEXT", rewriting(chars.AppendLower))),
		define("upper ucase", "In upper case.", form("(s TEXT) TEXT", rewriting(chars.AppendUpper))),
		define("initcap", "With each run of letters and digits capitalised.", form("(s TEXT) TEXT", rewriting(capitalize))),
		define("reverse", "The characters in reverse order.", form("(s TEXT) TEXT", rewriting(reverse))),
	}
}

// rewriting lifts a function that always has a text to append.
func rewriting[A kernel.Scalar](rewrite func(dst []byte, a A) []byte) kernel.Kernel {
	return kernel.Build1(func(dst []byte, a A) ([]byte, kernel.Fault) { return rewrite(dst, a), kernel.OK }).Total()
}

// failingUnless binds k, which cannot fail if the BIGINT at the given position is a constant of at least least.
// The planner may move a call that cannot fail ahead of a filter or a join.
func failingUnless(position int, least int64, k kernel.Kernel) kernel.Binder {
	return kernel.Choose(func(site kernel.Site) kernel.Kernel {
		if c := site.Args[position].Constant; c != nil && c.Words[0] >= least {
			return k.Total()
		}
		return k
	})
}

// An offsetter returns the bytes in the first n units of s, for any n.
type offsetter func(s string, n int64) int

func byteOffset(s string, n int64) int { return int(min(max(n, 0), int64(len(s)))) }

// from returns s from a position that counts from 1.
func (offset offsetter) from(s string, start int64) string { return s[offset(s, max(start, 1)-1):] }

func suffix(offset offsetter) kernel.Kernel { return kernel.Map2(offset.from) }

func slice(offset offsetter) kernel.Binder {
	return failingUnless(2, 0, kernel.Try3(func(s string, start, length int64) (string, kernel.Fault) {
		if length < 0 {
			return "", "the length $3 is negative"
		}
		if start < 1 { // the positions before the text use up length
			length = max(length+start, 1) - 1
		}
		s = offset.from(s, start)
		return s[:offset(s, length)], kernel.OK
	}))
}

func left(s string, n int64) string {
	if n < 0 {
		n += chars.Count(s)
	}
	return s[:chars.Offset(s, n)]
}

func right(s string, n int64) string {
	if n < 0 {
		return s[chars.Offset(s, -max(n, -int64(len(s)))):]
	}
	return s[chars.Offset(s, chars.Count(s)-n):]
}

func splitPart(s, delimiter string, n int64) (string, kernel.Fault) {
	switch {
	case n == 0:
		return "", "there is no field 0; the first is 1 and the last is -1"
	case delimiter == "":
		return s[:len(s)*column.Bit(n == 1 || n == -1)], kernel.OK
	case n < 0:
		n += int64(strings.Count(s, delimiter)) + 2
	}
	if len(delimiter) == 1 && n > 0 {
		return chars.Field(s, delimiter[0], n), kernel.OK
	}
	for found := true; found && n > 0; n-- {
		var field string
		if field, s, found = strings.Cut(s, delimiter); n == 1 {
			return field, kernel.OK
		}
	}
	return "", kernel.OK
}

func position(s, part string) int64 {
	if at := strings.Index(s, part); at >= 0 {
		return chars.Count(s[:at]) + 1
	}
	return 0
}

func firstCodePoint(s string) int64 {
	r, size := utf8.DecodeRuneInString(s)
	return int64(r) * kernel.Truth(size > 0)
}

func character(dst []byte, code int64) ([]byte, kernel.Fault) {
	valid := code > 0 && code <= unicode.MaxRune && utf8.ValidRune(rune(code))
	return utf8.AppendRune(dst, rune(code)), unless(valid, "$1 is not the code point of a character")
}

func capitalize(dst []byte, s string) []byte {
	to := unicode.UpperCase
	for _, r := range s {
		dst, to = utf8.AppendRune(dst, unicode.To(to, r)), unicode.UpperCase
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			to = unicode.LowerCase
		}
	}
	return dst
}

func reverse(dst []byte, s string) []byte {
	for s != "" {
		_, size := utf8.DecodeLastRuneInString(s)
		dst, s = append(dst, s[len(s)-size:]...), s[:len(s)-size]
	}
	return dst
}
