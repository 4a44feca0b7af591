package operator

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// Tally groups the rows of each period, gives the groups at its last instant, and forgets them.
// With the zero schedule each instant is a period, and the keys must tell instants apart.
type Tally struct {
	Grouping
	When Schedule
	// Bag gives each group as many times as it has rows, so that the result is the period's net changes.
	Bag  bool
	Late LateRows
}

// LateRows says what a tally does with a row that was born in a period that has been given.
type LateRows int

// The ways with late rows.
const (
	CountLate LateRows = iota // in the current period
	DropLate
	// SplitLate tallies them apart. Every group is then given with the end of its own period for Born.
	SplitLate
)

type tally struct {
	contents
	when Schedule
	late LateRows
	// due is when the groups are to be given, and born is the end of the period that they were born in.
	due, born column.Time
	frontier  column.Time
	instant   state.Addr // where a group keeps its own instant, under the zero schedule
	onTime    *column.Batch
	part      column.Batch
}

// Start implements Spec.
func (s Tally) Start(env Env, out Receiver) Operator {
	t := &tally{contents: newContents(s.Grouping, s.Bag, env, out), when: s.When, late: s.Late, frontier: column.Dawn, onTime: column.NewBatch(env.Input)}
	if s.When.Next == nil {
		t.instant = t.table.Reserve(1)
	}
	return t
}

func (t *tally) Push(b *column.Batch) error {
	if t.late == DropLate {
		b = dropLate(b, t.onTime, t.when.Next)
	}
	for from, to := 0, 0; from < b.Len(); from = to {
		var due, born column.Time
		to, due, born = t.run(b, from)
		if err := t.makeWay(b.Time[from], due, born); err != nil {
			return err
		}
		part := b.Slice(&t.part, from, to)
		records, err := t.apply(part)
		if err != nil {
			return err
		}
		for i, r := range records[:len(records)*column.Bit(t.instant != 0)] {
			if mark := t.heap.Word(r + t.instant); *mark == 0 {
				*mark = markOf(part.Time[i])
			}
		}
	}
	return t.flush()
}

// run returns the end of the rows that can be tallied with the given one, when they are due, and their period of birth.
func (t *tally) run(b *column.Batch, from int) (to int, due, born column.Time) {
	if t.when.Next == nil {
		// All the closed instants go together, and then the last.
		if to = b.Before(b.Time[b.Len()-1]); to <= from {
			to = b.Len()
		}
		return to, b.Time[to-1], 0
	}
	due = t.when.Next(b.Time[from])
	if to = b.Before(due + 1); t.late != SplitLate || len(b.Born) == 0 {
		return to, due, due
	}
	born = t.when.Next(b.Born[from])
	for i := from; i < to; i++ {
		if t.when.Next(b.Born[i]) != born {
			return i, due, born
		}
	}
	return to, due, born
}

// makeWay gives the groups that rows starting now must not join.
func (t *tally) makeWay(now, due, born column.Time) (err error) {
	if t.due < now || t.born != born {
		t.due = min(t.due, max(now, t.frontier))
		err = t.give()
	}
	t.due, t.born = due, born
	return err
}

func (t *tally) give() error {
	if len(t.list) == 0 {
		return nil
	}
	err := t.report(t.stamp)
	t.clear()
	t.list = t.list[:0]
	return err
}

func (t *tally) stamp(b *column.Batch, records []state.Addr) {
	if t.instant != 0 {
		for _, r := range records {
			b.Time = append(b.Time, markOf(*t.heap.Word(r + t.instant)))
		}
		return
	}
	if t.late == SplitLate && (t.born != t.due || len(b.Born) > 0) {
		b.Born = appendCopies(append(b.Born, b.Time[len(b.Born):]...), t.born, len(records))
	}
	b.Time = appendCopies(b.Time, t.due, len(records))
}

func (t *tally) Advance(h Heartbeat) error {
	if t.frontier = h.Frontier; t.due < t.when.Stop.horizon(h) {
		if err := t.give(); err != nil {
			return err
		}
	}
	if err := t.flush(); err != nil {
		return err
	}
	return t.out.Advance(h)
}

func (t *tally) Visit(v *state.Visitor) {
	t.contents.Visit(v)
	state.Value(v, &t.due)
	state.Value(v, &t.born)
	state.Value(v, &t.frontier)
}
