package plan

import (
	"slices"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/value"
)

// A Period has a boundary wherever the time, less Offset, is a multiple of Every.
type Period struct {
	Every, Offset column.Time
	// Zone, if not nil, is the zone whose local time that is.
	Zone *time.Location
}

// After returns the first boundary after t.
func (p Period) After(t column.Time) column.Time {
	if p.Zone == nil {
		return p.above(t)
	}
	// Where the clocks go back, the last boundary that they have shown may be yet to come.
	local := p.above(value.UTCToLocal(t, p.Zone)) - p.Every
	for value.LocalToUTC(local, p.Zone) <= t {
		local += p.Every
	}
	return value.LocalToUTC(local, p.Zone)
}

func (p Period) above(t column.Time) column.Time {
	return (value.FloorDiv(t-p.Offset, p.Every)+1)*p.Every + p.Offset
}

// Simplified returns p without its zone, if no change of the clocks there moves its boundaries.
func (p Period) Simplified() Period {
	const lastYear = 2036
	ahead := func(at time.Time) column.Time {
		_, seconds := at.Zone()
		return int64(seconds) * value.MicrosPerSecond
	}
	first := time.Unix(0, 0).In(p.Zone)
	for at := first; !at.IsZero() && at.Year() < lastYear; _, at = at.ZoneBounds() {
		if (ahead(at)-ahead(first))%p.Every != 0 {
			return p
		}
	}
	return Period{Every: p.Every, Offset: p.Offset - ahead(first)}
}

// FirstTick returns the first instant of the period that t is in. It is only for a period with no zone.
func (p Period) FirstTick(t column.Time) column.Time { return p.above(t) - p.Every }

// Expiry returns the end of the last window that holds t, of those with the given size that end at p's boundaries.
func (p Period) Expiry(t, size column.Time) column.Time {
	if p.Zone == nil {
		return p.above(t+size) - p.Every
	}
	return max(p.After(t), value.LocalToUTC(p.above(value.UTCToLocal(t, p.Zone)+size)-p.Every, p.Zone))
}

// LastTick returns the last instant of the period that t is in.
func (p Period) LastTick(t column.Time) column.Time { return p.After(t) - 1 }

// A Clock says when the relations of one query start and stop. A stream that the query reads has a clock of its own,
// which this one outlasts: the minutes that feed an hour end with the input, and the hour ends after them.
type Clock struct {
	// Arrivals are the streams that the query's windows read, before any filter.
	Arrivals []Node

	whole   *Clock // the clock of the query that this one's is a part of
	below   []*Clock
	ends    []func(last column.Time) column.Time
	periods []Period
	// continuous says that some window can change at any instant.
	continuous, emitsEvery bool
}

// Read notes a window on a stream with the given clock, which may be nil. If the window slides, period is not nil;
// and back is how much earlier than their instants it takes the stream's rows to be.
func (c *Clock) Read(stream Node, below *Clock, period *Period, back column.Time) {
	if c.Arrivals = append(c.Arrivals, stream); below != nil {
		c.below = append(c.below, below)
	}
	if period == nil {
		c.continuous = true
		return
	}
	c.Outlast(func(last column.Time) column.Time { return period.After(last - back) })
	c.addPeriods(*period)
}

func (c *Clock) addPeriods(periods ...Period) {
	for _, p := range periods {
		if !slices.Contains(c.periods, p) {
			c.periods = append(c.periods, p)
		}
	}
}

// Outlast keeps the clock going until the instant that end gives for the last row that the query reads.
func (c *Clock) Outlast(end func(last column.Time) column.Time) { c.ends = append(c.ends, end) }

// EmitEvery notes that the query's result changes only at p's boundaries.
func (c *Clock) EmitEvery(p Period) {
	c.Outlast(p.After)
	c.periods, c.continuous, c.emitsEvery = []Period{p}, false, true
}

// Absorb makes part's query a part of c's.
func (c *Clock) Absorb(part *Clock) {
	part.whole = c
	c.Arrivals, c.below, c.ends = append(c.Arrivals, part.Arrivals...), append(c.below, part.below...), append(c.ends, part.ends...)
	c.continuous = c.continuous || part.continuous
	c.addPeriods(part.periods...)
}

// Periods returns the periods at whose boundaries alone the result changes, or nil if it can change at any instant.
func (c *Clock) Periods() []Period {
	if c.continuous {
		return nil
	}
	return c.periods
}

// Start returns the instant at which the query's relations begin, given the time of the first input row.
func (c *Clock) Start(first column.Time) column.Time {
	switch {
	case c.emitsEvery:
		return first // the result is held back to the first boundary by its Every
	case c.whole != nil:
		return c.whole.Start(first)
	case len(c.Periods()) == 0:
		return first
	}
	return NextBoundary(c.periods, first+1)
}

// Stop returns the last instant of the query, given the time of the last input row.
func (c *Clock) Stop(last column.Time) column.Time {
	if c.whole != nil {
		return c.whole.Stop(last)
	}
	read := last
	for _, below := range c.below {
		read = max(read, below.Stop(last))
	}
	stop := read
	for _, end := range c.ends {
		stop = max(stop, end(read))
	}
	return stop
}

// StopsWith reports whether two clocks are those of parts of one query.
func (c *Clock) StopsWith(other *Clock) bool { return c.root() == other.root() }

func (c *Clock) root() *Clock {
	for c.whole != nil {
		c = c.whole
	}
	return c
}

// NextBoundary returns the first boundary of any of periods at or after t.
func NextBoundary(periods []Period, t column.Time) column.Time {
	next := column.Never
	for _, p := range periods {
		next = min(next, p.After(t-1))
	}
	return next
}
