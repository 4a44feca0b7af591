package bind

import (
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/ingest"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/suggest"
	"github.com/weir-dsms/weir/internal/syntax"
)

func (b *Binder) from(from syntax.FromItem, c context) (*scope, error) {
	switch from := from.(type) {
	case *syntax.TableRef:
		if u, ok := from.Source.(*syntax.Unnest); ok {
			s, _ := b.from(nil, c)
			return s, b.joinUnnest(s, nil, from, u, c)
		}
		s, clock, err := b.tableSource(from, c)
		if err != nil {
			return nil, err
		}
		return s, b.window(s, from, clock, c)
	case *syntax.Join:
		return b.join(from, c)
	}
	one := column.NewBatch(nil)
	one.Reset(1)
	return &scope{node: &plan.Values{Rows: one, Clock: c.clock}, outer: c.outer}, nil
}

// tableSource binds a table reference up to its window. The clock is that of a view or subquery.
func (b *Binder) tableSource(ref *syntax.TableRef, c context) (*scope, *plan.Clock, error) {
	it := &item{}
	r, err := b.source(ref, it, c)
	if err != nil {
		return nil, nil, err
	}
	if err := rename(r, ref.Columns); err != nil {
		return nil, nil, err
	}
	if it.columns = r.Columns; ref.Alias != nil {
		it.name = ref.Alias.Name
	}
	s := &scope{node: r.Node, items: []*item{it}, timeOrder: r.timeOrder, outer: c.outer}
	if b.Of(s.node).Stream() {
		instant := b.Columns.New(timeName, b.timeType)
		s.node, it.hidden = plan.Extend(s.node, plan.Def{As: instant, Expr: b.instant()}), append(it.hidden, Output{timeName, instant})
		// Row numbers say no more than the order of the input does.
		if _, windows := ref.Source.(*syntax.WindowTable); !windows && (it.scan == nil || it.scan.Timing.Clock != source.ByRowNumber) {
			s.timeOrder = append([]plan.Column{instant}, s.timeOrder...)
		}
	}
	if ref.Sample != nil {
		err = b.sample(s, ref.Sample)
	}
	return s, r.Clock, err
}

// source binds what a table reference reads, and fills in what its item has besides columns.
func (b *Binder) source(ref *syntax.TableRef, it *item, c context) (*Relation, error) {
	switch from := ref.Source.(type) {
	case *syntax.Query:
		return b.query(from, c)
	case *syntax.Path:
		s, err := c.catalog.Open(from.Value)
		if err != nil {
			return nil, located(from, err)
		}
		return b.scan(s, ref, it, c)
	case *syntax.Name:
		it.name = from.Parts[len(from.Parts)-1].Name
		return b.named(from, ref, it, c)
	case *syntax.WindowTable:
		return b.windowTable(from, it, c)
	}
	inner, _ := ref.Source.(syntax.FromItem)
	if inner == nil {
		return nil, errorAt(ref, "", "UNNEST cannot be used here")
	}
	return b.query(&syntax.Query{Body: &syntax.Select{Items: []*syntax.SelectItem{{Expr: &syntax.Star{}}}, From: inner}}, c)
}

func (b *Binder) named(name *syntax.Name, ref *syntax.TableRef, it *item, c context) (*Relation, error) {
	if len(name.Parts) > 1 {
		return nil, errorAt(name, "a file goes in single quotes, as in '"+name.String()+"'",
			"there is no stream, table or view %q", name.String())
	}
	known := append(c.catalog.Names(), "stdin")
	for definition := c.ctes; definition != nil; definition = definition.ctes {
		if known = append(known, definition.Name.Name); name.Parts[0].Matches(definition.Name.Name) {
			return b.view(definition.Query, definition.Columns, definition.context)
		}
	}
	s, view, catalog, err := c.catalog.Find(name.Parts[0])
	if s == nil && view == nil && err == nil && strings.EqualFold(it.name, "stdin") {
		s, err = c.catalog.Open(source.Stdin)
	}
	switch {
	case err != nil:
		return nil, located(name, err)
	case view != nil:
		it.view = true
		return b.view(view.Query, view.Columns, context{catalog: catalog})
	case s != nil:
		return b.scan(s, ref, it, c)
	}
	hint := "a file goes in single quotes, as in FROM 'data.csv'"
	if _, near := suggest.Nearest(it.name, known); near || len(known) > 1 {
		hint = suggest.Hint(it.name, known)
	}
	return nil, errorAt(name, hint, "there is no stream, table or view %q", it.name)
}

// view binds a view afresh for each use, so that each has its own columns.
func (b *Binder) view(q *syntax.Query, names []syntax.Ident, c context) (*Relation, error) {
	r, err := b.query(q, c)
	if err != nil {
		return nil, err
	}
	return r, rename(r, names)
}

func (b *Binder) scan(s *source.Source, ref *syntax.TableRef, it *item, c context) (*Relation, error) {
	if !slices.Contains(b.sources, s) {
		b.sources = append(b.sources, s)
	}
	scan := &plan.Scan{Source: s, Clock: c.clock}
	if !s.Table {
		if err := b.chooseTime(scan, ref); err != nil {
			return nil, err
		}
	}
	r := &Relation{Node: scan}
	for _, name := range s.Names() {
		r.Columns = append(r.Columns, Output{name, b.addField(scan, []string{name})})
	}
	extra := func(name string, of column.Type, which ingest.Extra) plan.Column {
		c := b.Columns.New(name, of)
		scan.Columns = append(scan.Columns, plan.ScanColumn{Column: ingest.Column{Extra: which}, As: c})
		return c
	}
	it.scan = scan
	file, line := extra("_file", column.Text, ingest.FileName), extra("_line", column.Int, ingest.LineNumber)
	it.hidden = []Output{{file.Name, file}, {line.Name, line}}
	r.timeOrder = []plan.Column{extra(sequenceName, column.Int, ingest.Sequence)}
	return r, nil
}

// chooseTime gives a stream its time, which must be of the same type as every other stream's. Where the query
// measures time, a file that has none and no window is a table.
func (b *Binder) chooseTime(scan *plan.Scan, ref *syntax.TableRef) error {
	s := scan.Source
	if b.timings[s] == nil {
		b.timings[s] = s.ChooseTime(b.units, b.hints[s])
	}
	t := b.timings[s]
	switch {
	case t.Timeless && ref.Window == nil:
		return nil
	case b.timeType != column.Null && b.timeType != t.Type:
		return b.useUnits()
	}
	scan.Timing, b.timeType = t, t.Type
	return nil
}

// timeProblem returns why a source has no time, if it has none and a closer look does not find one.
func (b *Binder) timeProblem(s *source.Source, at syntax.Node) error {
	t := b.timings[s]
	if t == nil || t.Problem == nil {
		return nil
	}
	if err := b.Reconsider(s, t.Candidates...); err != nil {
		return err
	}
	return located(at, t.Problem)
}

// NeedTime is told of a source whose time a query turns out to need.
func (b *Binder) NeedTime(s *source.Source) error { return b.timeProblem(s, syntax.Pos{}) }
