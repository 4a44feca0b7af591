// Package compile turns a logical plan into stages of operators.
//
// It works from the top down, telling each node what is wanted of it: which columns, at which instants, and by which
// keys it had best be sharded. So unused columns are never decoded, and instants that nobody looks at are never computed.
package compile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/dataflow"
	"github.com/weir-dsms/weir/internal/ingest"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/source"
)

// A Delivery is the form in which a query's result is handed over.
type Delivery int

// The deliveries.
const (
	// Changes are each instant's net changes, in time order, removals first.
	Changes Delivery = iota
	// AsRead are a stream's rows, in time order or, if they need none, in the order of the input.
	AsRead
	// InTimeOrder is like AsRead, but puts the rows of regular files in time order if they have times.
	InTimeOrder
	// Final is what the relation holds when the clock stops.
	Final
)

// A Target is a query and where its result goes.
type Target struct {
	Node     plan.Node
	Columns  []plan.Column
	Order    []plan.SortKey
	TimeType column.Type
	Delivery
	// Sink takes batches that have Columns first. If it is nil they are computed and discarded.
	Sink operator.Operator
	// Alone says that nothing else runs with it, so the run can end as soon as its result is complete.
	Alone bool
	// Label names the sink in EXPLAIN.
	Label string
}

// A Query is a compiled target.
type Query struct {
	Taps ingest.Query
	// Plan is what EXPLAIN shows.
	Plan *Line
}

// ErrClockInRelation reports a use of now() that would change the result at every tick.
var ErrClockInRelation = errors.New("now() would make this result change at every instant")

// A compiler adds the stages of one query to a graph.
type compiler struct {
	*plan.Analysis
	graph    *dataflow.Graph
	shards   int
	taps     ingest.Query
	timeType column.Type
	err      error
}

// A demand is what is wanted of a node.
type demand struct {
	columns plan.Set
	when    observation
	// stamps asks a scan for each row's instant, even if they are only looked at in the end.
	stamps bool
	// keys are the columns that the rows will be sharded by, or none.
	keys []plan.Column
	// outermost says that the rows go straight to the sink of a query that runs alone.
	outermost bool
	// seen gives the first instant at which a row at t shows in the query's result. Nil means at once.
	seen func(t column.Time) column.Time
}

// An observation is the instants at which a result must be right. At any others it may be out of date.
type observation struct {
	// period, if not nil, has the last tick before each of its boundaries observed.
	period *plan.Period
	clock  *plan.Clock
	atEnd  bool
}

func (o observation) schedule() operator.Schedule {
	switch {
	case o.atEnd:
		return operator.AtEnd
	case o.period == nil:
		return operator.Schedule{}
	}
	// The last tick before the stop is the last one that is shown.
	return operator.Schedule{Next: o.period.LastTick, Stop: func(last column.Time) column.Time { return o.clock.Stop(last) - 1 }}
}

// of returns the demand for other columns at the same instants.
func (d demand) of(columns plan.Set) demand {
	d.columns, d.outermost = columns, false
	return d
}

// always returns the demand for some columns at every instant.
func (d demand) always(columns plan.Set) demand {
	return demand{columns: columns, keys: d.keys, seen: d.seen}
}

// Compile adds a target's stages to g. Keyed operators get the given number of shards.
func Compile(g *dataflow.Graph, a *plan.Analysis, t Target, shards int) (*Query, error) {
	c := &compiler{Analysis: a, graph: g, shards: shards, timeType: t.TimeType}
	n := a.Rewrite(t.Node)
	d := demand{columns: plan.SetOf(t.Columns...).With(plan.Sorted(t.Order)...), outermost: t.Alone && len(t.Order) == 0}
	scan := c.onlyScan(n)
	sorted := t.Delivery == InTimeOrder && scan != nil && !scan.Source.Live && scan.Timing.Clock == source.ByColumn && scan.Timing.Problem == nil
	if d.when.atEnd = t.Delivery == Final || t.Delivery != Changes && scan != nil && !sorted; d.when.atEnd {
		d.seen = operator.AtEnd.Next
	}
	f := c.build(n, d)
	for _, tap := range c.taps {
		if sorted && tap.Needs == ingest.Order && tap.Timing.Lateness != source.Unbounded {
			tap.Needs = ingest.Stamps // with no heartbeats no row is late, and all are sorted at the end
		}
	}
	if t.Delivery == Final && !f.monotonic() {
		f = c.coalesce(f, d)
	}
	if t.Delivery == Final && !f.timeless {
		f = c.gather(f, true)
	}
	// Shards are merged for the sake of one writer, or of an order.
	if t.Sink != nil || len(t.Order) > 0 || f.tap != nil {
		f = c.gather(f, f.timeless)
	}
	f = c.present(f, t)
	if t.Delivery == Final && len(t.Order) > 0 && c.Of(n).Stream() {
		f.line.State, f.line.Unbounded = "all the rows", true
	}
	f.stage.Sink = cmp.Or(t.Sink, operator.Discard)
	g.Stages = append(g.Stages, f.stage)
	c.shareClock()
	return &Query{Taps: c.taps, Plan: &Line{Title: t.Label, Inputs: []*Line{f.line}}}, c.err
}

// present puts each instant's rows in an order that depends on nothing but the result.
// Rows that are discarded have no order, so they are only netted.
func (c *compiler) present(f *flow, t Target) *flow {
	shown := slices.Concat(t.Columns, plan.Sorted(t.Order))
	netted := f.monotonic() || f.nettedOn != nil && plan.SetOf(t.Columns...).HasAll(f.nettedOn)
	if f = c.arrange(f, shown); len(t.Order) == 0 && (f.sequenced || netted && t.Sink == nil) {
		return f
	}
	net := operator.Net{Netted: netted, Piecemeal: f.monotonic() && len(t.Order) == 0}
	for i, key := range t.Order {
		net.Order = append(net.Order, order.Key{Column: len(t.Columns) + i, Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return f.add(net, shown, Line{Title: "Sort each instant" + listOrder(" by ", t.Order), State: "one instant's rows"})
}

// shareClock makes every stream count towards the clock's stop, if any operator looks at the clock.
func (c *compiler) shareClock() {
	if !slices.ContainsFunc(c.taps, func(t *ingest.Tap) bool { return t.Needs >= ingest.Recent }) {
		return
	}
	for _, t := range c.taps {
		if t.Timing != nil && t.Timing.Problem == nil {
			t.Needs = max(t.Needs, ingest.Stamps)
		}
	}
}

// build returns a flow of n's changes that has at least the columns demanded.
func (c *compiler) build(n plan.Node, d demand) *flow {
	p := c.Of(n)
	if d.columns = d.columns.Within(p.Columns); !p.Columns.HasAll(d.keys) {
		d.keys = nil
	}
	if p.Static && !d.when.atEnd {
		return c.begin(n, d, p.Clock.Start)
	}
	f := c.buildNode(n, d)
	if p.Static {
		f.line.Unbounded = false
	}
	if f.line.Pattern == "" {
		f.line.Pattern = p.Pattern.String()
	}
	return f
}

func (c *compiler) buildNode(n plan.Node, d demand) *flow {
	switch n := n.(type) {
	case *plan.Scan:
		return c.scan(n, d)
	case *plan.Values:
		return c.values(n)
	case *plan.Filter:
		return c.filter(n, d, c.build)
	case *plan.Compute:
		return c.compute(n, d, c.build)
	case *plan.Range:
		return c.rangeWindow(n, d)
	case *plan.Rows:
		return c.rowsWindow(n, d)
	case *plan.Every:
		return c.every(n, d)
	case *plan.Earlier:
		return c.earlier(n, d)
	case *plan.Aggregate:
		return c.aggregate(n, d)
	case *plan.Default:
		return c.orDefault(n, d)
	case *plan.Changes:
		return c.changes(n, d)
	case *plan.Report:
		return c.report(n, d)
	case *plan.Alert:
		return c.alert(n, d)
	case *plan.Union:
		return c.union(n, d)
	case *plan.Join:
		return c.join(n, d)
	case *plan.Top:
		return c.top(n, d)
	case *plan.Over:
		return c.over(n, d)
	case *plan.Session:
		return c.session(n, d)
	case *plan.Lifetime:
		return c.lifetime(n, d)
	case *plan.Repeat:
		return c.repeat(n, d)
	case *plan.Unnest:
		return c.unnest(n, d)
	}
	panic(fmt.Sprintf("compile: unknown node %T", n))
}

// onlyScan returns the stream that n reads, if n gives each of its rows as it comes, whatever came before.
func (c *compiler) onlyScan(n plan.Node) *plan.Scan {
	switch n := n.(type) {
	case *plan.Scan:
		if n.Timing != nil {
			return n
		}
	case *plan.Filter:
		if !plan.ReadsClock(n.Condition) {
			return c.onlyScan(n.Input())
		}
	case *plan.Compute, *plan.Unnest:
		return c.onlyScan(n.Inputs()[0])
	case *plan.Top:
		if n.TakesFirst(c.Of(n.Input())) {
			return c.onlyScan(n.Input())
		}
	case *plan.Join:
		if n.Kind != operator.FullOuter && c.Of(n.Inputs()[1]).Static {
			return c.onlyScan(n.Input())
		}
	}
	return nil
}
