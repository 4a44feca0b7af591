package compile

import (
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/dataflow"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/ingest"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/source"
)

func (c *compiler) scan(n *plan.Scan, d demand) *flow {
	tap := &ingest.Tap{Source: n.Source, Timing: n.Timing, Observed: d.seen}
	switch {
	case n.Timing == nil:
	case n.Recent:
		tap.Needs = ingest.Recent
	case !d.when.atEnd:
		tap.Needs = ingest.Order
	case d.stamps:
		tap.Needs = ingest.Stamps
	}
	f := &flow{tap: tap, timeless: tap.Needs < ingest.Recent, sequenced: true}
	for _, column := range n.Columns {
		if d.columns[column.As] {
			tap.Columns, f.columns = append(tap.Columns, column.Column), append(f.columns, column.As)
		}
	}
	tap.Input, c.taps = types(f.columns), append(c.taps, tap)
	f.line = &Line{Title: "Scan " + n.Source.Name + " (" + list(f.columns) + ")", Stats: &tap.Stats}
	if tap.Needs > ingest.NoTime {
		f.line.Title += " timed by " + n.Timing.String()
	}
	return f
}

// disorder says what must be held to put a tap's rows in order.
func disorder(tap *ingest.Tap) string {
	switch t := tap.Timing; {
	case t.Clock != source.ByColumn:
		return ""
	case t.Lateness == source.Unbounded:
		return "rows that are out of order, on disk if many"
	default:
		return "rows of the last " + t.Duration(t.Lateness).String()
	}
}

func (c *compiler) values(n *plan.Values) *flow {
	tap := &ingest.Tap{}
	c.taps = append(c.taps, tap)
	f := c.gather(&flow{tap: tap, timeless: true, sequenced: true}, true)
	return f.add(operator.Constants{Rows: n.Rows}, n.Columns, Line{Title: "Values (" + list(n.Columns) + ")", Inputs: []*Line{}})
}

// begin builds a relation that never changes, with its rows at the given start.
func (c *compiler) begin(n plan.Node, d demand, start operator.Start) *flow {
	table := demand{columns: d.columns, when: observation{atEnd: true}, keys: d.keys}
	f := c.build(n, table)
	if !f.monotonic() {
		f = c.coalesce(f, table)
	}
	f = c.settle(c.narrow(f, d.columns), d)
	f.timeless = false
	return f.add(operator.Begin{At: start}, f.columns, Line{})
}

// A builder is build, or something that gives another view of a node.
type builder func(plan.Node, demand) *flow

// observed returns the instants at which a failed expression counts, or nil if it counts at once.
func observed(f *flow, d demand) *operator.Schedule {
	if f.monotonic() {
		return nil
	}
	schedule := d.when.schedule()
	return &schedule
}

func (c *compiler) filter(n *plan.Filter, d demand, build builder) *flow {
	f := build(n.Input(), c.timed(n.Input(), d.reading(n.Condition), n.Condition))
	f = c.stamped(f, n.Condition)
	if plan.ReadsClock(n.Condition) && !f.reported {
		c.err = ErrClockInRelation
	}
	kept := f.among(d.columns)
	spec := operator.Filter{Condition: place(f.columns, n.Condition), Columns: f.positions(kept), Observed: observed(f, d)}
	return f.add(spec, kept, Line{Title: "Filter " + n.Condition.String()})
}

func (c *compiler) compute(n *plan.Compute, d demand, build builder) *flow {
	defs := slices.DeleteFunc(slices.Clone(n.Defs), func(def plan.Def) bool { return !d.columns[def.As] })
	exprs := plan.Exprs(defs)
	f := build(n.Input(), c.timed(n.Input(), d.reading(exprs...), exprs...))
	if len(defs) == 0 {
		return f
	}
	return c.project(c.stamped(f, exprs...), defs, d)
}

// project adds columns to a flow, and drops those that are not wanted.
func (c *compiler) project(f *flow, defs []plan.Def, d demand) *flow {
	spec := operator.Project{Observed: observed(f, d)}
	var columns []plan.Column
	var titles []string
	for _, kept := range f.columns {
		if d.columns[kept] {
			spec.Exprs, columns = append(spec.Exprs, place(f.columns, kept)), append(columns, kept)
		}
	}
	for _, def := range defs {
		spec.Exprs, columns, titles = append(spec.Exprs, place(f.columns, def.Expr)), append(columns, def.As), append(titles, def.As.Name)
	}
	return f.add(spec, columns, Line{Title: "Compute " + strings.Join(titles, ", ")})
}

// reading returns the demand of a step that evaluates exprs and passes each row on at once, so a LIMIT below it can
// still end the run.
func (d demand) reading(exprs ...expr.Expr) demand {
	d.columns = d.columns.Reading(exprs...)
	return d
}

// timed returns the demand on an input whose rows must have their true instants if exprs read them.
func (c *compiler) timed(input plan.Node, d demand, exprs ...expr.Expr) demand {
	switch {
	case !plan.ReadsClock(exprs...):
		return d
	case d.when.atEnd && c.stampedAsRead(input):
		d.stamps = true
		return d
	}
	return d.always(d.columns)
}

// stampedAsRead reports whether all of n can run in a tap whose rows already have their final instants.
func (c *compiler) stampedAsRead(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Scan:
		return n.Timing != nil && n.Timing.Clock != source.ByRowNumber
	case *plan.Filter, *plan.Compute:
		return c.stampedAsRead(n.Inputs()[0])
	}
	return false
}

// stamped returns a flow in which exprs can read the instant, if they do.
func (c *compiler) stamped(f *flow, exprs ...expr.Expr) *flow {
	switch {
	case !plan.ReadsClock(exprs...):
	case !f.monotonic():
		c.err = ErrClockInRelation
	case f.tap != nil && (f.tap.Timing.Clock == source.ByRowNumber || f.tap.Needs == ingest.Recent):
		// Ingest has yet to finish those stamps.
		return c.gather(f, false)
	}
	return f
}

func (c *compiler) union(n *plan.Union, d demand) *flow {
	f := &flow{stage: &dataflow.Stage{Shards: c.shardsFor(d.keys)}, line: &Line{Title: "Union"}, shardedBy: d.keys}
	f.columns = d.columns.With(d.keys...).Sorted()
	f.stage.Input = types(f.columns)
	var parts []*flow
	for i, input := range n.Inputs() {
		own := column.Select(n.Sources[i], positions(n.Columns, f.columns))
		part := d.of(plan.SetOf(own...))
		part.keys = column.Select(n.Sources[i], positions(n.Columns, d.keys))
		parts = append(parts, c.arrange(c.build(input, part), own))
		if f.timeless = f.timeless || parts[i].timeless; !parts[i].monotonic() {
			f.removal = aggregate.Anytime
		}
	}
	for i, part := range parts {
		edge, line := c.close(part, column.Select(n.Sources[i], positions(n.Columns, d.keys)), f.timeless)
		f.stage.Inputs, f.line.Inputs = append(f.stage.Inputs, edge), append(f.line.Inputs, line)
	}
	return f
}

func (c *compiler) repeat(n *plan.Repeat, d demand) *flow {
	f := c.build(n.Input(), d.of(d.columns.With(n.Times)))
	f.sequenced, f.nettedOn = false, nil
	return f.add(operator.Repeat{Column: slices.Index(f.columns, n.Times)}, f.columns, Line{Title: "Repeat each row by " + n.Times.Name})
}

func (c *compiler) unnest(n *plan.Unnest, d demand) *flow {
	f := c.build(n.Input(), d.of(d.columns.With(n.Array)))
	kept := f.among(d.columns)
	f.nettedOn = nil
	spec := operator.Unnest{Column: slices.Index(f.columns, n.Array), Keep: f.positions(kept), Outer: n.Outer}
	return f.add(spec, append(kept, n.Element, n.Number), Line{Title: "Unnest " + n.Array.Name})
}
