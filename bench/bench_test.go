package main

import (
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func generate(t *testing.T, l layout, seed uint64, rows int) string {
	t.Helper()
	var text strings.Builder
	if err := l.write(&text, seed, rows); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestSeedDecidesEvents(t *testing.T) {
	const rows = 1001
	for _, l := range []layout{csvLayout, jsonLayout, accessLayout} {
		text := generate(t, l, 1, rows)
		if text != generate(t, l, 1, rows) || text == generate(t, l, 2, rows) {
			t.Errorf("%s: one seed must give one file, and another seed another", l.extension)
		}
		if lines := strings.Count(strings.TrimPrefix(text, l.header), "\n"); lines != rows {
			t.Errorf("%s: want %d rows, got %d", l.extension, rows, lines)
		}
	}
}

func TestInstantsAreDistinctAndSlightlyOutOfOrder(t *testing.T) {
	seen := map[time.Time]bool{}
	var newest time.Time
	var worst time.Duration
	for line := range strings.Lines(strings.TrimPrefix(generate(t, csvLayout, 1, 10_000), csvLayout.header)) {
		text, _, _ := strings.Cut(line, ",")
		at, err := time.Parse(time.DateTime, text)
		if err != nil || seen[at] {
			t.Fatalf("%q is repeated or unreadable: %v", text, err)
		}
		if seen[at] = true; at.After(newest) {
			newest = at
		}
		worst = max(worst, newest.Sub(at))
	}
	if worst == 0 || worst >= time.Second {
		t.Errorf("the disorder is %v; want some, within the watermark", worst)
	}
}

func TestExitStatus(t *testing.T) {
	giving := func(value float64, goal target, err error) trial {
		return trial{"first", func() ([]figure, error) { return []figure{{value: value, target: goal}}, err }}
	}
	for _, c := range []struct {
		trial   trial
		verdict string
		status  int
	}{
		{giving(2, atLeast(2, "x"), nil), "ok", 0},
		{giving(2, atMost(2, "x"), nil), "ok", 0},
		{giving(1.9, atLeast(2, "x"), nil), "MISSED", exitMissed},
		{giving(2.1, atMost(2, "x"), nil), "MISSED", exitMissed},
		{giving(math.NaN(), atMost(2, "x"), nil), "MISSED", exitMissed},
		{giving(math.Inf(1), atLeast(2, "x"), nil), "MISSED", exitMissed},
		{giving(2, atLeast(2, "x"), errors.New("wrong answer")), "FAILED", exitMissed},
	} {
		var out strings.Builder
		status := judge(&out, []trial{c.trial, giving(1, atMost(1, ""), nil)})
		if status != c.status || !strings.HasPrefix(out.String(), c.verdict) || !strings.Contains(out.String(), "\nok") {
			t.Errorf("want %s, then ok, and status %d; got status %d after\n%s", c.verdict, c.status, status, &out)
		}
	}
}

func TestWrongUsage(t *testing.T) {
	for _, args := range []string{"", "none", "core -only none", "sql -runs 0", "core extra"} {
		if status := run(strings.Fields(args), io.Discard, io.Discard); status != exitUsage {
			t.Errorf("%q: exit status %d", args, status)
		}
	}
}

func TestBestTakesTurns(t *testing.T) {
	values := []float64{3, 20, 1, 30, 2, 10}
	next := func() (value float64, err error) {
		value, values = values[0], values[1:]
		return value, nil
	}
	if got, err := best(3, next, next); err != nil || !slices.Equal(got, []float64{1, 10}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSameAnswer(t *testing.T) {
	table := func(text string) (rows [][]string) {
		for row := range strings.FieldsSeq(text) {
			rows = append(rows, strings.Split(row, ","))
		}
		return rows
	}
	for got, same := range map[string]bool{
		"k,x 90000000000,2 1,0.30000000000000004": true,
		"k,x 90000000000,2 1,0.3001":              false,
		"k,x 90000000001,2 1,0.3":                 false,
		"k,y 90000000000,2 1,0.3":                 false,
		"k,x 1,0.3 1,0.3":                         false,
		"k,x 1,0.3":                               false,
	} {
		if err := sameAnswer(table("k,x 1,0.3 90000000000,2.0"), table(got)); (err == nil) != same {
			t.Errorf("%s: %v", got, err)
		}
	}
}

func TestCacheKeepsOnlyWholeFiles(t *testing.T) {
	b := &bench{dir: t.TempDir(), log: io.Discard}
	calls := 0
	for _, failure := range []error{errors.New("disk full"), nil, nil} {
		_, err := b.cached("data", func(path string) error {
			calls++
			return errors.Join(os.WriteFile(path, nil, 0o644), failure)
		})
		if !errors.Is(err, failure) {
			t.Errorf("want %v, got %v", failure, err)
		}
	}
	if calls != 2 {
		t.Errorf("made %d times; want once more after the failure, and then never", calls)
	}
}
