package syntax

import "strings"

// A precedence says how tightly an operator binds. The order is PostgreSQL's.
type precedence uint8

const (
	precNone precedence = iota
	precOr
	precAnd
	precNot
	precIs
	precCompare
	precPredicate // BETWEEN, IN, LIKE, ILIKE, SIMILAR TO
	precOther     // every symbol without a level of its own
	precAdd
	precMultiply
	precPower
	precTimeZone
	precSign
)

var (
	operatorWords  = strings.Fields("AND BETWEEN LIKE ILIKE SIMILAR")
	predicateWords = setOf("BETWEEN IN LIKE ILIKE SIMILAR")
)

func (p *parser) expr() Expr { return p.exprAbove(precNone) }

// exprAbove parses an expression whose operators all bind more tightly than floor.
func (p *parser) exprAbove(floor precedence) Expr {
	start := p.here()
	left := p.prefix()
	for level := p.infixPrecedence(); level > floor; level = p.infixPrecedence() {
		switch level {
		case precOr, precAnd:
			left = p.connective(start, left, level)
		case precIs:
			left = p.is(start, left)
		case precCompare:
			left = p.comparison(start, left)
		case precPredicate:
			left = p.predicate(start, left)
		case precTimeZone:
			p.expect("AT", "TIME", "ZONE")
			left = p.specialForm(start, "timezone", "timezone", p.exprAbove(level), left)
		default:
			left = p.binary(start, left, level)
		}
	}
	return left
}

// infixPrecedence returns the precedence of the operator at the cursor, or precNone.
func (p *parser) infixPrecedence() precedence {
	switch key, following := p.peek().key, p.peekAt(1).key; key {
	case "OR":
		return precOr
	case "AND":
		return precAnd
	case "IS", "ISNULL", "NOTNULL":
		return precIs
	case "=", "==", "<>", "!=", "<", "<=", ">", ">=":
		return precCompare
	case "||", "&", "|", "#", "<<", ">>", "->", "->>", "#>", "#>>", "~", "~*", "!~", "!~*", "@>", "<@", "?", "<<=", ">>=", "&&":
		return precOther
	case "+", "-":
		return precAdd
	case "*", "/", "//", "%":
		return precMultiply
	case "^":
		return precPower
	default:
		if predicateWords[key] || key == "NOT" && predicateWords[following] {
			return precPredicate
		}
		if key == "AT" && following == "TIME" {
			return precTimeZone
		}
	}
	p.tried = append(p.tried, operatorWords...)
	return precNone
}

// operator returns a call that spans from start to the cursor.
func (p *parser) operator(start Pos, name string, args ...Expr) *Call {
	return &Call{Pos: p.since(start), Name: name, Operator: true, Args: args}
}

func (p *parser) negateIf(negated bool, start Pos, e Expr) Expr {
	if negated {
		return p.operator(start, "not", e)
	}
	return e
}

func (p *parser) prefix() Expr {
	start := p.here()
	switch key := p.peek().key; {
	case key == "-" && p.peekAt(1).kind == numberToken:
		// The sign is part of the number because the least BIGINT has no positive counterpart.
		p.next()
		digits := p.next().value
		return p.postfix(start, &Literal{Pos: p.since(start), Kind: NumberLiteral, Value: "-" + digits})
	case key == "-":
		return p.operator(start, "-", p.prefixOperand(precSign))
	case key == "+":
		return p.prefixOperand(precSign)
	case key == "~":
		return p.operator(start, "bitnot", p.prefixOperand(precOther))
	case key == "NOT":
		return p.operator(start, "not", p.prefixOperand(precNot))
	}
	return p.postfix(start, p.primary())
}

// prefixOperand consumes a prefix operator and parses what it applies to.
func (p *parser) prefixOperand(level precedence) Expr {
	p.next()
	p.enter()
	defer p.leave()
	return p.exprAbove(level)
}

// postfix parses the casts, subscripts and fields that follow e.
func (p *parser) postfix(start Pos, e Expr) Expr {
	for {
		switch p.peek().key {
		case "::":
			p.next()
			to := p.typeName()
			e = &Cast{Pos: p.since(start), Expr: e, Type: to}
		case "[":
			args := []Expr{e, p.subscript()}
			e = &Call{Pos: p.since(start), Name: "->", Operator: true, Subscript: true, Args: args}
		case ".":
			p.next()
			field := p.word("a name after the dot")
			e = p.specialForm(start, "->", field.Name, e, &Literal{Pos: field.Pos, Kind: StringLiteral, Value: field.Name})
		default:
			return e
		}
	}
}

func (p *parser) subscript() Expr {
	first, second := p.peekAt(1).key, p.peekAt(2)
	if (first == "RANGE" || first == "ROWS" || first == "PARTITION") && (second.kind == numberToken || second.kind == wordToken) {
		p.fail(Errorf(p.here().through(second.Pos), "a window cannot follow an expression").WithHint(windowPlaceHint))
	}
	opener := p.open("[")
	index := p.expr()
	p.close(opener)
	return index
}

// connective parses a whole chain of AND, or of OR, into one call.
func (p *parser) connective(start Pos, left Expr, level precedence) Expr {
	key, args := p.peek().key, []Expr{left}
	for p.accept(key) {
		args = append(args, p.exprAbove(level))
	}
	return p.operator(start, strings.ToLower(key), args...)
}

func (p *parser) binary(start Pos, left Expr, level precedence) Expr {
	symbol := p.next().key
	right := p.exprAbove(level)
	if symbol == "<@" {
		return p.operator(start, "@>", right, left)
	}
	symbol, negated := strings.CutPrefix(symbol, "!")
	return p.negateIf(negated, start, p.operator(start, symbol, left, right))
}

func (p *parser) comparison(start Pos, left Expr) Expr {
	if p.at("==") {
		p.expectedHint("an operator", "equality is written =")
	}
	symbol := p.next().key
	if symbol == "!=" {
		symbol = "<>"
	}
	if key := p.peek().key; (key == "ANY" || key == "SOME" || key == "ALL") && p.peekAt(1).key == "(" {
		p.next()
		if !p.atQueryInParentheses() {
			p.fail(Errorf(p.here(), "%s needs a subquery", key).WithHint("for a list of values write x IN (1, 2, 3)"))
		}
		query := parenthesized(p, p.query)
		return &Quantified{Pos: p.since(start), Left: left, Op: symbol, All: key == "ALL", Query: query}
	}
	call := p.operator(start, symbol, left, p.exprAbove(precCompare))
	if p.infixPrecedence() == precCompare {
		p.fail(Errorf(p.here(), "comparisons cannot be chained").WithHint("join them with AND, or use BETWEEN"))
	}
	return call
}

func (p *parser) is(start Pos, left Expr) Expr {
	if key := p.next().key; key != "IS" {
		return p.negateIf(key == "NOTNULL", start, p.operator(start, "is_null", left))
	}
	negated := p.accept("NOT")
	name, args := "is_null", []Expr{left}
	switch p.acceptOne("NULL", "UNKNOWN", "TRUE", "FALSE", "DISTINCT") {
	case "TRUE":
		name = "is_true"
	case "FALSE":
		name = "is_false"
	case "DISTINCT":
		p.expect("FROM")
		name, args = "is_distinct_from", append(args, p.exprAbove(precIs))
	case "":
		p.expectedHint("NULL, TRUE, FALSE or DISTINCT FROM", "values are compared with = and <>")
	}
	return p.negateIf(negated, start, p.operator(start, name, args...))
}

func (p *parser) predicate(start Pos, left Expr) Expr {
	negated := p.accept("NOT")
	var e Expr
	switch key := p.next().key; key {
	case "BETWEEN":
		low := p.exprAbove(precPredicate)
		p.expect("AND")
		e = p.operator(start, "between", left, low, p.exprAbove(precPredicate))
	case "IN":
		e = p.in(start, left)
	case "SIMILAR":
		p.expect("TO")
		e = p.patternMatch(start, "similar_to", left)
	default:
		e = p.patternMatch(start, strings.ToLower(key), left)
	}
	return p.negateIf(negated, start, e)
}

func (p *parser) in(start Pos, left Expr) Expr {
	if p.atQueryInParentheses() {
		query := parenthesized(p, p.query)
		return &Quantified{Pos: p.since(start), Left: left, Op: "=", Query: query}
	}
	if !p.at("(") {
		p.expectedHint(`"("`, "write x IN (1, 2, 3) or x IN (SELECT ...)")
	}
	return p.operator(start, "in", append([]Expr{left}, parenthesizedList(p, p.expr)...)...)
}

func (p *parser) patternMatch(start Pos, name string, left Expr) Expr {
	args := []Expr{left, p.exprAbove(precPredicate)}
	if p.accept("ESCAPE") {
		args = append(args, p.exprAbove(precPredicate))
	}
	return p.operator(start, name, args...)
}
