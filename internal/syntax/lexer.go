package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken    tokenKind = iota
	wordToken             // a keyword or a bare identifier; only the parser can tell which
	quotedToken           // an identifier in double quotes or backquotes
	stringToken
	numberToken
	symbolToken
)

type token struct {
	Pos
	kind  tokenKind
	value string // without quotes, escapes or digit separators
	key   string // what the grammar matches: a symbol, or a word in upper case; otherwise empty
}

// symbols lists each symbol before any that is a prefix of it, so the first match is the longest.
var symbols = strings.Fields(`, ( ) ; . [ ] ->> #>> <<= >>= !~* :: => -> #> <= >= <> != == << >> || // @> <@ && ~* !~
	+ - * / % ^ = < > & | # ~ ?`)

type lexer struct {
	src  *source
	rest string // the text not yet read
}

// tokenize splits src into tokens, of which the last is always an endToken.
func tokenize(src *source) ([]token, *Error) {
	l := lexer{src: src, rest: strings.TrimPrefix(src.text, "\uFEFF")}
	var tokens []token
	end := 0
	for {
		if err := l.skipBlanks(); err != nil {
			return nil, err
		}
		if l.rest == "" {
			// The end sits just after the last token, where whatever is missing belongs.
			return append(tokens, token{Pos: Pos{src, end, end}}), nil
		}
		t, err := l.scan()
		if err != nil {
			return nil, err
		}
		tokens, end = append(tokens, t), t.end
	}
}

// ahead returns the span of the unread bytes from offset i to offset j.
func (l *lexer) ahead(i, j int) Pos {
	read := len(l.src.text) - len(l.rest)
	return Pos{l.src, read + i, read + min(j, len(l.rest))}
}

// take consumes n bytes as one token.
func (l *lexer) take(n int, kind tokenKind, value string) token {
	t := token{Pos: l.ahead(0, n), kind: kind, value: value}
	if kind == wordToken || kind == symbolToken {
		t.key = strings.ToUpper(value)
	}
	l.rest = l.rest[n:]
	return t
}

func (l *lexer) skipBlanks() *Error {
	for {
		l.rest = strings.TrimLeftFunc(l.rest, unicode.IsSpace)
		switch {
		case strings.HasPrefix(l.rest, "--"):
			l.rest = strings.TrimLeftFunc(l.rest, func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(l.rest, "/*"):
			if err := l.skipBlockComment(); err != nil {
				return err
			}
		default:
			return nil
		}
	}
}

func (l *lexer) skipBlockComment() *Error {
	depth := 0
	for i := 0; i+2 <= len(l.rest); i++ {
		switch l.rest[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			if depth--; depth == 0 {
				l.rest = l.rest[i+2:]
				return nil
			}
			i++
		}
	}
	return neverClosed(l.ahead(0, 2), "comment").
		WithHint("end it with */; if this is a glob, put the path in single quotes")
}

func (l *lexer) scan() (token, *Error) {
	r, size := utf8.DecodeRuneInString(l.rest)
	switch {
	case r == '\'':
		return l.scanString()
	case r == '"' || r == '`':
		return l.scanQuotedName()
	case r == '$':
		return l.scanDollarString()
	case (r == 'E' || r == 'e') && strings.HasPrefix(l.rest[1:], "'"):
		return l.scanEscapeString()
	case digitAt(l.rest, 0) || r == '.' && digitAt(l.rest, 1):
		return l.scanNumber()
	case r == '_' || unicode.IsLetter(r):
		n := wordLength(l.rest)
		return l.take(n, wordToken, l.rest[:n]), nil
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(l.rest, symbol) {
			return l.take(len(symbol), symbolToken, symbol), nil
		}
	}
	return token{}, Errorf(l.ahead(0, size), "unexpected character %q", l.rest[:size]).WithHint(characterHint(r))
}

func characterHint(r rune) string {
	switch r {
	case '‘', '’', '“', '”':
		return `use straight quotes: ' for text and paths, " for names`
	case '@':
		return `a name with @ in it goes in double quotes: "@timestamp"`
	case ':':
		return "addresses and times go in single quotes; a cast is written x::type"
	case '!':
		return "negation is written NOT"
	}
	return ""
}

func (l *lexer) scanNumber() (token, *Error) {
	s := l.rest
	if word := s[:wordLength(s)]; len(word) > 2 && word[0] == '0' && strings.ContainsRune("xXoObB", rune(word[1])) {
		value, err := strconv.ParseUint(word, 0, 64)
		if err != nil {
			return token{}, Errorf(l.ahead(0, len(word)), "not a valid 64-bit number")
		}
		return l.take(len(word), numberToken, strconv.FormatUint(value, 10)), nil
	}
	n := skipDigits(s, 0)
	if strings.HasPrefix(s[n:], ".") {
		n = skipDigits(s, n+1)
	}
	if n+1 < len(s) && (s[n] == 'e' || s[n] == 'E') {
		exponent := n + 1
		if s[exponent] == '+' || s[exponent] == '-' {
			exponent++
		}
		if digitAt(s, exponent) {
			n = skipDigits(s, exponent)
		}
	}
	if junk := wordLength(s[n:]); junk > 0 {
		return token{}, Errorf(l.ahead(0, n+junk), "a number runs into a word").
			WithHint(`write a length of time as 5 MINUTES, a quantity as '64MB', and a name that starts with a digit as "5xx"`)
	}
	if strings.HasPrefix(s[n:], ".") && digitAt(s, n+1) {
		return token{}, Errorf(l.ahead(0, skipDigits(s, n+1)), "a number has two decimal points").
			WithHint("an IP address goes in single quotes: '10.0.0.1'")
	}
	return l.take(n, numberToken, strings.ReplaceAll(s[:n], "_", "")), nil
}

// skipDigits returns the end of the digits that start at s[i]. Single underscores may separate them.
func skipDigits(s string, i int) int {
	for digitAt(s, i) {
		i++
		if digitAt(s, i+1) && s[i] == '_' {
			i++
		}
	}
	return i
}

func digitAt(s string, i int) bool {
	return i < len(s) && '0' <= s[i] && s[i] <= '9'
}

// wordLength returns how many leading bytes of s may continue an identifier.
func wordLength(s string) int {
	return len(s) - len(strings.TrimLeftFunc(s, func(r rune) bool { return r == '$' || isWordRune(r) }))
}

func isWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}
