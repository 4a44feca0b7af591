package compile

import (
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/dataflow"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/ingest"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/source"
)

// A flow is the open end of a tap or a stage, with what is known of the changes that come out of it.
type flow struct {
	tap     *ingest.Tap
	stage   *dataflow.Stage
	columns []plan.Column
	line    *Line

	// shardedBy has the columns that pick a row's shard. It is set even if there is only one shard, so that no choice
	// that shows in a result depends on how many there are.
	shardedBy []plan.Column
	// timeless says that the rows' times mean nothing, because only the end is observed.
	timeless bool
	// removal says how rows are taken back.
	removal aggregate.Removal
	// sequenced says that in each shard the rows of an instant are single copies in an order that never varies.
	sequenced bool
	// nettedOn, if not nil, has columns such that no values of them both come and go in one instant.
	nettedOn []plan.Column
	// reported says that the rows are a relation's contents at their instants, so that now() is their time.
	reported bool
	// entrance is the edge by which the rows have come from a source, if they have passed no step since.
	entrance *dataflow.Edge
	// period, if not nil, is the one at whose last ticks alone rows come.
	period *plan.Period
}

func (f *flow) chain() *dataflow.Chain {
	if f.tap != nil {
		return &f.tap.Chain
	}
	return &f.stage.Chain
}

func (f *flow) shards() int {
	if f.tap != nil {
		return 1
	}
	return f.stage.Shards
}

func (f *flow) monotonic() bool { return f.removal == aggregate.Never }

func (f *flow) sharded() bool { return len(f.shardedBy) > 0 }

// add appends a step that gives the given columns.
func (f *flow) add(spec operator.Spec, columns []plan.Column, line Line) *flow {
	step := &dataflow.Step{Spec: spec, Output: types(columns)}
	chain := f.chain()
	chain.Steps, f.columns, f.entrance = append(chain.Steps, step), columns, nil
	if line.Title != "" {
		if line.Stats = &step.Stats; line.Inputs == nil {
			line.Inputs = f.line.asInputs()
		}
		f.line = &line
	}
	return f
}

// unorderedWithin spares sorting a source's rows between the boundaries of some periods, for a step that is about to
// tally them.
func (f *flow) unorderedWithin(periods ...plan.Period) *flow {
	if f.entrance == nil || slices.ContainsFunc(periods, func(p plan.Period) bool { return p.Zone != nil }) {
		return f
	}
	f.entrance.Period = func(t column.Time) (first, last column.Time) {
		first, last = column.Dawn, column.Never
		for _, p := range periods {
			first, last = max(first, p.FirstTick(t)), min(last, p.LastTick(t))
		}
		return first, last
	}
	return f
}

// becomes records how the rows of a step that makes its own leave.
func (f *flow) becomes(removal aggregate.Removal) *flow {
	f.removal, f.sequenced, f.nettedOn, f.reported = removal, false, nil, false
	return f
}

func types(columns []plan.Column) []column.Type {
	of := make([]column.Type, len(columns))
	for i, c := range columns {
		of[i] = c.Of
	}
	return of
}

// among returns the flow's columns that are wanted.
func (f *flow) among(wanted plan.Set) []plan.Column {
	return slices.DeleteFunc(slices.Clone(f.columns), func(c plan.Column) bool { return !wanted[c] })
}

// positions returns where each of columns is in the flow's batches.
func (f *flow) positions(columns []plan.Column) []int {
	return positions(f.columns, columns)
}

func positions(layout, columns []plan.Column) []int {
	at := make([]int, len(columns))
	for i, c := range columns {
		at[i] = slices.Index(layout, c)
	}
	return at
}

// place returns e reading batches that have the given columns.
func place(layout []plan.Column, e expr.Expr) expr.Expr {
	return expr.Replace(e, func(part expr.Expr) expr.Expr {
		if c, ok := part.(plan.Column); ok {
			return &expr.Column{Index: slices.Index(layout, c), Name: c.Name, Of: c.Of}
		}
		return nil
	})
}

// arrange makes the flow have just the given columns, in that order. It copies nothing.
func (c *compiler) arrange(f *flow, columns []plan.Column) *flow {
	if slices.Equal(f.columns, columns) {
		return f
	}
	return f.add(operator.Pick{Columns: f.positions(columns)}, columns, Line{})
}

// narrow drops the columns that are not wanted, before something copies them.
func (c *compiler) narrow(f *flow, wanted plan.Set) *flow {
	return c.arrange(f, f.among(wanted))
}

// close ends a flow with an edge to a stage that is sharded by keys, or has one shard if there are none.
func (c *compiler) close(f *flow, keys []plan.Column, timeless bool) (*dataflow.Edge, *Line) {
	e := &dataflow.Edge{Types: types(f.columns), Senders: f.shards(), Keys: f.positions(keys), Timeless: timeless}
	line := &Line{Title: "Gather", Stats: &e.Stats, Inputs: f.line.asInputs()}
	if len(keys) > 0 && c.shards > 1 {
		line.Title = "Shard by " + list(keys)
	}
	if f.tap == nil {
		f.stage.Output, c.graph.Stages = e, append(c.graph.Stages, f.stage)
		return e, line
	}
	if f.tap.Edge = e; !timeless && f.tap.Needs == ingest.Order {
		line.Title, line.State = line.Title+", in time order", disorder(f.tap)
	}
	return e, line
}

// exchange shards a flow by keys, in a new stage unless there is only one shard anyway.
func (c *compiler) exchange(f *flow, keys []plan.Column, timeless bool) *flow {
	next := *f
	if next.shardedBy, next.timeless = keys, timeless; f.tap != nil || c.shards > 1 || timeless != f.timeless {
		e, line := c.close(f, keys, timeless)
		if next.tap, next.line, next.entrance = nil, line, nil; f.tap != nil && f.tap.Needs == ingest.Order && f.tap.Timing.Clock == source.ByColumn {
			next.entrance = e
		}
		next.stage = &dataflow.Stage{Chain: dataflow.Chain{Input: e.Types}, Inputs: []*dataflow.Edge{e}, Shards: c.shardsFor(keys)}
	}
	if next.sequenced = f.sequenced && !f.sharded(); timeless && !f.timeless && !f.monotonic() {
		next.removal, next.nettedOn = aggregate.Anytime, nil
	}
	return &next
}

func (c *compiler) shardsFor(keys []plan.Column) int {
	if len(keys) == 0 {
		return 1
	}
	return c.shards
}

// gather brings a flow to one shard of a stage.
func (c *compiler) gather(f *flow, timeless bool) *flow {
	if f.tap == nil && !f.sharded() && f.timeless == timeless {
		return f
	}
	return c.exchange(f, nil, timeless)
}

// colocate brings rows that agree on keys to the same shard of a stage.
func (c *compiler) colocate(f *flow, keys []plan.Column) *flow {
	switch {
	case len(keys) == 0:
		return c.gather(f, f.timeless)
	case f.sharded() && plan.SetOf(keys...).HasAll(f.shardedBy):
		return f
	}
	return c.exchange(f, keys, f.timeless)
}

// settle brings a flow to a stage, where it can have state, sharded as the demand would like.
func (c *compiler) settle(f *flow, d demand) *flow {
	if f.tap == nil {
		return f
	}
	if !plan.SetOf(f.columns...).HasAll(d.keys) {
		d.keys = nil
	}
	return c.exchange(f, d.keys, f.timeless)
}

// pair starts a stage with two inputs, each sharded by its keys. A side with no keys goes to every shard.
func (c *compiler) pair(main, side *flow, mainKeys, sideKeys []plan.Column) (*flow, []*Line) {
	timeless := main.timeless || side.timeless
	mainEdge, mainLine := c.close(main, mainKeys, timeless)
	sideEdge, sideLine := c.close(side, sideKeys, timeless)
	sideEdge.Side = true
	next := *main
	next.tap, next.shardedBy, next.timeless, next.sequenced = nil, mainKeys, timeless, main.sequenced && !main.sharded()
	next.stage = &dataflow.Stage{
		Chain: dataflow.Chain{Input: mainEdge.Types, Side: sideEdge.Types}, Inputs: []*dataflow.Edge{mainEdge, sideEdge}, Shards: c.shardsFor(mainKeys),
	}
	return &next, []*Line{mainLine, sideLine}
}
