package compile

import (
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
)

// A grouping is an aggregate with only the calls that are wanted.
type grouping struct {
	keys  []plan.Column
	calls []plan.Call
}

func groupingOf(n *plan.Aggregate, d demand) grouping {
	return grouping{n.Keys, slices.DeleteFunc(slices.Clone(n.Calls), func(call plan.Call) bool { return !d.columns[call.As] })}
}

func (g grouping) columns() []plan.Column {
	columns := slices.Clone(g.keys)
	for _, call := range g.calls {
		columns = append(columns, call.As)
	}
	return columns
}

func (g grouping) holistic() bool {
	return slices.ContainsFunc(g.calls, func(call plan.Call) bool { return call.Holistic() })
}

func (g grouping) String() string {
	var texts []string
	for _, call := range g.calls {
		texts = append(texts, call.Text)
	}
	switch {
	case len(texts) == 0:
		return "Distinct " + list(g.keys)
	case len(g.keys) == 0:
		return "Aggregate " + strings.Join(texts, ", ")
	}
	return "Aggregate " + strings.Join(texts, ", ") + " by " + list(g.keys)
}

// line describes a step that computes g over f. Forgets says that it lets go of its groups now and then.
func (g grouping) line(f *flow, when string, forgets bool) Line {
	line := Line{Title: strings.TrimSpace(g.String() + " " + when), State: "a record for each group"}
	if len(g.keys) == 0 {
		line.State = "one record"
	}
	keeps := slices.ContainsFunc(g.calls, func(call plan.Call) bool { return call.KeepsValues(f.removal) })
	if keeps {
		line.State += ", with its values"
	}
	line.Unbounded = f.monotonic() && !forgets && (keeps || len(g.keys) > 0)
	return line
}

// demandOf returns what g needs of its input.
func (c *compiler) demandOf(g grouping, d demand) demand {
	columns := plan.SetOf(g.keys...)
	for _, call := range g.calls {
		columns = columns.With(c.Columns.All(call.Reads())...)
	}
	d = d.of(columns)
	d.keys = g.keys
	return d
}

// grouped builds the input of g, with each group in one shard.
func (c *compiler) grouped(input plan.Node, g grouping, d demand) *flow {
	d = c.demandOf(g, d)
	return c.colocate(c.narrow(c.build(input, d), d.columns), g.keys)
}

func (c *compiler) spec(g grouping, f *flow) operator.Grouping {
	spec := operator.Grouping{Keys: f.positions(g.keys), Removal: f.removal}
	for _, call := range g.calls {
		spec.Calls = append(spec.Calls, call.Remap(c.finder(f)))
	}
	return spec
}

func (c *compiler) aggregate(n *plan.Aggregate, d demand) *flow {
	g, input := groupingOf(n, d), c.Of(n.Input())
	if f := c.summedSessions(n, g, d); f != nil {
		return f
	}
	switch {
	case input.FixInstant(n.Keys) && (!d.when.atEnd || c.onlyScan(n.Input()) == nil) || n.WholeSessions() != nil:
		return c.withinInstants(n, g, d)
	case d.when.atEnd:
		f := c.grouped(n.Input(), g, d)
		f.add(operator.Tally{Grouping: c.spec(g, f), When: operator.AtEnd}, g.columns(), g.line(f, c.describe(d.when), false))
		f.timeless = true
		return f.becomes(aggregate.Never)
	}
	var epoch func(column.Time) column.Time
	if i := slices.IndexFunc(n.Keys, func(key plan.Column) bool { return input.Buckets[key] != nil }); i >= 0 {
		epoch = epochOf(input.Buckets[n.Keys[i]])
		d.seen = earliest(d.seen, epoch)
	}
	f, g := c.aggregateInput(n, g, d)
	spec := operator.Aggregate{Grouping: c.spec(g, f), When: d.when.schedule(), Epoch: epoch}
	line := g.line(f, c.describe(d.when), epoch != nil)
	if epoch != nil {
		line.State += " until its time is over"
	}
	f.add(spec, g.columns(), line)
	if f.monotonic() && len(g.calls) == 0 {
		f.becomes(aggregate.Never)
	} else {
		f.becomes(aggregate.Anytime)
	}
	f.nettedOn, f.period = append([]plan.Column{}, f.columns...), d.when.period
	return f
}

// withinInstants builds an aggregate whose groups each have all their rows at one instant.
func (c *compiler) withinInstants(n *plan.Aggregate, g grouping, d demand) *flow {
	f := c.grouped(n.Input(), g, demand{})
	f.period = nil
	spec := operator.Tally{Grouping: c.spec(g, f), Late: operator.DropLate}
	return f.add(spec, g.columns(), g.line(f, "within each instant", true)).becomes(aggregate.Never)
}

// summedSessions builds an aggregate of whole sessions that keeps none of their rows, or returns nil if n is not one.
func (c *compiler) summedSessions(n *plan.Aggregate, g grouping, d demand) *flow {
	s := n.WholeSessions()
	if s == nil || n.FiltersSessions() || g.holistic() || !plan.SetOf(s.Partition...).With(s.Start, s.End).HasAll(g.keys) {
		return nil
	}
	g.keys = s.Partition
	if !c.Of(s.Input()).Columns.HasAll(c.demandOf(g, d).columns.Sorted()) {
		return nil
	}
	f := c.grouped(s.Input(), g, demand{})
	spec := operator.Session{Partition: f.positions(g.keys), Gap: s.Gap, Summed: true, Calls: c.spec(g, f).Calls}
	line := Line{Title: g.String() + " over " + c.sessionTitle(s), State: "a record for each open session"}
	f.period = nil
	return f.add(spec, append(g.columns(), s.Start, s.End), line).becomes(aggregate.Never)
}

// earliest returns the earlier of two ways to say when a row is seen.
func earliest(a, b func(column.Time) column.Time) func(column.Time) column.Time {
	if a == nil {
		return nil
	}
	return func(t column.Time) column.Time { return min(a(t), b(t)) }
}

// aggregateInput builds the input of an aggregate, and returns the grouping that finishes it.
//
// A time window that is only looked at now and then need not keep its rows. Time is cut into slices wherever a window
// starts or ends, each slice's rows are tallied into partial results, and those pass through the window in their place.
func (c *compiler) aggregateInput(n *plan.Aggregate, g grouping, d demand) (*flow, grouping) {
	window, ok := n.Input().(*plan.Range)
	if !ok || d.when.period == nil || d.when.period.Zone != nil || window.Local != nil || g.holistic() {
		return c.grouped(n.Input(), g, d), g
	}
	partial, merge := grouping{keys: g.keys}, grouping{keys: g.keys}
	for _, call := range g.calls {
		first, _ := call.Split(0)
		results := c.Columns.New(call.Text, first.Type)
		_, second := call.Split(results.Index)
		partial.calls = append(partial.calls, plan.Call{Call: first, As: results, Text: call.Text})
		merge.calls = append(merge.calls, plan.Call{Call: second, As: call.As, Text: "merged " + call.Text})
	}
	ends, starts := *d.when.period, *d.when.period
	starts.Offset -= window.Size
	slices := d.when.schedule()
	slices.Next = func(t column.Time) column.Time { return min(ends.LastTick(t), starts.LastTick(t)) }
	f := c.grouped(window.Input(), g, d.always(nil)).unorderedWithin(starts, ends)
	f.add(operator.Tally{Grouping: c.spec(partial, f), When: slices, Late: operator.SplitLate}, partial.columns(), partial.line(f, "in each slice", true))
	return c.expire(f, window, "slices"), merge
}

func (c *compiler) orDefault(n *plan.Default, d demand) *flow {
	f := c.narrow(c.build(n.Input(), d), d.columns)
	f = c.gather(f, f.timeless)
	spec := operator.Default{Row: column.Select(n.Row, positions(n.Columns, f.columns))}
	if f.timeless {
		return f.add(spec, f.columns, Line{})
	}
	spec.From, f.period = n.Clock.Start, nil
	return f.add(spec, f.columns, Line{}).becomes(aggregate.Anytime)
}

// finder returns a function from a column's number to its place in f's batches.
func (c *compiler) finder(f *flow) func(int) int {
	return func(number int) int { return slices.Index(f.columns, c.Columns.Numbered(number)) }
}
