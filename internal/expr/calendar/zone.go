package calendar

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/weir-dsms/weir/internal/value"
)

// A Clock converts between instants and a zone's local time, for one goroutine. It remembers the span of its
// last offset, so times in order consult the zone's rules twice a year.
type Clock struct {
	zone             *time.Location
	from, to, offset int64
}

// NewClock returns a clock for the zone that Zone finds.
func NewClock(name string) (*Clock, error) {
	zone, err := Zone(name)
	return &Clock{zone: zone}, err
}

// Offset returns how far the clock is ahead of UTC at an instant.
func (c *Clock) Offset(t int64) int64 {
	if t < c.from || t >= c.to {
		local := time.UnixMicro(t).In(c.zone)
		_, seconds := local.Zone()
		from, to := local.ZoneBounds()
		c.from, c.to, c.offset = microsOr(from, math.MinInt64), microsOr(to, math.MaxInt64), int64(seconds)*value.MicrosPerSecond
	}
	return c.offset
}

func microsOr(t time.Time, unbounded int64) int64 {
	if t.IsZero() {
		return unbounded
	}
	return t.UnixMicro()
}

// Local returns what the clock shows at an instant.
func (c *Clock) Local(t int64) int64 { return t + c.Offset(t) }

// Instant returns when the clock shows a time. Within a day of a change that is value.LocalToUTC's choice.
func (c *Clock) Instant(local int64) int64 {
	if offset := c.Offset(local); local-value.MicrosPerDay >= c.from && local+value.MicrosPerDay < c.to {
		return local - offset
	}
	return value.LocalToUTC(local, c.zone)
}

// abbreviations are hours ahead of UTC. They come before the zone database, in which CET has summer time.
var abbreviations = map[string]int{
	"UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
	"JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "HST": -10, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6,
	"CST": -6, "CDT": -5, "EST": -5, "EDT": -4,
}

// loaded holds the zones that have been read from the database, by their names there.
var loaded sync.Map

// Zone finds a zone by its IANA name, by a common abbreviation, or by an offset such as UTC+3 or -05:30,
// which counts westward as in POSIX and PostgreSQL.
func Zone(name string) (*time.Location, error) {
	upper := strings.ToUpper(name)
	if hours, ok := abbreviations[upper]; ok {
		return time.FixedZone(upper, hours*3600), nil
	}
	if seconds, ok := parseOffset(strings.TrimPrefix(strings.TrimPrefix(upper, "UTC"), "GMT")); ok {
		return time.FixedZone(upper, -seconds), nil
	}
	for _, spelling := range []string{name, titled(name)} {
		if zone, ok := loaded.Load(spelling); ok {
			return zone.(*time.Location), nil
		}
		// The machine's own zone would make a result depend on where it is computed.
		if spelling == "" || spelling == "Local" || spelling == "localtime" || strings.ContainsAny(spelling, ".") || strings.Contains(spelling, "//") {
			continue
		}
		if zone, err := time.LoadLocation(spelling); err == nil {
			loaded.Store(spelling, zone)
			return zone, nil
		}
	}
	return nil, fmt.Errorf("%q is not a time zone; write one like 'Europe/Paris' or 'UTC'", name)
}

// parseOffset reads [sign]hours[:minutes].
func parseOffset(s string) (seconds int, ok bool) {
	s, negative := strings.CutPrefix(strings.TrimPrefix(s, "+"), "-")
	h, m, hasMinutes := strings.Cut(s, ":")
	hours, err := strconv.ParseUint(h, 10, 4)
	var minutes uint64
	if err == nil && hasMinutes {
		minutes, err = strconv.ParseUint(m, 10, 6)
	}
	if seconds = int(3600*hours + 60*minutes); negative {
		seconds = -seconds
	}
	return seconds, err == nil && minutes < 60
}

// titled capitalises each word, as nearly every name in the zone database is.
func titled(name string) string {
	text, inWord := []byte(strings.ToLower(name)), false
	for i, c := range text {
		letter := c-'a' < 26
		if letter && !inWord {
			text[i] -= 'a' - 'A'
		}
		inWord = letter
	}
	return string(text)
}
