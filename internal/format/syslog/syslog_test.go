package syslog

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/formattest"
)

var lines = map[string]string{
	"Jan  2 03:04:05 gate sshd[77]: Accepted key: a":           "2026-01-02 03:04:05|gate|sshd|77|<null>|<null>|Accepted key: a",
	"<38>Oct 12 23:59:59.25 gate su:  two blanks":              "2026-10-12 23:59:59.25|gate|su|<null>|4|6| two blanks",
	"<0>Jan 2 03:04:05 cron[9]: no host":                       "2026-01-02 03:04:05|<null>|cron|9|0|0|no host",
	"Jan 02 03:04:05 fe80:: last message repeated 2 times":     "2026-01-02 03:04:05|fe80::|<null>|<null>|<null>|<null>|last message repeated 2 times",
	"2025-06-01T12:00:00.5+02:00 gate postfix/smtpd[1]: \xff":  `2025-06-01 10:00:00.5|gate|postfix/smtpd|1|<null>|<null>|\xff`,
	"<191>1 2025-06-01T12:00:00Z h app 5 ID - \xef\xbb\xbfhé":  "2025-06-01 12:00:00|h|app|5|23|7|hé",
	`<13>1 - - - worker - [a@1 k="] \" \]"][b@1] after`:        "<null>|<null>|<null>|<null>|1|5|after",
	"<13>1 2025-06-01T12:00:00Z h app - - -":                   "2025-06-01 12:00:00|h|app|<null>|1|5|<null>",
	"<13>1 2025-06-01T12:00:00Z h app":                         "! " + noHeader,
	`<13>1 2025-06-01T12:00:00Z h app - - [a@1 k="] cut off`:   "! " + badStructure,
	"<192>Jan  2 03:04:05 gate su: priority is beyond the end": "! " + noTime,
	"\tat Main.run(Main.java:3)":                               "! " + noTime,
	"Jan  2 25:04:05 gate su: x":                               `! "Jan  2 25:04:05" is not a TIMESTAMP`,
	"Feb 29 03:04:05 gate su: x":                               `! "Feb 29 03:04:05" is no day of the year 2026; give the right one with --year`,
}

func TestLines(t *testing.T) {
	for line, want := range lines {
		in := formattest.MustOpenWith(t, "syslog", "\xef\xbb\xbf"+line+"\r\n \n", format.Options{Year: 2026})
		formattest.Equal(t, line, in.Text(t, in.Inferred()), want)
	}
}

func TestYears(t *testing.T) {
	const log = "Nov 30 10:00:00 h a: x\nOct 31 10:00:00 h a: x\nJan  3 00:30:00 h a: x\n"
	berlin, _ := time.LoadLocation("Europe/Berlin")
	for want, options := range map[string]format.Options{
		"2019-11-30 10:00:00\n2019-10-31 10:00:00\n2020-01-03 00:30:00": {Year: 2019},
		"2019-11-30 09:00:00\n2019-10-31 09:00:00\n2020-01-02 23:30:00": {Year: 2019, Zone: berlin},
		"2023-11-30 10:00:00\n2023-10-31 10:00:00\n2024-01-03 00:30:00": {Written: time.Date(2024, 1, 2, 20, 0, 0, 0, time.UTC)},
	} {
		in := formattest.MustOpenWith(t, "syslog", log, options)
		formattest.Equal(t, log, in.Text(t, in.Inferred("ts")), want)
	}
}

func TestDeclaredTypes(t *testing.T) {
	in := formattest.MustOpen(t, "syslog", "<13>1 - 10.0.0.1 app worker - - x")
	fields := []format.Field{formattest.Declared("pid", column.Text), formattest.Declared("severity", column.Text), formattest.Declared("host", column.Inet)}
	formattest.Equal(t, "", in.Text(t, format.Request{Fields: fields}), "worker|5|10.0.0.1")
}

func TestRecognize(t *testing.T) {
	for head, want := range map[string]bool{
		"-- Boot 1 --\nJan  2 03:04:05 gate kernel: up":  true,
		"2026-01-02T03:04:05Z gate sshd[1]: up":          true,
		"2026-01-02T03:04:05Z INFO main: up":             false,
		"2026-01-02T03:04:05Z,some note: up":             false,
		"2026-01-02T03:04:05Z level=info msg: something": false,
	} {
		if got := recognize([]byte(head)) > 0; got != want {
			t.Errorf("%q: got %v", head, got)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for line := range lines {
		f.Add(line)
	}
	empty := formattest.MustOpenWith(f, "syslog", "", format.Options{Year: 2026})
	f.Fuzz(func(t *testing.T, text string) {
		recognize([]byte(text))
		empty.With(text).CheckLines(t)
	})
}

func TestDecodeDoesNotAllocate(t *testing.T) {
	in := formattest.MustOpen(t, "syslog", formattest.Generate(func(r *rand.Rand, now time.Time) string {
		return fmt.Sprintf("<%d>%s gate app[%d]: %s", r.IntN(192), now.Format(time.Stamp), r.IntN(9999), strings.Repeat("word ", r.IntN(20)))
	}))
	in.CheckNoAllocations(t, in.Inferred())
}
