package weir_test

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weir-dsms/weir"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func failsWith(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func collect[T any](rows iter.Seq2[T, error]) (all []T, err error) {
	for row, err := range rows {
		if err != nil {
			return all, err
		}
		all = append(all, row)
	}
	return all, nil
}

func all[T any](t *testing.T, rows iter.Seq2[T, error]) []T {
	t.Helper()
	got, err := collect(rows)
	must(t, err)
	return got
}

func subscribe[T any](t *testing.T, e *weir.Engine, sql string) *weir.Subscription[T] {
	t.Helper()
	s, err := weir.Subscribe[T](t.Context(), e, sql)
	must(t, err)
	return s
}

// open returns an engine and its stream s.
func open(t *testing.T, options weir.Options, columns string) (*weir.Engine, *weir.Stream) {
	t.Helper()
	e, err := weir.Open(options)
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	must(t, e.Exec(t.Context(), "CREATE STREAM s "+columns))
	s, err := e.Stream("s")
	must(t, err)
	return e, s
}

// simulated runs a test in simulated time, which also fails it if a goroutine is left.
func simulated(t *testing.T, columns string, test func(*testing.T, *weir.Engine, *weir.Stream)) {
	synctest.Test(t, func(t *testing.T) {
		e, s := open(t, weir.Options{Workers: 2}, columns)
		test(t, e, s)
	})
}

type number struct{ N int }

func TestEverySubscriberSeesOneOrder(t *testing.T) {
	const writers, each = 4, 30_000
	e, s := open(t, weir.Options{}, "(n BIGINT)")
	must(t, e.Exec(t.Context(), "CREATE VIEW v AS SELECT n FROM s"))
	var readers, appends sync.WaitGroup
	var seen [2][]int
	var failures [2 + writers]error
	for i := range seen {
		sub := subscribe[int](t, e, "SELECT * FROM v")
		readers.Go(func() { seen[i], failures[i] = collect(sub.All()) })
	}
	for w := range writers {
		appends.Go(func() {
			for n := 0; n < each && failures[2+w] == nil; n++ {
				failures[2+w] = weir.Append(t.Context(), s, number{n*writers + w})
			}
		})
	}
	appends.Wait()
	must(t, s.Close())
	readers.Wait()
	must(t, errors.Join(failures[:]...))
	var next [writers]int
	for _, n := range seen[0] {
		if next[n%writers]++; next[n%writers] != n/writers+1 {
			t.Fatalf("%d is out of its writer's order", n)
		}
	}
	if len(seen[0]) != writers*each || !reflect.DeepEqual(seen[0], seen[1]) {
		t.Errorf("the subscribers saw %d and %d rows, or not the same ones", len(seen[0]), len(seen[1]))
	}
}

func TestSlowSubscriberHoldsAppendsBackAndLosesNothing(t *testing.T) {
	simulated(t, "(n BIGINT)", func(t *testing.T, e *weir.Engine, s *weir.Stream) {
		sub := subscribe[int](t, e, "SELECT n FROM s")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		accepted, rows := 0, make([]int64, 10_000)
		for ; s.AppendColumns(ctx, rows) == nil; accepted += len(rows) {
			if accepted > 1e6 {
				t.Fatal("nothing holds the appends back")
			}
		}
		if err := s.AppendColumns(ctx, rows); !errors.Is(err, context.DeadlineExceeded) {
			t.Error(err)
		}
		must(t, s.Close())
		equal(t, len(all(t, sub.All())), accepted)
	})
}

func TestQuietStreamClosesWindowsByTheClock(t *testing.T) {
	simulated(t, "(ts TIMESTAMP, WATERMARK FOR ts AS ts - INTERVAL '1 second')", func(t *testing.T, e *weir.Engine, s *weir.Stream) {
		type count struct {
			End   time.Time `weir:"_time"`
			Count int
		}
		began := time.Now().UTC()
		sub := subscribe[count](t, e, "SELECT count(*) FROM s [RANGE 5 SECONDS SLIDE 5 SECONDS]")
		must(t, s.AppendColumns(t.Context(), []time.Time{began, began}))
		for c, err := range sub.All() {
			must(t, err)
			equal(t, c, count{began.Add(5 * time.Second), 2})
			break
		}
		equal(t, time.Since(began).Round(time.Second), 6*time.Second)
		if err := s.AppendColumns(t.Context(), []time.Time{time.Now()}); !errors.Is(err, weir.ErrNoSubscriber) {
			t.Errorf("leaving the loop must end the query, but got %v", err)
		}
	})
}

func TestWaysToEnd(t *testing.T) {
	type ending struct {
		end                 func(*weir.Engine, *weir.Subscription[int], context.CancelFunc) error
		reading, appendings error
	}
	for name, c := range map[string]ending{
		"engine":       {func(e *weir.Engine, _ *weir.Subscription[int], _ context.CancelFunc) error { return e.Close() }, weir.ErrClosed, weir.ErrClosed},
		"subscription": {func(_ *weir.Engine, s *weir.Subscription[int], _ context.CancelFunc) error { return s.Close() }, nil, weir.ErrNoSubscriber},
		"context": {
			func(_ *weir.Engine, _ *weir.Subscription[int], cancel context.CancelFunc) error { cancel(); return nil },
			context.Canceled, weir.ErrNoSubscriber,
		},
	} {
		t.Run(name, func(t *testing.T) {
			simulated(t, "(n BIGINT)", func(t *testing.T, e *weir.Engine, s *weir.Stream) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				sub, err := weir.Subscribe[int](ctx, e, "SELECT n FROM s")
				must(t, err)
				blocked := make(chan error)
				go func() {
					var err error
					for rows := make([]int, 5000); err == nil; {
						err = s.AppendColumns(t.Context(), rows)
					}
					blocked <- err
				}()
				synctest.Wait()
				must(t, c.end(e, sub, cancel))
				if err := <-blocked; !errors.Is(err, c.appendings) {
					t.Errorf("the append ended with %v", err)
				}
				if _, err := collect(sub.All()); !errors.Is(err, c.reading) {
					t.Errorf("the loop ended with %v", err)
				}
			})
		})
	}
}

func TestTableKeepsItsRowsForLaterQueries(t *testing.T) {
	simulated(t, "(n BIGINT)", func(t *testing.T, e *weir.Engine, s *weir.Stream) {
		must(t, e.Exec(t.Context(), "CREATE TABLE names (n BIGINT, name BYTEA)"))
		names, err := e.Stream("NAMES")
		must(t, err)
		reused := []byte("one")
		must(t, names.AppendColumns(t.Context(), []int{1}, [][]byte{reused}))
		copy(reused, "two")
		sub := subscribe[[]byte](t, e, "SELECT name FROM s LEFT JOIN names USING (n)")
		must(t, names.AppendColumns(t.Context(), []int{2}, [][]byte{reused}))
		must(t, weir.Append(t.Context(), s, number{1}, number{2}))
		must(t, s.Close())
		equal(t, all(t, sub.All()), [][]byte{[]byte("one"), nil})
		equal(t, all(t, weir.Query[int](t.Context(), e, "SELECT count(*) FROM names")), []int{2})
		equal(t, all(t, subscribe[int](t, e, "SELECT sum(v) FROM 'examples/ticks.csv' JOIN names ON n = ts").All()), []int{30})
		if err := weir.Append(t.Context(), s, number{3}); !errors.Is(err, weir.ErrClosed) {
			t.Error(err)
		}
	})
}

func TestLateRowIsNamedAndKept(t *testing.T) {
	var log strings.Builder
	options := weir.Options{Rejects: filepath.Join(t.TempDir(), "rejects"), Logger: slog.New(slog.NewTextHandler(&log, nil))}
	run := func(with string) ([]int, error) {
		e, s := open(t, options, "(ts BIGINT, note TEXT) "+with)
		sub := subscribe[int](t, e, "SELECT ISTREAM(ts) FROM s [RANGE 10]")
		must(t, s.AppendColumns(t.Context(), []int{5, 7}, []string{"a", "b"}))
		must(t, s.AppendColumns(t.Context(), []int{1, 8}, []string{"c", "d"}))
		must(t, s.Close())
		return collect(sub.All())
	}
	_, err := run("")
	failsWith(t, err, "s, line 3: the row is late")
	got, err := run("WITH (on_late = 'skip')")
	must(t, err)
	equal(t, got, []int{5, 7, 8})
	kept, err := os.ReadFile(options.Rejects)
	if must(t, err); !strings.Contains(string(kept), `{\"ts\":1,\"note\":\"c\"}`) || !strings.Contains(log.String(), "1 row was left out") {
		t.Errorf("kept %s and logged %s", kept, &log)
	}
}

func TestScriptTakesEffectWholeOrNotAtAll(t *testing.T) {
	e, s := open(t, weir.Options{}, "(n BIGINT)")
	failsWith(t, e.Exec(t.Context(), "CREATE STREAM a (x TEXT); CREATE VIEW v AS SELECT m FROM s"), `there is no column "m"`)
	failsWith(t, e.Exec(t.Context(), "CREATE STREAM a (x TEXT); SELECT 1"), "use Query or Subscribe")
	failsWith(t, e.Exec(t.Context(), "CREATE STREAM a"), "neither columns nor a path")
	must(t, e.Exec(t.Context(), "CREATE STREAM a WITH (path = 'a.csv'); CREATE VIEW v AS SELECT n FROM s"))
	_, err := e.Stream("a")
	failsWith(t, err, "a reads a.csv")
	_, err = weir.Subscribe[int](t.Context(), e, "SELECT 1 FROM stdin")
	failsWith(t, err, "there is no stdin")
	if err := weir.Append(t.Context(), s, number{1}); !errors.Is(err, weir.ErrNoSubscriber) {
		t.Errorf("a view that was only checked reads nothing, but got %v", err)
	}
	equal(t, all(t, weir.Query[[]any](t.Context(), e, "DESCRIBE v")), [][]any{{"n", "BIGINT", nil}})
	if plan := all(t, weir.Query[string](t.Context(), e, "EXPLAIN SELECT * FROM v")); !strings.Contains(plan[len(plan)-1], "Scan s") {
		t.Error(plan)
	}
}
