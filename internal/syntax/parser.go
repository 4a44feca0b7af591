package syntax

import "fmt"

// maxNesting bounds brackets, CASE and prefix operators, which are all that the parser recurses on.
const maxNesting = 200

// Parse parses the statements in sql, which semicolons separate. Errors are of type *[Error] and cite
// name, which may be empty, as the file.
func Parse(name, sql string) ([]Statement, error) {
	p := newParser(name, sql)
	statements := p.statements()
	if p.err != nil {
		return nil, p.err
	}
	for _, statement := range statements {
		if node := tooDeep(statement, MaxDepth); node != nil {
			return nil, Errorf(node.Span(), "this chain of operators, joins or set operations is more than %d long", MaxDepth).
				WithHint("group its parts in parentheses")
		}
	}
	return statements, nil
}

// ParseType parses a type on its own, such as "decimal(10, 2)". Errors are of type *[Error].
func ParseType(text string) (TypeName, error) {
	p := newParser("", text)
	name := p.typeName()
	if p.peek().kind != endToken {
		p.expected("the end of the type")
	}
	if p.err != nil {
		return TypeName{}, p.err
	}
	return name, nil
}

// A parser descends the grammar without backtracking.
//
// The first error is kept and moves the cursor to the end, where no rule matches, so every loop stops
// and every rule returns without checking. What they return then is thrown away; it may be
// incomplete, so rules look into a child only through a checked type assertion.
type parser struct {
	tokens  []token
	partner map[int]int // the index of the ")" for each "(" that has one
	cursor  int
	depth   int
	err     *Error

	// These two only serve to suggest keywords.
	tried     []string // the keywords that would have matched at the cursor
	bareAlias int      // the cursor just after the latest alias that had no AS
}

func newParser(name, sql string) *parser {
	tokens, err := tokenize(&source{name: name, text: sql})
	if err != nil {
		return &parser{tokens: []token{{}}, err: err}
	}
	p := &parser{tokens: tokens, partner: map[int]int{}, bareAlias: -1}
	var open []int
	for i, t := range tokens {
		if t.key == "(" {
			open = append(open, i)
		} else if last := len(open) - 1; t.key == ")" && last >= 0 {
			p.partner[open[last]], open = i, open[:last]
		}
	}
	return p
}

func (p *parser) peek() *token { return p.peekAt(0) }

// peekAt returns the token n places from the cursor, or the nearest one that exists.
func (p *parser) peekAt(n int) *token {
	return &p.tokens[max(0, min(p.cursor+n, len(p.tokens)-1))]
}

func (p *parser) next() *token {
	t := p.peek()
	p.cursor = min(p.cursor+1, len(p.tokens)-1)
	p.tried = p.tried[:0]
	return t
}

// here returns the span of the next token.
func (p *parser) here() Pos { return p.peek().Pos }

// since returns the span from start through the last token consumed.
func (p *parser) since(start Pos) Pos { return start.through(p.peekAt(-1).Pos) }

// at reports whether the next tokens are these keywords (in upper case) or symbols.
func (p *parser) at(keys ...string) bool {
	p.tried = append(p.tried, keys[0])
	for i, key := range keys {
		if p.peekAt(i).key != key {
			return false
		}
	}
	return true
}

// accept consumes all of keys or, if they are not next, nothing.
func (p *parser) accept(keys ...string) bool {
	if !p.at(keys...) {
		return false
	}
	for range keys {
		p.next()
	}
	return true
}

// acceptOne consumes and returns whichever of keys is next, or returns "".
func (p *parser) acceptOne(keys ...string) string {
	for _, key := range keys {
		if p.accept(key) {
			return key
		}
	}
	return ""
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		if !p.accept(key) {
			p.expected(describeKey(key))
		}
	}
}

// acceptClause consumes a clause's keywords. Once the first has matched, the rest must.
func (p *parser) acceptClause(first string, rest ...string) bool {
	if !p.accept(first) {
		return false
	}
	p.expect(rest...)
	return true
}

func (p *parser) fail(err *Error) {
	if p.err == nil {
		p.err = err
	}
	p.cursor = len(p.tokens) - 1
}

func (p *parser) enter() {
	if p.depth++; p.depth > maxNesting {
		p.fail(Errorf(p.peekAt(-1).Pos, "nested more than %d levels deep", maxNesting))
	}
}

func (p *parser) leave() { p.depth-- }

// open consumes "(" or "[" and returns it for close.
func (p *parser) open(bracket string) *token {
	opener := p.peek()
	p.expect(bracket)
	p.enter()
	return opener
}

func (p *parser) close(opener *token) {
	p.leave()
	closer := ")"
	if opener.key == "[" {
		closer = "]"
	}
	if p.accept(closer) || p.err != nil {
		return
	}
	err := p.unexpected(describeKey(closer))
	if t := p.peek(); t.kind == endToken || t.key == ";" || p.atClause() || err.Hint == "" {
		line, column := opener.LineColumn()
		err.Hint = fmt.Sprintf("the %s at line %d, column %d is still open", opener.key, line, column)
	}
	p.fail(err)
}

// parenthesized parses ( inner ).
func parenthesized[T any](p *parser, inner func() T) T {
	opener := p.open("(")
	result := inner()
	p.close(opener)
	return result
}

// list parses one or more items separated by commas.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.comma() {
		items = append(items, item())
	}
	return items
}

// parenthesizedList parses ( item, ... ).
func parenthesizedList[T any](p *parser, item func() T) []T {
	return parenthesized(p, func() []T { return list(p, item) })
}

// comma consumes a comma, and fails if the list ends right after it.
func (p *parser) comma() bool {
	comma := p.peek()
	if !p.accept(",") {
		return false
	}
	// In "a, from, b" the mistake is a reserved word used as a name, which the item reports.
	clause := p.atClause() && p.peekAt(1).key != "," && p.peekAt(1).key != "FROM"
	if t := p.peek(); clause || t.kind == endToken || t.key == ")" || t.key == "]" || t.key == ";" {
		p.fail(Errorf(comma.Pos, "expected another item after the comma, found %s", t.describe()).WithHint("remove the trailing comma"))
	}
	return true
}
