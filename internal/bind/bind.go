// Package bind gives a parsed query its meaning: it resolves names, checks types, and builds the logical plan.
// Its errors point at the SQL.
package bind

import (
	"errors"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/syntax"
)

// A Catalog is the streams, tables and views that a statement can name.
type Catalog interface {
	// Find returns a source, or a view and the catalog that it sees, or neither.
	Find(name syntax.Ident) (*source.Source, *syntax.CreateView, Catalog, error)
	// Open returns the source for a path, glob or source.Stdin.
	Open(path string) (*source.Source, error)
	Names() []string
}

// ErrRebind says that something assumed about a source has turned out wrong. The caller starts again.
var ErrRebind = errors.New("the query must be bound again")

// A Binder binds the queries of one run. It remembers, from one attempt to the next, what they need of time.
type Binder struct {
	Surveying source.Surveying
	// Notice is told things that the user should know, but that are no error.
	Notice func(string)
	// Functions are those that queries can call besides weir's own.
	Functions Functions
	*plan.Analysis

	// units says that the queries measure time in seconds and the like, not in ticks.
	units bool
	hints map[*source.Source][]string
	// looseness has the place in looseTypes of each loose value, by name.
	looseness map[string]int

	timings map[*source.Source]*source.Timing
	origins map[plan.Column]origin
	loose   map[expr.Expr]string
	// arrays has the type of the elements of each value that is an array in PostgreSQL, and not JSON.
	arrays map[expr.Expr]column.Type
	// elements has examples of the values of each column that UNNEST gives.
	elements map[plan.Column][]string
	// The rest is for the query at hand.
	timeType column.Type
	sources  []*source.Source
	windowed bool
	now      syntax.Pos
	blocks   int
}

// An origin is the place in a source that a column is read from.
type origin struct {
	scan *plan.Scan
	path []string
}

// attached reports whether the column is still in the row that it was read with, so that more can be read beside it.
func (o origin) attached() bool { return o.path != nil && o.scan.Columns != nil }

// Reset starts a new attempt.
func (b *Binder) Reset() {
	b.Analysis = &plan.Analysis{Columns: &plan.Columns{}}
	b.timings, b.origins = map[*source.Source]*source.Timing{}, map[plan.Column]origin{}
	b.loose, b.arrays, b.elements = map[expr.Expr]string{}, map[expr.Expr]column.Type{}, map[plan.Column][]string{}
	if b.hints == nil {
		b.hints, b.looseness = map[*source.Source][]string{}, map[string]int{}
	}
}

// A Query is a bound statement.
type Query struct {
	Relation
	// TimeType is TIMESTAMP, or BIGINT for ticks.
	TimeType column.Type
	Sources  []*source.Source
	// Windowed says that it has some window or EMIT EVERY.
	Windowed bool
	// Now is where it first calls now().
	Now syntax.Pos
}

// A Relation is the result of a query or subquery.
type Relation struct {
	Node    plan.Node
	Columns []Output
	Order   []plan.SortKey
	Clock   *plan.Clock
	// Converted says that it is an ISTREAM, DSTREAM or RSTREAM.
	Converted bool
	// timeOrder has columns that put the rows in the order of their times, if they still have any.
	timeOrder []plan.Column
}

// An Output is a named column.
type Output struct {
	Name   string
	Column plan.Column
}

// Visible returns the columns that r shows.
func (r *Relation) Visible() []plan.Column {
	columns := make([]plan.Column, len(r.Columns))
	for i, c := range r.Columns {
		columns[i] = c.Column
	}
	return columns
}

// Bind binds a statement.
func (b *Binder) Bind(q *syntax.Query, catalog Catalog) (*Query, error) {
	b.timeType, b.sources, b.windowed, b.now, b.blocks = column.Null, nil, false, syntax.Pos{}, 0
	r, err := b.query(q, context{catalog: catalog})
	if err != nil {
		return nil, err
	}
	return &Query{Relation: *r, TimeType: b.instant().Type(), Sources: b.sources, Windowed: b.windowed, Now: b.now}, nil
}

// Timing returns the time that was chosen for a source, or nil.
func (b *Binder) Timing(s *source.Source) *source.Timing { return b.timings[s] }

// A context is what a query can see around it.
type context struct {
	catalog Catalog
	ctes    *cte
	outer   *scope
	// around is the clause that has this query as a subquery, or nil.
	around *clause
	clock  *plan.Clock
}

// A cte is one definition of a WITH clause, linked to those before it.
type cte struct {
	*syntax.CTE
	context
}

// mayAdmitLateRows reports whether some row may enter after its time.
func (b *Binder) mayAdmitLateRows() bool {
	return slices.ContainsFunc(b.sources, func(s *source.Source) bool { return s.Live || s.OnLate == source.Admit })
}

func (b *Binder) instant() expr.Expr {
	if b.timeType == column.Null {
		return &expr.Instant{Of: column.Int}
	}
	return &expr.Instant{Of: b.timeType}
}

// useUnits makes numeric time columns epoch times.
func (b *Binder) useUnits() error {
	if b.units {
		return nil
	}
	b.units = true
	return ErrRebind
}

// Reconsider returns ErrRebind if looking further into a source changes the type of one of the columns at paths.
// A nil path stands for the list of columns.
func (b *Binder) Reconsider(s *source.Source, paths ...[]string) error {
	for _, path := range paths {
		if changed, err := s.Reconsider(path, b.Surveying); err != nil {
			return err
		} else if changed {
			return ErrRebind
		}
	}
	return nil
}

// isTime reports whether a place in a source is the one that its time is read from.
func (b *Binder) isTime(from origin) bool {
	if from.path == nil {
		return false
	}
	t := b.timings[from.scan.Source]
	return t != nil && t.Clock == source.ByColumn && slices.Equal(t.Field.Path, from.path)
}
