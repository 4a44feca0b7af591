package syntax

// from parses a FROM list. A comma is a cross join that binds less tightly than JOIN.
func (p *parser) from() FromItem {
	start := p.here()
	left := p.joins()
	for p.comma() {
		right := p.joins()
		left = &Join{Pos: p.since(start), Kind: CrossJoin, Left: left, Right: right}
	}
	return left
}

func (p *parser) joins() FromItem {
	start := p.here()
	left := p.fromOperand()
	for join := p.joinOperator(); join != nil; join = p.joinOperator() {
		join.Left, join.Right = left, p.fromOperand()
		p.joinCondition(join)
		join.Pos = p.since(start)
		left = join
	}
	return left
}

// joinOperator parses the words up to JOIN, or returns nil if no join is next.
func (p *parser) joinOperator() *Join {
	start, cursor := p.here(), p.cursor
	join := &Join{Kind: InnerJoin}
	join.Natural = p.accept("NATURAL")
	join.AsOf = p.accept("ASOF")
	if key := p.acceptOne("INNER", "LEFT", "RIGHT", "FULL", "CROSS", "SEMI", "ANTI"); key != "" {
		join.Kind = JoinKind(key)
	}
	switch join.Kind {
	case LeftJoin:
		if key := p.acceptOne("OUTER", "SEMI", "ANTI"); key == "SEMI" || key == "ANTI" {
			join.Kind = JoinKind(key)
		}
	case RightJoin, FullJoin:
		p.accept("OUTER")
	}
	if p.cursor == cursor && !p.at("JOIN") {
		return nil
	}
	p.expect("JOIN")
	switch {
	case join.AsOf && (join.Natural || join.Kind != InnerJoin && join.Kind != LeftJoin):
		p.fail(Errorf(p.since(start), "no such join").WithHint("write ASOF JOIN or ASOF LEFT JOIN"))
	case join.Natural && join.Kind == CrossJoin:
		p.fail(Errorf(p.since(start), "no such join").WithHint("write NATURAL JOIN or CROSS JOIN"))
	}
	return join
}

func (p *parser) joinCondition(join *Join) {
	switch {
	case join.Natural || join.Kind == CrossJoin:
		if p.at("ON") || p.at("USING") {
			p.fail(Errorf(p.here(), "a CROSS or NATURAL join takes no condition").WithHint("write a plain JOIN"))
		}
	case p.accept("ON"):
		join.On = p.expr()
	case p.accept("USING"):
		join.Using = p.columnList()
	default:
		p.expectedHint("ON or USING", "to pair every row with every other, write CROSS JOIN")
	}
}

// fromOperand parses a table reference. Parentheses that only group a join leave no node.
func (p *parser) fromOperand() FromItem {
	ref := p.tableRef()
	if join, ok := ref.Source.(*Join); ok && ref.isBare() {
		return join
	}
	return ref
}

func (r *TableRef) isBare() bool {
	return r.Alias == nil && r.Window == nil && r.Sample == nil && !r.Lateral
}

func (p *parser) tableRef() *TableRef {
	start := p.here()
	following := p.peekAt(1).key
	lateral := (following == "(" || following == "UNNEST") && p.accept("LATERAL")
	ref := &TableRef{}
	if p.at("(") && !p.atQueryInParentheses() {
		switch inner := parenthesized(p, p.from).(type) {
		case *TableRef:
			ref = inner
		case *Join:
			ref.Source = inner
		}
	} else {
		ref.Source = p.source()
	}
	ref.Lateral = ref.Lateral || lateral
	p.tableSuffixes(ref)
	ref.Pos = p.since(start)
	return ref
}

// tableSuffixes parses an alias, a window and a sample, each at most once and in any order.
func (p *parser) tableSuffixes(ref *TableRef) {
	for {
		switch {
		case p.at("["):
			if ref.Window != nil {
				p.fail(Errorf(p.here(), "a stream takes only one window"))
			}
			ref.Window = p.window()
		case p.at("SAMPLE", "(") || p.at("SAMPLE") && p.peekAt(1).kind == numberToken:
			if ref.Sample != nil {
				p.fail(Errorf(p.here(), "a stream takes only one SAMPLE"))
			}
			p.next()
			ref.Sample = parenthesized(p, p.expr)
		case ref.Alias != nil || p.at("PARTITION", "BY"):
			return
		default:
			if ref.Alias = p.alias(afterTable); ref.Alias == nil {
				return
			}
			ref.Columns = p.optionalColumnList()
		}
	}
}

func (p *parser) source() Source {
	t := p.peek()
	switch {
	case t.key == "(":
		return parenthesized(p, p.query)
	case t.kind != wordToken || p.peekAt(1).key != "(" || reserved[t.key]:
		return p.namedSource()
	case p.atWindowSize(2):
		p.fail(Errorf(p.peekAt(1).Pos, `expected "[", found "("`).WithHint(windowBracketsHint))
	case p.startsQuery(0):
		body := p.queryOperand()
		return &Query{Pos: p.since(t.Pos), Body: body}
	case p.accept("TABLE"):
		return parenthesized(p, p.tableFunction)
	}
	return p.tableFunction()
}

// namedSource parses a name or a path.
func (p *parser) namedSource() Source {
	const what, hint = "a stream, a table or a 'path'", "a path goes in single quotes: 'logs/app.csv'"
	p.refuseQuotedPath()
	switch t := p.peek(); {
	case t.kind == stringToken:
		return &Path{Pos: p.next().Pos, Value: t.value}
	case t.key == "/" || t.key == "." || t.key == "~" || t.key == "*":
		p.expectedHint(what, hint)
	case p.atClause():
		p.expected(what)
	}
	name := p.name(what)
	if t := p.peek(); t.start == name.end && (t.key == "/" || t.key == "-" || t.key == "*") {
		p.fail(Errorf(name.through(t.Pos), "a name cannot have %s in it", t.describe()).WithHint(hint))
	}
	return name
}

func (p *parser) tableFunction() Source {
	start := p.here()
	switch key := p.acceptOne("UNNEST", string(Tumble), string(Hop), string(Session)); key {
	case "":
		p.expectedHint("TUMBLE, HOP, SESSION or UNNEST", "to read a file, write its path: FROM 'data.csv'")
		return nil
	case "UNNEST":
		e := parenthesized(p, p.expr)
		ordinality := p.accept("WITH", "ORDINALITY")
		return &Unnest{Pos: p.since(start), Expr: e, Ordinality: ordinality}
	default:
		return p.windowTable(start, WindowTableKind(key))
	}
}
