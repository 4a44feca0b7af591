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
	// Arrival is when the rows at hand came, if the input is live and its times are TIMESTAMPs; else column.Dawn.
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

func (w *watermark) isWild(t column.Time) bool { return w.Current && w.side(t) > 0 }

// side returns 0 if t is near the wall clock, and otherwise -1 for the past or 1 for the future.
func (w *watermark) side(t column.Time) int {
	reach := currentWithin + w.Lateness
	if w.Arrival == column.Dawn || t < w.Arrival-reach {
		return -1
	}
	return column.Bit(t > w.Arrival+reach)
}

// arrive decides from one more row whether the input is current. A row that is only late, or only wild, leaves it as
// it was. So does any row once a replay has gone into the future, since every row from then on would be late.
func (w *watermark) arrive(t column.Time) {
	switch side := w.side(t); {
	case side == 0 && w.side(w.now()) <= 0:
		w.Current = true
	case side < 0 && t >= w.now():
		w.Current = false
	}
}

// clears reports whether rows with the given span are all on time, and if so admits them. If not, they must be judged
// one by one.
func (w *watermark) clears(s span) bool {
	// The earliest row speaks first, so that a wild one at the very start is known by those that came with it.
	if w.side(s.least) == 0 {
		w.arrive(s.least)
	}
	if s.least < w.now() || s.lag > w.Lateness || w.isWild(s.newest) || w.side(s.least) != w.side(s.newest) {
		return false
	}
	w.arrive(s.newest)
	w.admit(s.least, s.least)
	w.admit(s.newest, s.newest)
	return true
}
