package syntax

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weir-dsms/weir/internal/suggest"
)

// mistakenForAliases are the keywords that, misspelt, parse as an alias and fail one token later.
var mistakenForAliases = strings.Fields(`FROM WHERE GROUP HAVING QUALIFY WINDOW ORDER LIMIT OFFSET EMIT
	UNION EXCEPT INTERSECT JOIN BETWEEN LIKE ILIKE`)

// expected fails at the next token, which is not what the grammar needs.
func (p *parser) expected(what string) {
	if p.err == nil {
		p.fail(p.unexpected(what))
	}
}

// expectedHint is expected with advice for when no keyword is near.
func (p *parser) expectedHint(what, hint string) {
	if p.err != nil {
		return
	}
	err := p.unexpected(what)
	if _, _, misspelt := p.misspelling(); !misspelt && p.unsupported() == nil {
		err.Hint = hint
	}
	p.fail(err)
}

// expectedName is expected for a place where an identifier could stand.
func (p *parser) expectedName(what string) {
	switch t := p.peek(); {
	case t.kind == stringToken:
		p.expectedHint(what, "single quotes make text; a name goes in double quotes")
	case p.atClause() && p.peekAt(1).startsOperand():
		p.expectedHint(what, "something is missing before "+t.key)
	case reserved[t.key]:
		p.expectedHint(what, fmt.Sprintf("%s is reserved; as a name it needs double quotes: %q", t.key, t.value))
	default:
		p.expected(what)
	}
}

func (p *parser) unexpected(what string) *Error {
	t := p.peek()
	if err := p.unsupported(); err != nil {
		return err
	}
	word, keyword, misspelt := p.misspelling()
	switch {
	case !misspelt:
		return Errorf(t.Pos, "expected %s, found %s", what, t.describe()).WithHint(p.slipHint())
	case word == t:
		return Errorf(t.Pos, "expected %s, found %s", what, t.describe()).WithHint("did you mean " + keyword + "?")
	default:
		return Errorf(word.Pos, "expected a keyword, found %s", word.describe()).WithHint("did you mean " + keyword + "?")
	}
}

// misspelling looks for a mistyped keyword in the bare alias just consumed, then in the next token.
func (p *parser) misspelling() (word *token, keyword string, ok bool) {
	if p.bareAlias == p.cursor {
		if keyword, ok := nearKeyword(p.peekAt(-1), mistakenForAliases); ok {
			return p.peekAt(-1), keyword, true
		}
	}
	keyword, ok = nearKeyword(p.peek(), p.tried)
	return p.peek(), keyword, ok
}

// nearKeyword returns the keyword that t is a slip for. Keywords are so short that most names are two
// edits from one, so the two must also be made of nearly the same letters.
func nearKeyword(t *token, keywords []string) (string, bool) {
	const longestSlip = 20
	if t.kind != wordToken || len(t.key) < 3 || len(t.key) > longestSlip || reserved[t.key] || slices.Contains(keywords, t.key) {
		return "", false
	}
	alike := slices.DeleteFunc(slices.Clone(keywords), func(keyword string) bool {
		return len(keyword) < 3 || max(lettersMissing(t.key, keyword), lettersMissing(keyword, t.key)) > 1+len(keyword)/7
	})
	return suggest.Nearest(t.key, alike)
}

// lettersMissing counts the letters of word that other cannot supply.
func lettersMissing(word, other string) (missing int) {
	for _, letter := range word {
		before, after, found := strings.Cut(other, string(letter))
		if other = before + after; !found {
			missing++
		}
	}
	return missing
}

// slipHint returns the usual reason why the next token is out of place, or "".
func (p *parser) slipHint() string {
	previous, afterAlias := p.peekAt(-1), p.bareAlias == p.cursor
	switch t, following := p.peek(), p.peekAt(1); {
	case afterAlias && (previous.key == "GROUPBY" || previous.key == "ORDERBY"):
		return strings.TrimSuffix(previous.key, "BY") + " BY is two words"
	case afterAlias && p.atWindowSize(-1):
		return windowBracketsHint
	case afterAlias && (t.isName() || t.key == "." || t.key == "("):
		return fmt.Sprintf("%s was read as an alias; is a comma missing before it?", previous.describe())
	case t.key == "[":
		return windowPlaceHint
	case previous.kind == numberToken && slices.Contains(intervalUnits, t.key):
		return fmt.Sprintf("a length of time is written INTERVAL '%s %s'", previous.value, strings.ToLower(t.key))
	case t.key == "NOT" && following.key == "NULL":
		return "write IS NOT NULL"
	case t.key == "=>":
		return "did you mean >=?"
	case t.key == "OUTER":
		return "write LEFT JOIN, RIGHT JOIN or FULL JOIN"
	case t.key == "," && following.key == "SLIDE":
		return "remove the comma"
	case t.key == "," && p.peekAt(-2).key == "LIMIT":
		return "to skip rows, write LIMIT count OFFSET skipped"
	}
	return ""
}

const (
	windowPlaceHint    = "a window goes right after its stream: FROM s [RANGE 1 MINUTE]"
	windowBracketsHint = "a window goes in square brackets: FROM s [RANGE 1 MINUTE]"
)

// atWindowSize reports whether RANGE or ROWS and a number are n tokens ahead.
func (p *parser) atWindowSize(n int) bool {
	key := p.peekAt(n).key
	return (key == "RANGE" || key == "ROWS") && p.peekAt(n+1).kind == numberToken
}

// expectedStatementEnd fails at a token that follows a whole statement.
func (p *parser) expectedStatementEnd() {
	const what = "the end of the statement"
	switch key := p.peek().key; {
	case key == "SELECT" || key == "CREATE":
		p.expectedHint(what, "put a semicolon between statements")
	case key == ")" || key == "]":
		p.expectedHint(what, "this bracket closes nothing")
	case key == "," && p.slipHint() == "":
		p.expectedHint(what, "conditions are joined with AND or OR, and statements with a semicolon")
	case p.atClause():
		p.expectedHint(what, "clauses come once each, in the order SELECT, FROM, WHERE, GROUP BY, HAVING, QUALIFY, ORDER BY, LIMIT, EMIT EVERY")
	default:
		p.expected(what)
	}
}

var dataExtensions = setOf(".arrow .avro .csv .gz .json .jsonl .log .ndjson .parquet .pcap .pcapng .tsv .txt .zst")

// refuseQuotedPath fails if the next token is a quoted name that can only be meant as a path.
func (p *parser) refuseQuotedPath() {
	t := p.peek()
	if t.kind == quotedToken && (strings.ContainsAny(t.value, "/*") || dataExtensions[strings.ToLower(path.Ext(t.value))]) {
		p.fail(Errorf(t.Pos, "%s is a name, not a path", t.describe()).
			WithHint("a path goes in single quotes: '" + strings.ReplaceAll(t.value, "'", "''") + "'"))
	}
}

// describe returns t as an error message shows it.
func (t *token) describe() string {
	const longest = 30
	if t.kind == endToken {
		return "the end of the text"
	}
	text := t.Text()
	if runes := printable(text); len(runes) > longest {
		text = string(runes[:longest]) + "..."
	} else {
		text = string(runes)
	}
	if t.kind == wordToken || t.kind == symbolToken {
		return strconv.Quote(text)
	}
	return text
}

// describeKey returns a keyword as it is, and a symbol in quotes.
func describeKey(key string) string {
	if unicode.IsLetter(rune(key[0])) {
		return key
	}
	return strconv.Quote(key)
}
