package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"time"

	"github.com/weir-dsms/weir"
)

// A request is an event as a Go program would hold it. One in ten has no latency, and one in eight a region that
// both CSV and JSON must escape.
type request struct {
	At                             time.Time `weir:"ts"`
	UserID, Service, Status, Bytes int64
	Region                         string
	Latency                        *float64
}

// appendRows is how many rows the program appends in a call.
const appendRows = 4096

func libraryTrials(b *bench) []trial {
	return []trial{
		{"library/columns", func() ([]figure, error) { return b.appending(20, byColumns) }},
		{"library/structs", func() ([]figure, error) { return b.appending(5, byStructs) }},
		{"output/csv", func() ([]figure, error) { return b.printing("csv") }},
		{"output/jsonl", func() ([]figure, error) { return b.printing("jsonl") }},
	}
}

func (b *bench) requests() []request {
	r := rand.New(rand.NewPCG(b.seed, 0))
	requests, latencies := make([]request, b.rows), make([]float64, b.rows)
	for i := range requests {
		e := newEvent(r, i)
		requests[i] = request{e.at, e.user, e.service, e.status, e.bytes, e.region, nil}
		if latencies[i] = float64(e.latencyMicros) / 1000; r.IntN(10) > 0 {
			requests[i].Latency = &latencies[i]
		}
		if e.region == regions[0] {
			requests[i].Region = `Zürich, "old town"`
		}
	}
	return requests
}

// An appender gives a stream the requests from one index up to another.
type appender func(ctx context.Context, s *weir.Stream, from, to int) error

func byStructs(requests []request) appender {
	return func(ctx context.Context, s *weir.Stream, from, to int) error {
		return weir.Append(ctx, s, requests[from:to]...)
	}
}

func byColumns(requests []request) appender {
	n := len(requests)
	at, region, latency, untimed := make([]time.Time, n), make([]string, n), make([]float64, n), make([]bool, n)
	user, service, status, bytes := make([]int64, n), make([]int64, n), make([]int64, n), make([]int64, n)
	for i, r := range requests {
		at[i], user[i], service[i], status[i], bytes[i], region[i] = r.At, r.UserID, r.Service, r.Status, r.Bytes, r.Region
		if untimed[i] = r.Latency == nil; !untimed[i] {
			latency[i] = *r.Latency
		}
	}
	return func(ctx context.Context, s *weir.Stream, i, j int) error {
		return s.AppendColumns(ctx, at[i:j], user[i:j], service[i:j], status[i:j], bytes[i:j], region[i:j], weir.WithNulls(latency[i:j], untimed[i:j]))
	}
}

func (b *bench) rowRate(millions float64, measure sample) ([]figure, error) {
	seconds, err := best(b.runs, measure)
	detail := fmt.Sprintf("%d rows in %.3f s", b.rows, seconds[0])
	return []figure{{"rows a second", float64(b.rows) / seconds[0] / 1e6, atLeast(millions, "M"), detail}}, err
}

// appending times a windowed group-by in this process. The goroutine that appends shares the cores with the query.
func (b *bench) appending(millions float64, by func([]request) appender) ([]figure, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(workers))
	add := by(b.requests())
	runtime.GC() // of what making the rows left behind
	return b.rowRate(millions, func() (float64, error) {
		began := time.Now()
		counted, err := b.countAppended(add)
		if err == nil && counted != b.rows {
			err = fmt.Errorf("the windows held %d rows of %d", counted, b.rows)
		}
		return time.Since(began).Seconds(), err
	})
}

func (b *bench) countAppended(add appender) (counted int, err error) {
	ctx := context.Background()
	engine, err := weir.Open(weir.Options{Workers: workers})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	type group struct {
		Service, N, Total int
		Worst             *float64
	}
	groups, err := weir.Subscribe[group](ctx, engine, declareEvents("on_late = 'fail'")+windowed("events", eachMinute))
	if err != nil {
		return 0, err
	}
	events, err := engine.Stream("events")
	if err != nil {
		return 0, err
	}
	appended := make(chan error, 1)
	go func() {
		var err error
		for from := 0; from < b.rows && err == nil; from += appendRows {
			err = add(ctx, events, from, min(b.rows, from+appendRows))
		}
		appended <- errors.Join(err, events.Close())
	}()
	for g, err := range groups.All() {
		if counted += g.N; err != nil {
			return 0, err
		}
	}
	return counted, <-appended
}

// printing times a whole process that reads CSV and writes every row and column again, with the NULLs and escapes
// of a request, to the null device.
func (b *bench) printing(format string) ([]figure, error) {
	path, err := b.eventFile(csvLayout, b.rows)
	if err != nil {
		return nil, err
	}
	discard, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = discard.Close() }()
	j := newJob(declareEvents(pathOption(path)) + fmt.Sprintf(`SELECT ts, user_id, service, status, bytes,
		if(region = '%s', 'Zürich, "old town"', region) AS region, if(user_id %% 10 > 0, latency, NULL) AS latency FROM events`, regions[0]))
	return b.rowRate(3, func() (float64, error) {
		command := b.weir(j, format)
		command.Stdout = discard
		return b.execute(command)
	})
}
