package syntax

import "strings"

// primary parses an operand: an expression with no operator outside brackets.
func (p *parser) primary() Expr {
	t := p.peek()
	switch {
	case t.kind == numberToken:
		return p.literal(NumberLiteral, t.value)
	case t.kind == stringToken:
		return p.literal(StringLiteral, t.value)
	case t.key == "TRUE" || t.key == "FALSE":
		return p.literal(BoolLiteral, strings.ToLower(t.key))
	case t.key == "NULL":
		return p.literal(NullLiteral, "")
	case t.key == "(":
		return p.parenthesizedExpr()
	case t.key == "CASE":
		return p.caseExpr()
	case t.key == "CURRENT_TIMESTAMP" || t.key == "LOCALTIMESTAMP" || t.key == "CURRENT_DATE":
		return p.currentTime()
	case t.key == "INTERVAL" && p.atIntervalLiteral():
		return p.intervalLiteral()
	case p.atTypedLiteral():
		return p.typedLiteral()
	case p.atClause() && !reserved[t.key]:
		p.expected("an expression")
	case !t.isName():
		p.expectedName("an expression")
	case p.peekAt(1).key == "(":
		return p.function()
	}
	name := p.columnName()
	if p.peek().key == "(" {
		p.fail(Errorf(name.Pos, "a function's name cannot have a dot in it"))
	}
	return name
}

func (p *parser) literal(kind LiteralKind, value string) *Literal {
	return &Literal{Pos: p.next().Pos, Kind: kind, Value: value}
}

func (p *parser) parenthesizedExpr() Expr {
	start := p.here()
	if p.atQueryInParentheses() {
		query := parenthesized(p, p.query)
		return &Subquery{Pos: p.since(start), Query: query}
	}
	items := parenthesizedList(p, p.expr)
	if len(items) == 1 {
		return items[0]
	}
	return &Row{Pos: p.since(start), Items: items}
}

func (p *parser) caseExpr() Expr {
	start := p.next().Pos
	p.enter()
	defer p.leave()
	c := &Case{}
	if !p.at("WHEN") {
		c.Operand = p.expr()
	}
	if !p.at("WHEN") {
		p.expected("WHEN")
	}
	for p.at("WHEN") {
		whenStart := p.next().Pos
		condition := p.expr()
		p.expect("THEN")
		result := p.expr()
		c.Whens = append(c.Whens, &When{Pos: p.since(whenStart), Condition: condition, Result: result})
	}
	if p.accept("ELSE") {
		c.Else = p.expr()
	}
	p.expect("END")
	c.Pos = p.since(start)
	return c
}

func (p *parser) currentTime() Expr {
	t := p.next()
	p.accept("(", ")")
	now := p.specialForm(t.Pos, "now", strings.ToLower(t.key))
	if t.key == "CURRENT_DATE" {
		return &Cast{Pos: now.Pos, Expr: now, Type: TypeName{Pos: now.Pos, Name: "date"}}
	}
	return now
}
