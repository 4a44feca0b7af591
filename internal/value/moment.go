package value

import "strings"

// A moment is a date and time as they were written.
type moment struct {
	days              int64
	clock, offset     int64 // microseconds after midnight, and east of UTC
	hasClock, hasZone bool
}

// offsetLimit is the least offset from UTC that PostgreSQL refuses.
const offsetLimit = 16 * MicrosPerHour

var (
	monthNames = [...]string{
		"january", "february", "march", "april", "may", "june",
		"july", "august", "september", "october", "november", "december",
	}
	weekdayNames = [...]string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
)

// namedZones are those of RFC 1123. Other abbreviations mean different things in different countries.
var namedZones = [...]struct {
	name  string
	hours int64
}{
	{"Z", 0}, {"UTC", 0}, {"GMT", 0}, {"UT", 0},
	{"EST", -5}, {"EDT", -4}, {"CST", -6}, {"CDT", -5}, {"MST", -7}, {"MDT", -6}, {"PST", -8}, {"PDT", -7},
}

// parseMoment is the grammar of every date and timestamp. A year always has four digits, which is what tells it
// from a day.
func parseMoment(s string) (m moment, ok bool) {
	c := &cursor{rest: s}
	skipWeekday(c)
	var year, month, day int
	switch c.countDigits() {
	case 0:
		year, month, day = m.readMonthFirst(c)
	case 1, 2:
		year, month, day = readDayFirst(c)
	case 4:
		year, month, day = readYearFirst(c)
	case 8:
		// Without its T this would be any eight-digit number.
		year, month, day = c.number(4, 4), c.number(2, 2), c.number(2, 2)
		c.require(c.skip('T'))
		m.readClock(c, false)
		m.readZone(c)
	}
	if c.failed || !validDate(year, month, day) {
		return m, false
	}
	m.days = Days(year, month, day)
	if c.rest != "" && !m.hasClock {
		c.require(c.skip('T') || c.skip('t') || c.skip(':') || skipGap(c))
		m.readClock(c, true)
		m.readZone(c)
	}
	return m, c.done()
}

// skipGap passes over a comma, blanks or both, and reports whether there was any.
func skipGap(c *cursor) bool {
	comma := c.skip(',')
	return c.skipBlanks() || comma
}

func skipWeekday(c *cursor) {
	if ahead := *c; indexOfName(weekdayNames[:], ahead.letters()) >= 0 && skipGap(&ahead) {
		*c = ahead
	}
}

// monthNamed returns a month from 1 to 12, or 0 if there is none of that name.
func monthNamed(s string) int { return indexOfName(monthNames[:], s) + 1 }

// indexOfName returns the name of which s is at least the first three letters, or -1.
func indexOfName(names []string, s string) int {
	if len(s) < 3 {
		return -1
	}
	for i, name := range names {
		if abbreviates(s, name) {
			return i
		}
	}
	return -1
}

// readYearFirst reads 2026-01-02, 2026/1/2, 2026.01.02 or 2026-Jan-02.
func readYearFirst(c *cursor) (year, month, day int) {
	year = c.number(4, 4)
	separator := c.peek()
	c.require(c.skip('-') || c.skip('/') || c.skip('.'))
	if isLetter(c.peek()) {
		month = monthNamed(c.letters())
	} else {
		month = c.number(1, 2)
	}
	c.require(c.skip(separator))
	return year, month, c.number(1, 2)
}

// readDayFirst reads 2 Jan 2026, 02-Jan-2026, 02/Jan/2026 or 02.01.2026. The month is a number only between dots,
// because nobody who writes those puts it first.
func readDayFirst(c *cursor) (year, month, day int) {
	day = c.number(1, 2)
	switch separator := c.peek(); {
	case c.skip('.'):
		month = c.number(1, 2)
		c.require(c.skip('.'))
	case c.skip('-') || c.skip('/'):
		month = monthNamed(c.letters())
		c.require(c.skip(separator))
	default:
		c.require(c.skipBlanks())
		month = monthNamed(c.letters())
		c.require(skipGap(c))
	}
	return c.number(4, 4), month, day
}

// readMonthFirst reads Jan 2, 2026, or the Jan 2 15:04:05 UTC 2026 of Unix, whose time comes before its year.
func (m *moment) readMonthFirst(c *cursor) (year, month, day int) {
	month = monthNamed(c.letters())
	c.require(c.skipBlanks())
	day = c.number(1, 2)
	c.require(skipGap(c))
	if c.countDigits() <= 2 {
		m.readClock(c, true)
		m.readZone(c)
		c.require(c.skipBlanks())
	}
	return c.number(4, 4), month, day
}

// readClock reads 15:04, 15:04:05.123 or 3:04 PM; or, without colons, 1504 or 150405.123.
// As in PostgreSQL, 24:00:00 and a leap second run over into what follows.
func (m *moment) readClock(c *cursor, colons bool) {
	hour := c.number(1, 2)
	c.require(!colons || c.skip(':'))
	minute, second, fraction := c.number(2, 2), 0, int64(0)
	if colons && c.skip(':') || !colons && isDigit(c.peek()) {
		second = c.number(2, 2)
		if c.skip('.') || c.skip(',') {
			var length int
			fraction, length = readFraction(c.rest)
			c.require(c.take(length) != "")
		}
	}
	ahead := *c
	ahead.skipBlanks()
	if pm := ahead.skipWord("PM"); pm || ahead.skipWord("AM") {
		*c = ahead
		c.require(hour <= 12)
		if hour %= 12; pm {
			hour += 12
		}
	}
	m.clock, m.hasClock = int64((hour*60+minute)*60+second)*MicrosPerSecond+fraction, true
	c.require(minute < 60 && second <= 60 && (hour < 24 || m.clock == MicrosPerDay))
}

// readZone reads a zone if one is next: a name, an offset, or the +0000 UTC that Go prints.
func (m *moment) readZone(c *cursor) {
	ahead := *c
	ahead.skipBlanks()
	if next := ahead.peek(); next == '+' || next == '-' {
		m.offset, m.hasZone = readOffset(&ahead), true
		*c = ahead
		ahead.skipBlanks()
	}
	name := ahead.letters()
	if name == "" {
		return
	}
	for _, zone := range namedZones {
		if offset := zone.hours * MicrosPerHour; strings.EqualFold(name, zone.name) && (!m.hasZone || m.offset == offset) {
			m.offset, m.hasZone, *c = offset, true, ahead
			return
		}
	}
}

// readOffset reads +1, +01, +0100, +01:00 or +01:00:00.
func readOffset(c *cursor) int64 {
	sign := c.sign()
	digits := c.countDigits()
	hours, minutes, seconds := c.number(1, 2), 0, 0
	if digits == 4 {
		minutes = c.number(2, 2)
	} else if c.skip(':') {
		if minutes = c.number(2, 2); c.skip(':') {
			seconds = c.number(2, 2)
		}
	}
	offset := int64((hours*60+minutes)*60+seconds) * MicrosPerSecond
	c.require(minutes < 60 && seconds < 60 && offset < offsetLimit)
	return sign * offset
}
