package compile

import (
	"sort"
	"sync"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
)

// epochOf returns a function that gives the last instant at which bucket has the value that it has at t.
// Bucket reads only the instant and never decreases, so a search finds that whatever the calendar does.
func epochOf(bucket expr.Expr) func(t column.Time) column.Time {
	var mu sync.Mutex
	program, batch := expr.Compile(bucket), &column.Batch{Time: make([]column.Time, 2)}
	from, to := column.Never, column.Dawn // the last answer holds between these
	sameBucket := func(a, b column.Time) bool {
		batch.Time[0], batch.Time[1] = a, b
		cols, failures := program.Eval(batch)
		return len(failures) == 0 && column.Compare(&cols[0], 0, &cols[0], 1) == 0
	}
	return func(t column.Time) column.Time {
		mu.Lock()
		defer mu.Unlock()
		if t < from || t > to {
			span := column.Time(1)
			for span < column.MaxTime && sameBucket(t, t+span) {
				span *= 2
			}
			from, to = t, t+int64(sort.Search(int(span), func(i int) bool { return !sameBucket(t, t+int64(i)+1) }))
		}
		return to
	}
}
