package library

import (
	"github.com/weir-dsms/weir/internal/expr/calendar"
	"github.com/weir-dsms/weir/internal/expr/kernel"
	"github.com/weir-dsms/weir/internal/value"
)

const (
	intervalOverflow kernel.Fault = "INTERVAL overflow with $1 and $2; the longest is about 292,000 years"
	outsideCalendar  kernel.Fault = "from $1, the result is out of range: times run from the year 1 to 9999"
)

func inCalendar(t int64) bool {
	return uint64(t-value.MinTimestamp) <= value.MaxTimestamp-value.MinTimestamp
}

// shiftTimestamp binds the sum, or for a sign of -1 the difference, of the TIMESTAMP at the given position
// and the INTERVAL at the other.
func shiftTimestamp(position int, sign int64) kernel.Binder {
	return kernel.Choose(func(site kernel.Site) kernel.Kernel {
		if months := sign * site.Args[1-position].Months; months != 0 {
			return kernel.Try2(func(t, length int64) (int64, kernel.Fault) {
				t, ok := addMonths(t, months)
				t += sign * length
				return t, unless(ok && inCalendar(t), outsideCalendar)
			}).Reading(position, 1-position)
		}
		// The calendar is so small a part of 64 bits that no sum can wrap around into it.
		return kernel.Checked(func(f *kernel.Frame) {
			out, t, length := operands[int64, int64](f)
			for i := range out {
				if out[i] = t[i] + sign*length[i]; !inCalendar(out[i]) {
					f.Fail(i, outsideCalendar)
				}
			}
		}).Reading(position, 1-position)
	})
}

// addMonths keeps the day of the month, or takes the last if the month is too short.
func addMonths(t, months int64) (int64, bool) {
	days := value.FloorDiv(t, value.MicrosPerDay)
	year, month, day := value.Civil(days)
	months += int64(12*year + month - 1)
	if months < 12 || months >= 12*10000 {
		return 0, false
	}
	year, month = int(months/12), int(months%12)+1
	shifted := value.Days(year, month, min(day, calendar.DaysIn(year, month)))
	return t + (shifted-days)*value.MicrosPerDay, true
}

func shiftDate(sign int64) kernel.Kernel {
	return kernel.Try2(func(date, days int64) (int64, kernel.Fault) {
		date += sign * days
		t, ok := product(date, value.MicrosPerDay)
		return date, unless(ok && inCalendar(t), outsideCalendar)
	})
}

// scale returns x * factor to the nearest whole number, exactly if factor is whole, and whether it is a BIGINT.
func scale(x int64, factor float64) (int64, bool) {
	if whole, ok := roundToInt(factor); ok && float64(whole) == factor {
		return product(x, whole)
	}
	return roundToInt(float64(x) * factor)
}

func multiplyInterval(length int64, factor float64) (int64, kernel.Fault) {
	length, ok := scale(length, factor)
	return length, unless(ok, intervalOverflow)
}

func divideInterval(length int64, by float64) (int64, kernel.Fault) {
	if by == 0 {
		return 0, kernel.Null
	}
	length, ok := roundToInt(float64(length) / by)
	return length, unless(ok, intervalOverflow)
}

func intervalRatio(a, b int64) (float64, kernel.Fault) {
	return float64(a) / float64(b), unless(b != 0, kernel.Null)
}
