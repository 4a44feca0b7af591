package operator

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// Aggregate maintains a grouping: at each scheduled instant, a group whose result changed gives up its old row and
// gives a new one.
//
// A batch may hold thousands of instants, so it is not stepped through. Its groups are looked up at once; each function
// makes one pass that leaves the running result beside the last row of each group in each instant; and one more pass
// swaps those with what the group last gave. Only the batch's last instant, which may go on, waits in a list.
type Aggregate struct {
	Grouping
	When Schedule
	// Epoch, if set, returns the last instant that can have rows in the same groups as one at t. Then they are forgotten.
	Epoch func(t column.Time) column.Time
}

type aggregator struct {
	*groups
	when  Schedule
	epoch func(column.Time) column.Time
	reviser
	// mark is where each record has the instant in which it was last seen.
	mark state.Addr

	open     column.Time  // the instant of the groups in dirty
	dirty    []state.Addr // groups that may yet change in that instant
	emptied  []state.Addr // groups that had no rows at some closed instant
	epochEnd column.Time

	running, results *column.Batch
	onTime           *column.Batch
	part, view       column.Batch
	rounded          []column.Time
	want             []bool
	rows             []int32
	records          []state.Addr
}

// Start implements Spec.
func (s Aggregate) Start(env Env, out Receiver) Operator {
	a := &aggregator{
		groups: newGroups(s.Grouping, env, true), when: s.When, epoch: s.Epoch,
		open: column.Dawn, epochEnd: column.Dawn, onTime: column.NewBatch(env.Input),
	}
	a.mark = a.table.Reserve(1)
	a.reviser = newReviser(env, out, a.table.Keys(), a.table.ReserveRow(a.callTypes()), a.callTypes(), len(a.Calls), a.count)
	a.running, a.results = column.NewBatch(a.callTypes()), column.NewBatch(a.callTypes())
	return a
}

// markOf keeps the marks of instants apart from that of a new record, which is 0. It is its own inverse.
func markOf(t column.Time) int64 { return t ^ column.Dawn }

func (a *aggregator) Push(b *column.Batch) error {
	if a.epoch == nil {
		return a.apply(b)
	}
	b = dropLate(b, a.onTime, a.epoch)
	for from, to := 0, 0; from < b.Len(); from = to {
		if b.Time[from] > a.epochEnd {
			if err := a.closeBefore(b.Time[from]); err != nil {
				return err
			}
			// Groups whose changes wait for a scheduled instant stay for another epoch.
			if a.epochEnd = a.epoch(b.Time[from]); len(a.dirty) == 0 {
				a.clear()
			}
		}
		to = b.Before(a.epochEnd + 1)
		if err := a.apply(b.Slice(&a.view, from, to)); err != nil {
			return err
		}
	}
	return nil
}

func (a *aggregator) apply(b *column.Batch) error {
	records, _ := a.find(b)
	n, times := b.Len(), a.when.round(b.Time, &a.rounded)
	last := times[n-1]
	continuing, _ := slices.BinarySearch(times, a.open+1)
	lastFrom, _ := slices.BinarySearch(times, last)
	if err := a.applyOpen(records[:continuing], b.Slice(&a.part, 0, continuing)); err != nil || continuing == n {
		return err
	}
	if err := a.closeBefore(last); err != nil {
		return err
	}
	if continuing < lastFrom {
		err := a.applyClosed(records[continuing:lastFrom], b.Slice(&a.part, continuing, lastFrom), times[continuing:lastFrom])
		if err != nil {
			return err
		}
	}
	a.open = last
	defer a.deleteEmptied()
	return a.applyOpen(records[lastFrom:], b.Slice(&a.part, lastFrom, n))
}

// applyOpen applies rows of the open instant.
func (a *aggregator) applyOpen(records []state.Addr, b *column.Batch) error {
	if len(records) == 0 {
		return nil
	}
	open := markOf(a.open)
	for _, r := range records {
		if mark := a.heap.Word(r + a.mark); *mark != open {
			*mark, a.dirty = open, append(a.dirty, r)
		}
	}
	return a.set.Update(records, b, nil, nil)
}

// applyClosed applies all the rows of some instants, and gives the changes.
func (a *aggregator) applyClosed(records []state.Addr, b *column.Batch, times []column.Time) error {
	n, wanted := len(records), 0
	a.want = column.Sized(a.want, n)
	pages, want, markAt := a.heap.Pages(), a.want[:n], a.mark
	for i, t := range slices.Backward(times[:n]) {
		mark := pages.Word(records[i] + markAt)
		last := *mark != markOf(t)
		want[i], *mark, wanted = last, markOf(t), wanted+column.Bit(last)
	}
	a.running.Reset(n)
	if err := a.set.Update(records, b, a.want, a.running.Cols); err != nil {
		return err
	}
	copy(a.running.Time, times)
	if wanted == n {
		return a.give(records, a.running)
	}
	a.rows = trueRows(a.rows, a.want)
	a.records = column.Picked(a.records, records, a.rows)
	return a.give(a.records, a.results.Pick(a.running, a.rows))
}

// closeBefore gives the changes of the open instant, if it is before t.
func (a *aggregator) closeBefore(t column.Time) error {
	if a.open >= t {
		return nil
	}
	for records := range slices.Chunk(a.dirty, a.limit) {
		a.results.Reset(0)
		if err := a.set.Results(records, a.results.Cols); err != nil {
			return err
		}
		a.results.Time = appendCopies(a.results.Time, a.open, len(records))
		if err := a.give(records, a.results); err != nil {
			return err
		}
	}
	a.dirty = a.dirty[:0]
	return nil
}

// give pushes the changes that make row i of results the row of records[i].
func (a *aggregator) give(records []state.Addr, results *column.Batch) error {
	for i, rows := range results.Cols[a.count].Words {
		if rows == 0 {
			a.emptied = append(a.emptied, records[i])
		}
	}
	return a.revise(records, results)
}

// deleteEmptied frees the groups that are still empty and not in the open instant.
func (a *aggregator) deleteEmptied() {
	const doomed = 0
	gone := a.emptied[:0]
	for _, r := range a.emptied {
		mark := a.heap.Word(r + a.mark)
		if *mark != doomed && (*mark != markOf(a.open) || len(a.dirty) == 0) && a.set.Count(a.count, r) == 0 {
			*mark, gone = doomed, append(gone, r)
		}
	}
	for _, r := range gone {
		a.given.Release(r)
	}
	a.table.DeleteAll(gone)
	a.emptied = a.emptied[:0]
}

func (a *aggregator) Advance(h Heartbeat) error {
	if err := a.closeBefore(a.when.Stop.horizon(h)); err != nil {
		return err
	}
	a.deleteEmptied()
	return a.out.Advance(h)
}

func (a *aggregator) Visit(v *state.Visitor) {
	a.groups.Visit(v)
	state.Value(v, &a.open)
	state.Value(v, &a.epochEnd)
	state.Slice(v, &a.dirty)
}

// trueRows returns the positions at which flags is set, in rows.
func trueRows(rows []int32, flags []bool) []int32 {
	rows = column.Sized(rows, len(flags))
	n := 0
	for i, set := range flags {
		rows[n] = int32(i)
		n += column.Bit(set)
	}
	return rows[:n]
}
