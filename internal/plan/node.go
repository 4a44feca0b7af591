// Package plan is the logical form of a query: a tree that says what is computed, but not how.
//
// Every node is a relation that changes over time. A stream is one that only grows, so the window that keeps
// everything is no node at all. Every column has a number that is unique in its plan, and a node passes on all its
// inputs' columns unless it says otherwise. So nodes can be moved without renumbering, and unused columns cost nothing.
package plan

import (
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/ingest"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/source"
)

// A Node is a pointer to one of this package's node types. Once a query is bound its nodes do not change.
type Node interface {
	Inputs() []Node
	setInputs([]Node)
}

// From is embedded by every node.
type From struct{ inputs []Node }

// On returns the From of a node with the given inputs.
func On(inputs ...Node) From { return From{inputs} }

// Inputs returns the nodes below.
func (f *From) Inputs() []Node { return f.inputs }

// Input returns the first node below.
func (f *From) Input() Node { return f.inputs[0] }

func (f *From) setInputs(inputs []Node) { f.inputs = inputs }

// Scan reads a stream or a table.
type Scan struct {
	From
	Source *source.Source
	// Timing is nil for a table.
	Timing  *source.Timing
	Columns []ScanColumn
	// Clock is that of the query that reads it, at whose start a table's rows come.
	Clock *Clock
	// Recent takes each row as it arrives, at the latest time seen so far.
	Recent bool
}

// A ScanColumn is a column and where in the input it comes from.
type ScanColumn struct {
	ingest.Column
	As Column
}

// Values is a table of constants.
type Values struct {
	From
	Columns []Column
	Rows    *column.Batch
	Clock   *Clock
}

// Filter keeps the rows that satisfy a condition.
type Filter struct {
	From
	Condition expr.Expr
}

// Compute adds columns. They read only its input's.
type Compute struct {
	From
	Defs []Def
}

// A Def defines a column.
type Def struct {
	As   Column
	Expr expr.Expr
	// Lag, if not nil, is known from more than the expression.
	Lag *Lag
}

// Range keeps each row of a stream for some time.
type Range struct {
	From
	Size column.Time
	// Bracketed says that it was written in brackets, so its query counts each of its rows as an arrival.
	Bracketed bool
	// Local, if not nil, is a period in a time zone. Size is then in local time, and only holds at its boundaries.
	Local *Period
	Clock *Clock
}

// Rows keeps the last rows of each partition of a stream.
type Rows struct {
	From
	Partition []Column
	// Size is 0 for no limit. The window moves every Slide rows.
	Size, Slide int64
}

// Every changes only at a period's boundaries, to what its input was one tick before.
// It is EMIT EVERY and, over a Range, SLIDE.
type Every struct {
	From
	Period Period
	Clock  *Clock
}

// Earlier moves a stream back in time. One tick puts rows that were stamped by boundaries in the periods that they close.
type Earlier struct {
	From
	By column.Time
}

// Aggregate has a row for each group that has rows, with only the keys and the results of the calls.
type Aggregate struct {
	From
	Keys  []Column
	Calls []Call
}

// A Call is an aggregate whose inputs are column numbers.
type Call struct {
	aggregate.Call
	As Column
	// Text is the call as the user wrote it.
	Text string
}

// Default has a row of constants whenever its input has none.
type Default struct {
	From
	Columns []Column
	Row     []column.Vector
	Clock   *Clock
}

// Changes is ISTREAM or DSTREAM of some of its input's columns.
type Changes struct {
	From
	Columns  []Column
	Removals bool
}

// Report is RSTREAM. It reports at the boundaries of Periods or, if there are none, whenever its second input has a row.
type Report struct {
	From
	Periods []Period
	Clock   *Clock
}

// Alert is the stream of the episodes of its input, which has at most one row for each key. It adds State and Since.
type Alert struct {
	From
	Keys         []Column
	For          column.Time
	State, Since Column
	Clock        *Clock
}

// Union has the rows of all its inputs. Sources has, for each input, the columns that become Columns.
type Union struct {
	From
	Columns []Column
	Sources [][]Column
}

// Join combines the rows of two inputs for which Condition, which may be nil, is true.
type Join struct {
	From
	Kind      operator.JoinKind
	Condition expr.Expr
	// Mark is the column that a mark join adds.
	Mark Column
	// Momentary joins each row of a stream to the right input as it is at that row's instant, once and for all.
	Momentary bool
	// Nearest says that only the right row that is nearest to the left one, below (-1) or above (1), can match.
	Nearest int
}

// An Ordering is PARTITION BY and ORDER BY. Ties orders the rows that Order leaves equal, if their input has an order.
type Ordering struct {
	Partition   []Column
	Order, Ties []SortKey
}

// Reads returns all the columns of o.
func (o Ordering) Reads() []Column {
	return slices.Concat(o.Partition, Sorted(o.Order), Sorted(o.Ties))
}

// Top keeps the rows of each partition whose numbers are above Offset and at most Limit.
type Top struct {
	From
	Ordering
	Numbering     operator.Numbering
	Offset, Limit int64
	// Number, if not nil, is a column for the number.
	Number Column
}

// Over adds the columns of window functions.
type Over struct {
	From
	Ordering
	Functions []WindowFunction
}

// A WindowFunction is one whose columns are column numbers.
type WindowFunction struct {
	operator.WindowFunction
	As Column
}

// Session stamps the rows of a stream with the ends of their sessions, and adds the columns Start and End.
type Session struct {
	From
	Partition  []Column
	Gap        column.Time
	Start, End Column
}

// Lifetime keeps each row from the latest of Since through the earliest of Through.
type Lifetime struct {
	From
	Since, Through []Bound
	Clock          *Clock
}

// A Bound is a column plus a constant.
type Bound struct {
	Column Column
	Offset int64
}

// Repeat has each row as many times as a column says.
type Repeat struct {
	From
	Times Column
}

// Unnest has a row for each element of a JSON array, and with Outer one for an array that has none.
type Unnest struct {
	From
	Array, Element, Number Column
	Outer                  bool
}

// A SortKey is one term of an ORDER BY.
type SortKey struct {
	Column                 Column
	Descending, NullsFirst bool
}
