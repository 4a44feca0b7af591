package ingest

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/value"
)

// currentWithin is how near the wall clock a live input's times must be, besides its lateness, for it to be current.
const currentWithin = value.MicrosPerMinute

// A watermark follows the times of a stream's rows, and says which are late.
type watermark struct {
	Lateness column.Time
	// Newest is the latest time in this file that counts towards lateness.
	Newest column.Time
	// Promised is the frontier that queries have been given.
	Promised column.Time
	// Least and Latest bound the instants at which rows have entered.
	Least, Latest column.Time
	// Arrival is when the rows at hand came, if the input is current.
	Arrival column.Time
	Current bool
}

// now returns the earliest time that is on time.
func (w *watermark) now() column.Time {
	if w.Newest == column.Dawn {
		return w.Promised
	}
	return max(w.Promised, w.Newest-w.Lateness)
}

// admit notes that a row enters at the given instant. On a current input the wall clock caps its effect on the rest,
// so one sender whose clock runs fast does not make the others late.
func (w *watermark) admit(instant, own column.Time) {
	if w.Current {
		own = min(own, w.Arrival)
	}
	w.Least, w.Latest, w.Newest = min(w.Least, instant), max(w.Latest, instant), max(w.Newest, own)
}

func (w *watermark) isWild(t column.Time) bool {
	return w.Current && t > w.Arrival+currentWithin+w.Lateness
}

// arrive decides whether a live input is current. Rows that are only late, or only wild, leave it as it was.
func (w *watermark) arrive(s span, arrival column.Time) {
	w.Arrival = arrival
	near := func(t column.Time) bool { return max(t-arrival, arrival-t) <= currentWithin+w.Lateness }
	switch {
	case s == emptySpan:
	case near(s.newest) || near(s.least):
		w.Current = true
	case s.newest < arrival && s.newest > w.Newest:
		w.Current = false
	}
}

// clears reports whether rows with the given span are all on time, and if so admits them.
func (w *watermark) clears(s span) bool {
	if s == emptySpan {
		return true
	}
	if s.least < w.now() || s.lag > w.Lateness || w.isWild(s.newest) {
		return false
	}
	w.admit(s.least, s.least)
	w.admit(s.newest, s.newest)
	return true
}
