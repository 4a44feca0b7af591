package syntax

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// An Error is a mistake in SQL text, found by the parser or by any later pass.
type Error struct {
	Pos     Pos
	Message string
	Hint    string
	// unclosed says that the text ends within a quote or a comment.
	unclosed bool
}

// Errorf returns an error about the text at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

func neverClosed(pos Pos, what string) *Error {
	return &Error{Pos: pos, Message: "this " + what + " is never closed", unclosed: true}
}

// WithHint sets the advice shown under the error, and returns e. An empty hint shows nothing.
func (e *Error) WithHint(hint string) *Error {
	e.Hint = hint
	return e
}

// Error renders the message, the place and the hint:
//
//	expected a statement, found "SELCT"
//	  at top.sql, line 1, column 1
//	    SELCT 1
//	    ^^^^^
//	  hint: did you mean SELECT?
func (e *Error) Error() string {
	var b strings.Builder
	b.WriteString(e.Message)
	if src := e.Pos.src; src != nil {
		b.WriteString("\n  at ")
		if src.name != "" {
			b.WriteString(src.name + ", ")
		}
		line, column := e.Pos.LineColumn()
		text, carets := excerpt(e.Pos)
		fmt.Fprintf(&b, "line %d, column %d\n    %s\n    %s", line, column, text, carets)
	}
	if e.Hint != "" {
		b.WriteString("\n  hint: " + e.Hint)
	}
	return b.String()
}

// excerpt returns the line on which pos starts, cut down if it is long, and carets to print under it.
func excerpt(pos Pos) (text, carets string) {
	const (
		width    = 100 // characters shown of a long line
		lead     = 40  // of which at least this many may come before the span
		ellipsis = "..."
	)
	rest, _, _ := strings.Cut(pos.src.text[pos.start:], "\n")
	rest = strings.TrimSuffix(rest, "\r")
	spanned := len([]rune(rest[:min(len(rest), pos.end-pos.start)]))
	before, after := printable(pos.src.text[pos.lineStart():pos.start]), printable(rest)

	var cutBefore, cutAfter string
	if keep := max(lead, width-len(after)); len(before) > keep {
		before, cutBefore = before[len(before)-keep:], ellipsis
	}
	if keep := width - len(before); len(after) > keep {
		after, cutAfter = after[:keep], ellipsis
	}
	indent := cutBefore + string(before)
	marked := uniseg.StringWidth(string(after[:min(spanned, len(after))]))
	return indent + string(after) + cutAfter,
		strings.Repeat(" ", uniseg.StringWidth(indent)) + strings.Repeat("^", max(1, marked))
}

// printable blanks tabs and other control characters, which would misplace the carets or command the terminal.
func printable(s string) []rune {
	runes := []rune(s)
	for i, r := range runes {
		if unicode.IsControl(r) {
			runes[i] = ' '
		}
	}
	return runes
}
