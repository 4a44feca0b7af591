// Package calendar takes times apart, rounds them, and prints and reads them by PostgreSQL's templates.
// Times are microseconds since 1970 with no zone.
package calendar

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/suggest"
	"github.com/weir-dsms/weir/internal/value"
)

// DaysIn returns the length of a month.
func DaysIn(year, month int) int {
	return int(value.Days(year+month/12, month%12+1, 1) - value.Days(year, month, 1))
}

// floorDiv is for a positive b. It inlines, so that a constant b costs no division.
func floorDiv(a, b int64) int64 { return a/b + a%b>>63 }

func floorMod(a, b int64) int64 { return a - floorDiv(a, b)*b }

func dayNumber(t int64) int64 { return floorDiv(t, value.MicrosPerDay) }

func civil(t int64) (year, month, day int) { return value.Civil(dayNumber(t)) }

func year(t int64) int64 {
	y, _, _ := civil(t)
	return int64(y)
}

func month(t int64) int64 {
	_, m, _ := civil(t)
	return int64(m)
}

func day(t int64) int64 {
	_, _, d := civil(t)
	return int64(d)
}

func quarter(t int64) int64 { return (month(t) + 2) / 3 }

func dayOfYear(t int64) int64 { return dayNumber(t) - value.Days(int(year(t)), 1, 1) + 1 }

// weekday is 0 for Sunday. 1970 began on a Thursday.
func weekday(t int64) int64 { return floorMod(dayNumber(t)+4, 7) }

func isoWeekday(t int64) int64 { return floorMod(dayNumber(t)+3, 7) + 1 }

// thursday returns a time on the day that decides which year an ISO week belongs to.
func thursday(t int64) int64 { return t + (4-isoWeekday(t))*value.MicrosPerDay }

func isoYear(t int64) int64 { return year(thursday(t)) }

func isoWeek(t int64) int64 { return (dayOfYear(thursday(t)) + 6) / 7 }

func julianDay(t int64) int64 { return dayNumber(t) + 2_440_588 }

func century(t int64) int64 { return (year(t) + 99) / 100 }

func hour(t int64) int64 { return floorMod(t, value.MicrosPerDay) / value.MicrosPerHour }

func minute(t int64) int64 { return floorMod(t, value.MicrosPerHour) / value.MicrosPerMinute }

func microsOfMinute(t int64) int64 { return floorMod(t, value.MicrosPerMinute) }

// A Field is a part of a time or of a length of time.
type Field struct {
	Of func(t int64) int64
	// Grain is a length of time. Of gives one answer from each multiple of it to the next.
	Grain int64
	// Per is what Of must be divided by, or 0 if the field is a whole number.
	Per float64
}

func daily(of func(int64) int64) Field { return Field{Of: of, Grain: value.MicrosPerDay} }

func itself(t int64) int64 { return t }

var timestampFields = map[string]Field{
	"epoch":       {Of: itself, Grain: 1, Per: value.MicrosPerSecond},
	"microsecond": {Of: microsOfMinute, Grain: 1},
	"millisecond": {Of: microsOfMinute, Grain: 1, Per: 1000},
	"second":      {Of: microsOfMinute, Grain: 1, Per: value.MicrosPerSecond},
	"minute":      {Of: minute, Grain: value.MicrosPerMinute},
	"hour":        {Of: hour, Grain: value.MicrosPerHour},
	"day":         daily(day),
	"dow":         daily(weekday),
	"isodow":      daily(isoWeekday),
	"doy":         daily(dayOfYear),
	"week":        daily(isoWeek),
	"month":       daily(month),
	"quarter":     daily(quarter),
	"year":        daily(year),
	"isoyear":     daily(isoYear),
	"julian":      {Of: func(t int64) int64 { return t + julianDay(0)*value.MicrosPerDay }, Grain: 1, Per: value.MicrosPerDay},
	"decade":      daily(func(t int64) int64 { return year(t) / 10 }),
	"century":     daily(century),
	"millennium":  daily(func(t int64) int64 { return (year(t) + 999) / 1000 }),
}

func withinMinute(length int64) int64 { return length % value.MicrosPerMinute }

var intervalFields = map[string]Field{
	"epoch":       timestampFields["epoch"],
	"microsecond": {Of: withinMinute, Grain: 1},
	"millisecond": {Of: withinMinute, Grain: 1, Per: 1000},
	"second":      {Of: withinMinute, Grain: 1, Per: value.MicrosPerSecond},
	"minute":      {Of: func(length int64) int64 { return length / value.MicrosPerMinute % 60 }, Grain: 1},
	"hour":        {Of: func(length int64) int64 { return length / value.MicrosPerHour % 24 }, Grain: 1},
	"day":         {Of: func(length int64) int64 { return length / value.MicrosPerDay }, Grain: 1},
}

// TimestampField returns the named field of a TIMESTAMP.
func TimestampField(name string) (Field, error) {
	return named(timestampFields, name, "a field of a TIMESTAMP")
}

// IntervalField returns the named field of an INTERVAL.
func IntervalField(name string) (Field, error) {
	return named(intervalFields, name, "a field of an INTERVAL")
}

var synonyms = map[string]string{
	"us": "microsecond", "ms": "millisecond", "s": "second", "sec": "second", "secs": "second",
	"m": "minute", "min": "minute", "mins": "minute", "h": "hour", "hr": "hour", "d": "day", "w": "week",
	"mon": "month", "y": "year", "yr": "year", "centuries": "century", "millennia": "millennium",
	"dayofweek": "dow", "dayofyear": "doy",
}

// named looks a name up in any letter case, singular or plural.
func named[T any](table map[string]T, name, what string) (T, error) {
	key := strings.ToLower(name)
	entry, ok := table[cmp.Or(synonyms[key], strings.TrimSuffix(key, "s"))]
	if !ok {
		return entry, fmt.Errorf("%q is not %s; %s", name, what, suggest.Hint(name, slices.Sorted(maps.Keys(table))))
	}
	return entry, nil
}
