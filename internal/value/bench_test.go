package value

import (
	"bytes"
	"encoding/json"
	"strconv"
	"testing"
	"time"
)

const samples = 4096

func sampleTexts(text func(i int) string) *[samples]string {
	var texts [samples]string
	for i := range texts {
		texts[i] = text(i)
	}
	return &texts
}

// race times a function of ours beside the standard library's way to do the same.
func race(b *testing.B, name string, ours, standard func(i int)) {
	for side, f := range []func(int){ours, standard} {
		b.Run(name+[]string{"/weir", "/standard"}[side], func(b *testing.B) {
			for i := range b.N {
				f(i % samples)
			}
		})
	}
}

func BenchmarkNumbers(b *testing.B) {
	random := seeded()
	for _, limit := range []int64{1e3, 1e7, 1e13} {
		ints := sampleTexts(func(int) string { return strconv.FormatInt(random.Int64N(limit), 10) })
		race(b, "ParseInt/"+strconv.FormatInt(limit, 10), func(i int) { ParseInt(ints[i]) }, func(i int) { _, _ = strconv.ParseInt(ints[i], 10, 64) })
	}
	var prices [samples]float64
	texts := sampleTexts(func(i int) string {
		prices[i] = float64(random.IntN(1e6)) / 100
		return strconv.FormatFloat(prices[i], 'f', 2, 64)
	})
	race(b, "ParseFloat", func(i int) { ParseFloat(texts[i]) }, func(i int) { _, _ = strconv.ParseFloat(texts[i], 64) })
	out := make([]byte, 0, 64)
	race(b, "AppendFloat", func(i int) { AppendFloat(out, prices[i]) }, func(i int) { strconv.AppendFloat(out, prices[i], 'f', -1, 64) })
}

func BenchmarkTimestamps(b *testing.B) {
	random, start := seeded(), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	sorted := func(i int) time.Time { return start.Add(time.Duration(i) * 123 * time.Millisecond) }
	shuffled := func(int) time.Time { return start.Add(time.Duration(random.Int64N(3e10)) * time.Millisecond) }
	for _, c := range []struct {
		name, layout string
		instant      func(int) time.Time
	}{
		{"sorted", "2006-01-02 15:04:05.000", sorted},
		{"sortedRFC3339", time.RFC3339, sorted},
		{"shuffled", "2006-01-02 15:04:05.000", shuffled},
		{"access", accessLayout, sorted},
	} {
		var p Parser
		texts := sampleTexts(func(i int) string { return c.instant(i).Format(c.layout) })
		race(b, c.name, func(i int) { p.Timestamp(texts[i]) }, func(i int) { _, _ = time.Parse(c.layout, texts[i]) })
	}
	out := make([]byte, 0, 64)
	race(b, "Append", func(i int) { AppendTimestamp(out, sorted(i).UnixMicro()) }, func(i int) { sorted(i).AppendFormat(out, plainLayout) })
}

func BenchmarkJSON(b *testing.B) {
	const url, document = "https://example.com/items/1234?channel=5", `{"id": 1234, "tags": ["red", "green"], "url": "https://example.com/"}`
	out := make([]byte, 0, 128)
	race(b, "String", func(int) { AppendJSONString(out, url) }, func(int) { _, _ = json.Marshal(url) })
	race(b, "Compact", func(int) { appendCompactJSON(out, document, maxJSONDepth) }, func(int) { _ = json.Compact(bytes.NewBuffer(out), []byte(document)) })
}
