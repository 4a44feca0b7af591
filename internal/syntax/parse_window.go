package syntax

// window parses a window in brackets.
func (p *parser) window() *Window {
	opener := p.open("[")
	w := &Window{Kind: RangeWindow}
	if p.acceptClause("PARTITION", "BY") {
		w.PartitionBy = flattenRows(list(p, p.expr))
	}
	switch key := p.acceptOne("RANGE", "ROWS", "NOW", "UNBOUNDED"); key {
	case "RANGE", "ROWS":
		w.Kind = WindowKind(key)
		p.windowExtent(w)
	case "NOW":
		w.Kind = NowWindow
	case "":
		if w.PartitionBy != nil || !p.at("WHERE") {
			p.expectedHint("RANGE, ROWS or NOW", "windows look like [RANGE 5 MINUTES], [ROWS 100] and [PARTITION BY k ROWS 1]")
		}
	}
	w.Where = p.condition("WHERE")
	p.close(opener)
	w.Pos = p.since(opener.Pos)
	return w
}

// windowExtent parses what follows RANGE or ROWS.
func (p *parser) windowExtent(w *Window) {
	rows := w.Kind == RowsWindow
	if !p.accept("UNBOUNDED") {
		w.Size = p.sizeOrCount(rows)
	}
	p.accept("PRECEDING")
	if p.accept("SLIDE") {
		w.Slide = p.sizeOrCount(rows)
	}
	if w.Recent = p.accept("RECENT"); w.Recent && (!rows || w.Size == nil || w.Slide != nil) {
		p.fail(Errorf(p.peekAt(-1).Pos, "RECENT goes only with a number of rows").WithHint("write [ROWS 100 RECENT]"))
	}
}

var windowTableUsage = map[WindowTableKind]string{
	Tumble:  "write TUMBLE(stream, time_column, size [, time_zone])",
	Hop:     "write HOP(stream, time_column, slide, size [, time_zone])",
	Session: "write SESSION(stream [PARTITION BY key], time_column, gap)",
}

// windowTable parses the arguments of TUMBLE, HOP or SESSION, with or without Flink's TABLE and DESCRIPTOR.
func (p *parser) windowTable(start Pos, kind WindowTableKind) *WindowTable {
	usage := windowTableUsage[kind]
	nextArgument := func() {
		if !p.comma() {
			p.expectedHint(`"," and another argument`, usage)
		}
	}
	w := &WindowTable{Kind: kind}
	opener := p.open("(")
	if p.peekAt(1).key != "," {
		p.accept("TABLE")
	}
	w.Input = p.tableRef()
	if kind == Session && p.acceptClause("PARTITION", "BY") {
		w.PartitionBy = p.sessionKeys()
	}
	nextArgument()
	w.Time = p.timeColumn(usage)
	nextArgument()
	if kind == Hop {
		w.Slide = p.size()
		nextArgument()
	}
	w.Size = p.size()
	if kind != Session && p.comma() {
		w.Zone = p.expr()
	}
	if p.at(",") {
		p.expectedHint(`")"`, usage)
	}
	p.close(opener)
	w.Pos = p.since(start)
	return w
}

// sessionKeys parses the keys of PARTITION BY. Commas separate both them and SESSION's arguments,
// so the keys are all but the last two.
func (p *parser) sessionKeys() []Expr {
	keys := []Expr{p.expr()}
	for commas := p.commasBeforeCloser(); commas > 2 && p.comma(); commas-- {
		keys = append(keys, p.expr())
	}
	return flattenRows(keys)
}

// commasBeforeCloser counts the commas left in the parentheses that the cursor is in.
func (p *parser) commasBeforeCloser() (commas int) {
	for i := p.cursor; i < len(p.tokens) && p.tokens[i].key != ")"; i++ {
		if closer, ok := p.partner[i]; ok {
			i = closer
		} else if p.tokens[i].key == "," {
			commas++
		}
	}
	return commas
}

func (p *parser) timeColumn(usage string) *Name {
	if p.at("DESCRIPTOR", "(") {
		p.next()
		return parenthesized(p, p.columnName)
	}
	if !p.peek().isName() || p.at("INTERVAL") && p.atIntervalLiteral() {
		p.expectedHint("the time column", usage)
	}
	return p.columnName()
}
