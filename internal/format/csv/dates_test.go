package csv

import (
	"testing"

	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/formattest"
)

func TestDatesWithTheYearLast(t *testing.T) {
	const ask = " could have its day or its month first; say which comes first with --date-order dmy or mdy"
	for _, c := range []struct {
		text  string
		order format.DateOrder
		want  string
	}{
		{"d\n01/02/2026\n13/02/2026", 0, "d DATE\n2026-02-01\n2026-02-13"},
		{"d\n1-2-2026 3:04 PM\n2-13-2026 15:04:05", 0, "d TIMESTAMP\n2026-01-02 15:04:00\n2026-02-13 15:04:05"},
		{"d\n02/02/2026\n01/02/2026", 0, "d DATE\n2026-02-02\n! \"01/02/2026\"" + ask},
		{"d\n13/01/2026\n01/13/2026\n01/02/2026", 0, "d DATE\n2026-01-13\n2026-01-13\n! \"01/02/2026\"" + ask},
		{"d,url\n01/02/2026,/a/13/01/2026", 0, "d DATE|url TEXT\n! \"01/02/2026\"" + ask},
		{"d\n01/02/2026\n13/02/2026", format.MonthFirst, "d DATE\n2026-01-02\n! \"13/02/2026\" " +
			"has its day and month the other way round from the dates before it, or from --date-order"},
		{"a,b,c,d\n1/2/26,30/02/2026,13/13/2026,1-2-3456", 0, "a TEXT|b TEXT|c TEXT|d TEXT\n1/2/26|30/02/2026|13/13/2026|1-2-3456"},
	} {
		formattest.Equal(t, c.text, formattest.MustOpenWith(t, "csv", c.text, format.Options{DateOrder: c.order}).Table(t), c.want)
	}
}
