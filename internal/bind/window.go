package bind

import (
	"fmt"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/syntax"
	"github.com/weir-dsms/weir/internal/value"
)

// window turns the source in s, whose own clock may be nil, into a relation on the query's clock.
func (b *Binder) window(s *scope, ref *syntax.TableRef, own *plan.Clock, c context) error {
	w, stream := ref.Window, s.node
	switch isStream := b.Of(stream).Stream(); {
	case w == nil && isStream && (own == nil || s.items[0].view):
		c.clock.Read(stream, own, nil, 0)
		return nil
	case w == nil:
		if own != nil {
			c.clock.Absorb(own)
		}
		return nil
	case !isStream:
		return b.notAStream(s, w)
	case s.items[0].scan != nil && s.items[0].scan.Timing.Timeless:
		return b.timeProblem(s.items[0].scan.Source, w)
	}
	b.windowed = true
	if w.Where != nil {
		if err := b.where(s, w.Where, c); err != nil {
			return err
		}
	}
	if w.Kind == syntax.RowsWindow {
		c.clock.Read(stream, own, nil, 0)
		return b.rowsWindow(s, w, c)
	}
	size, err := b.optionalSize(w.Size, int64(column.Bit(w.Kind == syntax.NowWindow)))
	if err != nil {
		return err
	}
	slide, err := b.optionalSize(w.Slide, 0)
	if err != nil {
		return err
	}
	var period *plan.Period
	var back column.Time
	if slide > 0 {
		period = &plan.Period{Every: slide}
		back = b.countEarlier(s)
	}
	if c.clock.Read(stream, own, period, back); size > 0 {
		s.node = &plan.Range{From: plan.On(s.node), Size: size, Bracketed: true, Clock: c.clock}
	}
	if period != nil {
		s.node = &plan.Every{From: plan.On(s.node), Period: *period, Clock: c.clock}
	}
	return nil
}

func (b *Binder) notAStream(s *scope, at syntax.Node) error {
	if b.Of(s.node).Static {
		return errorAt(at, "", "a window needs a stream, but this is a table")
	}
	return errorAt(at, "make it one with ISTREAM( ) or RSTREAM( )", "a window needs a stream, but this is a relation whose rows can leave")
}

// countEarlier moves rows that were stamped by a boundary into the period that it closes, and returns by how much.
func (b *Binder) countEarlier(s *scope) column.Time {
	if !b.Of(s.node).Boundaries {
		return 0
	}
	s.node = &plan.Earlier{From: plan.On(s.node), By: 1}
	return 1
}

func (b *Binder) rowsWindow(s *scope, w *syntax.Window, c context) (err error) {
	rows := &plan.Rows{Slide: 1}
	if w.Size != nil {
		rows.Size, err = count(w.Size)
	}
	if w.Slide != nil && err == nil {
		rows.Slide, err = count(w.Slide)
	}
	if err != nil {
		return err
	}
	if w.Recent {
		if err := b.waitForNothing(s, w); err != nil {
			return err
		}
	}
	k := b.newClause(s, c, "PARTITION BY")
	if rows.Partition, err = k.keys(w.PartitionBy); err != nil {
		return err
	}
	if s.node, err = k.attach(s.node); err == nil && (rows.Size > 0 || rows.Slide > 1) {
		s.node = plan.With(rows, s.node)
	}
	return err
}

// waitForNothing makes a source's rows enter as they arrive.
func (b *Binder) waitForNothing(s *scope, w *syntax.Window) error {
	scan := s.items[0].scan
	if scan == nil {
		return errorAt(w, "", "RECENT needs a source, since only its rows arrive; a view's are already in order")
	}
	scan.Recent = true
	return nil
}

func count(e syntax.Expr) (int64, error) {
	n, ok := value.ParseInt(e.(*syntax.Literal).Value)
	if !ok || n < 1 || n > column.MaxTime {
		return 0, errorAt(e, "", "a size is a whole number from 1 to %d", column.MaxTime)
	}
	return n, nil
}

func (b *Binder) optionalSize(e syntax.Expr, absent column.Time) (column.Time, error) {
	if e == nil {
		return absent, nil
	}
	return b.size(e)
}

// size binds a length of the query's time.
func (b *Binder) size(e syntax.Expr) (column.Time, error) {
	length, err := Duration(e)
	switch {
	case err != nil:
		return 0, err
	case length.Ticks == 0:
		return 0, errorAt(e, "[NOW] is the window of one instant", "a size must be more than zero")
	case length.Units && b.timeType != column.Timestamp && b.useUnits() != nil:
		return 0, ErrRebind
	}
	for _, s := range b.sources {
		if t := b.timings[s]; t != nil && (!t.Timeless || b.timeType == column.Null) {
			if err := b.timeProblem(s, e); err != nil {
				return 0, err
			}
		}
	}
	if !length.Units && b.timeType == column.Timestamp {
		return 0, errorAt(e, fmt.Sprintf("write %d SECONDS or the like, or count rows with [ROWS %[1]d]", length.Ticks),
			"time here is a TIMESTAMP, so a size needs a unit")
	}
	return length.Ticks, nil
}

// Duration reads a constant length of time: a number of ticks, or an INTERVAL.
func Duration(e syntax.Expr) (d source.Duration, err error) {
	bound, err := Constant(e)
	if err != nil {
		return d, err
	}
	if bound.Type() == column.Text {
		if bound, err = expr.Cast(bound, column.Interval); err != nil {
			return d, located(e, err)
		}
	}
	if expr.Check(bound) != nil {
		return d, errorAt(e, "write it in DAYS, or group by date_trunc('month', ...)", "months and years have no fixed length")
	}
	v, ok := expr.Constant(bound)
	if !ok || v.IsNull(0) || v.Type != column.Int && v.Type != column.Interval || v.Words[0] < 0 || v.Words[0] > column.MaxTime/4 {
		return d, errorAt(e, "write a length of time such as 5 MINUTES, or a whole number of ticks", "%s is not a size", e.Span().Text())
	}
	return source.Duration{Ticks: v.Words[0], Units: v.Type == column.Interval}, nil
}
