package syntax

import "fmt"

// afterOperand holds what may follow a query in parentheses, but never an expression or a table.
var afterOperand = setOf("UNION EXCEPT INTERSECT ORDER LIMIT OFFSET FETCH EMIT")

func streamKind(key string) (StreamKind, bool) {
	kind := StreamKind(key)
	return kind, kind == IStream || kind == DStream || kind == RStream
}

func streamFormHint(key string) string {
	return fmt.Sprintf("it wraps the whole select list or the whole query: SELECT %[1]s(a, b AS c) FROM ..., or %[1]s(SELECT ...)", key)
}

// startsQuery reports whether the token n ahead is a keyword that opens a query.
func (p *parser) startsQuery(n int) bool {
	key := p.peekAt(n).key
	_, toStream := streamKind(key)
	return key == "SELECT" || key == "WITH" || (toStream || key == "VALUES") && p.peekAt(n+1).key == "("
}

// atQueryInParentheses reports whether the next token is "(" and all that it encloses is a query.
//
// With more parentheses inside, what follows each inner pair decides: ((SELECT 1) UNION SELECT 2)
// is a query, but ((SELECT 1) + 2) is an expression and ((SELECT 1) a JOIN b ON true) a join.
func (p *parser) atQueryInParentheses() bool {
	if p.peek().key != "(" {
		return false
	}
	n := 1
	for ; n <= maxNesting && p.peekAt(n).key == "("; n++ {
		if closer, ok := p.partner[p.cursor+n]; ok {
			if following := p.tokens[closer+1].key; following != ")" && !afterOperand[following] {
				return false
			}
		}
	}
	return p.startsQuery(n)
}

func (p *parser) query() *Query {
	start := p.here()
	q := &Query{}
	if p.accept("WITH") {
		if p.at("RECURSIVE") && p.peekAt(1).isName() {
			p.fail(Errorf(p.here(), "WITH RECURSIVE is not supported"))
		}
		q.With = list(p, p.cte)
	}
	startsWithSelect := p.at("SELECT")
	q.Body = p.union()
	stream, isStream := q.Body.(*ToStream)
	p.queryClauses(q)
	q.Pos = p.since(start)

	switch inner, nested := q.Body.(*Query); {
	case isStream && startsWithSelect:
		// SELECT ISTREAM(...) applies to the query with all its clauses.
		q.Body = stream.Query.Body
		stream.Pos, stream.Query = q.Pos, q
		return &Query{Pos: q.Pos, Body: stream}
	case isStream && q.EmitEvery != nil:
		p.fail(Errorf(q.EmitEvery.Span(), "EMIT EVERY cannot follow %s(...)", stream.Kind).
			WithHint(fmt.Sprintf("put it inside: %s(SELECT ... EMIT EVERY ...)", stream.Kind)))
	case nested && !q.hasClauses():
		inner.Pos = q.Pos
		return inner
	}
	return q
}

func (q *Query) hasClauses() bool {
	return q.With != nil || q.OrderBy != nil || q.Limit != nil || q.Offset != nil || q.EmitEvery != nil
}

func (p *parser) cte() *CTE {
	cte := &CTE{Name: p.ident("a name for the query"), Columns: p.optionalColumnList()}
	p.expect("AS")
	// These are only advice to a planner.
	if !p.accept("MATERIALIZED") {
		p.accept("NOT", "MATERIALIZED")
	}
	cte.Query = parenthesized(p, p.query)
	cte.Pos = p.since(cte.Name.Pos)
	return cte
}

// queryClauses parses what follows a query's body. EMIT EVERY may come before or after the rest.
func (p *parser) queryClauses(q *Query) {
	q.EmitEvery = p.emitEvery()
	q.OrderBy = p.orderBy()
	q.Offset = p.offset()
	q.Limit = p.limit()
	if q.Offset == nil {
		q.Offset = p.offset()
	}
	if q.Limit == nil {
		q.Limit = p.limit()
	}
	if q.EmitEvery == nil {
		q.EmitEvery = p.emitEvery()
	}
}

func (p *parser) emitEvery() Expr {
	if !p.accept("EMIT") {
		return nil
	}
	if !p.accept("EVERY") {
		p.expectedHint("EVERY", "write EMIT EVERY 10 SECONDS; to print changes or the final result, use --emit")
	}
	return p.size()
}

func (p *parser) offset() Expr {
	if !p.accept("OFFSET") {
		return nil
	}
	offset := p.expr()
	p.acceptOne("ROWS", "ROW")
	return offset
}

func (p *parser) limit() Expr {
	start := p.here()
	switch {
	case p.accept("LIMIT", "ALL"):
		return nil
	case p.accept("LIMIT"):
		return p.expr()
	case !p.accept("FETCH"):
		return nil
	}
	if p.acceptOne("FIRST", "NEXT") == "" {
		p.expected("FIRST")
	}
	var count Expr = &Literal{Pos: p.since(start), Kind: NumberLiteral, Value: "1"}
	if p.acceptOne("ROWS", "ROW") == "" {
		count = p.expr()
		if !p.accept("ROW") {
			p.expect("ROWS")
		}
	}
	p.expect("ONLY")
	return count
}

func (p *parser) union() QueryBody {
	return p.setOperations(p.intersection, string(Union), string(Except))
}

func (p *parser) intersection() QueryBody {
	return p.setOperations(p.queryOperand, string(Intersect))
}

// setOperations parses a chain of operands joined by any of keys, grouping to the left.
func (p *parser) setOperations(operand func() QueryBody, keys ...string) QueryBody {
	start := p.here()
	left := operand()
	for key := p.acceptOne(keys...); key != ""; key = p.acceptOne(keys...) {
		all := p.acceptOne("ALL", "DISTINCT") == "ALL"
		right := operand()
		left = &SetOp{Pos: p.since(start), Kind: SetOpKind(key), All: all, Left: left, Right: right}
	}
	return left
}

func (p *parser) queryOperand() QueryBody {
	start := p.here()
	switch {
	case p.at("SELECT"):
		return p.selectBlock()
	case p.at("VALUES"):
		return p.values()
	case p.at("("):
		q := parenthesized(p, p.query)
		if q.hasClauses() {
			return q
		}
		return q.Body
	}
	kind := p.acceptStreamKind()
	if kind == "" {
		p.expected("a query")
		return nil
	}
	q := parenthesized(p, p.query)
	return &ToStream{Pos: p.since(start), Kind: kind, Query: q}
}

func (p *parser) acceptStreamKind() StreamKind {
	return StreamKind(p.acceptOne(string(IStream), string(DStream), string(RStream)))
}

func (p *parser) values() *Values {
	start := p.next().Pos
	rows := list(p, func() *Row {
		rowStart := p.here()
		items := parenthesizedList(p, p.expr)
		return &Row{Pos: p.since(rowStart), Items: items}
	})
	for _, row := range rows {
		if want := len(rows[0].Items); len(row.Items) != want {
			p.fail(Errorf(row.Pos, "every row of VALUES needs the length of the first, %d, but this one has %d", want, len(row.Items)))
			break
		}
	}
	return &Values{Pos: p.since(start), Rows: rows}
}
