package value

import (
	"fmt"
	"math"
	"testing"
	"time"
)

// intervals gives texts with their months and the rest.
var intervals = map[string]string{
	"90 seconds":           "0, 00:01:30",
	"90":                   "0, 00:01:30",
	"1.5 HOURS":            "0, 01:30:00",
	"5 min":                "0, 00:05:00",
	"100ms":                "0, 00:00:00.1",
	"1h30m":                "0, 01:30:00",
	"0.5us":                "0, 00:00:00.000001",
	"1 day 02:00:00":       "0, 1 day 02:00:00",
	"1 2:03":               "0, 1 day 02:03:00",
	"-1 day +2 hours":      "0, -22:00:00",
	"-00:00:01.5":          "0, -00:00:01.5",
	"02:03.5":              "0, 00:02:03.5",
	"100:00":               "0, 4 days 04:00:00",
	"2 weeks ago":          "0, -14 days",
	"@ 1 year, 2 mons ago": "-14, 00:00:00",
	"1.5 months":           "1, 15 days",
	"1.5 years":            "18, 00:00:00",
	"-1-2":                 "-14, 00:00:00",
	"P1Y2M3DT4H5M6.5S":     "14, 3 days 04:05:06.5",
	"PT-1M":                "0, -00:01:00",
	"P2W":                  "0, 14 days",
	"P0001-02-03T04:05:06": "14, 3 days 04:05:06",

	"": fails, "ago": fails, "hour": fails, "1 fortnight": fails, "1 2": fails, "1h 1h": fails, "1h ago 1m": fails,
	"1:60": fails, "1:00:61": fails, "1-12": fails, "P": fails, "PT": fails, "P1H": fails, "P1DT": fails,
	"106751992 days": fails, "9223372036854775808 us": fails, "200000000 years": fails, "99999999999999999999999 s": fails,
}

func TestIntervalSpellings(t *testing.T) {
	for text, want := range intervals {
		got := fails
		if months, micros, ok := ParseInterval(text); ok {
			got = fmt.Sprintf("%d, %s", months, AppendInterval(nil, micros))
		}
		if got != want {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func TestIntervalsReadBack(t *testing.T) {
	check := func(text string, want int64) {
		if months, got, ok := ParseInterval(text); !ok || months != 0 || got != want {
			t.Fatalf("%q gave %d, %v; want %d", text, got, ok, want)
		}
	}
	random := seeded()
	for range 10_000 {
		micros := randomInt(random)
		check(string(AppendInterval(nil, micros)), micros)
		micros = 1000 + random.Int64N(100*MicrosPerDay)
		check((time.Duration(micros) * time.Microsecond).String(), micros)
	}
	for _, micros := range []int64{math.MinInt64, math.MaxInt64} {
		check(string(AppendInterval(nil, micros)), micros)
	}
}
