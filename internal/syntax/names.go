package syntax

import "strings"

// reserved holds the only words that need quotes to name a column. Every other keyword is
// recognised by its place or by the token after it.
var reserved = setOf(`ALL AND AS CASE DISTINCT ELSE EXCEPT FALSE FROM HAVING INTERSECT JOIN NOT NULL ON OR
	SELECT THEN TRUE UNION WHEN WHERE WITH`)

// These words may be an alias only after AS, since without it they start what comes next.
var (
	afterSelectItem = setOf("CREATE EMIT FETCH GROUP INTO LIMIT OFFSET ORDER QUALIFY WINDOW")
	afterTable      = setOf(`CREATE EMIT FETCH GROUP INTO LIMIT OFFSET ORDER QUALIFY WINDOW
		ANTI ASOF CROSS FOR FULL INNER LEFT NATURAL OUTER RIGHT SEMI USING`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// isWord reports whether t can be a name where no keyword is possible, such as after a dot.
func (t *token) isWord() bool { return t.kind == wordToken || t.kind == quotedToken }

func (t *token) isName() bool { return t.isWord() && !reserved[t.key] }

// startsOperand reports whether t is a name or a string.
func (t *token) startsOperand() bool { return t.isName() || t.kind == stringToken }

func (t *token) ident() Ident {
	return Ident{Pos: t.Pos, Name: t.value, Quoted: t.kind == quotedToken}
}

// atClause reports whether the cursor is at a clause of a query, and not at a column with a like name.
func (p *parser) atClause() bool {
	switch following := p.peekAt(1); p.peek().key {
	case "SELECT", "FROM", "WHERE", "HAVING", "UNION", "EXCEPT", "INTERSECT":
		return true
	case "GROUP", "ORDER":
		return following.key == "BY"
	case "EMIT":
		return following.key == "EVERY"
	case "LIMIT", "OFFSET":
		return following.kind == numberToken
	}
	return false
}

// ident parses an identifier that is not reserved. what describes it for the error.
func (p *parser) ident(what string) Ident {
	if !p.peek().isName() {
		p.expectedName(what)
	}
	return p.next().ident()
}

// word parses an identifier, reserved or not.
func (p *parser) word(what string) Ident {
	if !p.peek().isWord() {
		p.expectedName(what)
	}
	return p.next().ident()
}

func (p *parser) name(what string) *Name {
	start := p.here()
	parts := []Ident{p.ident(what)}
	for p.accept(".") {
		parts = append(parts, p.word("a name after the dot"))
	}
	return &Name{Pos: p.since(start), Parts: parts}
}

func (p *parser) columnName() *Name { return p.name("a column name") }

// columnList parses (a, b, ...).
func (p *parser) columnList() []Ident {
	return parenthesizedList(p, func() Ident { return p.ident("a column name") })
}

// optionalColumnList parses (a, b, ...) if it is next.
func (p *parser) optionalColumnList() []Ident {
	if !p.at("(") {
		return nil
	}
	return p.columnList()
}

// alias parses AS name, or a bare name that is not one of followers, or nothing.
func (p *parser) alias(followers map[string]bool) *Ident {
	if p.accept("AS") {
		// Any word will do, but in "AS FROM t" the alias is missing.
		if p.atClause() && p.peekAt(1).startsOperand() {
			p.expected("an alias")
		}
		return new(p.word("an alias"))
	}
	if t := p.peek(); !t.isName() || followers[t.key] {
		return nil
	}
	alias := p.next().ident()
	p.bareAlias = p.cursor
	return &alias
}
