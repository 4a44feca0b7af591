package library

import (
	"errors"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/calendar"
	"github.com/weir-dsms/weir/internal/expr/kernel"
	"github.com/weir-dsms/weir/internal/value"
)

// timeFunctions round times and take them apart.
func timeFunctions() []*Function {
	part := func(of string, lookup fieldLookup) *Overload {
		return form("(field TEXT, t "+of+") DOUBLE", lookup.binder()).typed(lookup.resultType)
	}
	functions := []*Function{
		define("date_trunc", "Rounded down to a microsecond, millisecond, second, minute, hour, day, week (from Monday), month, "+
			"quarter, year, decade, century or millennium, by the clocks of UTC or of a zone.",
			form("(unit TEXT, t TIMESTAMP) TIMESTAMP", withUnit(truncate, 0)),
			form("(unit TEXT, t TIMESTAMP, zone TEXT) TIMESTAMP", withUnit(truncateInZone, 0, 2)),
			form("(unit TEXT, t INTERVAL) INTERVAL", withUnit(truncateInterval, 0))),
		define("date_bin", "Rounded down to a whole number of strides from the origin.",
			form("(stride INTERVAL, t TIMESTAMP, origin TIMESTAMP = '1970-01-01') TIMESTAMP", kernel.BindFunc(bin))),
		define("time_bucket", "`date_bin` from a Monday, as in TimescaleDB and DuckDB.",
			form("(stride INTERVAL, t TIMESTAMP, origin TIMESTAMP = '2000-01-03') TIMESTAMP", kernel.BindFunc(bin))),
		define("date_part", "`extract(field FROM t)`. The fields are the units of `date_trunc`, and epoch, dow (0 for Sunday), isodow, "+
			"doy, isoyear and julian. A constant field that has no fraction gives a BIGINT.",
			part("TIMESTAMP", calendar.TimestampField), part("INTERVAL", calendar.IntervalField)),
		define("timezone", "`t AT TIME ZONE zone`: what the zone's clocks show at the instant t.",
			form("(zone TEXT, t TIMESTAMP) TIMESTAMP", withClock((*calendar.Clock).Local, 0)),
			form("(offset INTERVAL, t TIMESTAMP) TIMESTAMP", shiftTimestamp(1, 1))),
		define("to_utc", "The instant at which the zone's clocks show a time: the inverse of `AT TIME ZONE`.",
			form("(local TIMESTAMP, zone TEXT) TIMESTAMP", withClock((*calendar.Clock).Instant, 1))),
		define("date", "The day that t is in.", form("(t TIMESTAMP) DATE", conversion(column.Timestamp, column.Date))),
	}
	for _, name := range []string{"year", "quarter", "month", "week", "day", "hour", "minute"} {
		field, _ := calendar.TimestampField(name)
		functions = append(functions, define(name, "`extract("+name+" FROM t)`.",
			form("(t TIMESTAMP) BIGINT", stepwise(field.Grain, field.Of))))
	}
	return functions
}

// stepwise lifts a function of time that has one value from each multiple of grain to the next. Rows come
// nearly in time order, so most of them reuse the answer before.
func stepwise[R int64 | float64](grain int64, of func(t int64) R) kernel.Kernel {
	if grain == 1 {
		return kernel.Map1(of)
	}
	return kernel.Loop(func(f *kernel.Frame) {
		out, start, answer := kernel.Values[R](f.Out), int64(0), of(0)
		for i, t := range f.Args[0].Words[:len(out)] {
			if uint64(t-start) >= uint64(grain) {
				start, answer = value.FloorDiv(t, grain)*grain, of(t)
			}
			out[i] = answer
		}
	})
}

type fieldLookup func(name string) (calendar.Field, error)

func (lookup fieldLookup) resultType(args []kernel.Arg) column.Type {
	if name := args[0].Constant; name != nil && !name.IsNull(0) {
		if field, err := lookup(name.Texts[0]); err == nil && field.Per == 0 {
			return column.Int
		}
	}
	return column.Float
}

func (lookup fieldLookup) binder() kernel.Binder {
	return kernel.BindFunc(func(site kernel.Site) (kernel.Kernel, error) {
		return kernel.Specialize(func(settings []string) (kernel.Kernel, error) {
			field, err := lookup(settings[0])
			if site.Result == column.Int {
				return stepwise(field.Grain, field.Of), err
			}
			per := max(field.Per, 1)
			return stepwise(field.Grain, func(t int64) float64 { return float64(field.Of(t)) / per }), err
		}, 0).Bind(site)
	})
}

// withUnit binds a function whose settings begin with a unit.
func withUnit(build func(unit calendar.Unit, more []string) (kernel.Kernel, error), positions ...int) kernel.Binder {
	return kernel.Specialize(func(settings []string) (kernel.Kernel, error) {
		unit, err := calendar.UnitNamed(settings[0])
		if err != nil {
			return kernel.Kernel{}, err
		}
		return build(unit, settings[1:])
	}, positions...)
}

func truncate(unit calendar.Unit, _ []string) (kernel.Kernel, error) {
	if unit.Length == 0 {
		return stepwise(value.MicrosPerDay, unit.Floor), nil
	}
	return floorTo(unit.Length, unit.Origin), nil
}

func truncateInZone(unit calendar.Unit, zone []string) (kernel.Kernel, error) {
	clock, err := calendar.NewClock(zone[0])
	return kernel.Map1(func(t int64) int64 { return unit.FloorIn(t, clock) }), err
}

func truncateInterval(unit calendar.Unit, _ []string) (kernel.Kernel, error) {
	if unit.Length == 0 || unit.Length > value.MicrosPerDay {
		return kernel.Kernel{}, errors.New("an INTERVAL has no unit longer than a day")
	}
	return kernel.Map1(func(length int64) int64 { return length - length%unit.Length }), nil
}

// floorTo rounds down to the origin plus a multiple of length. For a negative x, floor(x / d) is ^(^x / d).
func floorTo(length, origin int64) kernel.Kernel {
	if length == 1 {
		return identity
	}
	d := newDivisor(length)
	return kernel.Loop(func(f *kernel.Frame) {
		out := f.Out.Words
		for i, t := range f.Args[0].Words[:len(out)] {
			sign := (t - origin) >> 63
			out[i] = origin + (d.divide((t-origin)^sign)^sign)*length
		}
	})
}

func bin(site kernel.Site) (kernel.Kernel, error) {
	const (
		longest   = value.MaxTimestamp - value.MinTimestamp
		badStride = "the stride must be positive, and no longer than the calendar"
	)
	stride, origin := site.Args[0].Constant, site.Args[2].Constant
	switch {
	case site.Args[0].Months != 0:
		return kernel.Kernel{}, errors.New("months and years have no fixed length; use date_trunc('month', ...)")
	case stride != nil && uint64(stride.Words[0]-1) >= longest:
		return kernel.Kernel{}, errors.New(badStride)
	case stride != nil && origin != nil:
		return floorTo(stride.Words[0], origin.Words[0]).Reading(1), nil
	}
	return kernel.Try3(func(stride, t, origin int64) (int64, kernel.Fault) {
		if uint64(stride-1) >= longest {
			return 0, badStride
		}
		return calendar.Unit{Length: stride, Origin: origin}.Floor(t), kernel.OK
	}), nil
}

func withClock(convert func(*calendar.Clock, int64) int64, position int) kernel.Binder {
	return kernel.Specialize(func(settings []string) (kernel.Kernel, error) {
		clock, err := calendar.NewClock(settings[0])
		return kernel.Map1(func(t int64) int64 { return convert(clock, t) }), err
	}, position)
}
