package formattest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
)

// Generate returns about a megabyte of rows, which is a chunk that has just been read and is still in cache.
// Each comes from a random source and a time that moves on by a millisecond or so a row.
func Generate(row func(r *rand.Rand, now time.Time) string) string {
	var text strings.Builder
	r, now := rand.New(rand.NewPCG(1, 2)), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for text.Len() < 1<<20 {
		now = now.Add(time.Duration(r.IntN(3)) * time.Millisecond)
		text.WriteString(row(r, now) + "\n")
	}
	return text.String()
}

// Letters returns from fewest to most random letters.
func Letters(r *rand.Rand, fewest, most int) string {
	letters := make([]byte, fewest+r.IntN(most-fewest+1))
	for i := range letters {
		letters[i] = 'a' + byte(r.IntN(26))
	}
	return string(letters)
}

const millis = "2006-01-02 15:04:05.000"

// Narrow returns rows with a time, two integers, a short text and a fraction, put into a layout for fmt.
func Narrow(layout string) string {
	return Generate(func(r *rand.Rand, now time.Time) string {
		return fmt.Sprintf(layout, now.Format(millis), r.IntN(100_000), r.IntN(1000), Letters(r, 3, 7), float64(r.IntN(100_000))/100)
	})
}

// Bids returns rows like the bids of Nexmark (auction, bidder, price, channel, url, ts, extra), put into a layout for fmt.
func Bids(layout string) string {
	return Generate(func(r *rand.Rand, now time.Time) string {
		url := "https://www.example.com/" + Letters(r, 12, 16) + "/item.htm?query=1" + strings.Repeat("&channel_id=1234567", r.IntN(2))
		return fmt.Sprintf(layout, 1000+r.IntN(60_000), 1000+r.IntN(20_000), 100+r.Int64N(100<<r.IntN(20)),
			Letters(r, 5, 12), url, now.Format(millis), Letters(r, 55, 81))
	})
}

// pass returns a function that decodes the whole input, which must be readable, and returns the number of rows.
func (in Input) pass(t testing.TB, request format.Request) func() int {
	t.Helper()
	decoder, out := in.prepare(t, request)
	return func() (rows int) {
		for at := 0; at < len(in.Data); rows += len(out.Starts) {
			if at = decoder.Decode(in.Data, at, 2048, out); len(out.Bad) > 0 {
				t.Fatalf("unreadable: %+v", out.Bad[0])
			}
		}
		return rows
	}
}

// Benchmark times the decoding of the given columns, or of all. It reports the rate of the fastest pass as well as
// the mean, since that one is the least disturbed by other work on the machine.
func (in Input) Benchmark(b *testing.B, name string, columns ...string) {
	b.Run(name, func(b *testing.B) {
		pass, best := in.pass(b, in.Inferred(columns...)), 0.0
		b.SetBytes(int64(len(in.Data)))
		for b.Loop() {
			start := time.Now()
			best = max(best, float64(pass())/time.Since(start).Seconds())
		}
		b.ReportMetric(best/1e6, "best-Mrows/s")
	})
}

// CheckNoAllocations fails the test if a decoder that has warmed up allocates.
func (in Input) CheckNoAllocations(t *testing.T, request format.Request) {
	t.Helper()
	pass := in.pass(t, request)
	for range 3 {
		pass()
	}
	if n := testing.AllocsPerRun(2, func() { pass() }); n > 0 {
		t.Errorf("%v allocations in a pass over %.60q...", n, in.Data)
	}
}

// BenchmarkEncode times the named output format.
func BenchmarkEncode(b *testing.B, name string) {
	const rows = 1024
	columns := []column.Field{
		{Name: "ts", Type: column.Timestamp}, {Name: "id", Type: column.Int}, {Name: "price", Type: column.Float}, {Name: "url", Type: column.Text},
	}
	batch := column.NewBatch(column.Types(columns))
	batch.Reset(rows)
	for i := range int64(rows) {
		batch.Cols[0].Words[i], batch.Cols[1].Words[i] = 1767225600_000_000+i*1000, i*7919
		batch.Cols[2].Floats()[i], batch.Cols[3].Texts[i] = float64(i*31)/100, "https://example.com/items/1234?channel=5"
	}
	output, _ := format.OutputNamed(name)
	e, out := output.NewEncoder(columns), []byte(nil)
	for b.Loop() {
		out = e.Encode(out[:0], batch.Cols, rows)
	}
	b.ReportMetric(float64(b.N)*rows/b.Elapsed().Seconds(), "rows/s")
}
