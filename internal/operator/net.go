package operator

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/state"
)

// Net gives each instant's net changes, removals first and then by value, one row for each copy.
// So its output depends on nothing but the relation: not on batches, shards or the way it was computed.
type Net struct {
	Gives Changes
	// Order comes before the order of the values.
	Order []order.Key
	// Netted says that no row of the input both comes and goes in one instant.
	Netted bool
}

// Changes says which of an instant's net changes are given.
type Changes int

// The choices of changes.
const (
	AllChanges Changes = iota
	Insertions         // ISTREAM
	Removals           // DSTREAM: they are given as insertions
)

type net struct {
	Net
	out    Receiver
	limit  int
	keys   []order.Key
	open   *column.Batch // the rows of the instant that may go on
	sorter order.RowSorter
	// rows and diffs are the output so far, as rows of the batch at hand.
	rows, run  []int32
	diffs      []int64
	sums       []int64
	picked     *column.Batch
	part, view column.Batch
}

// Start implements Spec.
func (s Net) Start(env Env, out Receiver) Operator {
	n := &net{Net: s, out: out, limit: env.BatchRows, keys: slices.Clone(s.Order)}
	n.open, n.picked = column.NewBatch(env.Input), column.NewBatch(env.Input)
	for c := range env.Input {
		n.keys = append(n.keys, order.Key{Column: c})
	}
	return n
}

func (n *net) Push(b *column.Batch) error {
	last, from := b.Time[b.Len()-1], 0
	if n.open.Len() > 0 {
		from = b.Before(n.open.Time[0] + 1)
		if n.open.Keep(b.Slice(&n.part, 0, from)); from == b.Len() {
			return nil
		}
	}
	if err := n.closeBefore(last); err != nil {
		return err
	}
	to := b.Before(last)
	if err := n.give(b.Slice(&n.part, from, to)); err != nil {
		return err
	}
	n.open.Keep(b.Slice(&n.part, to, b.Len()))
	return nil
}

func (n *net) closeBefore(t column.Time) error {
	if n.open.Len() == 0 || n.open.Time[0] >= t {
		return nil
	}
	defer n.open.Reset(0)
	return n.give(n.open)
}

// give pushes the net changes of whole instants.
func (n *net) give(b *column.Batch) error {
	if b.Len() == 0 {
		return nil
	}
	if n.inOrder(b) {
		n.view = column.Batch{Cols: b.Cols, Time: b.Time, Diff: b.Diff}
		return n.out.Push(&n.view)
	}
	for from, to := 0, 0; from < b.Len(); from = to {
		for to++; to < b.Len() && b.Time[to] == b.Time[from]; to++ {
		}
		n.sum(b, from, to)
		for sign := int64(-1); sign <= 1; sign += 2 {
			if n.Gives == AllChanges || (n.Gives == Insertions) == (sign > 0) {
				if err := n.giveSign(b, sign); err != nil {
					return err
				}
			}
		}
	}
	return n.flush(b)
}

// inOrder reports whether b can go out as it is, because each instant has one change or one replacement.
func (n *net) inOrder(b *column.Batch) bool {
	if n.Gives == Removals || n.Gives == Insertions && len(b.Diff) > 0 || b.Len() > n.limit {
		return false
	}
	faults := 0
	for _, d := range b.Diff {
		faults |= column.Bit(d*d != 1)
	}
	for i := 1; i < b.Len(); i++ {
		replaces := column.Bit(n.Netted) & column.Bit(b.DiffAt(i-1) < b.DiffAt(i))
		faults |= column.Bit(b.Time[i-1] == b.Time[i]) &^ replaces
	}
	return faults == 0
}

// sum leaves in run the distinct rows of one instant, in order, and in sums their net diffs.
func (n *net) sum(b *column.Batch, from, to int) {
	run, sums := n.run[:0], n.sums[:0]
	for row := from; row < to; row++ {
		run = append(run, int32(row))
	}
	if len(run) > 2 || len(run) == 2 && (!n.Netted || b.DiffAt(from)*b.DiffAt(from+1) > 0) {
		n.sorter.Sort(b.Cols, n.keys, run)
	}
	for _, row := range run {
		if m := len(sums); !n.Netted && m > 0 && order.Compare(b.Cols, n.keys, run[m-1], row) == 0 {
			sums[m-1] += b.DiffAt(int(row))
		} else {
			run[m], sums = row, append(sums, b.DiffAt(int(row)))
		}
	}
	n.run, n.sums = run[:len(sums)], sums
}

func (n *net) giveSign(b *column.Batch, sign int64) error {
	for i, row := range n.run {
		for range n.sums[i] * sign {
			if n.rows, n.diffs = append(n.rows, row), append(n.diffs, sign); len(n.rows) == n.limit {
				if err := n.flush(b); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (n *net) flush(b *column.Batch) error {
	if len(n.rows) == 0 {
		return nil
	}
	n.view = column.Batch{Cols: b.Cols, Time: b.Time}
	if n.picked.Pick(&n.view, n.rows); n.Gives == AllChanges && slices.Contains(n.diffs, -1) {
		n.picked.Diff = append(n.picked.Diff, n.diffs...)
	}
	n.rows, n.diffs = n.rows[:0], n.diffs[:0]
	return n.out.Push(n.picked)
}

func (n *net) Advance(h Heartbeat) error {
	if err := n.closeBefore(h.Frontier); err != nil {
		return err
	}
	return n.out.Advance(h)
}

func (n *net) Visit(v *state.Visitor) { v.Batch(n.open) }
