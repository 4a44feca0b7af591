package bind

import (
	"slices"

	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

// Views, subqueries and aliases are written out for each use, which can make a query exponentially larger than its
// text. These bound its SELECTs, the nodes of its plan, and the terms behind one alias.
const (
	maxBlocks = 5000
	maxNodes  = 20000
	maxTerms  = 5000
)

// checkSize refuses a plan that has grown past maxNodes.
func (b *Binder) checkSize(n plan.Node, at syntax.Node) error {
	if b.Of(n).Nodes > maxNodes {
		return errorAt(at, "write some of them as joins", "with its subqueries written out, the query has more than %d steps", maxNodes)
	}
	return nil
}

// query binds q on a clock of its own.
func (b *Binder) query(q *syntax.Query, c context) (r *Relation, err error) {
	if b.blocks++; b.blocks > maxBlocks {
		return nil, errorAt(q, "", "with its views written out, the query has more than %d parts, which is the most", maxBlocks)
	}
	c.clock = &plan.Clock{}
	for i, definition := range q.With {
		if slices.ContainsFunc(q.With[:i], func(d *syntax.CTE) bool { return definition.Name.Matches(d.Name.Name) }) {
			return nil, errorAt(definition.Name, "", "WITH defines %q twice", definition.Name.Name)
		}
		c.ctes = &cte{definition, c}
	}
	if body, ok := q.Body.(*syntax.Select); ok {
		r, err = b.selectBlock(body, q, c)
	} else if r, err = b.body(q.Body, c); err == nil {
		r, err = b.orderResult(r, q, c)
	}
	if err != nil {
		return nil, err
	}
	if r.Clock = c.clock; q.EmitEvery != nil {
		return b.emitEvery(r, q.EmitEvery)
	}
	return r, nil
}

// body binds a part of a query on that query's clock.
func (b *Binder) body(body syntax.QueryBody, c context) (*Relation, error) {
	switch body := body.(type) {
	case *syntax.Select:
		return b.selectBlock(body, &syntax.Query{}, c)
	case *syntax.Values:
		return b.values(body, c)
	case *syntax.SetOp:
		return b.setOperation(body, c)
	case *syntax.ToStream:
		return c.reading(b.toStream(body, c))
	case *syntax.Alert:
		return c.reading(b.alert(body, c))
	}
	r, err := b.query(body.(*syntax.Query), c)
	if err == nil {
		c.clock.Absorb(r.Clock)
	}
	return r, err
}

// reading puts on c's clock a stream that has been bound on its own.
func (c context) reading(r *Relation, err error) (*Relation, error) {
	if err == nil {
		c.clock.Read(r.Node, r.Clock, nil, 0)
	}
	return r, err
}

func (b *Binder) emitEvery(r *Relation, size syntax.Expr) (*Relation, error) {
	if r.Converted {
		return nil, errorAt(size, "put it inside the parentheses, as in RSTREAM(SELECT ... EMIT EVERY 1 MINUTE)",
			"EMIT EVERY applies to a relation, but this is a stream already")
	}
	if err := b.needStream(r, size, "EMIT EVERY"); err != nil {
		return nil, err
	}
	every, err := b.size(size)
	if err != nil {
		return nil, err
	}
	period := plan.Period{Every: every}
	r.Clock.EmitEvery(period)
	r.Node, b.windowed = &plan.Every{From: plan.On(r.Node), Period: period, Clock: r.Clock}, true
	return r, nil
}

// needStream checks that r changes over time.
func (b *Binder) needStream(r *Relation, at syntax.Node, what string) error {
	if !b.Of(r.Node).Static {
		return nil
	}
	for _, s := range b.sources {
		if t := b.timings[s]; t != nil && t.Timeless {
			return b.timeProblem(s, at)
		}
	}
	return errorAt(at, "", "%s needs a query that reads a stream, but this one never changes", what)
}

func (b *Binder) toStream(s *syntax.ToStream, c context) (*Relation, error) {
	r, err := b.query(s.Query, c)
	if err != nil {
		return nil, err
	}
	if err := b.needStream(r, s, string(s.Kind)); err != nil {
		return nil, err
	}
	if s.Kind == syntax.RStream {
		b.Report(r)
		return r, nil
	}
	if !plan.SetOf(r.Visible()...).HasAll(plan.Sorted(r.Order)) {
		r.Order = nil
	}
	if s.Kind == syntax.DStream || !b.Of(r.Node).Stream() {
		r.Node, r.timeOrder = &plan.Changes{From: plan.On(r.Node), Columns: r.Visible(), Removals: s.Kind == syntax.DStream}, nil
		b.detach(r.Visible())
	}
	r.Converted = true
	return r, nil
}

// Report makes r its own RSTREAM.
func (b *Binder) Report(r *Relation) {
	report := &plan.Report{From: plan.On(r.Node), Periods: r.Clock.Periods(), Clock: r.Clock}
	if len(report.Periods) == 0 {
		arrivals := &plan.Union{From: plan.On(r.Clock.Arrivals...), Sources: make([][]plan.Column, len(r.Clock.Arrivals))}
		report.From = plan.On(r.Node, arrivals)
	}
	r.Node, r.Converted = report, true
}

// detach notes that columns have been parted from the rest of their rows, so fields nested in them can no longer be
// read from the source.
func (b *Binder) detach(columns []plan.Column) {
	for _, c := range columns {
		if from, ok := b.origins[c]; ok {
			b.origins[c] = origin{scan: &plan.Scan{Source: from.scan.Source}, path: from.path}
		}
	}
}

// rename gives the first columns of r other names.
func rename(r *Relation, names []syntax.Ident) error {
	if len(names) > len(r.Columns) {
		return errorAt(names[len(r.Columns)], "", "there are %s for %s", plural(len(names), "name"), plural(len(r.Columns), "column"))
	}
	for i, name := range names {
		r.Columns[i].Name = name.Name
	}
	return nil
}
