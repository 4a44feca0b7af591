package csv

import (
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/format/formattest"
)

func narrow(t testing.TB, layout string) formattest.Input {
	return formattest.MustOpen(t, "csv", "ts,id,n,name,x\n"+formattest.Narrow(layout))
}

func BenchmarkDecode(b *testing.B) {
	in := narrow(b, "%s,%d,%d,%s,%.2f")
	in.Benchmark(b, "narrow/3", "ts", "id", "x")
	in.Benchmark(b, "narrow/all")
	narrow(b, `"%s",%d,%d,"%s",%.2f`).Benchmark(b, "quoted/3", "ts", "id", "x")
	in = formattest.MustOpen(b, "csv", "auction,bidder,price,channel,url,ts,extra\n"+formattest.Bids("%d,%d,%d,%s,%s,%s,%s"))
	in.Benchmark(b, "bids/3", "auction", "price", "ts")
	in.Benchmark(b, "bids/all")
}

func BenchmarkEncode(b *testing.B) { formattest.BenchmarkEncode(b, "csv") }

func TestDecodeDoesNotAllocate(t *testing.T) {
	for _, layout := range []string{"%s,%d,%d,%s,%.2f", "\"%s\", %d,-%d,\"é\n\"\"%s\"\"\",%e\r", "%s,%d,NA%.0[4]s,%[4]s,"} {
		in := narrow(t, layout)
		in.CheckNoAllocations(t, in.Inferred())
	}
	in := formattest.MustOpen(t, "csv", "a;b\n"+strings.Repeat("1,5;NA\n2;3\n", 1000))
	in.CheckNoAllocations(t, in.Inferred())
}
