package value

// Lengths of time, in the unit of TIMESTAMP and INTERVAL.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
)

// The first microsecond of the year 1 and the last of the year 9999.
const (
	MinTimestamp = -719_162 * MicrosPerDay
	MaxTimestamp = 2_932_897*MicrosPerDay - 1
)

// The arithmetic counts years from 1 March, which puts the leap day last, and in eras of 400 years, after which the
// Gregorian calendar repeats. It starts from an era so early that every count is positive, even for the least int64
// of microseconds, so that division needs no correction for sign.
const (
	daysPerEra       = 146_097
	daysPerFourYears = 1461
	erasBeforeZero   = 1 << 23
	yearsBeforeZero  = 400 * erasBeforeZero
	daysBeforeEpoch  = daysPerEra*erasBeforeZero + 719_468
)

// FloorDiv returns a / b, rounded down. B must not be zero.
func FloorDiv(a, b int64) int64 {
	q := a / b
	if a^b < 0 && q*b != a {
		q--
	}
	return q
}

// Civil returns the Gregorian date that is the given number of days after 1970-01-01. The year 0 is 1 BC.
func Civil(days int64) (year, month, day int) {
	quarterDays := 4*uint64(days+daysBeforeEpoch) + 3
	century, ofCentury := quarterDays/daysPerEra, uint32(quarterDays%daysPerEra)|3
	year = int(int64(100*century) + int64(ofCentury/daysPerFourYears) - yearsBeforeZero)
	// From March on, every five months have 153 days.
	fifthDays := 5*(ofCentury%daysPerFourYears/4) + 2
	month, day = int(fifthDays/153)+3, int(fifthDays%153/5)+1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

// Days is the inverse of Civil. The month is from 1 to 12; a day outside it counts on into its neighbours.
func Days(year, month, day int) int64 {
	years, months := uint64(int64(year)+yearsBeforeZero), uint64(month+9)
	early := 1 - months/12 // January and February end the year before
	years, months = years-early, months%12
	return int64(365*years+years/4-years/100+years/400+(153*months+2)/5) + int64(day) - 1 - daysBeforeEpoch
}

var longestMonths = [...]uint8{0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// validDate reports whether a date with a year of four digits exists.
func validDate(year, month, day int) bool {
	if year < 1 || uint(month) > 12 || uint(day-1) >= uint(longestMonths[month]) {
		return false
	}
	return day != 29 || month != 2 || year%4 == 0 && (year%100 != 0 || year%400 == 0)
}
