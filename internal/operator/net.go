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
	// Piecemeal lets an instant with a great many rows be sorted and given in parts. No row may be taken back.
	Piecemeal bool
}

// Changes says which of an instant's net changes are given.
type Changes int

// The choices of changes.
const (
	AllChanges Changes = iota
	Insertions         // ISTREAM
	Removals           // DSTREAM: they are given as insertions
)

// pieceRows bounds the memory of a piecemeal sort.
const pieceRows = 1 << 18

type net struct {
	Net
	out    Receiver
	limit  int
	keys   []order.Key
	open   *column.Batch // the rows of the instant that may go on
	sorter order.RowSorter
	// rows and diffs are the output so far, as rows of the batch at hand.
	rows, run                  []int32
	diffs                      []int64
	sums                       []int64
	picked                     *column.Batch
	part, view, stretch, piece column.Batch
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
		n.open.Keep(b.Slice(&n.part, 0, from))
		if from == b.Len() && n.Piecemeal && n.open.Len() >= pieceRows {
			return n.closeBefore(column.Never)
		} else if from == b.Len() {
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
	for from := 0; from < b.Len(); {
		to := n.inOrder(b, from)
		if err := n.pass(b, from, to); err != nil {
			return err
		}
		if from = to; from == b.Len() {
			break
		}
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
		from = to
	}
	return n.flush(b)
}

// inOrder returns the end of the instants from a row on that can go out as they are, because each has one change or
// one replacement.
func (n *net) inOrder(b *column.Batch, from int) int {
	times, diffs, to := b.Time, b.Diff, from
	switch {
	case n.Gives == Removals:
	case len(diffs) == 0:
		for to < len(times) && (to+1 == len(times) || times[to] != times[to+1]) {
			to++
		}
	default:
		for ; to < len(times); to++ {
			if diffs[to] == -1 && n.Gives == AllChanges && n.Netted && to+1 < len(times) && diffs[to+1] == 1 && times[to] == times[to+1] {
				if to+2 < len(times) && times[to+2] == times[to] {
					break
				}
				to++
			} else if diffs[to] != 1 && (diffs[to] != -1 || n.Gives != AllChanges) || to+1 < len(times) && times[to] == times[to+1] {
				break
			}
		}
	}
	return to
}

// pass gives rows as they are. Many go as a view, and a few are copied so that batches stay large.
func (n *net) pass(b *column.Batch, from, to int) error {
	const worthAView = 128
	if to-from >= worthAView {
		if err := n.flush(b); err != nil {
			return err
		}
		b.Slice(&n.stretch, from, to).Born = nil
		return PushAll(n.out, &n.stretch, &n.piece, n.limit)
	}
	for row := from; row < to; row++ {
		if err := n.add(b, int32(row), b.DiffAt(row)); err != nil {
			return err
		}
	}
	return nil
}

func (n *net) add(b *column.Batch, row int32, diff int64) error {
	if n.rows, n.diffs = append(n.rows, row), append(n.diffs, diff); len(n.rows) < n.limit {
		return nil
	}
	return n.flush(b)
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
			if err := n.add(b, row, sign); err != nil {
				return err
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
