package syntax

import "strings"

// Callable reports whether name(x) is an ordinary call of a function with that name.
func Callable(name string) bool {
	p := newParser("", name+"(x)")
	c, ok := p.expr().(*Call)
	return ok && p.err == nil && p.peek().kind == endToken && c.Name == name && !c.Operator && len(p.tokens) == len("f(x)")+1
}

// Finished reports whether sql is blank, or ends in a semicolon that is in no quote or comment.
// A mistake that more text could not put right finishes it too.
func Finished(sql string) bool {
	tokens, err := tokenize(&source{text: sql})
	if err != nil {
		return !err.unclosed
	}
	return len(tokens) == 1 || tokens[len(tokens)-2].key == ";"
}

// IsWord reports whether text is one keyword, or one name that needs no quotes to be read as a word.
func IsWord(text string) bool {
	tokens, err := tokenize(&source{text: text})
	return err == nil && len(tokens) == 2 && tokens[0].kind == wordToken && tokens[0].Text() == text
}

// OneLine returns sql with a blank in place of each run of comments, blanks and line ends between its tokens.
func OneLine(sql string) string {
	tokens, err := tokenize(&source{text: sql})
	if err != nil {
		return strings.ReplaceAll(sql, "\n", " ")
	}
	var line strings.Builder
	for i, t := range tokens {
		if i > 0 && t.start > tokens[i-1].end {
			line.WriteByte(' ')
		}
		line.WriteString(t.Text())
	}
	return line.String()
}
