package value

// The two layouts that machines write are read by position. Every other goes to parseMoment, which reads these too,
// so a fast path need only be right when it accepts.
const (
	isoDate      = len("2026-01-02")
	isoMinute    = len("2026-01-02 15:04")
	isoSecond    = len("2026-01-02 15:04:05")
	accessMinute = len("02/Jan/2026:15:04")
	accessSecond = len("02/Jan/2026:15:04:05")
)

// A minuteCache is the last date, hour and minute that were read. In nearly sorted input most rows repeat them.
type minuteCache struct {
	head, tail uint64 // sixteen bytes of their text
	local      int64
	filled     bool
}

func (m *minuteCache) holds(head, tail uint64) bool {
	return m.head == head && m.tail == tail && m.filled
}

// Timestamp reads a date of the years 1 to 9999, with an optional time of day and zone, rounded to a microsecond:
//
//	2026-01-02T15:04:05.123+01:00   2026-01-02 15:04 UTC      2026/01/02     20260102T150405Z
//	02/Jan/2026:15:04:05 +0000      2 Jan 2026 15:04          02-Jan-2026    31.12.2026
//	Fri, 02 Jan 2026 15:04:05 GMT   Jan 2, 2026 3:04 PM       Fri Jan 2 15:04:05 2026
//
// It refuses 01/02/2026, which is in January or February depending on who wrote it.
func (p *Parser) Timestamp(s string) (micros int64, ok bool) {
	var seconds string
	switch {
	case len(s) >= isoSecond && s[isoMinute] == ':':
		if head, tail := load64(s), load64(s[8:]); !p.iso.holds(head, tail) && !p.iso.fillISO(head, tail) {
			return p.anyTimestamp(s)
		}
		micros, seconds = p.iso.local, s[isoMinute+1:]
	case len(s) >= accessSecond && s[accessMinute] == ':' && p.access.readAccess(s):
		micros, seconds = p.access.local, s[accessMinute+1:]
	default:
		return p.anyTimestamp(s)
	}

	tens, ones := seconds[0]-'0', seconds[1]-'0'
	if tens > 5 || ones > 9 {
		return p.anyTimestamp(s)
	}
	micros += int64(tens*10+ones) * MicrosPerSecond
	rest := seconds[2:]
	if len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
		fraction, length := readFraction(rest[1:])
		micros, rest = micros+fraction, rest[1+length:]
	}

	switch {
	case rest == "":
		if !isUTC(p.Zone) {
			micros = p.steady.toUTC(micros, p.Zone)
		}
	case rest != "Z":
		offset, ok := fixedOffset(rest)
		if !ok {
			return p.anyTimestamp(s)
		}
		micros -= offset
	}
	return micros, inRange(micros)
}

func (p *Parser) anyTimestamp(s string) (int64, bool) {
	m, ok := parseMoment(s)
	if !ok {
		return 0, false
	}
	micros := m.days*MicrosPerDay + m.clock - m.offset
	if !m.hasZone && !isUTC(p.Zone) {
		micros = p.steady.toUTC(micros, p.Zone)
	}
	return micros, inRange(micros)
}

func inRange(micros int64) bool { return MinTimestamp <= micros && micros <= MaxTimestamp }

// ParseDate reads a date alone, in any spelling that Parser.Timestamp knows, as days since 1970.
func ParseDate(s string) (days int64, ok bool) {
	if len(s) == isoDate {
		if days, ok := isoDays(load64(s), load64(s[2:])>>48); ok {
			return days, true
		}
	}
	m, ok := parseMoment(s)
	return m.days, ok && !m.hasClock
}

// fillISO reads "2026-01-" and "02 15:04".
func (m *minuteCache) fillISO(head, tail uint64) bool {
	days, dateOK := isoDays(head, tail&0xffff)
	clock, clockOK := hourAndMinute(tail >> 24)
	if separator := byte(tail >> 16); !dateOK || !clockOK || separator != ' ' && separator != 'T' {
		return false
	}
	*m = minuteCache{head, tail, days*MicrosPerDay + clock, true}
	return true
}

// isoDays reads "2026-01-" and "02".
func isoDays(head, tail uint64) (int64, bool) {
	const layout, dashes = 0x2d30302d30303030, 0xff0000ff00000000 // "0000-00-"
	head, tail = head^layout, tail^0x3030
	pairs := pairUp(head)
	year, month, day := 100*int(byte(pairs))+int(byte(pairs>>16)), int(byte(pairs>>40)), int(byte(pairUp(tail)))
	if head&dashes != 0 || !allBelowTen(head) || !allBelowTen(tail) || !validDate(year, month, day) {
		return 0, false
	}
	return Days(year, month, day), true
}

// hourAndMinute reads "15:04".
func hourAndMinute(w uint64) (int64, bool) {
	const layout, colon = 0x30303a3030, 0xff0000 // "00:00"
	w ^= layout
	hour, minute := int64(byte(pairUp(w))), int64(byte(pairUp(w)>>24))
	return (hour*60 + minute) * MicrosPerMinute, w&colon == 0 && allBelowTen(w) && hour < 24 && minute < 60
}

// readAccess makes m the minute that starts "02/Jan/2026:15:04:05", and reports whether s is of that form.
func (m *minuteCache) readAccess(s string) bool {
	// The minute's text is seventeen bytes, so the slash between the two words is checked apart.
	if s[6] != '/' || s[2] != '/' {
		return false
	}
	head, tail := load64(s)&(1<<48-1)|load64(s[7:])<<48, load64(s[9:])
	if m.holds(head, tail) {
		return true
	}
	digits := (head&0xffff | uint64(load32(s[7:]))<<16) ^ 0x303030303030
	pairs := pairUp(digits)
	day, month, year := int(byte(pairs)), monthNamed(s[3:6]), 100*int(byte(pairs>>16))+int(byte(pairs>>32))
	clock, ok := hourAndMinute(tail >> 24)
	if !ok || s[11] != ':' || !allBelowTen(digits) || !validDate(year, month, day) {
		return false
	}
	*m = minuteCache{head, tail, Days(year, month, day)*MicrosPerDay + clock, true}
	return true
}

// microsPerUnit is the worth of the last digit of a fraction of a second, by the number of digits.
var microsPerUnit = [...]int64{1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1}

// readFraction reads the digits after a second's point, rounding halves up, and returns how many there were.
func readFraction(s string) (micros int64, length int) {
	for ; length < len(s) && length < 6 && isDigit(s[length]); length++ {
		micros = micros*10 + int64(s[length]-'0')
	}
	micros *= microsPerUnit[length]
	for ; length < len(s) && isDigit(s[length]); length++ {
		if length == 6 && s[length] >= '5' {
			micros++
		}
	}
	return micros, length
}

// fixedOffset reads "+01:00", "+0100" or "+01", with or without a space before it. S is not empty.
func fixedOffset(s string) (int64, bool) {
	if s[0] == ' ' {
		s = s[1:]
	}
	var minutes uint64
	switch {
	case len(s) == len("+01"):
		minutes = '0' | '0'<<8
	case len(s) == len("+0100") || len(s) == len("+01:00") && s[3] == ':':
		minutes = uint64(s[len(s)-2]) | uint64(s[len(s)-1])<<8
	default:
		return 0, false
	}
	offset, ok := hourAndMinute(uint64(s[1]) | uint64(s[2])<<8 | ':'<<16 | minutes<<24)
	ok = ok && offset < offsetLimit
	if s[0] == '-' {
		return -offset, ok
	}
	return offset, ok && s[0] == '+'
}
