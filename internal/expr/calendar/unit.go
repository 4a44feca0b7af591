package calendar

import "github.com/weir-dsms/weir/internal/value"

// A Unit is a period that times are rounded down to.
type Unit struct {
	// Length is 0 if it varies. Otherwise periods start at Origin and every multiple of Length from there.
	Length, Origin int64
	// months is the length of a unit that varies, and firstYear a year in which one starts.
	months, firstYear int64
}

var units = map[string]Unit{
	"microsecond": {Length: 1},
	"millisecond": {Length: 1000},
	"second":      {Length: value.MicrosPerSecond},
	"minute":      {Length: value.MicrosPerMinute},
	"hour":        {Length: value.MicrosPerHour},
	"day":         {Length: value.MicrosPerDay},
	"week":        {Length: 7 * value.MicrosPerDay, Origin: 4 * value.MicrosPerDay}, // a Monday
	"month":       {months: 1},
	"quarter":     {months: 3},
	"year":        {months: 12},
	"decade":      {months: 120},
	"century":     {months: 1200, firstYear: 1},
	"millennium":  {months: 12000, firstYear: 1},
}

// UnitNamed returns the unit with the given name.
func UnitNamed(name string) (Unit, error) { return named(units, name, "a unit of time") }

// Floor returns the start of the period that t is in.
func (u Unit) Floor(t int64) int64 {
	if u.Length != 0 {
		return t - floorMod(t-u.Origin, u.Length)
	}
	y, m, _ := civil(t)
	months := int64(12*y + m - 1)
	months -= floorMod(months-12*u.firstYear, u.months)
	return value.Days(int(floorDiv(months, 12)), int(floorMod(months, 12))+1, 1) * value.MicrosPerDay
}

// FloorIn is Floor by the clocks of a zone. A unit shorter than a day keeps the offset that t has, so the two
// passes through an hour that the clocks repeat stay apart.
func (u Unit) FloorIn(t int64, clock *Clock) int64 {
	offset := clock.Offset(t)
	start := u.Floor(t + offset)
	if u.Length != 0 && u.Length < value.MicrosPerDay {
		return start - offset
	}
	return clock.Instant(start)
}
