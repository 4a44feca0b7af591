// Package ingest turns sources into messages for a dataflow.
//
//	reader -> decoder, decoder, ... -> ingest -> edges
//
// A reader cuts a source into chunks. Decoders take them in turn, on all cores, and run each query's first stateless
// steps on the rows while those are in the cache. One task then takes the chunks back in order, and makes every
// decision that depends on order or on the wall clock: which rows are late, and how far time has come. Operators
// only read those decisions, so the same messages always give the same results.
package ingest

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/dataflow"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/source"
)

// A Tap is one query's use of a source.
type Tap struct {
	// Source is nil for a tap that only takes the query's heartbeats, as an empty table would.
	Source *source.Source
	// Timing is nil for a table.
	Timing  *source.Timing
	Columns []Column
	Needs   Needs
	// Observed gives the first instant at or after t at which the query's result depends on a row at t.
	// Nil means t itself.
	Observed func(t column.Time) column.Time
	// Chain has only stateless steps.
	dataflow.Chain
	Edge *dataflow.Edge
	// Stats counts the rows read, and a share of the time spent decoding them.
	Stats dataflow.Stats
}

// Needs says how much a tap asks of time.
type Needs int

// Each need includes those before it.
const (
	NoTime Needs = iota
	Stamps       // each row's instant
	Recent       // the newest instant so far in place of each row's own, so that none waits and none is late
	Order        // heartbeats too, so rows can be late
)

// A Column is a field of the input, or else something that every row has.
type Column struct {
	Field format.Field
	Extra Extra
}

// An Extra is a column that is not decoded.
type Extra int

// The extras.
const (
	NoExtra Extra = iota
	FileName
	LineNumber
	Sequence // a number that grows from row to row
)

// A Query is the taps that share a clock.
type Query []*Tap
