package engine_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/engine"
)

// Each fast path only starts to matter with more rows than a slow evaluator can check. So each is compared with the
// general operator, which the same query gets when {x} is written in a way that the planner cannot see through.
var equivalents = []struct{ name, marker, query string }{
	{"top of a window", "Sieve", "SELECT id FROM s [RANGE 900] QUALIFY {row_number() OVER (ORDER BY v DESC, id)} <= 3"},
	{"top of a trend", "Sieve", "SELECT id FROM s [RANGE 900] QUALIFY {row_number() OVER (ORDER BY id)} <= 2"},
	{"ranks of groups", "Sieve", "SELECT v, sum(k) FROM s [RANGE 2000] GROUP BY v QUALIFY {rank() OVER (ORDER BY sum(k) DESC)} <= 2 EMIT EVERY 9"},
	{"top of each key", "Top 4", "SELECT id, row_number() OVER (PARTITION BY k ORDER BY c, id) AS n FROM s QUALIFY {n} <= 4 EMIT EVERY 50"},
	{"latest of each key", "Top 1", "SELECT v, k FROM s QUALIFY {row_number() OVER (PARTITION BY v % 9 ORDER BY ts // 5 DESC, id DESC)} <= 1"},
	{"places that tie", "Top 5", "SELECT k, v // 99, row_number() OVER (PARTITION BY k ORDER BY v // 99 DESC, id DESC) AS n FROM s QUALIFY {n} <= 5"},
	{"members that tie", "Top 3", "SELECT k, ts // 30 FROM s QUALIFY {row_number() OVER (PARTITION BY k ORDER BY ts // 30 DESC, v, id)} <= 3 EMIT EVERY 7"},
	{"ranks that rise", "Top 3", "SELECT id FROM s QUALIFY {rank() OVER (PARTITION BY k ORDER BY ts // 40 DESC)} <= 3 EMIT EVERY 200"},
	{"dense ranks", "Top 2", "SELECT id, dense_rank() OVER (ORDER BY v // 50) AS n FROM s [RANGE 300] QUALIFY {n} <= 2"},
	{"top of each instant", "Top 1", "SELECT id FROM s QUALIFY {dense_rank() OVER (PARTITION BY ts ORDER BY k)} <= 1"},
	{"streaming frames", "within reach", `SELECT id, sum(v) OVER (w RANGE 70 PRECEDING), max(c) OVER (w RANGE BETWEEN 300 PRECEDING AND 9 PRECEDING),
		last_value(ts) OVER (w RANGE BETWEEN 90 PRECEDING AND 20 PRECEDING) FROM s WINDOW w AS (PARTITION BY v % 40 ORDER BY {ts})`},
	{"streaming rows", "within reach", `SELECT id, lag(c, 40) OVER w, nth_value(v, 3) OVER w, dense_rank() OVER w, count(DISTINCT v) OVER (w ROWS 90 PRECEDING)
		FROM s WINDOW w AS (PARTITION BY k ORDER BY {ts}, id)`},
	{"frames that lapse", "within reach", "SELECT id, min(c) OVER (PARTITION BY v ORDER BY {ts} RANGE 200 PRECEDING) FROM s"},
	{"frames of an instant", "monotonic; holds its input", "SELECT id, string_agg(c, '') OVER (PARTITION BY {ts} ORDER BY id DESC) FROM s"},
	{"band", "in order of v", "SELECT a.id, b.id FROM s [RANGE 120] a FULL JOIN s [RANGE 150] b ON {b.v} BETWEEN {a.v} + 1 AND {a.v} + 2"},
	{"grid", "in cells", "SELECT a.id, b.id FROM s [RANGE 120] a LEFT JOIN s [RANGE 150] b ON {b.v} > a.v - 2 AND b.v <= a.v + 3"},
	{"interval", "until ts", "SELECT a.id, b.c FROM s a JOIN s b ON a.v = b.v AND {b.ts} BETWEEN a.ts - 400 AND a.ts - 100"},
	{"rare probes", "until ts", "SELECT a.id, b.c FROM (SELECT * FROM s WHERE id % 700 = 1) a LEFT JOIN s b ON a.v = b.v AND {b.ts} BETWEEN a.ts - 900 AND a.ts"},
	{"expiry column", "until", "SELECT a.id, b.id FROM (SELECT *, ts + v AS e FROM s) a JOIN s b ON a.v = b.v AND {b.ts} BETWEEN a.ts AND a.e"},
	{"as of", "Top 1", "SELECT a.id, b.ts FROM s a ASOF JOIN (SELECT DISTINCT ts, v FROM s) b ON a.v = b.v AND {a.ts} > b.ts"},
	{"finished groups", "time is over", "SELECT {ts} // 100 AS b, count(DISTINCT c), max(c) FROM s GROUP BY b, k EMIT EVERY 30"},
	{"sessions", "open session]", "SELECT v, window_start, max(c), sum(k / 3) FROM SESSION(s PARTITION BY v, ts, 300) GROUP BY {v}, v, window_start"},
}

// manyRows returns a stream whose texts are shorter than the given length.
func manyRows(length int) []byte {
	random, rows, ts := rand.New(rand.NewPCG(1, 2)), []string{"ts,id,k,v,c"}, 0
	for id := range 6000 {
		ts += random.IntN(2)
		rows = append(rows, fmt.Sprintf("%d,%d,%d,%d,%s", ts, id, random.IntN(7), random.IntN(500), strings.Repeat(string(rune('a'+random.IntN(26))), random.IntN(length))))
	}
	return []byte(strings.Join(rows, "\n"))
}

// Whether a join's rows wait in a backlog, a chunk is read ahead or its texts are lent, all depend on the sizes of
// batches and chunks. None may show, even in the order of the rows.
func TestManyRowsGiveOneOutputWithAnySettings(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "s.csv", manyRows(200))
	for _, query := range []string{
		"SELECT a.id, b.id, b.c FROM (SELECT * FROM s WHERE id % 2500 > 1500) a JOIN s b ON a.v = b.v AND b.ts BETWEEN a.ts - 700 AND a.ts - 1",
		"SELECT id, c, left(c, 3), upper(c) FROM s [RANGE 40]",
		"SELECT id, c FROM shuffled",
		"SELECT left(c, k), CASE WHEN v < 99 THEN 'few' ELSE right(c, 2) END FROM s [RANGE 40]",
		"SELECT c, row_number() OVER (PARTITION BY v % 50 ORDER BY k DESC) AS n FROM s QUALIFY n <= 3",
	} {
		script := "CREATE STREAM s WITH (path = 's.csv', lateness = 500); CREATE STREAM shuffled WITH (path = 's.csv', time = 'v');" + query
		r := &trial{t: t, script: script, config: configure(t, []string{"emit=changes"}), inputs: []string{"s.csv"}}
		want := r.run(variation{workers: 1, batchRows: 1 << 15})
		if len(want) != 1 || strings.Count(want[0].text, "\n") < 300 {
			t.Fatalf("%s gave only\n%s", query, formatSections(want))
		}
		for _, v := range []variation{
			{workers: 1, batchRows: 16},
			{workers: 2, batchRows: 64, chunkBytes: 20_000, suspendAt: 55},
			{workers: 3, batchRows: 50, chunkBytes: 30_000, sortBudget: 100_000},
		} {
			if !slices.Equal(r.run(v), want) {
				t.Errorf("%s gives another output with %+v", query, v)
			}
		}
	}
}

func TestFastPathsAgreeWithGeneralOnes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.csv")
	writeFile(t, path, manyRows(30))
	output := func(t *testing.T, query string) []string {
		var out strings.Builder
		config := engine.Config{Stdout: &out, Emit: engine.EmitChanges, Workers: 2, BatchRows: 100}
		if err := engine.Run(t.Context(), config, "", "CREATE STREAM s WITH (path = '"+path+"');"+query); err != nil {
			t.Fatal(err)
		}
		return slices.Sorted(slices.Values(strings.Split(out.String(), "\n")[1:]))
	}
	for _, e := range equivalents {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			fast, general := strings.NewReplacer("{", "", "}", "").Replace(e.query), strings.NewReplacer("{", "abs(", "}", ")").Replace(e.query)
			takes := func(query string) bool {
				return strings.Contains(strings.Join(output(t, "EXPLAIN "+query), ""), e.marker)
			}
			if !takes(fast) || takes(general) {
				t.Fatalf("%q is not in the plan of just the plain query", e.marker)
			}
			got, want := output(t, fast), output(t, general)
			if len(want) < 10 || !slices.Equal(got, want) {
				t.Fatalf("%d changes, but %d in the general way", len(got), len(want))
			}
		})
	}
}
