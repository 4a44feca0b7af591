package compile

import (
	"fmt"
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/plan"
)

// ordered builds the input of a node that orders partitions, with each partition in one shard.
func (c *compiler) ordered(n plan.Node, o plan.Ordering, reads []plan.Column, d demand) (*flow, operator.Ordering) {
	input, p := d.of(d.columns.With(o.Reads()...).With(reads...)), c.Of(n.Inputs()[0])
	// A result that is a stream needs its rows in time order to let go of them.
	if c.Of(n).Stream() {
		input = demand{columns: input.columns}
	}
	input.keys = o.Partition
	f := c.colocate(c.narrow(c.build(n.Inputs()[0], input), input.columns), o.Partition)
	keys := func(sorted []plan.SortKey) (placed []order.Key) {
		for _, k := range sorted {
			placed = append(placed, order.Key{Column: slices.Index(f.columns, k.Column), Descending: k.Descending, NullsFirst: k.NullsFirst})
		}
		return placed
	}
	spec := operator.Ordering{
		Partition: f.positions(o.Partition), Order: keys(o.Order), Ties: keys(o.Ties),
		When: input.when.schedule(), Retracts: !f.monotonic(), Momentary: p.Momentary(o), Punctual: p.Momentary(o),
	}
	f.period, f.timeless = input.when.period, input.when.atEnd
	return f, spec
}

// ranked records how the rows of a node that orders partitions leave.
func (c *compiler) ranked(f *flow, n plan.Node) *flow {
	if f.timeless || c.Of(n).Stream() {
		return f.becomes(aggregate.Never)
	}
	return f.becomes(aggregate.Anytime)
}

func describeOrdering(o plan.Ordering) string {
	text := listOrder(" in order of ", o.Order)
	if len(o.Partition) > 0 {
		text = " by " + list(o.Partition) + text
	}
	return text
}

func (c *compiler) top(n *plan.Top, d demand) *flow {
	if n.TakesFirst(c.Of(n.Input())) {
		return c.first(n, d)
	}
	f, ordering := c.ordered(n, n.Ordering, nil, d)
	if ordering.Retracts && len(ordering.Order) > 0 && n.Numbering != operator.DenseRank && n.Limit < plan.Unlimited {
		sieve := operator.Sieve{Partition: ordering.Partition, Key: ordering.Order[0], Least: n.Limit}
		f.add(sieve, f.columns, Line{Title: "Sieve out rows far from the top", State: "its input's rows", Unbounded: grows(n.Input())})
	}
	spec := operator.Top{Ordering: ordering, Numbering: n.Numbering, Offset: n.Offset, Limit: n.Limit, Numbered: d.columns[n.Number]}
	line := Line{Title: fmt.Sprintf("Top %d", n.Limit) + describeOrdering(n.Ordering), State: "its input's rows"}
	if n.Limit == plan.Unlimited {
		line.Title = "All" + describeOrdering(n.Ordering)
	}
	if n.Offset > 0 {
		line.Title += fmt.Sprintf(" but the first %d", n.Offset)
	}
	if f.monotonic() {
		line.State, line.Unbounded = "the top rows", len(n.Partition) > 0 && !spec.Momentary || n.Limit == plan.Unlimited
	}
	var number []plan.Column
	if spec.Numbered {
		number = append(number, n.Number)
	}
	few := n.Numbering == operator.RowNumber && n.Offset == 0 && n.Limit > 0 && n.Limit <= operator.MostLeaders
	if !few || ordering.Retracts || ordering.Momentary || len(n.Order) == 0 {
		return c.ranked(f.add(spec, slices.Concat(f.columns, number), line), n)
	}
	given := f.among(d.columns.With(n.Partition...).With(n.Order[0].Column))
	leaders := operator.Leaders{Ordering: ordering, Limit: int(n.Limit), Columns: f.positions(given), Numbered: spec.Numbered}
	f = c.ranked(f.add(leaders, slices.Concat(given, number), line), n)
	f.nettedOn = f.columns
	return f
}

// first builds a LIMIT with no order on a stream.
func (c *compiler) first(n *plan.Top, d demand) *flow {
	input := d.of(d.columns)
	if !d.when.atEnd || c.onlyScan(n.Input()) == nil {
		input = d.always(d.columns)
	}
	f := c.narrow(c.build(n.Input(), input), d.columns)
	f = c.sequence(c.gather(f, f.timeless))
	return f.add(operator.Limit{Offset: n.Offset, Limit: n.Limit, Ends: d.outermost}, f.columns, Line{Title: fmt.Sprintf("First %d", n.Limit)})
}

func (c *compiler) over(n *plan.Over, d demand) *flow {
	functions := slices.DeleteFunc(slices.Clone(n.Functions), func(fn plan.WindowFunction) bool { return !d.columns[fn.As] })
	if len(functions) == 0 {
		return c.build(n.Input(), d)
	}
	var reads, results []plan.Column
	for _, fn := range functions {
		switch results = append(results, fn.As); fn.Kind {
		case operator.Picked:
			reads = append(reads, c.Columns.Numbered(fn.Column))
		case operator.Aggregated:
			reads = append(reads, c.Columns.All(fn.Call.Reads())...)
		}
	}
	f, ordering := c.ordered(n, n.Ordering, reads, d)
	spec := operator.Over{Ordering: ordering, Streaming: n.Streaming(c.Of(n.Input()))}
	for _, fn := range functions {
		switch fn.Kind {
		case operator.Picked:
			fn.Column = c.finder(f)(fn.Column)
		case operator.Aggregated:
			fn.Call = fn.Call.Remap(c.finder(f))
		}
		spec.Functions = append(spec.Functions, fn.WindowFunction)
	}
	line := Line{Title: "Over " + list(results), State: "its input's rows", Unbounded: grows(n.Input()) && !spec.Momentary}
	if spec.Streaming && !spec.Momentary {
		if spec.Linger = linger(spec.Functions); spec.Linger > 0 {
			lag := c.Of(n.Input()).Lags[n.Order[0].Column]
			spec.Linger += lag.Max - lag.Min
		}
		spec.Punctual = slices.ContainsFunc(spec.Functions, func(fn operator.WindowFunction) bool {
			return fn.Kind != operator.Number && !fn.Frame.Rows && !fn.Frame.Start.Unbounded
		})
		line.State, line.Unbounded = "the rows within reach", len(n.Partition) > 0 && spec.Linger == 0 || slices.ContainsFunc(functions, keepsAll)
	}
	return c.ranked(f.add(spec, slices.Concat(f.columns, results), line), n)
}

// keepsAll reports whether a window function holds every value of its partition.
func keepsAll(fn plan.WindowFunction) bool {
	return fn.Kind == operator.Aggregated && fn.Frame.Start.Unbounded && fn.Call.KeepsValues(aggregate.Never)
}

// linger returns how long a streaming partition matters after its last row, or 0 if it does for ever.
func linger(functions []operator.WindowFunction) (longest column.Time) {
	for _, fn := range functions {
		if fn.Kind == operator.Number || fn.Frame.Rows || fn.Frame.Start.Unbounded {
			return 0
		}
		longest = max(longest, 1-fn.Frame.Start.Offset)
	}
	return longest
}
