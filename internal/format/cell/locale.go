package cell

import (
	"strings"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/value"
)

// A Locale is how to read the times of one input that do not say all themselves.
type Locale struct {
	Zone  *time.Location
	Order format.DateOrder
}

// LocaleOf takes the order of day and month from the options or else, if they agree, from the dates in an input's
// head that can be read in one way only.
func LocaleOf(head string, options format.Options) Locale {
	l := Locale{options.Zone, options.DateOrder}
	if l.Order != 0 {
		return l
	}
	for at := 0; at < len(head); at++ {
		if isDigit(head[at]) && (at == 0 || strings.IndexByte(" \t\n,;|\"=[", head[at-1]) >= 0) {
			if d, ok := splitDate(head[at:]); ok && d.orders() != format.EitherOrder {
				l.Order |= d.orders()
			}
		}
	}
	return l
}

// Column returns the column that reads a field from the given slot.
func (l Locale) Column(f format.Field, slot int, usual Form) Column {
	return Column{Field: f, Slot: slot, Usual: usual, Parser: value.Parser{Zone: l.Zone}, order: l.Order}
}

// A looseDate is one such as 1/2/2026 or 01-02-2026, and whatever follows it.
type looseDate struct {
	first, second int
	yearOn        string
}

func splitDate(s string) (d looseDate, ok bool) {
	var separator byte
	for _, part := range [...]*int{&d.first, &d.second} {
		n := 0
		for ; n < min(len(s), 2) && isDigit(s[n]); n++ {
			*part = *part*10 + int(s[n]-'0')
		}
		if n == 0 || n == len(s) || s[n] != '/' && s[n] != '-' || separator != 0 && s[n] != separator {
			return d, false
		}
		separator, s = s[n], s[n+1:]
	}
	d.yearOn = s
	return d, len(s) >= 4 && (s[:2] == "19" || s[:2] == "20" || s[:2] == "21") && isDigit(s[2]) && isDigit(s[3]) && (len(s) == 4 || !isDigit(s[4]))
}

// orders returns those in which the date has a month.
func (d looseDate) orders() (orders format.DateOrder) {
	if d.second <= 12 && d.first <= 31 {
		orders |= format.DayFirst
	}
	if d.first <= 12 && d.second <= 31 {
		orders |= format.MonthFirst
	}
	return orders
}

// appendISO appends the date with its year first, reading it day first if the orders allow.
func (d looseDate) appendISO(dst []byte, orders format.DateOrder) []byte {
	month, day := d.first, d.second
	if orders&format.DayFirst != 0 {
		month, day = day, month
	}
	dst = append(append(dst, d.yearOn[:4]...), '-', '0'+byte(month/10), '0'+byte(month%10), '-', '0'+byte(day/10), '0'+byte(day%10))
	return append(dst, d.yearOn[4:]...)
}

// looseTime is Time for a loose date, in whichever order it can be read.
func looseTime(s string, p *value.Parser) column.Type {
	if d, ok := splitDate(s); ok && d.orders() != 0 {
		return Time(string(d.appendISO(nil, d.orders())), p)
	}
	return column.Text
}

// setLoose is Set for a DATE or TIMESTAMP in no spelling that a cast takes.
func (c *Column) setLoose(v *column.Vector, i int, text string) (reason string) {
	const ask = "; say which comes first with --date-order dmy or mdy"
	d, ok := splitDate(strings.TrimSpace(text))
	orders := d.orders()
	switch known := c.order == format.DayFirst || c.order == format.MonthFirst; {
	case !ok || orders == 0:
		return c.Misfit()
	case known && orders&c.order == 0:
		return "has its day and month the other way round from the dates before it, or from --date-order"
	case known:
		orders = c.order
	case orders == format.EitherOrder && d.first != d.second:
		return "could have its day or its month first" + ask
	}
	if !c.Parser.Set(v, i, v.Arena.Keep(d.appendISO(v.Arena.Room(len(text)+2), orders))) {
		return c.Misfit()
	}
	return ""
}
