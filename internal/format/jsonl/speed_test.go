package jsonl

import (
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/format/formattest"
)

const (
	narrow = `{"ts":"%s","id":%d,"n":%d,"name":"%s","x":%.2f}`
	nested = `{"ts": "%s", "user": {"id": %d, "tags": [%d, null], "name": "é\n%s"}, "x": %.2f}`
)

func BenchmarkDecode(b *testing.B) {
	in := formattest.MustOpen(b, "jsonl", formattest.Narrow(narrow))
	in.Benchmark(b, "narrow/3", "ts", "id", "x")
	in.Benchmark(b, "narrow/all")
	formattest.MustOpen(b, "jsonl", formattest.Narrow(nested)).Benchmark(b, "nested/3", "ts", "user.id", "x")
	in = formattest.MustOpen(b, "jsonl", formattest.Bids(`{"auction":%d,"bidder":%d,"price":%d,"channel":"%s","url":"%s","ts":"%s","extra":"%s"}`))
	in.Benchmark(b, "bids/3", "auction", "price", "ts")
	in.Benchmark(b, "bids/all")
}

func BenchmarkInfer(b *testing.B) {
	in := formattest.MustOpen(b, "jsonl", formattest.Narrow(narrow))
	b.SetBytes(int64(len(in.Data)))
	for b.Loop() {
		in.Shape()
	}
}

func BenchmarkEncode(b *testing.B) { formattest.BenchmarkEncode(b, "jsonl") }

func TestDecodeDoesNotAllocate(t *testing.T) {
	shuffled := strings.Repeat(`{"a":1,"b":"x"}`+"\n"+`{"b":null,"a":2}`+"\r\n\n"+`{"c":true}`+"\n"+`{"\u0061":3}`+"\n", 500)
	for text, paths := range map[string][]string{
		formattest.Narrow(narrow): nil,
		formattest.Narrow(nested): {"user", "user.name", "USER.Id", "x"},
		shuffled:                  nil,
		"[" + strings.Repeat("{\n\"a\": 1},", 500) + "{}]": nil,
	} {
		in := formattest.MustOpen(t, "jsonl", text)
		request := in.Inferred(paths...)
		request.Closed = paths == nil
		in.CheckNoAllocations(t, request)
	}
}
