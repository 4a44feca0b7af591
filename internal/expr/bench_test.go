package expr_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
)

func BenchmarkEval(b *testing.B) {
	const rows = 2048
	var input binder
	r := rand.New(rand.NewPCG(1, 2))
	add := func(name string, of column.Type, text func(row int) string) {
		texts := make([]string, rows)
		for row := range texts {
			texts[row] = text(row)
		}
		input.add(name, vectorOf(b, of, texts...))
	}
	add("price", column.Int, func(int) string { return fmt.Sprint(r.IntN(1e6)) })
	add("ts", column.Timestamp, func(row int) string { return fmt.Sprintf("2026-01-31 15:04:%02d.%03d", row/1000, row%1000) })
	add("channel", column.Text, func(int) string { return []string{"Apple", "Google", "channel-1234"}[r.IntN(3)] })
	add("url", column.Text, func(int) string {
		return fmt.Sprintf("https://www.example.com/%x/%x/%x/item.htm?query=1&channel_id=%d", r.IntN(1e6), r.IntN(1e6), r.IntN(1e6), r.Int32())
	})
	add("j", column.JSON, func(row int) string { return fmt.Sprintf(`{"id":%d,"tags":["a","b"],"user":"ann","ok":true}`, row) })
	for _, sql := range []string{
		"price > 500000", "price * 0.908", "round(price / 7, 2)", "channel = 'Apple'", "lower(channel)", "length(url)",
		"replace(url, 'c', '')", "split_part(url, '/', 5)", "url LIKE '%item%'", "url ILIKE '%ITEM%'",
		"substring(url FROM '(?:^|&)channel_id=([^&]*)')", "date_trunc('minute', ts)", "extract(hour FROM ts)",
		"to_char(ts, 'YYYY-MM-DD')", "ts AT TIME ZONE 'Europe/Paris'", "j ->> 'user'",
	} {
		b.Run(sql, func(b *testing.B) {
			p := expr.Compile(input.mustParse(b, sql))
			for b.Loop() {
				p.Eval(&input.batch)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}
