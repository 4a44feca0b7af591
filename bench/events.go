package main

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"time"
)

// Events come at a steady rate, so a window of a given length holds a known number of them.
const (
	eventsPerSecond = 1000
	users           = 1_000_000
	services        = 100
	// Of every shuffleSpan events, shuffleSwaps pairs change places.
	shuffleSpan, shuffleSwaps = 64, 2
)

// eventColumns are the fields of an event, in the order of the files.
var eventColumns = []struct{ name, sqlType string }{
	{"ts", "TIMESTAMP"}, {"user_id", "BIGINT"}, {"service", "BIGINT"}, {"status", "BIGINT"},
	{"bytes", "BIGINT"}, {"region", "TEXT"}, {"latency", "DOUBLE"},
}

var (
	firstInstant = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	regions      = []string{"us-east", "us-west", "eu-central", "eu-north", "ap-south", "sa-east", "africa", "oceania"}
	agents       = []string{
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 17_2 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148",
		"Mozilla/5.0 (X11; Linux x86_64; rv:121.0) Gecko/20100101 Firefox/121.0",
		"curl/8.5.0",
	}
)

// An event is one request to a service. No two have the same instant.
type event struct {
	at                           time.Time
	user, service, status, bytes int64
	region                       string
	latencyMicros                int64
}

func newEvent(r *rand.Rand, n int) event {
	const step = int(time.Second/time.Microsecond) / eventsPerSecond
	e := event{
		at:            firstInstant.Add(time.Duration(n*step+r.IntN(step)) * time.Microsecond),
		user:          r.Int64N(users),
		service:       r.Int64N(services),
		bytes:         100 + int64(r.ExpFloat64()*8000),
		region:        regions[r.IntN(len(regions))],
		latencyMicros: 500 + int64(r.ExpFloat64()*40_000),
	}
	switch percent := r.IntN(100); {
	case percent < 82:
		e.status = 200
	case percent < 90:
		e.status = 304
	case percent < 95:
		e.status = 404
	default:
		e.status = 500
	}
	return e
}

// appendField appends the text of the event's column i.
func (e *event) appendField(b []byte, i int) []byte {
	switch eventColumns[i].name {
	case "ts":
		return e.at.AppendFormat(b, "2006-01-02 15:04:05.000000")
	case "region":
		return append(b, e.region...)
	case "latency":
		return strconv.AppendFloat(b, float64(e.latencyMicros)/1000, 'f', -1, 64)
	}
	return strconv.AppendInt(b, [...]int64{1: e.user, e.service, e.status, e.bytes}[i], 10)
}

// A layout is a file format for events.
type layout struct {
	extension  string
	header     string
	appendLine func([]byte, *event) []byte
}

var (
	csvLayout    = layout{"csv", listColumns("%[1]s", ",") + "\n", appendCSV}
	jsonLayout   = layout{"jsonl", "", appendJSON}
	accessLayout = layout{"log", "", appendAccess}
)

func appendCSV(b []byte, e *event) []byte {
	for i := range eventColumns {
		b = append(e.appendField(b, i), ',')
	}
	return b[:len(b)-1]
}

func appendJSON(b []byte, e *event) []byte {
	b = append(b, '{')
	for i, c := range eventColumns {
		quote := ""
		if c.sqlType == "TEXT" || c.sqlType == "TIMESTAMP" {
			quote = `"`
		}
		b = append(append(append(append(b, '"'), c.name...), `":`...), quote...)
		b = append(append(e.appendField(b, i), quote...), ',')
	}
	return append(b[:len(b)-1], '}')
}

// appendAccess writes the combined log format.
func appendAccess(b []byte, e *event) []byte {
	return fmt.Appendf(b, `10.%d.%d.%d - - [%s] "GET /api/service-%d/items/%d HTTP/1.1" %d %d "https://example.com/%s" "%s"`,
		e.user>>16, e.user>>8&255, e.user&255, e.at.Format("02/Jan/2006:15:04:05 -0700"),
		e.service, e.latencyMicros, e.status, e.bytes, e.region, agents[int(e.user)%len(agents)])
}

// write writes the events of a seed, which are the same in every layout.
func (l layout) write(to io.Writer, seed uint64, rows int) error {
	r := rand.New(rand.NewPCG(seed, 0))
	w := bufio.NewWriterSize(to, 1<<20)
	_, err := w.WriteString(l.header)
	var span [shuffleSpan]event
	for first := 0; first < rows && err == nil; first += len(span) {
		events := span[:min(len(span), rows-first)]
		for i := range events {
			events[i] = newEvent(r, first+i)
		}
		for range shuffleSwaps {
			i, j := r.IntN(len(events)), r.IntN(len(events))
			events[i], events[j] = events[j], events[i]
		}
		for i := range events {
			_, err = w.Write(append(l.appendLine(w.AvailableBuffer(), &events[i]), '\n'))
		}
	}
	return w.Flush() // which repeats the first error
}

// listColumns joins the columns, each printed by a format that is given its name and type.
func listColumns(format, separator string) string {
	var list []byte
	for _, c := range eventColumns {
		list = append(fmt.Appendf(list, format, c.name, c.sqlType), separator...)
	}
	return string(list[:len(list)-len(separator)])
}

// declareEvents returns the DDL of the stream events.
func declareEvents(options string) string {
	return fmt.Sprintf("CREATE STREAM events (%s, WATERMARK FOR ts AS ts - INTERVAL '1 second') WITH (%s); ",
		listColumns("%s %s", ", "), options)
}

func pathOption(path string) string { return "path = " + sqlText(path) }
