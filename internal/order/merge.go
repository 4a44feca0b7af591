package order

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
)

// A Merger puts the rows of several batches in time order. Rows of one instant stay in the order they were added.
type Merger struct {
	limit    int
	all, out *column.Batch
	view     column.Batch
	keys     []int64
	rows     []int32
	sorter   KeySorter
}

// NewMerger returns a merger that gives batches of at most limit rows.
func NewMerger(types []column.Type, limit int) *Merger {
	return &Merger{limit: limit, all: column.NewBatch(types), out: column.NewBatch(types)}
}

// Add takes rows [from, to) of b, which need not be in order. Their texts must last until Drain returns.
func (m *Merger) Add(b *column.Batch, from, to int) {
	if from < to {
		m.all.Append(b.Slice(&m.view, from, to))
	}
}

// Drain passes all that was added to push.
func (m *Merger) Drain(push func(*column.Batch) error) error {
	defer m.Reset()
	n := m.all.Len()
	shuffled := m.arrange(m.all.Time)
	for from := 0; from < n; from += m.limit {
		to := min(n, from+m.limit)
		part := m.all.Slice(&m.view, from, to)
		if shuffled {
			part = m.out.Pick(m.all, m.rows[from:to])
		}
		if err := push(part); err != nil {
			return err
		}
	}
	return nil
}

// Merged returns all that was added as one batch, whatever the limit. It lasts until Reset.
func (m *Merger) Merged() *column.Batch {
	if m.arrange(m.all.Time) {
		return m.out.Pick(m.all, m.rows)
	}
	return m.all
}

// Reset forgets all that was added.
func (m *Merger) Reset() {
	if m.all.Len() > 0 {
		m.all.Reset(0)
	}
}

// arrange leaves the order of times in m.rows, unless they are in order already.
func (m *Merger) arrange(times []column.Time) bool {
	split := 1
	for split < len(times) && times[split-1] <= times[split] {
		split++
	}
	switch {
	case split >= len(times):
		return false
	case slices.IsSorted(times[split:]):
		m.rows = column.Sized(m.rows, len(times))
		mergeTwo(m.rows, times, split)
	default:
		m.keys, m.rows = append(m.keys[:0], times...), Identity(m.rows, len(times))
		m.sorter.Sort(m.keys, m.rows)
	}
	return true
}

// mergeTwo merges times[:split] with times[split:]. Which run is next is a coin toss, so it does not branch on that;
// and since each step then waits for the last, it works from both ends at once.
func mergeTwo(rows []int32, times []column.Time, split int) {
	i, j, front := 0, split, 0
	lastI, lastJ, back := split-1, len(times)-1, len(times)-1
	for i < lastI && j < lastJ {
		second := column.Bit(times[j] < times[i])
		rows[front] = int32(i + (j-i)&-second)
		i, j, front = i+1-second, j+second, front+1

		first := column.Bit(times[lastI] > times[lastJ])
		rows[back] = int32(lastJ + (lastI-lastJ)&-first)
		lastI, lastJ, back = lastI-first, lastJ-1+first, back-1
	}
	for ; front <= back; front++ {
		if i > lastI || j <= lastJ && times[j] < times[i] {
			rows[front], j = int32(j), j+1
		} else {
			rows[front], i = int32(i), i+1
		}
	}
}
