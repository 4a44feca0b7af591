package syntax

import "strings"

var unsupportedStatements = setOf(`ALTER BEGIN CALL COMMIT COPY DELETE DROP GRANT INSERT MERGE PREPARE REVOKE ROLLBACK
	SET SHOW SUBSCRIBE TRUNCATE UPDATE USE`)

func (p *parser) statements() []Statement {
	var statements []Statement
	for p.peek().kind != endToken {
		if p.accept(";") {
			continue
		}
		statements = append(statements, p.statement())
		if p.peek().kind != endToken && !p.accept(";") {
			p.expectedStatementEnd()
		}
	}
	return statements
}

func (p *parser) statement() Statement {
	const hint = "a statement is a query, CREATE, EXPLAIN or DESCRIBE"
	t := p.peek()
	switch {
	case p.accept("CREATE"):
		return p.create(t.Pos)
	case p.accept("EXPLAIN"):
		analyze := p.acceptOne("ANALYZE", "ANALYSE") != ""
		query := p.query()
		return &Explain{Pos: p.since(t.Pos), Analyze: analyze, Query: query}
	case p.acceptOne("DESCRIBE", "DESC") != "":
		source := p.described()
		return &Describe{Pos: p.since(t.Pos), Source: source}
	case p.at("(") || p.startsQuery(0):
		return p.query()
	case unsupportedStatements[t.key]:
		p.fail(Errorf(t.Pos, "%s statements are not supported", t.key).WithHint(hint))
	case p.acceptStreamKind() != "":
		p.expectedHint(`"("`, streamFormHint(t.key))
	default:
		p.tried = append(p.tried, "SELECT", "WITH", "VALUES", string(IStream), string(DStream), string(RStream))
		p.expectedHint("a statement", hint)
	}
	return nil
}

func (p *parser) described() Source {
	if p.at("(") || p.startsQuery(0) {
		return p.query()
	}
	return p.namedSource()
}

// create parses what follows CREATE.
func (p *parser) create(start Pos) Statement {
	orReplace := p.acceptClause("OR", "REPLACE")
	switch key := p.acceptOne("STREAM", "TABLE", "VIEW", "MATERIALIZED", "ALERT", "SINK"); key {
	case "STREAM", "TABLE":
		s := &CreateSource{OrReplace: orReplace, Table: key == "TABLE"}
		p.createSource(s)
		s.Pos = p.since(start)
		return s
	case "VIEW", "MATERIALIZED":
		v := &CreateView{OrReplace: orReplace, Materialized: key == "MATERIALIZED"}
		p.createView(v)
		v.Pos = p.since(start)
		return v
	case "ALERT":
		v := &CreateView{OrReplace: orReplace, Name: p.newName(), Query: p.alert()}
		v.Pos = p.since(start)
		return v
	case "SINK":
		s := &CreateSink{OrReplace: orReplace}
		p.createSink(s)
		s.Pos = p.since(start)
		return s
	}
	p.expected("STREAM, TABLE, VIEW, MATERIALIZED VIEW, ALERT or SINK")
	return nil
}

// newName parses the name of what is being created.
func (p *parser) newName() Ident {
	if start := p.here(); p.accept("IF", "NOT", "EXISTS") {
		p.fail(Errorf(p.since(start), "IF NOT EXISTS is not supported").WithHint("leave it out, or write CREATE OR REPLACE"))
	}
	return p.ident("a name")
}

func (p *parser) createSource(s *CreateSource) {
	s.Name = p.newName()
	if p.at("(") {
		opener := p.open("(")
		for more := true; more; more = p.comma() {
			p.sourceElement(s)
		}
		if p.peek().isName() && p.peekAt(1).isName() {
			p.expectedHint(`"," or ")"`, "put a comma between columns; a column takes only NOT NULL and PRIMARY KEY after its type")
		}
		p.close(opener)
	}
	s.Options = p.options()
	if p.at("AS") {
		p.fail(Errorf(p.here(), "a stream or table cannot be defined by a query").WithHint("write CREATE VIEW name AS ..."))
	}
}

// sourceElement parses one entry of a column list: a column, a watermark or a key.
func (p *parser) sourceElement(s *CreateSource) {
	start := p.here()
	switch {
	case p.peekAt(1).key == "FOR":
		p.expect("WATERMARK", "FOR")
		if s.Watermark != nil {
			p.fail(Errorf(p.since(start), "there can be only one WATERMARK"))
		}
		column := p.columnName()
		if !p.accept("AS") {
			p.expectedHint("AS", "write WATERMARK FOR ts AS ts - INTERVAL '5 seconds'")
		}
		e := p.expr()
		s.Watermark = &Watermark{Pos: p.since(start), Column: column, Expr: e}
	case p.peekAt(1).key == "KEY":
		p.primaryKey(s)
		s.PrimaryKey = p.columnList()
		p.accept("NOT", "ENFORCED")
	default:
		p.columnDef(s)
	}
}

func (p *parser) columnDef(s *CreateSource) {
	column := &ColumnDef{Name: p.ident("a column name"), Type: p.typeName()}
	for {
		switch {
		case p.accept("NULL") || p.accept("NOT", "ENFORCED"):
		case p.acceptClause("NOT", "NULL"):
			column.NotNull = true
		case p.at("PRIMARY"):
			p.primaryKey(s)
			s.PrimaryKey = []Ident{column.Name}
		default:
			column.Pos = p.since(column.Name.Pos)
			s.Columns = append(s.Columns, column)
			return
		}
	}
}

// primaryKey consumes the words PRIMARY KEY, which s must not have had yet.
func (p *parser) primaryKey(s *CreateSource) {
	start := p.here()
	p.expect("PRIMARY", "KEY")
	if s.PrimaryKey != nil {
		p.fail(Errorf(p.since(start), "there can be only one PRIMARY KEY").WithHint("for a key of several columns write PRIMARY KEY (a, b)"))
	}
}

func (p *parser) createView(v *CreateView) {
	if v.Materialized {
		p.expect("VIEW")
	}
	v.Name = p.newName()
	v.Columns = p.optionalColumnList()
	v.Options = p.options()
	p.expect("AS")
	v.Query = p.query()
}

func (p *parser) alert() *Query {
	start, a := p.here(), &Alert{}
	if p.accept("KEY") {
		a.Keys = p.columnList()
	}
	if p.accept("FOR") {
		a.For = p.size()
	}
	if !p.accept("AS") {
		p.expectedHint("AS", "write CREATE ALERT name KEY (id) FOR 5 MINUTES AS query")
	}
	a.Query = p.query()
	a.Pos = p.since(start)
	return &Query{Pos: a.Pos, Body: a}
}

func (p *parser) createSink(s *CreateSink) {
	const hint = "write CREATE SINK name FROM view WITH (path = 'out.csv'); a query needs a CREATE VIEW first"
	s.Name = p.newName()
	if !p.accept("FROM") {
		p.expectedHint("FROM", hint)
	}
	if !p.peek().isName() {
		p.expectedHint("the name of a view", hint)
	}
	s.From = p.name("the name of a view")
	if s.Options = p.options(); s.Options == nil {
		p.expectedHint("WITH", hint)
	}
}

// options parses WITH (name = value, ...) if it is next.
func (p *parser) options() []*Option {
	if !p.accept("WITH") {
		return nil
	}
	seen := map[string]bool{}
	return parenthesizedList(p, func() *Option {
		key := p.peek()
		if !key.isWord() && key.kind != stringToken {
			p.expected("the name of an option")
		}
		name := strings.ToLower(p.next().value)
		if seen[name] {
			p.fail(Errorf(key.Pos, "option %s is given twice", key.describe()))
		}
		seen[name] = true
		p.expect("=")
		value := p.optionValue()
		return &Option{Pos: p.since(key.Pos), Name: name, Value: value}
	})
}

func (p *parser) optionValue() Expr {
	p.refuseQuotedPath()
	if t := p.peek(); t.kind == numberToken && p.peekAt(1).isName() {
		return p.size()
	} else if t.key == "ALL" || t.key == "ON" {
		return p.literal(StringLiteral, t.value)
	}
	value := p.expr()
	if name, ok := value.(*Name); ok {
		return &Literal{Pos: name.Pos, Kind: StringLiteral, Value: name.String()}
	}
	return value
}
