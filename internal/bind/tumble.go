package bind

import (
	"slices"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
	"github.com/weir-dsms/weir/internal/value"
)

// windowTable binds TUMBLE, HOP or SESSION.
func (b *Binder) windowTable(w *syntax.WindowTable, it *item, c context) (*Relation, error) {
	c.clock, b.windowed = &plan.Clock{}, true
	s, own, err := b.tableSource(w.Input, c)
	if err != nil {
		return nil, err
	}
	lag, err := b.timeArgument(s, w)
	if err != nil {
		return nil, err
	}
	size, err := b.size(w.Size)
	if err != nil {
		return nil, err
	}
	c.clock.Read(s.node, own, nil, 0)
	if lag > 0 {
		s.node = &plan.Earlier{From: plan.On(s.node), By: lag}
	}
	start, end := b.Columns.New("window_start", b.timeType), b.Columns.New("window_end", b.timeType)
	if w.Kind == syntax.Session {
		err = b.session(s, w, &plan.Session{Gap: size, Start: start, End: end}, c)
	} else {
		err = b.hop(s, w, size, lag, [2]plan.Column{start, end}, c.clock)
	}
	input := s.items[0]
	// The window's own columns take the place of those of a window below it.
	columns := slices.DeleteFunc(slices.Clone(input.columns), func(o Output) bool { return o.Name == start.Name || o.Name == end.Name })
	it.name, it.scan = input.name, input.scan
	it.hidden = slices.DeleteFunc(slices.Clone(input.hidden), func(o Output) bool { return o.Name == timeName })
	columns = append(columns, Output{start.Name, start}, Output{end.Name, end})
	return &Relation{Node: s.node, Columns: columns, Clock: c.clock, timeOrder: s.timeOrder}, err
}

// timeArgument checks the column that a window function names as time, and returns how far behind the instant it is.
func (b *Binder) timeArgument(s *scope, w *syntax.WindowTable) (column.Time, error) {
	e, err := b.resolve(s, w.Time)
	if err != nil {
		return 0, err
	}
	named, _ := e.(plan.Column)
	from, p := b.origins[named], b.Of(s.node)
	lag := p.Lags[named]
	switch {
	case b.adoptTime(from):
		return 0, ErrRebind
	case w.Input.Window != nil:
		return 0, errorAt(w.Input.Window, "", "%s makes its own windows, so its stream takes none", w.Kind)
	case from.attached() && b.isTime(from) && (from.scan == s.items[0].scan || lag == plan.Exactly(0) || onlyFilters(s.node)):
		// An epoch number has no lag, not being of the instant's type, but it is the time while nothing delays its rows.
		return 0, b.timeProblem(from.scan.Source, w.Time)
	case !p.Stream():
		return 0, b.notAStream(s, w.Input)
	case !lag.Exact() || lag.Min < 0:
		return 0, errorAt(w.Time, "name the stream's time column, or _time", "%s is not the time of these rows", w.Time)
	}
	return lag.Min, nil
}

// adoptTime makes a column the time of a source that was not told its own, and reports whether that is a change.
func (b *Binder) adoptTime(from origin) bool {
	if !from.attached() || b.isTime(from) {
		return false
	}
	s := from.scan.Source
	if b.timings[s] == nil || s.Time != "" || b.hints[s] != nil {
		return false
	}
	b.hints[s] = from.path
	return true
}

func onlyFilters(n plan.Node) bool {
	switch n.(type) {
	case *plan.Filter, *plan.Compute:
		return onlyFilters(n.Inputs()[0])
	}
	_, is := n.(*plan.Scan)
	return is
}

func (b *Binder) session(s *scope, w *syntax.WindowTable, n *plan.Session, c context) (err error) {
	k := b.newClause(s, c, "PARTITION BY")
	if n.Partition, err = k.keys(w.PartitionBy); err != nil {
		return err
	}
	c.clock.Outlast(func(last column.Time) column.Time { return last + n.Gap })
	input, err := k.attach(s.node)
	s.node = plan.With(n, input)
	return err
}

// hop binds TUMBLE or HOP, which are RSTREAM of a sliding window with the window's ends added.
func (b *Binder) hop(s *scope, w *syntax.WindowTable, size, lag column.Time, ends [2]plan.Column, clock *plan.Clock) error {
	slide, err := b.optionalSize(w.Slide, size)
	if err != nil {
		return err
	}
	period := plan.Period{Every: slide, Offset: size % slide}
	if period.Zone, err = b.zone(w.Zone); err != nil {
		return err
	}
	if period.Zone != nil {
		period = period.Simplified()
	}
	if period.Zone != nil && slide < value.MicrosPerHour {
		return errorAt(w.Zone, "leave out the zone, or use a size that divides an hour", "the clocks of this zone jump by more than these windows move")
	}
	if lag == 0 {
		lag = b.countEarlier(s)
	}
	clock.Outlast(func(last column.Time) column.Time { return period.Expiry(last-lag, size) })
	window := &plan.Range{From: plan.On(s.node), Size: size, Clock: clock}
	sliding := &plan.Every{From: plan.On(window), Period: period, Clock: clock}
	report := &plan.Report{From: plan.On(sliding), Periods: []plan.Period{period}, Clock: clock}
	length := func(ticks column.Time) expr.Expr {
		if b.timeType == column.Timestamp {
			return expr.Word(column.Interval, ticks)
		}
		return expr.Word(column.Int, ticks)
	}
	start := plan.Def{As: ends[0], Expr: plan.MustCall("-", b.instant(), length(size))}
	if period.Zone != nil {
		// Where the clocks jump over a boundary it shows a later local time, so that is rounded down.
		zone := expr.String(period.Zone.String())
		local := plan.MustCall("date_bin", length(slide), plan.MustCall("-", plan.MustCall("timezone", zone, b.instant()), length(size)))
		window.Local, start.Expr = &period, plan.MustCall("to_utc", local, zone)
		start.Lag = &plan.Lag{Min: max(0, size-value.MicrosPerDay), Max: size + value.MicrosPerDay, Fixes: true}
	}
	s.node = plan.Extend(report, start, plan.Def{As: ends[1], Expr: b.instant()})
	return nil
}

func (b *Binder) zone(e syntax.Expr) (*time.Location, error) {
	if e == nil {
		return nil, nil
	}
	name, err := Constant(e)
	if err != nil {
		return nil, err
	}
	if v, ok := expr.Constant(name); ok && v.Type == column.Text && !v.IsNull(0) && b.timeType == column.Timestamp {
		if zone, err := time.LoadLocation(v.Texts[0]); err == nil && v.Texts[0] != "" && v.Texts[0] != "Local" {
			return zone, nil
		}
	}
	return nil, errorAt(e, "write one such as 'Europe/Berlin', for a stream whose time is a TIMESTAMP",
		"%s is not a time zone here", e.Span().Text())
}
