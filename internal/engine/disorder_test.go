package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column/columntest"
)

// Ingest judges a chunk all at once if it can, and row by row if it must. Wherever the chunks happen to end, the rows
// that count must be those that the definition of lateness picks, and give what they would in a file of their own.
func TestLateAndUnreadableRowsAreJustLeftOut(t *testing.T) {
	queries := []string{
		"SELECT k, sum(v) FROM '%s' [RANGE 7] GROUP BY k",
		"SELECT k, min(v), count(*) FROM '%s' [RANGE 12 SLIDE 4] GROUP BY k",
		"ISTREAM(SELECT k, v FROM '%s' [PARTITION BY k ROWS 2])",
		"RSTREAM(SELECT last(v) FROM '%s' [ROWS 5])",
	}
	columntest.Seeds(t, 16, func(t *testing.T, r *columntest.Rand) {
		t.Chdir(t.TempDir())
		lateness, leftOut := r.IntN(6), 0
		for file := range 1 + r.IntN(3) {
			all, good, start, newest := "ts,k,v\n", "ts,k,v\n", r.IntN(100), -1000
			for i := range 100 {
				at := start + i/2 - r.IntN(2)*r.IntN(9)
				row := fmt.Sprintf("%d,%d,%d\n", at, r.IntN(3), r.IntN(100))
				switch {
				case i > 0 && r.OneIn(30):
					row, leftOut = "9999,short\n", leftOut+1
				case at < newest-lateness:
					leftOut++
				default:
					good, newest = good+row, max(newest, at)
				}
				all += row
			}
			writeFile(t, fmt.Sprintf("all/%d.csv", file), []byte(all))
			writeFile(t, fmt.Sprintf("good/%d.csv", file), []byte(good))
		}
		query := columntest.Pick(r, queries...)
		clean := &trial{t: t, script: fmt.Sprintf(query, "good/*"), config: configure(t, nil)}
		skipping := configure(t, []string{"on_late=skip", "on_error=skip", fmt.Sprint("lateness=", lateness)})
		dirty := &trial{t: t, script: fmt.Sprintf(query, "all/*"), config: skipping}
		want := clean.run(variations[0])[0]
		for _, v := range variations {
			if got := clean.run(v); len(got) != 1 || got[0] != want {
				t.Fatalf("%s with %+v gave\n%s\nbut should give\n%s", clean.script, v, formatSections(got), want)
			}
			got := dirty.run(v)
			if kept := got[len(got)-1]; got[0] != want || strings.Count(kept.text, "\n") != leftOut {
				t.Fatalf("%s with %+v gave\n%s\nbut should leave out %d rows and give\n%s", dirty.script, v, formatSections(got), leftOut, want)
			}
		}
	})
}
