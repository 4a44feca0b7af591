package engine

import (
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/ingest"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/sink"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/value"
)

// redraws reports whether o's result, if it is a relation, can be kept on a board for the monitor to show.
func (s *session) redraws(o *output) bool {
	return s.Monitor != nil && s.Monitor.Redraws && o.printed && o.emit == "" && len(o.bound.Columns) > 0 &&
		slices.ContainsFunc(o.bound.Sources, func(read *source.Source) bool { return read.Live })
}

func newBoard(o *output, columns []column.Field) *sink.Board {
	q := o.bound
	l := sink.BoardLayout{Columns: columns, Time: q.TimeType, Step: 1, Stop: q.Clock.Stop}
	if periods := q.Clock.Periods(); len(periods) > 0 {
		l.Step = periods[0].Every
	} else if q.TimeType == column.Timestamp {
		l.Step = value.MicrosPerSecond
	}
	for i, key := range q.Order {
		l.Order = append(l.Order, order.Key{Column: len(columns) + i, Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return sink.NewBoard(l)
}

// hasten is for a relation with no window, planned to be printed when stdin ends. It reports whether that can be
// planned again, to be shown as it grows.
//
// Showing it must not make rows late that would not have been. So either they are put in order anyway, or the result
// does not depend on their times, and they are timed by their arrival.
func (s *session) hasten(p *program) bool {
	if len(p.outputs) != 1 {
		return false
	}
	o, streams := p.outputs[0], slices.DeleteFunc(slices.Clone(p.queries[0]), func(tap *ingest.Tap) bool { return tap.Timing == nil })
	if !o.final || !s.redraws(o) || len(streams) == 0 || s.binder.Of(o.bound.Node).Stream() {
		return false
	}
	all := func(holds func(*ingest.Tap) bool) bool {
		return !slices.ContainsFunc(streams, func(tap *ingest.Tap) bool { return !holds(tap) })
	}
	const arrival = "arrival"
	timeless := all(func(tap *ingest.Tap) bool {
		return tap.Needs == ingest.NoTime && tap.Source.Live && format.IndexName(tap.Source.Names(), arrival) < 0
	})
	for _, tap := range streams[:len(streams)*column.Bit(timeless)] {
		if tap.Source.Time = arrival; tap.Timing.Clock == source.ByColumn && tap.Timing.Field.Path != nil {
			tap.Source.SetType(strings.Join(tap.Timing.Field.Path, "."), tap.Timing.Field.Type) // being the time decided its type
		}
	}
	o.hastened = timeless || all(func(tap *ingest.Tap) bool { return tap.Needs == ingest.Order })
	return o.hastened
}
