package library

import (
	"math"
	"strings"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/calendar"
	"github.com/weir-dsms/weir/internal/expr/kernel"
	"github.com/weir-dsms/weir/internal/value"
)

// timeConversions turn times into numbers and text, and back.
func timeConversions() []*Function {
	since1970 := func(result string, k kernel.Kernel) []*Overload {
		return []*Overload{form("(t TIMESTAMP) "+result, k), form("(t INTERVAL) "+result, k)}
	}
	return []*Function{
		define("to_char", "A time or a number as text, by a [template](#templates).",
			form("(t TIMESTAMP, template TEXT) TEXT", kernel.Specialize(printTimes, 1)),
			form("(t INTERVAL, template TEXT) TEXT", kernel.Specialize(printIntervals, 1)),
			form("(x DECIMAL, template TEXT) TEXT", kernel.BindFunc(printNumbers)),
			form("(x DOUBLE, template TEXT) TEXT", kernel.BindFunc(printNumbers))),
		define("to_timestamp", "The time that many seconds after 1970, or that a text gives by a [template](#templates).",
			append(fromEpoch("seconds", value.MicrosPerSecond), form("(s TEXT, template TEXT) TIMESTAMP", readTimes(1)))...),
		define("to_date", "The date that a text gives by a [template](#templates).",
			form("(s TEXT, template TEXT) DATE", readTimes(value.MicrosPerDay))),
		define("from_epoch_ms", "The time that many milliseconds after 1970.", fromEpoch("milliseconds", 1000)...),
		define("from_epoch_us", "The time that many microseconds after 1970.", fromEpoch("microseconds", 1)...),
		define("epoch", "The seconds since 1970, or in an INTERVAL.",
			since1970("DOUBLE", kernel.Map1(func(t int64) float64 { return float64(t) / value.MicrosPerSecond }))...),
		define("epoch_ms", "The whole milliseconds since 1970, or in an INTERVAL.",
			since1970("BIGINT", kernel.Map1(func(t int64) int64 { return value.FloorDiv(t, 1000) }))...),
		define("epoch_us", "The microseconds since 1970, or in an INTERVAL.", since1970("BIGINT", identity)...),
		define("make_date", "A date from its parts.",
			form("(year BIGINT, month BIGINT, day BIGINT) DATE", kernel.Try3(makeDate))),
		define("make_timestamp", "A time from its parts.",
			form("(year BIGINT, month BIGINT, day BIGINT, hour BIGINT, minute BIGINT, second DOUBLE) TIMESTAMP", kernel.TryRow(makeTimestamp))),
		define("duration", "A length of time as programs log it: `12ms`, `1h30m`, `250µs`, `1.5 s`, or a bare number of seconds.",
			form("(s TEXT) INTERVAL", kernel.Try1(duration))),
	}
}

func fromEpoch(name string, unit int64) []*Overload {
	const tooFar = outsideCalendar + "; to_timestamp takes seconds, from_epoch_ms milliseconds and from_epoch_us microseconds"
	return []*Overload{
		form("("+name+" BIGINT) TIMESTAMP", kernel.Try1(func(n int64) (int64, kernel.Fault) {
			t, ok := product(n, unit)
			return t, unless(ok && inCalendar(t), tooFar)
		})),
		form("("+name+" DOUBLE) TIMESTAMP", kernel.Try1(func(x float64) (int64, kernel.Fault) {
			t, ok := roundToInt(x * float64(unit))
			return t, unless(ok && inCalendar(t), tooFar)
		})),
	}
}

// printTimes gives neighbouring rows that print alike the same string.
func printTimes(settings []string) (kernel.Kernel, error) {
	template := calendar.NewTemplate(settings[0])
	grain := template.Grain
	return kernel.Kernel{Run: func(f *kernel.Frame) {
		var start, end int64
		var text string
		for i, t := range f.Args[0].Words {
			if f.Out.IsNull(i) {
				continue
			}
			if t < start || t >= end {
				start = value.FloorDiv(t, grain) * grain
				end, text = start+grain, f.Out.Arena.Keep(template.Append(f.Room(), t))
			}
			f.Out.Texts[i] = text
		}
	}}, nil
}

func printIntervals(settings []string) (kernel.Kernel, error) {
	template, err := calendar.NewIntervalTemplate(settings[0])
	return rewriting(func(dst []byte, length int64) []byte {
		if length < 0 {
			dst, length = append(dst, '-'), -max(length, -math.MaxInt64)
		}
		return template.Append(dst, length)
	}), err
}

func readTimes(unit int64) kernel.Binder {
	return kernel.Specialize(func(settings []string) (kernel.Kernel, error) {
		template := calendar.NewTemplate(settings[0])
		return kernel.Try1(func(s string) (int64, kernel.Fault) {
			t, ok := template.Read(s)
			return value.FloorDiv(t, unit), unless(ok && inCalendar(t), "$1 is not a time of the form $2")
		}), template.Readable()
	}, 1)
}

func makeDate(year, month, day int64) (int64, kernel.Fault) {
	days, ok := calendar.Date(year, month, day)
	return days, unless(ok, "$1-$2-$3 is not a date of the years 1 to 9999")
}

func makeTimestamp(args []*column.Vector, i int) (int64, kernel.Fault) {
	days, fault := makeDate(args[0].Words[i], args[1].Words[i], args[2].Words[i])
	if fault != kernel.OK {
		return 0, fault
	}
	hour, minute, second := args[3].Words[i], args[4].Words[i], args[5].Floats()[i]
	micros, _ := roundToInt(second * value.MicrosPerSecond)
	clock := hour*value.MicrosPerHour + minute*value.MicrosPerMinute + micros
	valid := uint64(hour) <= 24 && uint64(minute) < 60 && second >= 0 && second <= 60 && clock <= value.MicrosPerDay
	return days*value.MicrosPerDay + clock, unless(valid, "$4:$5:$6 is not a time of day")
}

// duration reads Go's form first, in which a sign covers every part and the units go down to nanoseconds.
func duration(s string) (int64, kernel.Fault) {
	s = strings.TrimSpace(s)
	if strings.Trim(s, "0123456789.+-nuµμmsh") == "" && strings.ContainsAny(s, "smh") {
		if d, err := time.ParseDuration(s); err == nil {
			return d.Round(time.Microsecond).Microseconds(), kernel.OK
		}
	}
	months, micros, ok := value.ParseInterval(s)
	return micros, unless(ok && months == 0, "$1 is not a length of time such as 12ms or 1h30m")
}
