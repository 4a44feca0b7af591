package weir_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/weir-dsms/weir"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// The average length of each customer's calls, hour by hour.
func Example() {
	ctx := context.Background()
	engine, err := weir.Open(weir.Options{})
	check(err)
	defer func() { check(engine.Close()) }()
	check(engine.Exec(ctx, "CREATE STREAM calls (ts TIMESTAMP, customer_id BIGINT, minutes DOUBLE)"))

	type Average struct {
		WindowEnd  time.Time
		CustomerID int
		Minutes    float64
	}
	averages, err := weir.Subscribe[Average](ctx, engine, `
		SELECT window_end, customer_id, avg(minutes) AS minutes
		FROM TUMBLE(calls, ts, INTERVAL '1 hour') GROUP BY window_end, customer_id`)
	check(err)

	type Call struct {
		At         time.Time `weir:"ts"`
		CustomerID int
		Minutes    float64
	}
	calls, err := engine.Stream("calls")
	check(err)
	go func() {
		nine := time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)
		check(weir.Append(ctx, calls, Call{nine, 1, 4}, Call{nine.Add(time.Minute), 1, 7}, Call{nine.Add(time.Hour), 2, 30}))
		check(calls.Close())
	}()

	for a, err := range averages.All() {
		check(err)
		fmt.Println(a.WindowEnd.Format(time.Kitchen), a.CustomerID, a.Minutes)
	}
	// Output:
	// 10:00AM 1 5.5
	// 11:00AM 2 30
}

func ExampleQuery() {
	engine, err := weir.Open(weir.Options{})
	check(err)
	type Count struct{ Status, Requests int }
	const sql = "SELECT status, count(*) AS requests FROM 'examples/access.log' GROUP BY status ORDER BY requests DESC"
	for c, err := range weir.Query[Count](context.Background(), engine, sql) {
		check(err)
		fmt.Println(c.Status, c.Requests)
	}
	// Output:
	// 200 104
	// 404 10
	// 503 8
}

// An alert is a row that comes, and its end is the same row going.
func ExampleChange() {
	engine, err := weir.Open(weir.Options{})
	check(err)
	type Alert struct {
		weir.Change
		Path string
	}
	alerts, err := weir.Subscribe[Alert](context.Background(), engine,
		"SELECT path FROM 'examples/access.log' [RANGE 30 SECONDS] WHERE status >= 500 GROUP BY path HAVING count(*) >= 3")
	check(err)
	for a, err := range alerts.All() {
		check(err)
		fmt.Println(a.At.Format(time.TimeOnly), a.Diff, a.Path)
	}
	// Output:
	// 09:01:42 1 /checkout
	// 09:02:15 -1 /checkout
}

func ExampleStream_AppendColumns() {
	ctx := context.Background()
	engine, err := weir.Open(weir.Options{})
	check(err)
	check(engine.Exec(ctx, "CREATE STREAM readings (sensor TEXT, celsius DOUBLE)"))
	faulty, err := weir.Subscribe[string](ctx, engine, "SELECT sensor FROM readings WHERE celsius IS NULL OR celsius > 90")
	check(err)

	readings, err := engine.Stream("readings")
	check(err)
	check(readings.AppendColumns(ctx,
		[]string{"attic", "boiler", "cellar"},
		weir.WithNulls([]float64{21, 95, 0}, []bool{false, false, true})))
	check(readings.Close())

	for sensor, err := range faulty.All() {
		check(err)
		fmt.Println(sensor)
	}
	// Output:
	// boiler
	// cellar
}

func ExampleEngine_Register() {
	engine, err := weir.Open(weir.Options{})
	check(err)
	check(engine.Register("words", func(s string) int { return len(strings.Fields(s)) }))
	for n, err := range weir.Query[int](context.Background(), engine, "SELECT words('over the weir')") {
		check(err)
		fmt.Println(n)
	}
	// Output: 3
}

func ExampleAggregate() {
	engine, err := weir.Open(weir.Options{})
	check(err)
	toggle := func(bits *int64, x int64) { *bits ^= x }
	check(engine.Register("parity", weir.Aggregate[int64, int64, int64]{
		Add: toggle, Remove: toggle, Result: func(bits *int64) int64 { return *bits },
	}))
	for row, err := range weir.Query[[]any](context.Background(), engine, "SELECT k, parity(v) FROM 'examples/ticks.csv' [RANGE 5] GROUP BY k") {
		check(err)
		fmt.Println(row...)
	}
	// Output:
	// a 54
	// b 5
}
