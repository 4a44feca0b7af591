// Package aggregate holds the aggregate functions. Each keeps its state in words of a group's record, and picks the
// cheapest state that is right for the way its rows leave.
package aggregate

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/order"
)

// Removal is how the rows of a group leave it.
type Removal int

// The removals, from the cheapest to serve to the dearest.
const (
	Never   Removal = iota
	InOrder         // in the order of their Born
	Anytime
)

// A phase is the part of an aggregate that a call computes.
type phase int

const (
	whole   phase = iota
	partial       // rows to a partial result
	merge         // partial results to the result
)

// NoFilter is the Filter of a call that has none.
const NoFilter = -1

// A Call is one use of an aggregate function.
type Call struct {
	// Inputs are the columns of the values and then of the order. All but json_agg skip a row with a NULL value.
	Inputs []int
	// Filter is a BOOLEAN column that rows must pass.
	Filter int
	Type   column.Type

	function  *Function
	types     []column.Type // of the inputs of the whole aggregate
	values    int           // how many of types are values
	order     []order.Key   // Column indexes types
	distinct  bool
	fraction  float64
	fromTop   bool
	separator string
	phase     phase
}

// CountRows returns count(*).
func CountRows() Call { return Call{function: lookup("count"), Filter: NoFilter, Type: column.Int} }

// CountsRows reports whether c is nonzero exactly when its group has rows.
func (c Call) CountsRows() bool {
	return c.function.Name == "count" && len(c.Inputs) == 0 && c.Filter == NoFilter
}

// Counts reports whether c's result for no rows is 0 rather than NULL.
func (c Call) Counts() bool { return c.function.Name == "count" }

// Equal reports whether two calls compute the same thing.
func (c Call) Equal(d Call) bool {
	return c.function == d.function && slices.Equal(c.Inputs, d.Inputs) && slices.Equal(c.order, d.order) &&
		c.Filter == d.Filter && c.distinct == d.distinct && c.fraction == d.fraction && c.fromTop == d.fromTop &&
		c.separator == d.separator && c.phase == d.phase
}

// Reads returns every column that c reads.
func (c Call) Reads() []int {
	if c.Filter == NoFilter {
		return c.Inputs
	}
	return append(slices.Clone(c.Inputs), c.Filter)
}

// Remap returns c reading column to(i) in place of each column i.
func (c Call) Remap(to func(int) int) Call {
	c.Inputs = slices.Clone(c.Inputs)
	for i, input := range c.Inputs {
		c.Inputs[i] = to(input)
	}
	if c.Filter != NoFilter {
		c.Filter = to(c.Filter)
	}
	return c
}

// Holistic reports whether c must keep its values, so that no partial result of fixed size stands for them.
func (c Call) Holistic() bool { return c.distinct || c.function.partialType == nil }

// KeepsValues reports whether c's state grows with its group's rows.
func (c Call) KeepsValues(r Removal) bool {
	if c.function.running != nil {
		return c.distinct || !c.function.running(r)
	}
	return c.Holistic() || c.function.extreme && r != Never
}

// Split divides a call that is not holistic into one that gives a partial result for some rows, and one that
// finishes from any number of those, which it reads from the given column.
func (c Call) Split(partials int) (first, second Call) {
	first, second = c, c
	first.phase, first.Type = partial, c.function.partialType(c)
	second.phase, second.Inputs, second.Filter = merge, []int{partials}, NoFilter
	return first, second
}

// nullable returns the inputs in which a NULL makes c skip the row.
func (c Call) nullable() []int {
	if c.phase == merge {
		return c.Inputs
	}
	if c.function.keepsNulls {
		return nil
	}
	return c.Inputs[:c.values]
}
