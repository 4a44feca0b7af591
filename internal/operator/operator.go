// Package operator holds the steps of a running query. An operator knows no SQL, format or wall clock: it is
// pushed changes in time order, and heartbeats between them, and pushes the same to the next one.
//
// No row travels ahead of the query's clock. An operator that has a row for a later instant keeps it until then,
// so that whatever arrives at time t proves that the clock has reached t.
package operator

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// A Heartbeat tells how far the query's clock has come.
type Heartbeat struct {
	// Frontier promises that no later row is earlier. It is column.Never once the input has ended.
	Frontier column.Time
	// First is the time of the query's first input row, or column.Never until that is known. A heartbeat that
	// knows it comes before any row of a stream.
	First column.Time
	// Last is the time of the query's last input row, once the input has ended.
	Last column.Time
	// Ended says that all the query's inputs have. A table has the frontier column.Never before that.
	Ended bool
}

// Unstarted is what is known before the first heartbeat.
var Unstarted = Heartbeat{Frontier: column.Dawn, First: column.Never, Last: column.Dawn}

// Finale stamps rows whose time nobody looks at. It is after every real instant, and closes when the input ends.
const Finale = column.Never - 1

// A Receiver takes the output of an operator.
type Receiver interface {
	// Push takes at least one row. It may neither change b nor keep it.
	Push(b *column.Batch) error
	Advance(h Heartbeat) error
}

// An Operator is one shard of a step. It runs on one goroutine at a time.
type Operator interface {
	Receiver
	state.Holder
}

// A Binary is a receiver with a second input.
type Binary interface {
	Receiver
	// PushBoth takes the rows that both inputs have for one span of time. Either batch may be empty.
	PushBoth(main, side *column.Batch) error
}

// A Spiller is an operator that may have rows on disk.
type Spiller interface {
	// Discard removes them, once the operator has stopped.
	Discard()
}

// A Spec describes a step, and starts an operator for each of its shards.
type Spec interface {
	Start(env Env, out Receiver) Operator
}

// Env is what an operator is told about its surroundings.
type Env struct {
	// Input and Side are the types of the columns that come in, and Output of those that go out.
	Input, Side, Output []column.Type
	BatchRows           int
	Seed                uint64
	// Fault is told of each row on which an expression fails, with the row's Born. If it returns nil the row is left out.
	Fault func(born column.Time, err error) error
}

// A Stop gives the instant at which a query's clock stops, from the time of the last input row.
type Stop func(last column.Time) column.Time

// horizon returns the instant before which everything is settled: the frontier or, at the end, the one after the stop.
func (stop Stop) horizon(h Heartbeat) column.Time {
	switch {
	case h.Frontier != column.Never || stop == nil:
		return h.Frontier
	case h.First == column.Never:
		return column.Dawn
	}
	return stop(h.Last) + 1
}

// A Schedule is the instants at which somebody looks at a relation. The zero value is every instant.
type Schedule struct {
	// Next returns the first such instant at or after t.
	Next func(t column.Time) column.Time
	Stop Stop
}

// AtEnd looks once, when the input has ended.
var AtEnd = Schedule{Next: func(column.Time) column.Time { return Finale }}

// round returns the instant at which each of times is first looked at. It may use scratch.
func (s Schedule) round(times []column.Time, scratch *[]column.Time) []column.Time {
	if s.Next == nil {
		return times
	}
	*scratch = column.Sized(*scratch, len(times))
	next := column.Dawn
	for i, t := range times {
		if t > next || i == 0 {
			next = s.Next(t)
		}
		(*scratch)[i] = next
	}
	return *scratch
}

// stateless is embedded by operators that remember nothing.
type stateless struct{}

func (stateless) Visit(*state.Visitor) {}

// forward is embedded by operators that pass heartbeats on as they are.
type forward struct{ out Receiver }

func (f forward) Advance(h Heartbeat) error { return f.out.Advance(h) }

// Discard takes rows from any number of shards at once, and does nothing with them.
var Discard Operator = discard{}

type discard struct{ stateless }

func (discard) Push(*column.Batch) error { return nil }
func (discard) Advance(Heartbeat) error  { return nil }

// PushAll pushes b, which may be empty, in batches of at most limit rows. It overwrites view.
func PushAll(out Receiver, b, view *column.Batch, limit int) error {
	if n := b.Len(); n > 0 && n <= limit {
		return out.Push(b)
	}
	for from, n := 0, b.Len(); from < n; from += limit {
		if err := out.Push(b.Slice(view, from, min(n, from+limit))); err != nil {
			return err
		}
	}
	return nil
}

// pickColumns makes view the given columns of b, and returns it.
func pickColumns(view, b *column.Batch, columns []int) *column.Batch {
	view.Cols = column.Sized(view.Cols, len(columns))
	for i, c := range columns {
		view.Cols[i] = b.Cols[c]
	}
	view.Time, view.Diff, view.Born = b.Time, b.Diff, b.Born
	return view
}
