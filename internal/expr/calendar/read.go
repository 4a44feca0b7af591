package calendar

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/value"
)

// A slot is a part of a time that is being read.
type slot uint8

const (
	ignored slot = iota
	unreadable
	slotYear
	slotMonth
	slotMonthIndex
	slotDay
	slotDayOfYear
	slotHour
	slotHour12
	slotAfternoon
	slotMinute
	slotSecond
	slotSecondOfDay
	slotFraction
	slotOffset
	slotOffsetHours
	slotOffsetMinutes
	slots
)

// Readable returns an error if Read cannot follow the template.
func (t *Template) Readable() error {
	if !slices.ContainsFunc(t.items, func(it item) bool { return it.Of != nil }) {
		return errors.New("the template has no codes; write one like 'YYYY-MM-DD HH24:MI:SS'")
	}
	for _, it := range t.items {
		if it.slot == unreadable {
			return fmt.Errorf("%s can be printed but not read; give the year, and the month and day or DDD", it.name)
		}
	}
	return nil
}

// A reading is the text that is left and the parts found so far.
type reading struct {
	rest  string
	parts [slots]int64
	seen  [slots]bool
	west  bool
}

// Read parses a time as leniently as PostgreSQL does: blanks are skipped, any separator stands for any other,
// and the text may stop after any field or go on.
func (t *Template) Read(s string) (int64, bool) {
	r := reading{rest: s, parts: [slots]int64{slotYear: 1, slotMonth: 1, slotDay: 1}}
	for i := 0; i < len(t.items) && r.rest != ""; i++ {
		it := &t.items[i]
		if it.Of == nil {
			r.skip(it.text, i+1 < len(t.items) && t.items[i+1].slot >= slotOffset)
			continue
		}
		packed := i+1 < len(t.items) && t.items[i+1].Of != nil && t.items[i+1].words == nil && !it.trim
		if r.rest = strings.TrimLeft(r.rest, " "); !r.field(it, packed) {
			return 0, false
		}
		r.rest = strings.TrimLeft(r.rest[min(len(it.ordinal), len(r.rest)):], " ")
		r.seen[it.slot] = true
	}
	return r.time()
}

func isSeparator(c byte) bool { return c < 0x80 && c-'0' >= 10 && (c|0x20)-'a' >= 26 }

func (r *reading) skip(text string, beforeOffset bool) {
	if len(text) != 1 || !isSeparator(text[0]) {
		r.rest = r.rest[min(len(text), len(r.rest)):]
	} else if c := r.rest[0]; isSeparator(c) && (!beforeOffset || c != '+' && c != '-') {
		r.rest = r.rest[1:]
	}
}

// number reads at most the given count of digits.
func (r *reading) number(most int) (n int64, digits int) {
	for ; digits < most && r.rest != "" && r.rest[0]-'0' < 10; digits++ {
		n, r.rest = 10*n+int64(r.rest[0]-'0'), r.rest[1:]
	}
	return n, digits
}

// field reads one code. A packed number runs into the next, so it stops at its width.
func (r *reading) field(it *item, packed bool) bool {
	if it.slot == slotOffset || it.slot == slotOffsetHours {
		return r.offset(it.slot == slotOffset)
	}
	if it.words != nil {
		return r.word(it)
	}
	most := 9
	if packed && it.width > 0 {
		most = it.width
	}
	n, digits := r.number(most)
	switch {
	case it.slot == slotFraction && digits <= 6:
		n *= pow10(6 - digits)
	case it.slot == slotFraction:
		n = (n + pow10(digits-6)/2) / pow10(digits-6)
	case it.slot == slotYear && it.width < 4 && digits < 4:
		n = nearbyYear(n)
	}
	r.parts[it.slot] = n
	return digits > 0
}

// nearbyYear completes a year of fewer than four digits to the one nearest 2020.
func nearbyYear(n int64) int64 {
	switch {
	case n < 70 || n >= 100 && n < 520:
		return 2000 + n
	case n < 100:
		return 1900 + n
	}
	return 1000 + n
}

func (r *reading) word(it *item) bool {
	for n, word := range it.words {
		if len(r.rest) >= len(word) && strings.EqualFold(r.rest[:len(word)], word) {
			r.parts[it.slot], r.rest = int64(n), r.rest[len(word):]
			return true
		}
	}
	return false
}

func (r *reading) offset(withMinutes bool) bool {
	if rest, ok := strings.CutPrefix(r.rest, "Z"); ok {
		r.rest = rest
		return true
	}
	r.rest, r.west = strings.CutPrefix(strings.TrimPrefix(r.rest, "+"), "-")
	hours, digits := r.number(2)
	if r.parts[slotOffsetHours] = hours; withMinutes {
		r.rest = strings.TrimPrefix(r.rest, ":")
		r.parts[slotOffsetMinutes], _ = r.number(2)
	}
	return digits > 0
}

func (r *reading) date() (days int64, ok bool) {
	p := &r.parts
	if r.seen[slotMonthIndex] {
		p[slotMonth] = p[slotMonthIndex] + 1
	}
	if r.seen[slotDayOfYear] {
		days, ok = Date(p[slotYear], 1, 1)
		days += p[slotDayOfYear] - 1
		return days, ok && year(days*value.MicrosPerDay) == p[slotYear]
	}
	return Date(p[slotYear], p[slotMonth], p[slotDay])
}

func (r *reading) time() (int64, bool) {
	p := &r.parts
	days, ok := r.date()
	ok = ok && r.seen != [slots]bool{}
	if r.seen[slotHour12] || r.seen[slotAfternoon] {
		h := max(p[slotHour], p[slotHour12])
		ok = ok && h >= 1 && h <= 12
		p[slotHour] = h%12 + 12*p[slotAfternoon]
	}
	offset := 60*p[slotOffsetHours] + p[slotOffsetMinutes]
	if r.west {
		offset = -offset
	}
	seconds := 3600*p[slotHour] + 60*(p[slotMinute]-offset) + p[slotSecond] + p[slotSecondOfDay]
	ok = ok && p[slotHour] < 24 && p[slotMinute] < 60 && p[slotSecond] < 60 && p[slotSecondOfDay] < 86400 &&
		p[slotOffsetHours] < 16 && p[slotOffsetMinutes] < 60
	return days*value.MicrosPerDay + seconds*value.MicrosPerSecond + p[slotFraction], ok
}

// Date returns a date as days since 1970, and whether it exists in the years 1 to 9999.
func Date(year, month, day int64) (int64, bool) {
	if year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > int64(DaysIn(int(year), int(month))) {
		return 0, false
	}
	return value.Days(int(year), int(month), int(day)), true
}
