package oracle

import "slices"

// A growth says whether a query is a stream. That of a join or a union is the greatest of its parts'.
type growth int

const (
	static  growth = iota
	grows          // plainly a stream
	unsure         // the engine may or may not find that no row ever leaves
	shrinks        // plainly a relation
)

// A stamp says whether a query changes only at boundaries. That of a query is the greatest of its parts'.
type stamp int

const (
	unstamped stamp = iota // it never changes
	byBoundary
	perhapsByBoundary
	byAnyInstant
)

// traits are what is known of a query without evaluating it.
type traits struct {
	growth growth
	stamp  stamp
	// ordered says that the language fixes the order of its rows.
	ordered bool

	// reads has the streams under its windows. If vague, the engine may rightly take others for them.
	reads []*stream
	vague bool
	// periods are those of its SLIDEs or its EMIT EVERY, and continuous says that it also changes in between.
	periods    []int64
	continuous bool
	// Each of ends gives an instant that the clock must reach, from that at which its streams stop.
	ends []func(last int64) int64
}

// absorb makes another query a part of this one.
func (t *traits) absorb(part traits) {
	*t = traits{
		growth: max(t.growth, part.growth), stamp: max(t.stamp, part.stamp),
		reads: slices.Concat(t.reads, part.reads), vague: t.vague || part.vague,
		periods: slices.Concat(t.periods, part.periods), continuous: t.continuous || part.continuous,
		ends: slices.Concat(t.ends, part.ends),
	}
}

// revise notes an operator that can take rows back when its input gains some.
func (t *traits) revise() {
	if t.ordered = false; t.growth == grows {
		t.growth = unsure
	}
}

// slide makes the query change only at multiples of period. Rows count as back ticks earlier than they are.
func (t *traits) slide(period, back int64) {
	t.revise()
	t.stamp, t.periods, t.continuous = byBoundary, []int64{period}, false
	t.outlast(func(last int64) int64 { return floor(last-back, period) + period })
}

func (t *traits) outlast(end func(last int64) int64) { t.ends = append(slices.Clip(t.ends), end) }

func (t *traits) atBoundary(now int64) bool {
	return slices.ContainsFunc(t.periods, func(period int64) bool { return now%period == 0 })
}

// stop returns the last instant of a query, given that of the input.
func (t *traits) stop(last int64) int64 {
	read := last
	for _, s := range t.reads {
		read = max(read, s.source.stop(last))
	}
	stop := read
	for _, end := range t.ends {
		stop = max(stop, end(read))
	}
	return stop
}

// instants lists the ticks of a query's clock.
func (g *generator) instants(t traits) (instants []int64) {
	first, last, ok := g.span()
	if !ok {
		return nil
	}
	for now, stop := first, t.stop(last); now <= stop; now++ {
		if t.continuous || len(instants) > 0 || now > first && t.atBoundary(now) {
			instants = append(instants, now)
		}
	}
	return instants
}

// reports says whether a query's RSTREAM has its rows at an instant.
func (t *traits) reports(now int64) bool {
	if !t.continuous {
		return t.atBoundary(now)
	}
	return slices.ContainsFunc(t.reads, func(s *stream) bool {
		return slices.ContainsFunc(s.events(), func(e event) bool { return e.time == now })
	})
}
