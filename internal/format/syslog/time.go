package syslog

import (
	"strconv"
	"strings"
	"time"

	"github.com/weir-dsms/weir/internal/value"
)

const clockLen = len("15:04:05")

// monthOf returns the number of the month that s starts with, or 0.
func monthOf(s string) int {
	at := strings.Index("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec ", s[:len("Jan ")])
	if at%len("Jan ") != 0 {
		return 0
	}
	return at/len("Jan ") + 1
}

// yearlessEnd returns the offset after a time such as "Jan  2 03:04:05.678" at data[at], or at if there is none.
func yearlessEnd(data string, at int) int {
	s := data[at:]
	if len(s) < len("Jan 2 ")+clockLen || s[3] != ' ' || s[0]-'A' >= 26 {
		return at
	}
	clock := len("Jan 02 ")
	if s[5] == ' ' {
		clock = len("Jan 2 ")
	}
	if len(s) < clock+clockLen || !isDigit(s[clock-2]) || s[clock-1] != ' ' || s[clock+2] != ':' || s[clock+5] != ':' || monthOf(s) == 0 {
		return at
	}
	return wordEnd(data, at+clock+clockLen)
}

// A calendar gives a year to times that name none. A row's year depends on no other row but the first, so chunks can
// be decoded in any order.
type calendar struct {
	year, firstMonth int
	written          time.Time
	zone             *time.Location

	// minute is the last time read, up to its seconds, and start its instant.
	minute []byte
	start  int64
}

// instant reads a time that yearlessEnd has found.
func (c *calendar) instant(text string) (micros int64, reason string) {
	const notATime = "is not a TIMESTAMP"
	at := len("Jan 02 15:04:")
	if text[5] == ' ' {
		at--
	}
	seconds, ok := twoDigits(text[at:], 61)
	if micros = int64(seconds) * value.MicrosPerSecond; len(text) > at+2 {
		fraction, isNumber := value.ParseFloat(text[at+2:])
		micros, ok = micros+int64(fraction*value.MicrosPerSecond+0.5), ok && isNumber && text[at+2] == '.' && fraction < 1
	}
	if !ok {
		return 0, notATime
	}
	if text[:at] != string(c.minute) {
		day, isDay := value.ParseInt(strings.TrimSpace(text[len("Jan "):len("Jan 02")]))
		hour, isHour := twoDigits(text[at-len("15:04:"):], 24)
		minute, isMinute := twoDigits(text[at-len("04:"):], 60)
		if !isDay || !isHour || !isMinute {
			return 0, notATime
		}
		month := monthOf(text)
		year := c.yearOf(month, int(day))
		days := value.Days(year, month, int(day))
		if _, m, _ := value.Civil(days); m != month {
			return 0, "is no day of the year " + strconv.Itoa(year) + "; give the right one with --year"
		}
		c.minute = append(c.minute[:0], text[:at]...)
		c.start = value.LocalToUTC(days*value.MicrosPerDay+int64(hour*60+minute)*value.MicrosPerMinute, c.zone)
	}
	return c.start + micros, ""
}

// yearOf counts on from the given year if the log runs past December; a month's grace allows for rows out of order.
// With no year given, it is the last in which the date had come when the log was written, in any zone.
func (c *calendar) yearOf(month, day int) int {
	switch {
	case c.year != 0 && month < c.firstMonth-1:
		return c.year + 1
	case c.year != 0:
		return c.year
	}
	written := c.written
	if written.IsZero() {
		written = time.Now()
	}
	latest := written.UTC().AddDate(0, 0, 2)
	if month > int(latest.Month()) || month == int(latest.Month()) && day > latest.Day() {
		return latest.Year() - 1
	}
	return latest.Year()
}

func twoDigits(s string, limit int) (n int, ok bool) {
	n = int(s[0]-'0')*10 + int(s[1]-'0')
	return n, isDigit(s[0]) && isDigit(s[1]) && n < limit
}
