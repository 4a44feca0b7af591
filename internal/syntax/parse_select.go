package syntax

// selectBlock parses SELECT up to QUALIFY. It returns a *Select, inside a *ToStream for SELECT ISTREAM(...).
func (p *parser) selectBlock() QueryBody {
	start := p.next().Pos
	s := &Select{}
	kind := p.selectList(s)
	if p.accept("FROM") {
		s.From = p.from()
	}
	s.Where = p.condition("WHERE")
	if p.acceptClause("GROUP", "BY") {
		if s.GroupByAll = p.accept("ALL"); !s.GroupByAll {
			s.GroupBy = flattenRows(list(p, p.expr))
		}
	}
	s.Having = p.condition("HAVING")
	if p.accept("WINDOW") {
		s.Windows = list(p, p.namedWindow)
	}
	s.Qualify = p.condition("QUALIFY")
	s.Pos = p.since(start)
	if kind == "" {
		return s
	}
	return &ToStream{Pos: s.Pos, Kind: kind, Query: &Query{Pos: s.Pos, Body: s}}
}

// selectList parses the list into s, and returns the operator that wraps it, if any.
func (p *parser) selectList(s *Select) StreamKind {
	p.distinct(s)
	kind, wrapped := streamKind(p.peek().key)
	if wrapped && p.peekAt(1).key == "*" && p.peekAt(2).key == "FROM" {
		p.next()
		p.expectedHint(`"("`, streamFormHint(string(kind)))
	}
	if !wrapped || p.peekAt(1).key != "(" {
		s.Items = list(p, p.selectItem)
		return ""
	}
	p.next()
	opener := p.open("(")
	p.distinct(s)
	s.Items = list(p, p.selectItem)
	p.close(opener)
	if p.at(",") || p.at("AS") {
		p.expectedHint("FROM", streamFormHint(string(kind)))
	}
	return kind
}

func (p *parser) distinct(s *Select) {
	switch {
	case s.Distinct || s.DistinctOn != nil:
	case p.accept("DISTINCT", "ON"):
		s.DistinctOn = parenthesizedList(p, p.expr)
	default:
		s.Distinct = p.acceptOne("DISTINCT", "ALL") == "DISTINCT"
	}
}

func (p *parser) selectItem() *SelectItem {
	start := p.here()
	if p.atStar() {
		star := p.star()
		return &SelectItem{Pos: star.Pos, Expr: star}
	}
	if p.at("TOP") && p.peekAt(1).kind == numberToken {
		p.expectedHint("an expression", "for the first rows, end the query with ORDER BY ... LIMIT n")
	}
	e := p.expr()
	alias := p.alias(afterSelectItem)
	return &SelectItem{Pos: p.since(start), Expr: e, Alias: alias}
}

// atStar reports whether * or a.b.* is next.
func (p *parser) atStar() bool {
	n := 0
	for p.peekAt(n).isWord() && p.peekAt(n+1).key == "." {
		n += 2
	}
	return p.peekAt(n).key == "*"
}

func (p *parser) star() *Star {
	start := p.here()
	star := &Star{}
	for p.peek().isWord() {
		star.Qualifier = append(star.Qualifier, p.next().ident())
		p.expect(".")
	}
	p.expect("*")
	if p.at("EXCEPT", "(") && p.peekAt(2).isName() && !p.startsQuery(2) {
		p.expectedHint("FROM", "to leave columns out, write * EXCLUDE (a, b)")
	}
	if p.accept("EXCLUDE") {
		if p.at("(") {
			star.Exclude = parenthesizedList(p, p.columnName)
		} else {
			star.Exclude = []*Name{p.columnName()}
		}
	}
	star.Pos = p.since(start)
	return star
}

// condition parses the expression after keyword, if keyword is next.
func (p *parser) condition(keyword string) Expr {
	if !p.accept(keyword) {
		return nil
	}
	return p.expr()
}

func (p *parser) namedWindow() *NamedWindow {
	name := p.ident("a name for the window")
	p.expect("AS")
	over := p.over()
	return &NamedWindow{Pos: p.since(name.Pos), Name: name, Over: over}
}

// flattenRows reads a list of keys written (a, b) as a, b.
func flattenRows(keys []Expr) []Expr {
	var flat []Expr
	for _, key := range keys {
		if row, ok := key.(*Row); ok {
			flat = append(flat, row.Items...)
		} else {
			flat = append(flat, key)
		}
	}
	return flat
}
