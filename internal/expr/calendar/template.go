package calendar

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/weir-dsms/weir/internal/value"
)

// A Template is a compiled pattern such as YYYY-MM-DD HH24:MI. It is read-only.
type Template struct {
	items []item
	// Grain is a length of time. The text is the same from each multiple of it to the next.
	Grain int64
}

// An item is a code with its modifiers, or else literal text.
type item struct {
	code
	text    string
	trim    bool   // FM: no padding
	ordinal string // TH or th
}

// A code is a keyword of the template language.
type code struct {
	name string
	Field
	width int
	// words, if any, spell the field's values from 0 on.
	words []string
	// slot is where reading puts the value.
	slot slot
}

// codes has longer names before their prefixes.
var codes = sync.OnceValue(func() (all []code) {
	number := func(names string, field Field, width int, slot slot) {
		for name := range strings.FieldsSeq(names) {
			all = append(all, code{name, field, width, nil, slot}, code{strings.ToLower(name), field, width, nil, slot})
		}
	}
	// spelt adds the code as written, in upper case and in lower case, with its words to match.
	spelt := func(name string, field Field, width int, slot slot, words ...string) {
		for _, recase := range []func(string) string{strings.Clone, strings.ToUpper, strings.ToLower} {
			c := code{recase(name), field, width, nil, slot}
			for _, word := range words {
				c.words = append(c.words, recase(word))
			}
			all = append(all, c)
		}
	}
	hourly := func(of func(int64) int64) Field { return Field{Of: of, Grain: value.MicrosPerHour} }
	secondly := func(period int64) Field {
		return Field{Of: func(t int64) int64 { return floorMod(t, period) / value.MicrosPerSecond }, Grain: value.MicrosPerSecond}
	}
	number("HH24", hourly(hour), 2, slotHour)
	number("HH12 HH", hourly(func(t int64) int64 { return (hour(t)+11)%12 + 1 }), 2, slotHour12)
	number("MI", timestampFields["minute"], 2, slotMinute)
	number("SS", secondly(value.MicrosPerMinute), 2, slotSecond)
	number("SSSSS SSSS", secondly(value.MicrosPerDay), 0, slotSecondOfDay)
	for digits, names := range []string{"FF1", "FF2", "FF3 MS", "FF4", "FF5", "FF6 US"} {
		grain := pow10(5 - digits)
		number(names, Field{Of: func(t int64) int64 { return floorMod(t, value.MicrosPerSecond) / grain }, Grain: grain}, digits+1, slotFraction)
	}
	for digits := 1; digits <= 4; digits++ {
		number("YYYY"[:digits], daily(func(t int64) int64 { return year(t) % pow10(digits) }), digits, slotYear)
		number("IYYY"[:digits], daily(func(t int64) int64 { return isoYear(t) % pow10(digits) }), digits, unreadable)
	}
	number("MM", daily(month), 2, slotMonth)
	number("DD", daily(day), 2, slotDay)
	number("DDD", daily(dayOfYear), 3, slotDayOfYear)
	number("D", daily(func(t int64) int64 { return weekday(t) + 1 }), 1, ignored)
	number("ID", daily(isoWeekday), 1, unreadable)
	number("IDDD", daily(func(t int64) int64 { return 7*(isoWeek(t)-1) + isoWeekday(t) }), 3, unreadable)
	number("IW", daily(isoWeek), 2, unreadable)
	number("WW", daily(func(t int64) int64 { return (dayOfYear(t) + 6) / 7 }), 2, unreadable)
	number("W", daily(func(t int64) int64 { return (day(t) + 6) / 7 }), 1, unreadable)
	number("Q", daily(quarter), 1, ignored)
	number("CC", daily(century), 2, unreadable)
	number("J", daily(julianDay), 0, unreadable)

	var months, days [2][]string // in full, and in three letters
	for m := time.January; m <= time.December; m++ {
		months[0], months[1] = append(months[0], m.String()), append(months[1], m.String()[:3])
	}
	for d := time.Sunday; d <= time.Saturday; d++ {
		days[0], days[1] = append(days[0], d.String()), append(days[1], d.String()[:3])
	}
	monthIndex, afternoon := daily(func(t int64) int64 { return month(t) - 1 }), hourly(func(t int64) int64 { return hour(t) / 12 })
	spelt("Month", monthIndex, 9, slotMonthIndex, months[0]...)
	spelt("Mon", monthIndex, 0, slotMonthIndex, months[1]...)
	spelt("RM", monthIndex, 4, unreadable, strings.Fields("I II III IV V VI VII VIII IX X XI XII")...)
	spelt("Day", daily(weekday), 9, ignored, days[0]...)
	spelt("Dy", daily(weekday), 0, ignored, days[1]...)
	for _, words := range [][]string{{"AM", "PM"}, {"A.M.", "P.M."}} {
		for _, name := range words {
			spelt(name, afternoon, 0, slotAfternoon, words...)
		}
	}
	zero := daily(func(int64) int64 { return 0 })
	spelt("AD", zero, 0, ignored, "AD")
	spelt("BC", zero, 0, ignored, "AD")
	spelt("TZ", zero, 0, ignored, "UTC")
	spelt("OF", zero, 0, slotOffset, "+00")
	spelt("TZH", zero, 0, slotOffsetHours, "+00")
	number("TZM", zero, 2, slotOffsetMinutes)
	slices.SortStableFunc(all, func(a, b code) int { return len(b.name) - len(a.name) })
	return all
})

func pow10(n int) int64 { return [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6}[n] }

// NewTemplate compiles a pattern for times. What is not a code, or is in double quotes, stands for itself.
func NewTemplate(pattern string) *Template {
	t := &Template{Grain: value.MicrosPerDay}
	for pattern != "" {
		var next item
		next, pattern = cutItem(pattern)
		if t.items = append(t.items, next); next.Of != nil {
			t.Grain = min(t.Grain, next.Grain)
		}
	}
	return t
}

func cutItem(pattern string) (next item, rest string) {
	if quoted, ok := strings.CutPrefix(pattern, `"`); ok {
		next.text, rest, _ = strings.Cut(quoted, `"`)
		return next, rest
	}
	if rest, ok := strings.CutPrefix(pattern, `\"`); ok {
		return item{text: `"`}, rest
	}
	modifier, pattern := cutEither(pattern, "FM", "fm")
	for _, c := range codes() {
		if rest, ok := strings.CutPrefix(pattern, c.name); ok {
			next = item{code: c, trim: modifier != ""}
			next.ordinal, rest = cutEither(rest, "TH", "th")
			return next, rest
		}
	}
	n := min(1, len(pattern))
	return item{text: pattern[:n]}, pattern[n:]
}

func cutEither(s, a, b string) (prefix, rest string) {
	if strings.HasPrefix(s, a) || strings.HasPrefix(s, b) {
		return s[:len(a)], s[len(a):]
	}
	return "", s
}

// NewIntervalTemplate compiles a pattern for lengths of time that are not negative. Without a code for days,
// HH24 counts past 23.
func NewIntervalTemplate(pattern string) (*Template, error) {
	t := NewTemplate(pattern)
	hasDays := slices.ContainsFunc(t.items, func(it item) bool { return it.slot == slotDay })
	for i, it := range t.items {
		switch {
		case it.slot == slotDay:
			t.items[i].Of = dayNumber
		case it.slot == slotHour && !hasDays:
			t.items[i].Of = func(length int64) int64 { return length / value.MicrosPerHour }
		case it.Grain == value.MicrosPerDay:
			return nil, fmt.Errorf("an INTERVAL has no %s; it has DD, HH24, MI, SS, MS and US", it.name)
		}
	}
	return t, nil
}

// Append appends a time.
func (t *Template) Append(dst []byte, at int64) []byte {
	for i := range t.items {
		it := &t.items[i]
		if it.Of == nil {
			dst = append(dst, it.text...)
			continue
		}
		n, width := it.Of(at), it.width
		if it.trim && it.slot != slotFraction {
			width = 0
		}
		if it.words != nil {
			dst = append(append(dst, it.words[n]...), "         "[:max(0, width-len(it.words[n]))]...)
			continue
		}
		for ; width > 1 && n < pow10(width-1); width-- {
			dst = append(dst, '0')
		}
		if dst = strconv.AppendInt(dst, n, 10); it.ordinal != "" {
			dst = append(dst, ordinalSuffix(n, it.ordinal == "TH")...)
		}
	}
	return dst
}

func ordinalSuffix(n int64, upper bool) string {
	suffixes, last := "thstndrd", n%10
	if upper {
		suffixes = "THSTNDRD"
	}
	if last < 0 || last > 3 || n/10%10 == 1 {
		last = 0
	}
	return suffixes[2*last : 2*last+2]
}
