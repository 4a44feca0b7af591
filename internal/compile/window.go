package compile

import (
	"fmt"
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
)

func (c *compiler) rangeWindow(n *plan.Range, d demand) *flow {
	f := c.settle(c.narrow(c.build(n.Input(), d.always(d.columns)), d.columns), d)
	return c.expire(f, n, "rows")
}

// expire makes the rows of a flow leave as a window's do.
func (c *compiler) expire(f *flow, n *plan.Range, what string) *flow {
	size := c.duration(n.Size)
	spec := operator.Range{Size: n.Size, Stop: n.Clock.Stop}
	if n.Local != nil {
		spec.Expiry = func(born column.Time) column.Time { return n.Local.Expiry(born, n.Size) }
	}
	f.add(spec, f.columns, Line{Title: "Window RANGE " + size, State: what + " of the last " + size})
	f.period = nil
	return f.becomes(aggregate.InOrder)
}

func (c *compiler) rowsWindow(n *plan.Rows, d demand) *flow {
	input := d.always(d.columns.With(n.Partition...))
	input.keys = n.Partition
	f := c.sequence(c.colocate(c.narrow(c.build(n.Input(), input), input.columns), n.Partition))
	line := Line{Title: fmt.Sprintf("Window ROWS %d", n.Size), State: rowCount(n.Size + n.Slide - 1)}
	if n.Size == 0 {
		line.Title = "Window ROWS UNBOUNDED"
	}
	if n.Slide > 1 {
		line.Title += fmt.Sprintf(" SLIDE %d", n.Slide)
	}
	if len(n.Partition) > 0 {
		line.Title, line.State, line.Unbounded = line.Title+" by "+list(n.Partition), line.State+" for each key", true
	}
	f.add(operator.Rows{Partition: f.positions(n.Partition), Size: n.Size, Slide: n.Slide}, f.columns, line)
	switch f.period = nil; {
	case n.Size == 0:
		return f
	case len(n.Partition) == 0:
		return f.becomes(aggregate.InOrder)
	}
	return f.becomes(aggregate.Anytime)
}

// sequence gives the rows of each instant of a stream an order that never varies, if the input did not.
func (c *compiler) sequence(f *flow) *flow {
	if !f.sequenced {
		f.add(operator.Net{Netted: true}, f.columns, Line{Title: "Sort each instant", State: "one instant's rows"}).sequenced = true
	}
	return f
}

// sampled returns the demand for a relation at the last ticks of a period.
func sampled(d demand, period *plan.Period, clock *plan.Clock) demand {
	seen := period.LastTick
	if outer := d.seen; outer != nil {
		seen = func(t column.Time) column.Time { return outer(period.After(t)) - 1 }
	}
	return demand{columns: d.columns, keys: d.keys, when: observation{period: period, clock: clock}, seen: seen}
}

func (c *compiler) every(n *plan.Every, d demand) *flow {
	d = sampled(d, &n.Period, n.Clock)
	f := c.build(n.Input(), d)
	if f.period == nil || *f.period != n.Period {
		f = c.coalesce(f, d)
	}
	return c.shift(f, d)
}

// shift moves the rows of a period's last ticks to its boundaries.
func (c *compiler) shift(f *flow, d demand) *flow {
	if f.period = nil; f.removal == aggregate.InOrder {
		f.removal = aggregate.Anytime
	}
	return f.add(operator.Shift{From: d.when.schedule()}, f.columns, Line{})
}

// coalesce holds a flow's changes back to the observed instants, where those that undo each other are gone.
func (c *compiler) coalesce(f *flow, d demand) *flow {
	f = c.settle(c.narrow(f, d.columns), d)
	spec := operator.Tally{Grouping: operator.Grouping{Keys: f.positions(f.columns), Removal: f.removal}, When: d.when.schedule(), Bag: true}
	f.add(spec, f.columns, Line{Title: "Net changes " + c.describe(d.when), State: "the rows that changed", Unbounded: d.when.atEnd && f.monotonic()})
	if f.monotonic() || d.when.atEnd {
		f.becomes(aggregate.Never)
	} else {
		f.becomes(aggregate.Anytime)
	}
	// A row is always taken back in the shard that gave it, but an equal one may come in another.
	if d.columns.HasAll(f.shardedBy) {
		f.nettedOn = append([]plan.Column{}, f.columns...)
	}
	f.period, f.timeless = d.when.period, d.when.atEnd
	return f
}

func (c *compiler) earlier(n *plan.Earlier, d demand) *flow {
	f := c.settle(c.build(n.Input(), demand{columns: d.columns, keys: d.keys}), d)
	return f.add(operator.Shift{Back: n.By}, f.columns, Line{})
}

func (c *compiler) changes(n *plan.Changes, d demand) *flow {
	input := demand{columns: plan.SetOf(n.Columns...)}
	f := c.arrange(c.build(n.Input(), input), input.columns.Sorted())
	f = c.colocate(f, f.columns)
	spec := operator.Net{Gives: operator.Insertions, Netted: f.monotonic() || f.nettedOn != nil && input.columns.HasAll(f.nettedOn)}
	line := Line{Title: "ISTREAM", State: "one instant's rows"}
	if n.Removals {
		spec.Gives, line.Title = operator.Removals, "DSTREAM"
	}
	return f.add(spec, f.columns, line).becomes(aggregate.Never)
}

func (c *compiler) alert(n *plan.Alert, d demand) *flow {
	input := demand{columns: d.columns.With(n.Keys...), keys: n.Keys}
	f := c.colocate(c.narrow(c.build(n.Input(), input), input.columns), n.Keys)
	line := Line{Title: "Alert", State: "a record for each episode"}
	if len(n.Keys) > 0 {
		line.Title += " by " + list(n.Keys)
	}
	if f.period = nil; n.For > 0 {
		line.Title += " after " + c.duration(n.For)
	}
	spec := operator.Alert{Keys: f.positions(n.Keys), For: n.For, Stop: n.Clock.Stop}
	return f.add(spec, append(slices.Clip(f.columns), n.State, n.Since), line).becomes(aggregate.Never)
}

func (c *compiler) session(n *plan.Session, d demand) *flow {
	input := demand{columns: d.columns.With(n.Partition...), keys: n.Partition}
	f := c.colocate(c.narrow(c.build(n.Input(), input), input.columns), n.Partition)
	return f.add(operator.Session{Partition: f.positions(n.Partition), Gap: n.Gap}, append(slices.Clip(f.columns), n.Start, n.End),
		Line{Title: c.sessionTitle(n), State: "the rows of open sessions"}).becomes(aggregate.Never)
}

func (c *compiler) sessionTitle(n *plan.Session) string {
	if len(n.Partition) == 0 {
		return "Sessions with a gap of " + c.duration(n.Gap)
	}
	return "Sessions by " + list(n.Partition) + " with a gap of " + c.duration(n.Gap)
}

func (c *compiler) lifetime(n *plan.Lifetime, d demand) *flow {
	input := demand{columns: d.columns, keys: d.keys}
	for _, b := range slices.Concat(n.Since, n.Through) {
		input.columns = input.columns.With(b.Column)
	}
	f := c.settle(c.narrow(c.build(n.Input(), input), input.columns), d)
	bounds := func(all []plan.Bound) (placed []operator.Bound) {
		for _, b := range all {
			placed = append(placed, operator.Bound{Column: slices.Index(f.columns, b.Column), Offset: b.Offset})
		}
		return placed
	}
	spec := operator.Lifetime{From: bounds(n.Since), Through: bounds(n.Through), Stop: n.Clock.Stop}
	if f.add(spec, f.columns, Line{Title: "Window by now()", State: "rows until they come and go"}); !f.monotonic() {
		f.add(operator.Net{}, f.columns, Line{})
	}
	if f.period = nil; f.monotonic() && len(n.Through) == 0 {
		return f.becomes(aggregate.Never)
	}
	return f.becomes(aggregate.Anytime)
}
