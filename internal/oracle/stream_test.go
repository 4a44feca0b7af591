package oracle

import "sync"

type event struct {
	time int64
	row  row
}

func rowsOf(events []event) []row { return each(events, func(e event) row { return e.row }) }

type stream struct {
	sql     string
	columns []column
	// events are in time order.
	events func() []event
	// source has the clock that the stream runs on.
	source  traits
	stamp   stamp
	ordered bool
	// file says that its time is also its column ts.
	file bool
	// inline says that it is a subquery with no operator, which is part of the query that reads it with no window.
	inline bool
}

// A step is what a relation is at an instant, and how it came to be that.
type step struct {
	time                 int64
	rows, removed, added []row
}

// history evaluates a relation at every tick of its clock.
func (g *generator) history(r relation) (steps []step) {
	var before []row
	for _, now := range g.instants(r.traits) {
		rows := r.rows(env{now: now})
		g.spend(len(rows))
		steps = append(steps, step{now, rows, minus(before, rows, row.key), minus(rows, before, row.key)})
		before = rows
	}
	return steps
}

// convert applies ISTREAM, DSTREAM or RSTREAM. With no operator, it takes a query that can only grow as a stream.
func (g *generator) convert(operator string, r relation) *stream {
	s := &stream{sql: r.sql, columns: r.columns, source: r.traits, stamp: r.stamp, ordered: r.ordered, inline: operator == ""}
	if operator != "" {
		s.sql, s.columns, s.ordered = operator+"("+r.sql+")", each(r.columns, column.repeated), r.single
	}
	if operator == "RSTREAM" && r.continuous {
		s.stamp = max(s.stamp, perhapsByBoundary)
	}
	s.events = sync.OnceValue(func() (events []event) {
		for _, step := range g.history(r) {
			rows := step.added
			switch {
			case operator == "DSTREAM":
				rows = step.removed
			case operator == "RSTREAM" && r.reports(step.time):
				rows = step.rows
			case operator == "RSTREAM":
				rows = nil
			}
			events = append(events, each(rows, func(r row) event { return event{step.time, r} })...)
		}
		return events
	})
	return s
}

// repeated returns the column as it is once its rows may have been copied.
func (c column) repeated() column {
	c.unique = false
	return c
}

// toStream chooses a way to make a stream of r.
func (g *generator) toStream(r relation) *stream {
	operators := []string{"", "ISTREAM", "DSTREAM", "RSTREAM"}
	certain := !r.vague || !r.continuous
	return g.convert(operators[g.weighted(when(r.growth == grows, 20), 4, when(r.growth != grows, 2), when(certain, 3))], r)
}

// stream chooses a file or a query to read. If named, it is not written in place.
func (g *generator) stream(named bool) *stream {
	switch g.weighted(4, when(g.depth > 0, 5), when(len(g.streams) > 0, 1)) {
	case 0:
		f := g.file(false)
		events := inTimeOrder(each(f.rows, func(r row) event { return event{timeOf(r), r} }))
		return &stream{sql: f.name, columns: f.columns, events: func() []event { return events }, stamp: byAnyInstant, ordered: true, file: true}
	case 1:
		return g.publish(g.toStream(g.nested(shape{changing: true})), named)
	}
	return pick(g.tape, g.streams...)
}

// publish makes a stream's SQL fit for FROM.
func (g *generator) publish(s *stream, named bool) *stream {
	var view bool
	if s.sql, view = g.refer(s.sql, !named, true); view {
		s.inline = false
		g.streams = append(g.streams, s)
	}
	return s
}

// back returns how much earlier than their instants a SLIDE, TUMBLE or HOP takes the stream's rows to be.
func (s *stream) back() int64 { return int64(when(s.stamp == byBoundary, 1)) }

// read returns the traits of the stream under no window.
func (s *stream) read() traits {
	return traits{growth: grows, stamp: s.stamp, ordered: s.ordered, reads: []*stream{s}, continuous: true}
}
