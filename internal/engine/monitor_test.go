package engine_test

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/weir-dsms/weir/internal/engine"
)

// watched runs a query on a pipe that has had the given rows and is still open. Look sees its status.
func watched(t *testing.T, config engine.Config, query, rows string, look func(engine.Status)) (printed string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		r, w := io.Pipe()
		config.Stdin, config.Stdout, config.Workers, config.BatchRows = r, &out, 2, 2
		ended := make(chan error)
		go func() { ended <- engine.Run(t.Context(), config, "", query) }()
		_, err := io.WriteString(w, rows)
		must(t, err)
		synctest.Wait()
		look(config.Monitor.Status())
		must(t, w.Close())
		must(t, <-ended)
		printed = out.String()
	})
	return printed
}

func TestMonitorSaysWhyThereIsNoOutput(t *testing.T) {
	const rows = "ts,v\n1999-01-01 00:00:10,1\n1999-01-01 00:00:20,2\n"
	for query, want := range map[string]string{
		"SELECT v FROM stdin":             "",
		"SELECT v FROM stdin WHERE v > 5": "no row has passed the query so far",
		"SELECT count(*) FROM stdin":      "the result comes when the input ends, or at Ctrl-C; --emit changes prints it as it goes",
		"SELECT count(*) FROM stdin [RANGE 1 MINUTE SLIDE 1 MINUTE]": "the first result is due when stdin reaches " +
			"1999-01-01 00:01:00, plus 5s for late rows",
		"SELECT v FROM stdin [RANGE 1 MINUTE] WHERE v > 5": "the query has given no row up to 1999-01-01 00:00:15",
	} {
		watched(t, engine.Config{Monitor: &engine.Monitor{}}, query, rows, func(s engine.Status) {
			if s.Silence != want || s.Rows != 2 || !s.Live {
				t.Errorf("%s: got %+v, want %q", query, s, want)
			}
		})
	}
}

// Redrawing changes when a result is seen, and never what it is or whether its rows are on time.
func TestBoardEndsAsTheFinalResult(t *testing.T) {
	const ordered, shuffled = "ts,k,v\n1,a,1\n2,,5\n2,b,\n2,a,1\n6,b,9\n7,c,2\n9,a,3\n", "ts,k,v\n9,a,1\n2,b,5\n4,a,2\n"
	for _, c := range []struct {
		query, rows string
		redrawn     bool
	}{
		{"SELECT k, v FROM stdin [RANGE 8] ORDER BY k DESC NULLS LAST, v", ordered, true},
		{"SELECT k FROM stdin [RANGE 9] ORDER BY v, ts, k", ordered, true},
		{"SELECT k, sum(v)::DECIMAL(9, 2) FROM stdin [RANGE 8 SLIDE 2] GROUP BY k ORDER BY k", ordered, true},
		{"SELECT k, sum(ts // 2) FROM stdin GROUP BY k ORDER BY k", shuffled, true},
		{"SELECT k, first(v) FROM stdin GROUP BY k ORDER BY k", shuffled, false},
		{"SELECT k FROM stdin", shuffled, false},
	} {
		want := watched(t, engine.Config{Monitor: &engine.Monitor{}, Emit: engine.EmitFinal}, c.query, c.rows, func(engine.Status) {})
		got := watched(t, engine.Config{Monitor: &engine.Monitor{Redraws: true}}, c.query, c.rows, func(s engine.Status) {
			if redrawn := s.Board != nil && s.Board.View(1).First.Len() == 1; redrawn != c.redrawn {
				t.Errorf("%s: redrawn is %v", c.query, redrawn)
			}
		})
		if got != want {
			t.Errorf("%s printed\n%s\nbut its final result is\n%s", c.query, got, want)
		}
	}
}

func TestTrends(t *testing.T) {
	const rows = "ts,v\n1999-01-01 00:00:00,4\n1999-01-01 00:00:01,6\n1999-01-01 00:00:03,1\n1999-01-01 00:00:09,0\n"
	for query, want := range map[string][]float64{
		"SELECT max(v) FROM stdin [RANGE 1 SECOND SLIDE 1 SECOND]":             {4, 6, math.NaN(), 1},
		"SELECT ts, v FROM stdin [RANGE 1 HOUR] ORDER BY v":                    {4, 6, 1},
		"SELECT v::TEXT, count(*) FROM stdin [RANGE 1 HOUR] GROUP BY v::TEXT ": nil,
	} {
		watched(t, engine.Config{Monitor: &engine.Monitor{Redraws: true}}, query, rows, func(s engine.Status) {
			var got []float64
			for _, trend := range s.Board.View(0).Trends {
				got = append(got, trend.Values...)
			}
			if slices.Compare(got, want) != 0 {
				t.Errorf("%s: got %v, want %v", query, got, want)
			}
		})
	}
}

func TestColumnsAtAGlance(t *testing.T) {
	path := filepath.Join(t.TempDir(), "in.csv")
	must(t, os.WriteFile(path, []byte("a,b\n1,2\n"), 0o600))
	var e engine.Engine
	must(t, e.Run(t.Context(), engine.Config{}, "", "CREATE VIEW v AS SELECT a + b AS c FROM '"+path+"'"))
	for from, want := range map[string][]string{"'" + path + "'": {"a", "b"}, "v": {"c"}, "stdin": nil, "nothing": nil, "'": nil} {
		if got := e.Columns(t.Context(), from); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", from, got, want)
		}
	}
}
