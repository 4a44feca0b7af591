package pattern

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/chars"
)

var (
	errLongEscape     = errors.New("the escape must be one character, or empty for none")
	errDanglingEscape = errors.New("the pattern ends with its escape character; write that twice to match it")
)

// Like returns a test, for one goroutine, of whether a whole text matches a LIKE pattern.
func Like(pattern, escape string, ignoreCase bool) (func(string) bool, error) {
	source, pieces, wild := "", []string{""}, false
	err := scan(pattern, escape, func(char string, escaped bool) {
		switch {
		case char == "%" && !escaped:
			source, pieces = source+".*?", append(pieces, "")
		case char == "_" && !escaped:
			source, wild = source+".", true
		default:
			source += regexp.QuoteMeta(char)
			pieces[len(pieces)-1] += char
		}
	})
	switch {
	case err != nil:
		return nil, err
	case wild && ignoreCase:
		return whole(source, "i")
	case wild:
		return whole(source, "")
	case !ignoreCase:
		return inOrder(pieces), nil
	}
	for i, piece := range pieces {
		pieces[i] = strings.ToLower(piece)
	}
	test, lowered := inOrder(pieces), []byte(nil)
	return func(s string) bool {
		lowered = chars.AppendLower(lowered[:0], s)
		return test(column.View(lowered))
	}, nil
}

// inOrder matches literals with anything between them. Taking each at its first place leaves most room for the rest.
func inOrder(pieces []string) func(string) bool {
	prefix, suffix := pieces[0], pieces[len(pieces)-1]
	if len(pieces) == 1 {
		return func(s string) bool { return s == prefix }
	}
	middle := pieces[1 : len(pieces)-1]
	return func(s string) bool {
		s, ok := strings.CutPrefix(s, prefix)
		for i := 0; ok && i < len(middle); i++ {
			_, s, ok = strings.Cut(s, middle[i])
		}
		return ok && strings.HasSuffix(s, suffix)
	}
}

// Similar returns a test, for one goroutine, of whether a whole text matches a SIMILAR TO pattern.
func Similar(pattern, escape string) (func(string) bool, error) {
	source, inClass := "", false
	err := scan(pattern, escape, func(char string, escaped bool) {
		switch {
		case escaped && strings.Contains("dDsSwW", char):
			source += `\` + char
		case escaped || char == `\` || !inClass && strings.Contains(".^$", char):
			source += regexp.QuoteMeta(char)
		case char == "%" && !inClass:
			source += "(?:.*)"
		case char == "_" && !inClass:
			source += "."
		default:
			source += char
			inClass = char == "[" || inClass && char != "]"
		}
	})
	if err != nil {
		return nil, err
	}
	return whole(source, "")
}

func whole(source, flags string) (func(string) bool, error) {
	re, err := Compile("^(?:"+source+")$", flags)
	if err != nil {
		return nil, err
	}
	return re.Matches, nil
}

// scan visits the characters of pattern, leaving out those that escape the next.
func scan(pattern, escape string, visit func(char string, escaped bool)) error {
	if utf8.RuneCountInString(escape) > 1 {
		return errLongEscape
	}
	escaped := false
	for _, r := range pattern {
		if !escaped && string(r) == escape {
			escaped = true
			continue
		}
		visit(string(r), escaped)
		escaped = false
	}
	if escaped {
		return errDanglingEscape
	}
	return nil
}
