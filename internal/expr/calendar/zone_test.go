package calendar

import (
	"testing"
	_ "time/tzdata" // the test names zones

	"github.com/weir-dsms/weir/internal/value"
)

// The years include the day that Samoa skipped, and one that zones' tables leave to a rule.
func TestClockAgreesWithZoneRules(t *testing.T) {
	for _, name := range []string{"America/New_York", "Australia/Lord_Howe", "Pacific/Apia", "UTC-05:30"} {
		clock, err := NewClock(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, year := range []int{2040, 2011} {
			for at := value.Days(year, 1, 1) * value.MicrosPerDay; at < value.Days(year+1, 1, 3)*value.MicrosPerDay; at += 15 * value.MicrosPerMinute {
				if clock.Local(at) != value.UTCToLocal(at, clock.zone) || clock.Instant(at) != value.LocalToUTC(at, clock.zone) {
					t.Fatalf("%s disagrees at %s", name, value.AppendTimestamp(nil, at))
				}
			}
		}
	}
}
