package value

import (
	"math"
	"testing"
	"time"
	_ "time/tzdata"
)

var timestamps = map[string]string{
	"2026-01-02 15:04:05":                 "2026-01-02 15:04:05",
	"2026-01-02T15:04":                    "2026-01-02 15:04:00",
	"2026-01-02t15:04:05z":                "2026-01-02 15:04:05",
	"2026-01-02 15:04:05,25":              "2026-01-02 15:04:05.25",
	"2026-01-02 15:04:05.123456499999999": "2026-01-02 15:04:05.123456",
	"2026-12-31 23:59:59.9999995":         "2027-01-01 00:00:00",
	"2026-01-02 15:04:05+01":              "2026-01-02 14:04:05",
	"2026-01-02 15:04:05 -0130":           "2026-01-02 16:34:05",
	"2026-01-02 15:04+5:30":               "2026-01-02 09:34:00",
	"2026-01-02 15:04:05 UTC":             "2026-01-02 15:04:05",
	"2026-01-02 15:04:05 +0000 UTC":       "2026-01-02 15:04:05",
	"2026-01-02 03:04:05 PM":              "2026-01-02 15:04:05",
	"2026-01-02 24:00:00":                 "2026-01-03 00:00:00",
	"2016-12-31 23:59:60":                 "2017-01-01 00:00:00",
	"2026-01-02":                          "2026-01-02 00:00:00",
	"2026/1/2 3:04":                       "2026-01-02 03:04:00",
	"20260102T150405Z":                    "2026-01-02 15:04:05",
	"29/Jan/2025:00:00:13 +0100":          "2025-01-28 23:00:13",
	"Fri, 02 Jan 2026 15:04:05 GMT":       "2026-01-02 15:04:05",
	"Fri, 02 Jan 2026 15:04:05 EST":       "2026-01-02 20:04:05",
	"Fri Jan  2 15:04:05 2026":            "2026-01-02 15:04:05",
	"2 January 2026 15:04":                "2026-01-02 15:04:00",
	"Jan 2, 2026 3:04 PM":                 "2026-01-02 15:04:00",
	"Sept 2, 2026, 12:04am":               "2026-09-02 00:04:00",
	"02-JAN-2026":                         "2026-01-02 00:00:00",
	"31.12.2026":                          "2026-12-31 00:00:00",
	"9999-12-31 23:59:59.999999":          "9999-12-31 23:59:59.999999",

	"": fails, "2026": fails, "20260102": fails, "01/02/2024": fails, "01-02-2024": fails, "12/31/2024": fails, "1.2.26": fails,
	"0000-01-01": fails, "2026-02-29 00:00:00": fails, "2026-13-01": fails, "2026-01/02": fails, "2026-01-02T": fails,
	"2026-01-02 24:00:01": fails, "2026-01-02 15:60:00": fails, "2026-01-02 15:04:05.": fails, "2026-01-02 15:04:05 ": fails,
	"2026-01-02 15:04:05+16:00": fails, "2026-01-02 15:04:05 IST": fails, "2026-01-02 15:04:05 UTC+1": fails,
	"Jan 2, 2026 13:04 PM": fails, "0001-01-01 00:00:00+01": fails, "9999-12-31 23:59:59.9999999": fails,
	"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00:00": fails,
}

func TestTimestampSpellings(t *testing.T) {
	for text, want := range timestamps {
		got := fails
		if micros, ok := new(Parser).Timestamp(text); ok {
			got = string(AppendTimestamp(nil, micros))
		}
		if got != want {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

// checkFastPaths compares the readers that go by position with the grammar.
func checkFastPaths(t *testing.T, p *Parser, s string) {
	want, wantOK := p.anyTimestamp(s)
	if got, ok := p.Timestamp(s); ok != wantOK || ok && got != want {
		t.Fatalf("Timestamp(%q) = %d, %v; want %d, %v", s, got, ok, want, wantOK)
	}
	m, wantOK := parseMoment(s)
	if got, ok := ParseDate(s); ok != (wantOK && !m.hasClock) || ok && got != m.days {
		t.Fatalf("ParseDate(%q) = %d, %v", s, got, ok)
	}
}

const (
	plainLayout  = "2006-01-02 15:04:05.999999"
	accessLayout = "02/Jan/2006:15:04:05 -0700"
)

func TestTimestampsAgainstTime(t *testing.T) {
	random := seeded()
	var p Parser
	for range 20_000 {
		micros := MinTimestamp + MicrosPerDay + random.Int64N(MaxTimestamp-MinTimestamp-2*MicrosPerDay)
		if got, want := string(AppendTimestamp(nil, micros)), time.UnixMicro(micros).UTC().Format(plainLayout); got != want {
			t.Fatalf("AppendTimestamp gave %s, want %s", got, want)
		}
		instant := time.UnixMicro(micros).In(time.FixedZone("", (random.IntN(100)-50)*15*60))
		for _, layout := range []string{plainLayout, accessLayout, time.RFC3339Nano, time.RFC1123Z, time.RubyDate, time.DateOnly, "Jan 2, 2006 3:04 PM"} {
			text := instant.Format(layout)
			want, _ := time.Parse(layout, text)
			if got, ok := p.Timestamp(text); !ok || got != want.UnixMicro() {
				t.Fatalf("Timestamp(%q) = %d, %v; want %d", text, got, ok, want.UnixMicro())
			}
			checkFastPaths(t, &p, text)
			checkFastPaths(t, &p, mutated(random, text))
		}
	}
}

func TestCalendarAgainstTime(t *testing.T) {
	random := seeded()
	for i := range int64(2 * daysPerEra) {
		days := i
		if i > daysPerEra {
			days = int64(random.Uint64()) / MicrosPerDay
		}
		year, month, day := Civil(days)
		if y, m, d := time.Unix(days*86400, 0).UTC().Date(); y != year || int(m) != month || d != day || Days(year, month, day) != days {
			t.Fatalf("day %d is %d-%d-%d, not %d-%d-%d", days, y, m, d, year, month, day)
		}
	}
}

func TestAppendTimestampOutOfRange(t *testing.T) {
	for micros, want := range map[int64]string{
		MinTimestamp - 1: "0001-12-31 23:59:59.999999 BC",
		MaxTimestamp + 1: "10000-01-01 00:00:00",
		math.MaxInt64:    "294247-01-10 04:00:54.775807",
		math.MinInt64:    "290309-12-21 19:59:05.224192 BC",
	} {
		if got := string(AppendTimestamp(nil, micros)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func loadZone(t *testing.T, name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestGapsAndOverlaps(t *testing.T) {
	var p Parser
	for _, c := range []struct{ zone, local, want string }{
		{"America/New_York", "2018-03-11 02:30:00", "2018-03-11 07:30:00"},
		{"America/New_York", "2018-11-04 01:30:00", "2018-11-04 06:30:00"},
		{"Europe/Berlin", "2026-03-29 02:30", "2026-03-29 01:30:00"},
		{"Europe/Berlin", "2026-10-25 02:30", "2026-10-25 01:30:00"},
		{"Europe/Berlin", "2026-07-01 12:00:00", "2026-07-01 10:00:00"},
		{"Asia/Tokyo", "2026-07-01 12:00:00", "2026-07-01 03:00:00"},
		{"Asia/Tokyo", "2026-07-01 12:00:00Z", "2026-07-01 12:00:00"},
		{"Pacific/Apia", "2011-12-30 12:00:00", "2011-12-30 22:00:00"},
	} {
		p.Zone = loadZone(t, c.zone)
		micros, _ := p.Timestamp(c.local)
		if got := string(AppendTimestamp(nil, micros)); got != c.want {
			t.Errorf("%s in %s gave %s, want %s", c.local, c.zone, got, c.want)
		}
	}
}

func TestLocalTimeReadsBack(t *testing.T) {
	for _, name := range []string{"America/Los_Angeles", "Australia/Lord_Howe", "Africa/Casablanca"} {
		p := Parser{Zone: loadZone(t, name)}
		for micros := Days(2024, 1, 1) * MicrosPerDay; micros < Days(2026, 1, 1)*MicrosPerDay; micros += 29 * MicrosPerMinute {
			local := UTCToLocal(micros, p.Zone)
			got, _ := p.Timestamp(string(AppendTimestamp(nil, local)))
			if got < micros || got != LocalToUTC(local, p.Zone) || UTCToLocal(got, p.Zone) != local {
				t.Fatalf("%d in %s came back as %d", micros, name, got)
			}
		}
	}
}
