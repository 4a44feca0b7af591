package main

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// sides deals the events into two streams to join. They have as many keys as a window has rows, so a row meets the same
// number of others at any window length.
const sides = "CREATE VIEW l AS SELECT ts, user_id % $rows AS k, bytes FROM events WHERE service < 50; " +
	"CREATE VIEW r AS SELECT ts, user_id % $rows AS k, bytes FROM events WHERE service >= 50; "

const (
	pairs        = sides + "SELECT l.k, l.bytes, r.bytes AS other FROM "
	intervalJoin = pairs + "l JOIN r ON l.k = r.k AND r.ts BETWEEN l.ts - $interval AND l.ts"
	windowJoin   = pairs + "TUMBLE(l, ts, $interval) l JOIN TUMBLE(r, ts, $interval) r " +
		"ON l.k = r.k AND l.window_start = r.window_start AND l.window_end = r.window_end"
	sessions = "SELECT service, region, window_start, window_end, count(*) FROM SESSION(events PARTITION BY service, region, ts, INTERVAL '1 second') " +
		"GROUP BY service, region, window_start, window_end"
)

// growing has the queries whose cost must not follow the length of their window.
var growing = []struct{ name, query string }{
	{"join/inner", pairs + "l $range JOIN r $range ON l.k = r.k"},
	{"join/left", pairs + "l $range LEFT JOIN r $range ON l.k = r.k"},
	{"join/right", pairs + "l $range RIGHT JOIN r $range ON l.k = r.k"},
	{"join/full", pairs + "l $range FULL JOIN r $range ON l.k = r.k"},
	{"join/semi", sides + "SELECT k, bytes FROM l $range WHERE EXISTS (SELECT 1 FROM r $range WHERE r.k = l.k)"},
	{"join/anti", sides + "SELECT k, bytes FROM l $range WHERE NOT EXISTS (SELECT 1 FROM r $range WHERE r.k = l.k)"},
	{"join/band", pairs + "l $range JOIN r $range ON r.k BETWEEN l.k - 1 AND l.k + 1"},
	{"join/interval", intervalJoin},
	{"join/window", windowJoin},
	{"join/asof", pairs + "l ASOF JOIN r ON l.k = r.k AND l.ts >= r.ts"},
	{"top/limit", "SELECT ts, user_id, latency FROM events $range ORDER BY latency DESC, ts LIMIT 10"},
	{"top/per-key", "SELECT service, ts, latency FROM events $range QUALIFY row_number() OVER (PARTITION BY service ORDER BY latency DESC, ts) <= 3"},
	{"over/range", "SELECT ts, sum(bytes) OVER (PARTITION BY service ORDER BY ts RANGE BETWEEN $interval PRECEDING AND CURRENT ROW) FROM events"},
	{"over/rows", "SELECT ts, max(latency) OVER (ORDER BY ts ROWS BETWEEN $rows PRECEDING AND CURRENT ROW) FROM events"},
}

const shortWindowSeconds = 10

// withWindow fills in a query's window.
func withWindow(query string, seconds int) string {
	return strings.NewReplacer(
		"$range", fmt.Sprintf("[RANGE %d SECONDS]", seconds),
		"$interval", fmt.Sprintf("INTERVAL '%d seconds'", seconds),
		"$rows", strconv.Itoa(seconds*eventsPerSecond),
	).Replace(query)
}

func sqlTrials(b *bench) []trial {
	var trials []trial
	for _, g := range growing {
		trials = append(trials, b.overEvents(g.name, func(ddl string) ([]figure, error) {
			return b.costPerRow("cost at 10x the window", atMost(cacheMisses, "x"),
				changes(ddl+withWindow(g.query, 10*shortWindowSeconds)), changes(ddl+withWindow(g.query, shortWindowSeconds)))
		}))
	}
	const totals = "count(*), sum(bytes), max(latency) FROM "
	return append(trials,
		b.memory("memory/interval-join", withWindow(intervalJoin, shortWindowSeconds)),
		b.memory("memory/window-join", withWindow(windowJoin, shortWindowSeconds)),
		b.memory("memory/session", sessions),
		b.sliding("hour/slide", "SELECT "+totals+"%s", slideForms, b.cost),
		b.sliding("hour/slide-grouped", "SELECT service, "+totals+"%s GROUP BY service", slideForms, b.costPerRow),
		b.sliding("hour/hop", "SELECT window_end, "+totals+"%s GROUP BY window_start, window_end", hopForms, b.cost),
		b.sliding("hour/hop-grouped", "SELECT window_end, service, "+totals+"%s GROUP BY window_start, window_end, service", hopForms, b.costPerRow),
	)
}

// hourForms are an hour that slides every second, and one that tumbles.
type hourForms struct{ sliding, tumbling string }

var (
	slideForms = hourForms{"events [RANGE 1 HOUR SLIDE 1 SECOND]", "events [RANGE 1 HOUR SLIDE 1 HOUR]"}
	hopForms   = hourForms{"HOP(events, ts, INTERVAL '1 second', INTERVAL '1 hour')", "TUMBLE(events, ts, INTERVAL '1 hour')"}
)

func (b *bench) sliding(name, query string, forms hourForms, weigh func(string, target, job, job) ([]figure, error)) trial {
	return b.overEvents(name, func(ddl string) ([]figure, error) {
		return weigh("cost against tumbling", atMost(2, "x"),
			changes(ddl+fmt.Sprintf(query, forms.sliding)), changes(ddl+fmt.Sprintf(query, forms.tumbling)))
	})
}

// costPerRow is cost with each time divided by the rows that go in and come out.
func (b *bench) costPerRow(what string, t target, over, under job) ([]figure, error) {
	outOver, err := b.rowsOut(over)
	if err != nil {
		return nil, err
	}
	outUnder, err := b.rowsOut(under)
	if err != nil {
		return nil, err
	}
	figures, err := b.cost(what, t, over, under)
	figures[0].value *= float64(b.rows+outUnder) / float64(b.rows+outOver)
	figures[0].detail += fmt.Sprintf(", per row in and out (%d / %d out)", outOver, outUnder)
	return figures, err
}

func (b *bench) rowsOut(j job) (int, error) {
	var lines lineCounter
	cmd := b.weir(j, "csv")
	cmd.Stdout = &lines
	if _, err := b.execute(cmd); err != nil {
		return 0, err
	}
	if lines < 2 {
		return 0, errors.New("the query gave no rows")
	}
	return int(lines) - 1, nil
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte{'\n'}))
	return len(p), nil
}
