package oracle

import (
	"fmt"
	"slices"
	"sync"
)

// A window is an item of FROM in the making, which holds some events of a stream at each instant.
type window struct {
	item
	alias  string
	events func() []event
	// holds chooses among the events up to now.
	holds func(now int64, past []event) []event
}

// open returns a window that holds all that has come. Its rows end with _time.
func (g *generator) open(columns []column, t traits, events func() []event) *window {
	w := &window{alias: g.name("a"), events: events, holds: func(_ int64, past []event) []event { return past }}
	w.traits, w.columns = t, references(w.alias, append(slices.Clip(columns), column{name: "_time", kind: instant}))
	w.rows = remember(func(now int64) []env {
		past := keep(w.events(), func(e event) bool { return e.time <= now })
		g.spend(len(past) / 4)
		return each(w.holds(now, past), func(e event) env { return w.env(now, e) })
	})
	return w
}

func (w *window) env(now int64, e event) env {
	return env{now: now, parts: []part{{w.alias, append(slices.Clip(e.row), e.time)}}}
}

func (w *window) keyOf(keys []expr) func(event) string {
	return func(e event) string { return evaluate(keys, w.env(e.time, e)).key() }
}

// bare reads a stream with no window.
func (g *generator) bare(s *stream) item {
	t := s.read()
	if s.inline {
		t = s.source
	}
	w := g.open(s.columns, t, s.events)
	w.sql = s.sql + " " + w.alias
	return w.item
}

// bracket reads a stream through a window in brackets.
func (g *generator) bracket(s *stream) item {
	w := g.open(s.columns, s.read(), s.events)
	var spec string
	switch g.weighted(5, 2, when(s.stamp != perhapsByBoundary, 5), when(s.ordered, 6), 1) {
	case 0:
		size := g.length()
		spec = "RANGE " + g.size(size)
		w.recent(size)
	case 1:
		spec = "NOW"
		w.recent(1)
	case 2:
		spec = g.sliding(w, s.back())
	case 3:
		spec = g.counting(w)
	default:
		spec = pick(g.tape, "RANGE UNBOUNDED", "ROWS UNBOUNDED")
		w.stamp = max(w.stamp, perhapsByBoundary)
	}
	if g.chance(15) {
		p := g.condition(scope{columns: w.columns}, 1)
		spec += " WHERE " + p.sql
		w.events = sync.OnceValue(func() []event {
			return keep(s.events(), func(e event) bool { return p.holds(w.env(e.time, e)) })
		})
	}
	w.sql = pick(g.tape, s.sql+" ["+spec+"] "+w.alias, s.sql+" "+w.alias+" ["+spec+"]")
	return w.item
}

func (w *window) recent(size int64) {
	w.growth, w.stamp = shrinks, byAnyInstant
	w.holds = func(now int64, past []event) []event {
		return keep(past, func(e event) bool { return now-size < e.time })
	}
}

func (g *generator) sliding(w *window, back int64) string {
	size, slide, unbounded := g.length(), g.length(), g.chance(15)
	ordered := w.ordered
	w.slide(slide, back)
	w.ordered = ordered
	w.holds = func(now int64, past []event) []event {
		boundary := floor(now, slide)
		return keep(past, func(e event) bool { return e.time-back < boundary && (unbounded || boundary-size <= e.time-back) })
	}
	if unbounded {
		return "RANGE UNBOUNDED SLIDE " + g.size(slide)
	}
	w.growth = shrinks
	return "RANGE " + g.size(size) + " SLIDE " + g.size(slide)
}

func (g *generator) counting(w *window) string {
	size, slide := 1+g.below(6), 1
	var keys []expr
	if g.chance(45) {
		keys = g.some(w.columns, 1+g.below(2))
	}
	spec := fmt.Sprint(clause("PARTITION BY ", ", ", sqlOf(keys)), " ROWS ", size)
	if g.chance(25) {
		slide = 1 + g.below(5)
		spec += fmt.Sprint(" SLIDE ", slide)
	}
	w.growth, w.stamp = shrinks, max(w.stamp, perhapsByBoundary)
	key := w.keyOf(keys)
	w.holds = func(_ int64, past []event) (held []event) {
		g.spend(len(past))
		keys := each(past, key)
		total, seen := map[string]int{}, map[string]int{}
		for _, k := range keys {
			total[k]++
		}
		for i, k := range keys {
			end := total[k] / slide * slide
			if seen[k]++; end-size < seen[k] && seen[k] <= end {
				held = append(held, past[i])
			}
		}
		return held
	}
	return spec
}

// windowFunction reads a stream through TUMBLE, HOP or SESSION.
func (g *generator) windowFunction(s *stream) item {
	columns, time := slices.Clip(s.columns), "_time"
	if s.file {
		time = pick(g.tape, "ts", time)
	}
	size, t := g.length(), s.read()
	var call string
	var place func() []event
	if s.stamp == perhapsByBoundary || g.chance(30) {
		key, partition := func(event) string { return "" }, ""
		if g.chance(70) {
			i := g.below(min(2, len(columns)))
			key, partition = func(e event) string { return e.row[i : i+1].key() }, " PARTITION BY "+columns[i].name
		}
		call = fmt.Sprintf("SESSION(%s%s, %s, %s)", s.sql, partition, time, g.interval(size))
		place = func() []event { return sessions(groupBy(s.events(), key), size) }
		t.stamp = perhapsByBoundary
		t.outlast(func(last int64) int64 { return last + size })
	} else {
		slide := size
		call = fmt.Sprintf("TUMBLE(%s, %s, %s)", s.sql, time, g.interval(size))
		if g.chance(45) {
			slide, columns = g.length(), each(columns, column.repeated)
			call = fmt.Sprintf("HOP(%s, %s, %s, %s)", s.sql, time, g.interval(slide), g.interval(size))
		}
		place = func() []event { return hops(s.events(), slide, size, s.back()) }
		t.stamp = byBoundary
		t.outlast(func(last int64) int64 { return floor(last-s.back(), slide) + size })
	}
	columns = append(columns, column{name: "window_start", kind: instant}, column{name: "window_end", kind: instant})
	w := g.open(columns, t, sync.OnceValue(place))
	w.sql, w.bounds = call+" "+w.alias, w.columns[len(columns)-2:len(columns)]
	return w.item
}

func (e event) within(start, end int64) event {
	return event{end, append(slices.Clip(e.row), start, end)}
}

func hops(events []event, slide, size, back int64) (placed []event) {
	for _, e := range events {
		for start := floor(e.time-back, slide); e.time-back < start+size; start -= slide {
			placed = append(placed, e.within(start, start+size))
		}
	}
	return placed
}

func sessions(partitions [][]event, gap int64) (placed []event) {
	for _, events := range partitions {
		from := 0
		for i, last := range events {
			if i+1 < len(events) && events[i+1].time-last.time <= gap {
				continue
			}
			for _, e := range events[from : i+1] {
				placed = append(placed, e.within(events[from].time, last.time+gap))
			}
			from = i + 1
		}
	}
	return placed
}
