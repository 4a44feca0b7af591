package syntax

// over parses a window's name, or its definition in parentheses.
func (p *parser) over() *Over {
	start := p.here()
	if !p.at("(") {
		base := p.ident(`"(" or the name of a window`)
		return &Over{Pos: start, Base: &base}
	}
	over := &Over{}
	opener := p.open("(")
	if p.atBaseWindow() {
		over.Base = new(p.next().ident())
	}
	if p.acceptClause("PARTITION", "BY") {
		over.PartitionBy = list(p, p.expr)
	}
	over.OrderBy = p.orderBy()
	if p.at("ROWS") || p.at("RANGE") {
		over.Frame = p.frame()
	}
	p.close(opener)
	over.Pos = p.since(start)
	return over
}

var overClauses = setOf("PARTITION ORDER ROWS RANGE")

// atBaseWindow reports whether a definition starts with another window's name. A name followed by
// anything but a clause or ")" is a misspelt keyword, and is left for the error to point at.
func (p *parser) atBaseWindow() bool {
	t, following := p.peek(), p.peekAt(1).key
	return t.isName() && !overClauses[t.key] && (following == ")" || overClauses[following])
}

func (p *parser) frame() *Frame {
	start := p.here()
	frame := &Frame{Rows: p.next().key == "ROWS", End: Bound{Kind: CurrentRow}}
	between := p.accept("BETWEEN")
	frame.Start = p.bound(frame.Rows)
	if between {
		p.expect("AND")
		frame.End = p.bound(frame.Rows)
	}
	frame.Pos = p.since(start)
	switch {
	case frame.Start.Kind == UnboundedFollowing:
		p.fail(Errorf(frame.Pos, "a frame cannot start at UNBOUNDED FOLLOWING"))
	case frame.End.Kind == UnboundedPreceding:
		p.fail(Errorf(frame.Pos, "a frame cannot end at UNBOUNDED PRECEDING"))
	case frame.End.Kind < frame.Start.Kind:
		p.fail(Errorf(frame.Pos, "this frame ends before it starts").WithHint("write BETWEEN the earlier bound AND the later one"))
	}
	return frame
}

func (p *parser) bound(rows bool) Bound {
	if p.acceptClause("CURRENT", "ROW") {
		return Bound{Kind: CurrentRow}
	}
	bound, following := Bound{Kind: UnboundedPreceding}, UnboundedFollowing
	if !p.accept("UNBOUNDED") {
		bound, following = Bound{Kind: Preceding, Offset: p.sizeOrCount(rows)}, Following
	}
	switch p.acceptOne("PRECEDING", "FOLLOWING") {
	case "FOLLOWING":
		bound.Kind = following
	case "":
		p.expected("PRECEDING or FOLLOWING")
	}
	return bound
}

// orderBy parses ORDER BY if it is next.
func (p *parser) orderBy() []*OrderItem {
	if !p.acceptClause("ORDER", "BY") {
		return nil
	}
	return list(p, p.orderItem)
}

func (p *parser) orderItem() *OrderItem {
	start := p.here()
	item := &OrderItem{Expr: p.expr()}
	item.Desc = p.acceptOne("ASC", "DESC") == "DESC"
	item.NullsFirst = item.Desc
	if p.accept("NULLS") {
		key := p.acceptOne("FIRST", "LAST")
		if key == "" {
			p.expected("FIRST or LAST")
		}
		item.NullsFirst = key == "FIRST"
	}
	item.Pos = p.since(start)
	return item
}
