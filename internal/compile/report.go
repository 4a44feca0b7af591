package compile

import (
	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
)

// report builds RSTREAM. Where it can, the operator that has the relation's contents anyway gives them out.
func (c *compiler) report(n *plan.Report, d demand) *flow {
	return c.reported(n.Input(), demand{columns: d.columns, keys: d.keys}, func(node plan.Node, d demand) *flow {
		every, ok := node.(*plan.Every)
		if !ok || len(n.Periods) != 1 || n.Periods[0] != every.Period {
			return c.reportContents(n, node, d)
		}
		// The contents at a boundary are what the input held a tick before.
		return c.reported(every.Input(), d, func(node plan.Node, d demand) *flow {
			d = sampled(d, &every.Period, every.Clock)
			f := c.reportPeriodic(node, d).becomes(aggregate.Never)
			f.reported = true
			return c.shift(f, d)
		})
	})
}

// reported builds the reports of n. Give builds them for what is under the filters and computations that come after.
func (c *compiler) reported(n plan.Node, d demand, give builder) *flow {
	below := func(n plan.Node, d demand) *flow { return c.reported(n, d, give) }
	if _, after := afterReport(n); after {
		if filter, ok := n.(*plan.Filter); ok {
			return c.filter(filter, d, below)
		}
		return c.compute(n.(*plan.Compute), d, below)
	}
	return give(n, d)
}

// afterReport reports whether n is a filter or computation that had better come after a report: because it reads now(),
// which a relation only has when it is reported, or because an aggregate below can then do the reporting.
// Gains says that it is one of those, or such an aggregate.
func afterReport(n plan.Node) (gains, after bool) {
	var exprs []expr.Expr
	switch n := n.(type) {
	case *plan.Aggregate, *plan.Every:
		return true, false
	case *plan.Filter:
		exprs = []expr.Expr{n.Condition}
	case *plan.Compute:
		exprs = plan.Exprs(n.Defs)
	default:
		return false, false
	}
	// What reads the instant at which a row came must do so then.
	if after = plan.ReadsNow(exprs...); !plan.ReadsClock(exprs...) {
		after, _ = afterReport(n.Inputs()[0])
	}
	return after, after
}

func (c *compiler) reportPeriodic(node plan.Node, d demand) *flow {
	when := c.describe(d.when)
	n, ok := node.(*plan.Aggregate)
	if stream := tiled(node, d); stream != nil {
		f := c.settle(c.narrow(c.build(stream, d.always(d.columns)), d.columns), d).unorderedWithin(*d.when.period)
		spec := operator.Tally{Grouping: operator.Grouping{Keys: f.positions(f.columns)}, When: d.when.schedule(), Bag: true, Late: operator.DropLate}
		return f.add(spec, f.columns, Line{Title: "RSTREAM " + when, State: "one window's rows"})
	} else if !ok {
		f := c.settle(c.narrow(c.build(node, d), d.columns), d)
		return f.add(bag(f, d.when.schedule()), f.columns, bagLine(node, when))
	}
	g := groupingOf(n, d)
	if stream := tiled(n.Input(), d); stream != nil {
		f := c.grouped(stream, g, d.always(nil)).unorderedWithin(*d.when.period)
		return f.add(operator.Tally{Grouping: c.spec(g, f), When: d.when.schedule(), Late: operator.DropLate}, g.columns(), g.line(f, when, true))
	}
	f, g := c.aggregateInput(n, g, d)
	return f.add(operator.Report{Grouping: c.spec(g, f), When: d.when.schedule()}, g.columns(), g.line(f, when, false))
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

func bagLine(n plan.Node, when string) Line {
	return Line{Title: "RSTREAM " + when, State: "the relation's rows", Unbounded: grows(n)}
}

// reportContents keeps a copy of a relation, and gives it out at the report's own instants.
func (c *compiler) reportContents(n *plan.Report, node plan.Node, d demand) *flow {
	d = demand{columns: d.columns, keys: d.keys}
	f := c.narrow(c.build(node, d), d.columns)
	when := operator.Schedule{Stop: n.Clock.Stop}
	if len(n.Periods) > 0 {
		when.Next = func(t column.Time) column.Time { return plan.NextBoundary(n.Periods, t) }
		f = c.settle(f, d)
		f.add(bag(f, when), f.columns, bagLine(node, "at each boundary"))
	} else {
		ticks := c.arrange(c.build(n.Inputs()[1], demand{}), nil)
		line := bagLine(node, "at each arrival")
		if f, line.Inputs = c.pair(f, ticks, f.columns, nil); !f.monotonic() {
			f.removal = aggregate.Anytime
		}
		f.add(bag(f, when), f.columns, line)
	}
	f.period = nil
	f.becomes(aggregate.Never).reported = true
	return f
}
