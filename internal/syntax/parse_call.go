package syntax

import "strings"

// function parses what starts with a name and "(": a call or a special form.
func (p *parser) function() Expr {
	name := p.next()
	if _, ok := streamKind(name.key); ok {
		p.fail(Errorf(name.Pos, "%s is not a function", name.key).WithHint(streamFormHint(name.key)))
	}
	if name.key == "EXISTS" {
		query := parenthesized(p, p.query)
		return &Exists{Pos: p.since(name.Pos), Query: query}
	}
	if name.key == "CAST" || name.key == "TRY_CAST" {
		return p.cast(name)
	}

	call := &Call{Name: strings.ToLower(name.value)}
	opener := p.open("(")
	switch name.key {
	case "EXTRACT":
		p.extractArguments(call)
	case "POSITION":
		p.positionArguments(call)
	case "SUBSTRING":
		p.substringArguments(call)
	case "OVERLAY":
		p.overlayArguments(call)
	case "TRIM":
		p.trimArguments(call)
	default:
		p.arguments(call)
	}
	p.close(opener)
	p.aggregateClauses(call)
	call.Pos = p.since(name.Pos)
	return call
}

func (p *parser) arguments(call *Call) {
	if p.at(")") {
		return
	}
	if call.Star = p.accept("*"); call.Star {
		return
	}
	call.Distinct = p.acceptOne("DISTINCT", "ALL") == "DISTINCT"
	for more := true; more; more = p.comma() {
		switch {
		case p.peek().isWord() && p.peekAt(1).key == "=>":
			call.Named = append(call.Named, p.namedArgument())
		case len(call.Named) > 0:
			p.expectedHint("name => value", "arguments without a name come first")
		default:
			call.Args = append(call.Args, p.expr())
		}
	}
	call.OrderBy = p.orderBy()
}

func (p *parser) namedArgument() *NamedArg {
	name := p.next()
	p.expect("=>")
	value := p.expr()
	return &NamedArg{Pos: p.since(name.Pos), Name: strings.ToLower(name.value), Value: value}
}

// aggregateClauses parses WITHIN GROUP, FILTER and OVER. Alone, each of these words is an alias.
func (p *parser) aggregateClauses(call *Call) {
	if p.accept("WITHIN", "GROUP") {
		opener := p.open("(")
		if call.WithinGroup = p.orderBy(); call.WithinGroup == nil {
			p.expected("ORDER BY")
		}
		p.close(opener)
	}
	if p.at("FILTER", "(") {
		p.next()
		opener := p.open("(")
		p.expect("WHERE")
		call.Filter = p.expr()
		p.close(opener)
	}
	if following := p.peekAt(1); p.at("OVER") && (following.key == "(" || following.isName()) {
		p.next()
		call.Over = p.over()
	}
}

func (p *parser) cast(keyword *token) Expr {
	opener := p.open("(")
	operand := p.expr()
	p.expect("AS")
	to := p.typeName()
	p.close(opener)
	return &Cast{Pos: p.since(keyword.Pos), Expr: operand, Type: to, Try: keyword.key == "TRY_CAST"}
}

// specialForm is operator for a form whose result column is named label.
func (p *parser) specialForm(start Pos, name, label string, args ...Expr) *Call {
	call := p.operator(start, name, args...)
	call.label = label
	return call
}

// desugar turns a call written with keywords into one of name, keeping its column name.
func (c *Call) desugar(name string, args ...Expr) {
	c.Name, c.label, c.Operator, c.Args = name, c.Name, true, args
}

// extractArguments parses field FROM x.
func (p *parser) extractArguments(call *Call) {
	t := p.peek()
	if !t.isName() && t.kind != stringToken {
		p.expected("a field such as HOUR")
	}
	field := p.literal(StringLiteral, strings.ToLower(t.value))
	p.expect("FROM")
	call.desugar("date_part", field, p.expr())
}

// positionArguments parses sub IN s.
func (p *parser) positionArguments(call *Call) {
	sub := p.exprAbove(precPredicate)
	p.expect("IN")
	call.desugar("strpos", p.expr(), sub)
}

// substringArguments parses s [FROM start] [FOR length], or a plain list.
func (p *parser) substringArguments(call *Call) {
	s := p.expr()
	var from Expr
	switch {
	case p.accept("FROM"):
		from = p.expr()
	case p.at("FOR"):
		from = &Literal{Pos: p.here(), Kind: NumberLiteral, Value: "1"}
	default:
		call.Args = p.restOfList(s)
		return
	}
	call.desugar("substring", p.withLength(s, from)...)
}

// overlayArguments parses s PLACING new FROM start [FOR length], or a plain list.
func (p *parser) overlayArguments(call *Call) {
	s := p.expr()
	if !p.accept("PLACING") {
		call.Args = p.restOfList(s)
		return
	}
	replacement := p.expr()
	p.expect("FROM")
	call.desugar("overlay", p.withLength(s, replacement, p.expr())...)
}

// trimArguments parses [LEADING | TRAILING | BOTH] [[chars] FROM] s, or s, chars.
func (p *parser) trimArguments(call *Call) {
	call.Name = "btrim"
	if following := p.peekAt(1).key; following != ")" && following != "," {
		switch p.acceptOne("LEADING", "TRAILING", "BOTH") {
		case "LEADING":
			call.Name = "ltrim"
		case "TRAILING":
			call.Name = "rtrim"
		}
	}
	fromFirst := p.accept("FROM")
	first := p.expr()
	if !fromFirst && p.accept("FROM") {
		call.desugar(call.Name, p.expr(), first)
	} else {
		call.desugar(call.Name, p.restOfList(first)...)
	}
}

// withLength returns args, followed by the operand of FOR if that is next.
func (p *parser) withLength(args ...Expr) []Expr {
	if p.accept("FOR") {
		return append(args, p.expr())
	}
	return args
}

// restOfList parses the expressions that follow first in a list, and returns them all.
func (p *parser) restOfList(first Expr) []Expr {
	items := []Expr{first}
	for p.comma() {
		items = append(items, p.expr())
	}
	return items
}
