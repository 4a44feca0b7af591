package compile

import (
	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
)

// report builds RSTREAM. Where it can, the operator that has the relation's contents anyway gives them out.
func (c *compiler) report(n *plan.Report, d demand) *flow {
	var contents builder
	contents = func(node plan.Node, d demand) *flow {
		switch node := node.(type) {
		case *plan.Filter:
			if c.worthRaising(node) {
				return c.filter(node, d, contents)
			}
		case *plan.Compute:
			if c.worthRaising(node) {
				return c.compute(node, d, contents)
			}
		case *plan.Every:
			if len(n.Periods) == 1 && n.Periods[0] == node.Period {
				return c.periodic(node, d)
			}
		}
		return c.reportContents(n, node, d)
	}
	return contents(n.Input(), demand{columns: d.columns, keys: d.keys})
}

// worthRaising reports whether a filter or computation had better come after the report: because it reads the clock,
// or because that lets an aggregate do the reporting.
func (c *compiler) worthRaising(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Filter:
		return plan.ReadsClock(n.Condition) || c.worthRaising(n.Input())
	case *plan.Compute:
		return plan.ReadsClock(plan.Exprs(n.Defs)...) && c.Of(n.Input()).Pattern != plan.Monotonic || c.worthRaising(n.Input())
	case *plan.Aggregate, *plan.Every:
		return true
	}
	return false
}

// periodic gives the contents of a relation at each boundary, from what its input holds a tick before.
func (c *compiler) periodic(every *plan.Every, d demand) *flow {
	var contents builder
	contents = func(node plan.Node, d demand) *flow {
		switch node := node.(type) {
		case *plan.Filter:
			if c.overAggregate(node) {
				return c.filter(node, d, contents)
			}
		case *plan.Compute:
			if c.overAggregate(node) {
				return c.compute(node, d, contents)
			}
		}
		d = sampled(d, &every.Period, every.Clock)
		f := c.reportPeriodic(node, d).becomes(aggregate.Never)
		f.reported = true
		return c.shift(f, d)
	}
	return contents(every.Input(), d)
}

// overAggregate reports whether a filter or computation had better come after a periodic report: because an aggregate
// can then do the reporting, or because it reads the clock, which a relation can only do when it is reported.
func (c *compiler) overAggregate(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Filter:
		return plan.ReadsClock(n.Condition) || c.overAggregate(n.Input())
	case *plan.Compute:
		if plan.ReadsClock(plan.Exprs(n.Defs)...) {
			return c.Of(n).Pattern != plan.Monotonic
		}
		return c.overAggregate(n.Input())
	}
	_, is := n.(*plan.Aggregate)
	return is
}

func (c *compiler) reportPeriodic(node plan.Node, d demand) *flow {
	when := func() string { return c.describe(d.when) } // its unit is known once the input is built
	n, ok := node.(*plan.Aggregate)
	if stream := tiled(node, d); stream != nil {
		f := c.settle(c.narrow(c.build(stream, d.always(d.columns)), d.columns), d)
		spec := operator.Tally{Grouping: operator.Grouping{Keys: f.positions(f.columns)}, When: d.when.schedule(), Bag: true, Late: operator.DropLate}
		return f.add(spec, f.columns, Line{Title: "RSTREAM " + when(), State: "one window's rows"})
	} else if !ok {
		f := c.settle(c.narrow(c.build(node, d), d.columns), d)
		return f.add(bag(f, d.when.schedule()), f.columns, bagLine(f, when()))
	}
	g := groupingOf(n, d)
	if stream := tiled(n.Input(), d); stream != nil {
		f := c.grouped(stream, g, d.always(nil))
		return f.add(operator.Tally{Grouping: c.spec(g, f), When: d.when.schedule(), Late: operator.DropLate}, g.columns(), g.line(f, when(), true))
	}
	f, g := c.aggregateInput(n, g, d)
	return f.add(operator.Report{Grouping: c.spec(g, f), When: d.when.schedule()}, g.columns(), g.line(f, when(), false))
}

// tiled returns the stream under n if n is a window as long as the observed period. Such windows tile time, so each
// starts empty and nothing is ever taken back.
func tiled(n plan.Node, d demand) plan.Node {
	if window, ok := n.(*plan.Range); ok && window.Size == d.when.period.Every && (window.Local == nil) == (d.when.period.Zone == nil) {
		return window.Input()
	}
	return nil
}

func bag(f *flow, when operator.Schedule) operator.Report {
	return operator.Report{Grouping: operator.Grouping{Keys: f.positions(f.columns), Removal: f.removal}, When: when, Bag: true}
}

func bagLine(f *flow, when string) Line {
	return Line{Title: "RSTREAM " + when, State: "the relation's rows", Unbounded: f.monotonic}
}

// reportContents keeps a copy of a relation, and gives it out at the report's own instants.
func (c *compiler) reportContents(n *plan.Report, node plan.Node, d demand) *flow {
	d = demand{columns: d.columns, keys: d.keys}
	f := c.narrow(c.build(node, d), d.columns)
	when := operator.Schedule{Stop: n.Clock.Stop}
	if len(n.Periods) > 0 {
		when.Next = func(t column.Time) column.Time { return plan.NextBoundary(n.Periods, t) }
		f = c.settle(f, d)
		f.add(bag(f, when), f.columns, bagLine(f, "at each boundary"))
	} else {
		ticks := c.arrange(c.build(n.Inputs()[1], demand{}), nil)
		line := bagLine(f, "at each arrival")
		if f, line.Inputs = c.pair(f, ticks, f.columns, nil); !f.monotonic {
			f.removal = aggregate.Anytime
		}
		f.add(bag(f, when), f.columns, line)
	}
	f.period = nil
	f.becomes(aggregate.Never).reported = true
	return f
}
