package value

import "strconv"

// AppendDate appends a date as 2026-01-02.
func AppendDate(dst []byte, days int64) []byte {
	dst, bc := appendCivil(dst, days)
	return appendEra(dst, bc)
}

// AppendTimestamp appends an instant as 2026-01-02 15:04:05.12, with no more of a fraction than it has.
func AppendTimestamp(dst []byte, micros int64) []byte { return appendInstant(dst, micros, ' ', "") }

func appendInstant(dst []byte, micros int64, separator byte, zone string) []byte {
	days := FloorDiv(micros, MicrosPerDay)
	dst, bc := appendCivil(dst, days)
	dst = appendClock(append(dst, separator), uint64(micros-days*MicrosPerDay))
	return appendEra(append(dst, zone...), bc)
}

// AppendInterval appends a length of time as 1 day 02:03:04.5 or -3 days -00:00:01.
func AppendInterval(dst []byte, micros int64) []byte {
	days, clock := micros/MicrosPerDay, micros%MicrosPerDay
	if days != 0 {
		dst = append(strconv.AppendInt(dst, days, 10), " day"...)
		if days != 1 {
			dst = append(dst, 's')
		}
		if clock == 0 {
			return dst
		}
		dst = append(dst, ' ')
	}
	if clock < 0 {
		dst, clock = append(dst, '-'), -clock
	}
	return appendClock(dst, uint64(clock))
}

// appendCivil also writes the years that only arithmetic can reach: after 9999, and before Christ.
func appendCivil(dst []byte, days int64) (_ []byte, bc bool) {
	year, month, day := Civil(days)
	if bc = year < 1; bc {
		year = 1 - year
	}
	if year > 9999 {
		dst, year = strconv.AppendInt(dst, int64(year/10000), 10), year%10000
	}
	c, y, m, d := twoDigits[year/100], twoDigits[year%100], twoDigits[month], twoDigits[day]
	return append(dst, c[0], c[1], y[0], y[1], '-', m[0], m[1], '-', d[0], d[1]), bc
}

func appendEra(dst []byte, bc bool) []byte {
	if bc {
		return append(dst, " BC"...)
	}
	return dst
}

// appendClock appends less than a day.
func appendClock(dst []byte, micros uint64) []byte {
	seconds, fraction := uint32(micros/MicrosPerSecond), uint32(micros%MicrosPerSecond)
	h, m, s := twoDigits[seconds/3600], twoDigits[seconds/60%60], twoDigits[seconds%60]
	dst = append(dst, h[0], h[1], ':', m[0], m[1], ':', s[0], s[1])
	if fraction == 0 {
		return dst
	}
	return appendMillionths(dst, fraction)
}

// appendMillionths appends a point and a fraction, which is not zero, without trailing zeros.
func appendMillionths(dst []byte, fraction uint32) []byte {
	a, b, c := twoDigits[fraction/10000], twoDigits[fraction/100%100], twoDigits[fraction%100]
	dst = append(dst, '.', a[0], a[1], b[0], b[1], c[0], c[1])
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

var twoDigits = func() (table [100][2]byte) {
	for n := range table {
		table[n] = [2]byte{'0' + byte(n/10), '0' + byte(n%10)}
	}
	return table
}()
