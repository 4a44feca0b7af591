package main

import "fmt"

// cacheMisses is how much more a row may cost when only the size of the state has grown.
const cacheMisses = 1.5

// A comparison is one question in both dialects. Each has a %s for its source.
type comparison struct{ name, weir, duckDB string }

const (
	filterQuery = "SELECT ts, user_id, region, latency FROM %s WHERE status >= 500"
	keysQuery   = "SELECT user_id, count(*) AS n, sum(bytes) AS total, max(latency) AS worst FROM %s GROUP BY user_id"
	byService   = "service, count(*) AS n, sum(bytes) AS total, max(latency) AS worst"
	eachMinute  = "[RANGE 1 MINUTE SLIDE 1 MINUTE]"
	eachRow     = "[RANGE 1 MINUTE]"
)

var comparisons = []comparison{
	{"filter", filterQuery, filterQuery},
	{
		"slide",
		windowed("%s", eachMinute),
		"SELECT date_trunc('minute', ts) + INTERVAL 1 MINUTE AS _time, " + byService + " FROM %s GROUP BY ALL",
	},
	{"keys", keysQuery, keysQuery},
}

func windowed(source, window string) string {
	return "SELECT " + byService + " FROM " + source + " " + window + " GROUP BY service"
}

func coreTrials(b *bench) []trial {
	var trials []trial
	for _, c := range comparisons {
		for _, l := range []layout{csvLayout, jsonLayout} {
			trials = append(trials, b.compare(c, l, true), b.compare(c, l, false))
		}
	}
	slide, perRow := windowed("events", eachMinute), windowed("events", eachRow)
	trials = append(trials,
		trial{"access-log", b.accessLog},
		b.overEvents("range/per-row", func(ddl string) ([]figure, error) {
			return b.cost("speed against SLIDE", atLeast(1.0/3, "x"), changes(ddl+slide), changes(ddl+perRow))
		}),
		// Even the longer window is full for most of the input, so both take rows out as fast as they put them in.
		b.longerWindow("range/longer", "[RANGE 10 MINUTES]", "[RANGE 6 SECONDS]"),
		b.longerWindow("range/longer-slide", "[RANGE 1000 SECONDS SLIDE 10 SECONDS]", "[RANGE 10 SECONDS SLIDE 10 SECONDS]"),
	)
	for _, c := range comparisons {
		trials = append(trials, b.scaling(c))
	}
	return append(trials,
		b.allocations("allocations/filter", fmt.Sprintf(filterQuery, "events")),
		b.allocations("allocations/slide", slide),
		b.allocations("allocations/per-row", perRow),
		b.memory("memory/slide", slide),
		b.memory("memory/per-row", perRow),
		trial{"ten-rows", b.tenRows},
		b.latency("latency/filter", "SELECT service, seq FROM live WHERE service % 2 = 1"),
		b.latency("latency/window", "SELECT ISTREAM(service, count(*), max(seq)) FROM live [RANGE 1 SECOND] GROUP BY service"),
	)
}

func (b *bench) compare(c comparison, l layout, declared bool) trial {
	schema, speedup := "inferred", 1.2
	if declared {
		schema, speedup = "declared", 2
	}
	return trial{c.name + "/" + l.extension + "/" + schema, func() ([]figure, error) {
		path, err := b.eventFile(l, b.rows)
		if err != nil {
			return nil, err
		}
		script := fmt.Sprintf(c.weir, sqlText(path))
		if declared {
			script = declareEvents(pathOption(path)) + fmt.Sprintf(c.weir, "events")
		}
		return b.againstDuckDB(newJob(script), fmt.Sprintf(c.duckDB, duckDBSource(l, path, declared)), speedup)
	}}
}

func (b *bench) accessLog() ([]figure, error) {
	lines := b.rows / 2 // they are four times as long as events
	path, err := b.eventFile(accessLayout, lines)
	if err != nil {
		return nil, err
	}
	script := "SELECT status, count(*) FROM " + sqlText(path) + " " + eachMinute + " GROUP BY status"
	seconds, err := best(b.runs, b.timed(job{script: script, cores: 1}))
	detail := fmt.Sprintf("%d lines in %.3f s", lines, seconds[0])
	return []figure{{"lines a second on one core", float64(lines) / seconds[0] / 1e6, atLeast(2, "M"), detail}}, err
}

func (b *bench) longerWindow(name, long, short string) trial {
	return b.overEvents(name, func(ddl string) ([]figure, error) {
		return b.cost("cost at 100x the window", atMost(cacheMisses, "x"),
			changes(ddl+windowed("events", long)), changes(ddl+windowed("events", short)))
	})
}

func (b *bench) scaling(c comparison) trial {
	return b.overEvents("workers/"+c.name, func(ddl string) ([]figure, error) {
		script := ddl + fmt.Sprintf(c.weir, "events")
		return b.cost("two workers against one", atLeast(1.7, "x"), job{script: script, cores: 1}, newJob(script))
	})
}

func (b *bench) tenRows() ([]figure, error) {
	path, err := b.eventFile(csvLayout, 10)
	if err != nil {
		return nil, err
	}
	j := newJob(windowed(sqlText(path), eachMinute))
	seconds, err := best(b.runs, func() (float64, error) { return b.execute(b.weir(j, "csv")) })
	return []figure{{"whole process", seconds[0] * 1000, atMost(30, " ms"), ""}}, err
}
