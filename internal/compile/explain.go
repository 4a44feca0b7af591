package compile

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/dataflow"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/source"
)

// A Line is a step of a plan, as EXPLAIN shows it.
type Line struct {
	Title string
	// Pattern is how rows leave the step's result.
	Pattern string
	// State says what the step holds, and Unbounded that nothing in the query limits that.
	State     string
	Unbounded bool
	Stats     *dataflow.Stats
	Inputs    []*Line
}

func (l *Line) asInputs() []*Line {
	if l == nil {
		return nil
	}
	return []*Line{l}
}

// Explain returns the plan as a tree, with what each step did if it has been run.
func (l *Line) Explain(analyzed bool) string {
	var b strings.Builder
	l.write(&b, "", "", analyzed)
	return b.String()
}

func (l *Line) write(b *strings.Builder, first, rest string, analyzed bool) {
	var notes []string
	if l.Pattern != "" {
		notes = append(notes, l.Pattern)
	}
	if l.State != "" {
		notes = append(notes, "holds "+l.State)
	}
	if l.Unbounded {
		notes = append(notes, "no bound")
	}
	b.WriteString(first + l.Title)
	if len(notes) > 0 {
		b.WriteString("  [" + strings.Join(notes, "; ") + "]")
	}
	if s := l.Stats; analyzed && s != nil {
		fmt.Fprintf(b, "  (rows=%d time=%s bytes=%d)", s.Rows.Load(), time.Duration(s.Nanos.Load()).Round(time.Microsecond), s.PeakBytes.Load())
	}
	b.WriteByte('\n')
	for i, input := range l.Inputs {
		switch {
		case len(l.Inputs) == 1 && first == "":
			input.write(b, "  ", "  ", analyzed)
		case len(l.Inputs) == 1:
			input.write(b, rest, rest, analyzed)
		case i < len(l.Inputs)-1:
			input.write(b, rest+"├─ ", rest+"│  ", analyzed)
		default:
			input.write(b, rest+"└─ ", rest+"   ", analyzed)
		}
	}
}

// Unlimited returns the steps whose state has no bound.
func (l *Line) Unlimited() (steps []*Line) {
	if l.Unbounded {
		steps = append(steps, l)
	}
	for _, input := range l.Inputs {
		steps = append(steps, input.Unlimited()...)
	}
	return steps
}

func list(columns []plan.Column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return strings.Join(names, ", ")
}

func listOrder(prefix string, keys []plan.SortKey) string {
	if len(keys) == 0 {
		return ""
	}
	terms := make([]string, len(keys))
	for i, key := range keys {
		if terms[i] = key.Column.Name; key.Descending {
			terms[i] += " DESC"
		}
	}
	return prefix + strings.Join(terms, ", ")
}

func (c *compiler) describe(when observation) string {
	switch {
	case when.atEnd:
		return "at the end"
	case when.period != nil:
		return "every " + c.duration(when.period.Every)
	}
	return ""
}

func rowCount(n int64) string {
	if n == 1 {
		return "1 row"
	}
	return fmt.Sprintf("%d rows", n)
}

func (c *compiler) duration(ticks column.Time) string {
	return source.Duration{Ticks: ticks, Units: c.timeType == column.Timestamp}.String()
}

// grows reports whether nothing in the query limits how many rows a relation has.
func grows(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Scan:
		return n.Timing != nil
	case *plan.Changes, *plan.Report, *plan.Alert:
		return true
	case *plan.Range:
		return false
	case *plan.Lifetime:
		return len(n.Through) == 0 && grows(n.Input())
	case *plan.Rows:
		return n.Size == 0 || len(n.Partition) > 0
	case *plan.Aggregate:
		return len(n.Keys) > 0 && grows(n.Input())
	case *plan.Top:
		return (len(n.Partition) > 0 || n.Limit == plan.Unlimited) && grows(n.Input())
	case *plan.Join:
		return grows(n.Input()) || n.Kind < operator.Semi && grows(n.Inputs()[1])
	}
	return slices.ContainsFunc(n.Inputs(), grows)
}
