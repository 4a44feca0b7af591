package syntax

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

func (l *lexer) scanString() (token, *Error) {
	value, n, ok := unquote(l.rest)
	if !ok {
		return token{}, l.unclosedString()
	}
	return l.take(n, stringToken, value), nil
}

func (l *lexer) unclosedString() *Error {
	return neverClosed(l.ahead(0, len(l.rest)), "string").
		WithHint("end it with '; a quote inside a string is written twice: 'it''s'")
}

func (l *lexer) scanQuotedName() (token, *Error) {
	value, n, ok := unquote(l.rest)
	switch {
	case !ok:
		return token{}, neverClosed(l.ahead(0, len(l.rest)), "quoted name").WithHint("end it with " + l.rest[:1])
	case value == "":
		return token{}, Errorf(l.ahead(0, n), "a quoted name cannot be empty").WithHint("empty text is written ''")
	}
	return l.take(n, quotedToken, value), nil
}

// unquote reads the text between the quote that s starts with and its partner, and says how many
// bytes that took. A doubled quote stands for one.
func unquote(s string) (value string, n int, ok bool) {
	quote := s[:1]
	for n = 1; ; n++ {
		i := strings.Index(s[n:], quote)
		if i < 0 {
			return "", 0, false
		}
		if n += i + 1; !strings.HasPrefix(s[n:], quote) {
			return strings.ReplaceAll(s[1:n-1], quote+quote, quote), n, true
		}
	}
}

// scanDollarString reads $$text$$ or $tag$text$tag$.
func (l *lexer) scanDollarString() (token, *Error) {
	n := len(l.rest) - len(strings.TrimLeftFunc(l.rest[1:], isWordRune))
	switch {
	case digitAt(l.rest, 1):
		return token{}, Errorf(l.ahead(0, n), "parameters are not supported").WithHint("write the value in its place")
	case !strings.HasPrefix(l.rest[n:], "$"):
		return token{}, Errorf(l.ahead(0, n), `unexpected character "$"`).WithHint("variables are not expanded in SQL text")
	}
	tag := l.rest[:n+1]
	value, _, ok := strings.Cut(l.rest[len(tag):], tag)
	if !ok {
		return token{}, neverClosed(l.ahead(0, len(l.rest)), "string").WithHint("end it with " + tag)
	}
	return l.take(2*len(tag)+len(value), stringToken, value), nil
}

// scanEscapeString reads E'text', in which a backslash starts an escape.
func (l *lexer) scanEscapeString() (token, *Error) {
	var value []byte
	for i := len("E'"); i < len(l.rest); {
		switch s := l.rest[i:]; {
		case strings.HasPrefix(s, "''"):
			value, i = append(value, '\''), i+2
		case s[0] == '\'':
			if !utf8.Valid(value) {
				return token{}, Errorf(l.ahead(0, i+1), "this string is not valid UTF-8")
			}
			return l.take(i+1, stringToken, string(value)), nil
		case s[0] == '\\' && len(s) > 1:
			text, n := unescape(s)
			if n == 0 {
				return token{}, Errorf(l.ahead(i, i+2), "invalid Unicode escape").WithHint(`write \uXXXX or \UXXXXXXXX`)
			}
			value, i = append(value, text...), i+n
		default:
			value, i = append(value, s[0]), i+1
		}
	}
	return token{}, l.unclosedString()
}

// unescape decodes the escape that s starts with and returns its length, or 0 if it is invalid.
func unescape(s string) (text string, n int) {
	if i := strings.IndexByte("bfnrt", s[1]); i >= 0 {
		return "\b\f\n\r\t"[i : i+1], 2
	}
	if value, digits := leadingDigits(s[1:], 8, 3); digits > 0 {
		return string([]byte{byte(value)}), 1 + digits
	}
	switch s[1] {
	case 'x':
		if value, digits := leadingDigits(s[2:], 16, 2); digits > 0 {
			return string([]byte{byte(value)}), 2 + digits
		}
	case 'u', 'U':
		r, n := codePoint(s)
		if utf16.IsSurrogate(r) {
			low, more := codePoint(s[n:])
			if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
				r, n = pair, n+more
			}
		}
		if !utf8.ValidRune(r) {
			return "", 0
		}
		return string(r), n
	}
	return s[1:2], 2
}

// codePoint reads \uXXXX or \UXXXXXXXX and returns its length, or 0 if s starts with neither.
func codePoint(s string) (r rune, n int) {
	want := 4
	if strings.HasPrefix(s, `\U`) {
		want = 8
	} else if !strings.HasPrefix(s, `\u`) {
		return 0, 0
	}
	if value, digits := leadingDigits(s[2:], 16, want); digits == want {
		return rune(value), 2 + want
	}
	return 0, 0
}

// leadingDigits reads as many digits as s starts with, up to limit.
func leadingDigits(s string, base, limit int) (value uint64, digits int) {
	for digits = min(limit, len(s)); digits > 0; digits-- {
		if value, err := strconv.ParseUint(s[:digits], base, 32); err == nil {
			return value, digits
		}
	}
	return 0, 0
}
