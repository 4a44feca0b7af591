package syntax

import (
	"strconv"
	"strings"
)

// literalTypes are the types that may lead a string, as in DATE '2026-01-01'. A closed list lets
// "status 'ok'" be reported as a missing operator and not as an unknown type.
var literalTypes = setOf(`BIGINT BOOL BOOLEAN BYTEA CIDR DATE DATETIME DECIMAL DOUBLE FLOAT INET INT INTEGER JSON JSONB
	NUMERIC REAL SMALLINT TEXT TIME TIMESTAMP TIMESTAMPTZ VARCHAR`)

func (p *parser) typeName() TypeName {
	t := p.peek()
	if !t.isName() {
		p.expectedHint("a type", "types include BIGINT, DOUBLE, TEXT, BOOLEAN and TIMESTAMP")
	}
	p.next()
	name := TypeName{Name: strings.ToLower(t.value)}
	switch {
	case t.key == "DOUBLE" && p.accept("PRECISION"):
		name.Name += " precision"
	case (t.key == "CHARACTER" || t.key == "CHAR") && p.accept("VARYING"):
		name.Name = "character varying"
	}
	if p.at("(") {
		name.Args = parenthesizedList(p, p.typeArgument)
	}
	if (t.key == "TIMESTAMP" || t.key == "TIME") && p.atZoneClause(0) {
		name.Name += " " + strings.ToLower(p.next().key) + " time zone"
		p.expect("TIME", "ZONE")
	}
	name.Pos = p.since(t.Pos)
	return name
}

// atZoneClause reports whether WITH TIME or WITHOUT TIME is n tokens ahead.
func (p *parser) atZoneClause(n int) bool {
	key := p.peekAt(n).key
	return (key == "WITH" || key == "WITHOUT") && p.peekAt(n+1).key == "TIME"
}

func (p *parser) typeArgument() int {
	n, err := strconv.ParseInt(p.peek().value, 10, 32)
	if err != nil || p.peek().kind != numberToken {
		p.expected("a length, precision or scale")
	}
	p.next()
	return int(n)
}

func (p *parser) atTypedLiteral() bool {
	if !literalTypes[p.peek().key] {
		return false
	}
	n := 1
	if p.peekAt(n).key == "PRECISION" {
		n++
	}
	if closer, ok := p.partner[p.cursor+n]; ok {
		n = closer - p.cursor + 1
	}
	return p.peekAt(n).kind == stringToken || p.atZoneClause(n)
}

func (p *parser) typedLiteral() Expr {
	to := p.typeName()
	if p.peek().kind != stringToken {
		p.expected("a value in single quotes")
	}
	value := p.next().value
	return castString(p.since(to.Pos), value, to)
}

func castString(pos Pos, value string, to TypeName) *Cast {
	return &Cast{Pos: pos, Expr: &Literal{Pos: pos, Kind: StringLiteral, Value: value}, Type: to}
}
