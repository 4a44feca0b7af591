package value

import (
	"math"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/decimal"
)

type unit uint8

const (
	unitMicrosecond unit = iota
	unitMillisecond
	unitSecond
	unitMinute
	unitHour
	unitDay
	unitWeek
	unitMonth
	unitYear
	unitDecade
	unitCentury
	unitMillennium
)

// Each unit is a count of months or of microseconds.
var units = [...]struct {
	months, micros int64
	names          []string
}{
	unitMicrosecond: {0, 1, []string{"microsecond", "microseconds", "us", "usec", "usecs", "usecond", "useconds"}},
	unitMillisecond: {0, 1000, []string{"millisecond", "milliseconds", "ms", "msec", "msecs", "msecond", "mseconds"}},
	unitSecond:      {0, MicrosPerSecond, []string{"second", "seconds", "s", "sec", "secs"}},
	unitMinute:      {0, MicrosPerMinute, []string{"minute", "minutes", "m", "min", "mins"}},
	unitHour:        {0, MicrosPerHour, []string{"hour", "hours", "h", "hr", "hrs"}},
	unitDay:         {0, MicrosPerDay, []string{"day", "days", "d"}},
	unitWeek:        {0, 7 * MicrosPerDay, []string{"week", "weeks", "w"}},
	unitMonth:       {1, 0, []string{"month", "months", "mon", "mons"}},
	unitYear:        {12, 0, []string{"year", "years", "y", "yr", "yrs"}},
	unitDecade:      {120, 0, []string{"decade", "decades", "dec", "decs"}},
	unitCentury:     {1200, 0, []string{"century", "centuries", "c", "cent"}},
	unitMillennium:  {12000, 0, []string{"millennium", "millennia", "mil", "mils"}},
}

// amountScale is the scale at which amounts are summed. It is fine enough for a millionth of a microsecond in a week,
// and leaves a DECIMAL room for every int64.
const amountScale = 18

// ParseInterval reads a length of time: 90 seconds, 1.5 hours, 1h30m, 1 day 02:00:00, 2 weeks ago, 1-6 (years and
// months), P1DT2H, or a bare number of seconds. A day is 24 hours; months have no fixed length, so they come apart.
func ParseInterval(s string) (months, micros int64, ok bool) {
	r := intervalReader{cursor: cursor{rest: trimBlanks(s)}}
	if r.skip('P') {
		r.readISO()
	} else {
		r.readWords()
	}
	months, monthsFit := r.months.Int64()
	rounded, _ := decimal.Rescale(r.micros, amountScale, 0)
	micros, microsFit := rounded.Int64()
	if !r.done() || r.seen == 0 || !monthsFit || !microsFit || months < math.MinInt32 || months > math.MaxInt32 {
		return 0, 0, false
	}
	return months, micros, true
}

type intervalReader struct {
	cursor
	months column.Int128
	micros column.Int128 // at amountScale
	seen   uint16        // a bit for each unit, as none may come twice
}

func (r *intervalReader) readWords() {
	r.skip('@')
	for r.skipBlanks(); r.rest != "" && !r.failed; r.skipBlanks() {
		if r.skipWord("ago") {
			r.months, r.micros = r.months.Neg(), r.micros.Neg()
			return
		}
		r.readTerm()
		r.skip(',')
	}
}

func (r *intervalReader) readTerm() {
	sign := r.sign()
	r.skipBlanks()
	amount := r.amount(sign)
	switch {
	case r.skip(':'):
		r.readClock(amount, sign)
	case r.skip('-'):
		months := r.number(1, 2)
		r.require(months < 12)
		r.add(amount, unitYear)
		r.add(wholeAmount(sign*int64(months)), unitMonth)
	default:
		r.skipBlanks()
		r.add(amount, r.readUnit())
	}
}

// readUnit reads the unit after an amount. With none, it is days before a clock and seconds otherwise.
func (r *intervalReader) readUnit() unit {
	name := r.letters()
	if name == "" {
		ahead := r.cursor
		ahead.sign()
		if ahead.digits() != "" && ahead.skip(':') {
			return unitDay
		}
		r.require(r.rest == "")
		return unitSecond
	}
	for u := range units {
		for _, known := range units[u].names {
			if len(name) == len(known) && abbreviates(name, known) {
				return unit(u)
			}
		}
	}
	r.failed = true
	return unitSecond
}

// readClock reads what follows the first colon of hours:minutes, hours:minutes:seconds or minutes:seconds.fraction.
func (r *intervalReader) readClock(first column.Int128, sign int64) {
	ahead := r.cursor
	if ahead.digits(); ahead.skip('.') {
		r.add(first, unitMinute)
	} else {
		minutes := r.number(1, 2)
		r.require(minutes < 60)
		r.add(first, unitHour)
		r.add(wholeAmount(sign*int64(minutes)), unitMinute)
		if !r.skip(':') {
			return
		}
	}
	seconds := r.amount(1)
	r.require(seconds.Compare(wholeAmount(61)) < 0)
	r.add(seconds.Times(sign), unitSecond)
}

// readISO reads what follows the P of P1Y2M3DT4H5M6S or P0001-02-03T04:05:06.
func (r *intervalReader) readISO() {
	if r.peek() != 'T' {
		r.readISOPart("YMDW", []unit{unitYear, unitMonth, unitDay, unitWeek}, '-')
	}
	if r.skip('T') {
		r.readISOPart("HMS", []unit{unitHour, unitMinute, unitSecond}, ':')
	}
}

// readISOPart reads amounts that each have a designator, or up to three, largest first, between separators.
func (r *intervalReader) readISOPart(designators string, meanings []unit, separator byte) {
	amount := r.amount(r.sign())
	if r.peek() == separator {
		r.add(amount, meanings[0])
		for i := 1; i < 3 && r.skip(separator); i++ {
			r.add(r.amount(1), meanings[i])
		}
		return
	}
	for !r.failed {
		i := strings.IndexByte(designators, r.peek())
		if r.require(i >= 0); r.failed {
			return
		}
		r.take(1)
		r.add(amount, meanings[i])
		if r.rest == "" || r.peek() == 'T' {
			return
		}
		amount = r.amount(r.sign())
	}
}

// amount reads digits with an optional fraction.
func (r *intervalReader) amount(sign int64) column.Int128 {
	start := r.rest
	if r.digits(); r.skip('.') {
		r.digits()
	}
	x, ok := decimal.Parse(start[:len(start)-len(r.rest)], amountScale)
	r.require(ok)
	return x.Times(sign)
}

func wholeAmount(n int64) column.Int128 { return decimal.Pow10(amountScale).Times(n) }

// add counts an amount of a unit. As in PostgreSQL, part of a month is that part of 30 days, and part of a longer
// unit is rounded to months.
func (r *intervalReader) add(amount column.Int128, u unit) {
	r.require(r.seen&(1<<u) == 0)
	r.seen |= 1 << u
	var months, micros column.Int128
	switch {
	case u < unitMonth:
		micros = r.checked(decimal.Mul(amount, column.Widen(units[u].micros)))
	case u == unitMonth:
		months, amount = decimal.QuoRem(amount, wholeAmount(1))
		micros = amount.Times(30 * MicrosPerDay)
	default:
		months, _ = decimal.Rescale(r.checked(decimal.Mul(amount, column.Widen(units[u].months))), amountScale, 0)
	}
	r.months, r.micros = r.months.Add(months), r.checked(decimal.Add(r.micros, micros))
}

func (r *intervalReader) checked(x column.Int128, ok bool) column.Int128 {
	r.require(ok)
	return x
}
