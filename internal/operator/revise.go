package operator

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// A reviser gives the changes to rows that have a fixed part and some results. Each row is a record that holds the
// results it last gave, so a new one is compared with them, and the old row can be taken back.
type reviser struct {
	out          Receiver
	limit        int
	fixed, given *state.Layout
	// The first shown results go out. The one numbered present is zero while the record has no row.
	shown, present int

	// pairs has each result's old and new values, one after the other.
	pairs        []column.Vector
	changes      *column.Batch
	whole, view  column.Batch
	changed      []bool
	replacements []int64 // -1, 1, -1, 1 and so on
	picks        []int32
	owners       []state.Addr
}

func newReviser(env Env, out Receiver, fixed, given *state.Layout, results []column.Type, shown, present int) reviser {
	return reviser{
		out: out, limit: env.BatchRows, fixed: fixed, given: given, shown: shown, present: present,
		pairs: column.NewBatch(results).Cols, changes: column.NewBatch(env.Output),
	}
}

// revise makes row i of results that of records[i], at its time.
func (r *reviser) revise(records []state.Addr, results *column.Batch) error {
	n := len(records)
	r.changed = column.Sized(r.changed, 2*n)
	clear(r.changed)
	for c := range results.Cols {
		// Changes to results that are not shown go where nobody reads them.
		r.given.Exchange(c, records, &results.Cols[c], &r.pairs[c], r.changed[n*column.Bit(c >= r.shown):])
	}
	out := r.changes
	out.Reset(0)
	r.owners, out.Time = column.Sized(r.owners, 2*n), column.Sized(out.Time, 2*n)
	m, diffs := 2*n, r.replaceAll(records, results.Time)
	if diffs == nil {
		m, diffs = r.pick(records, results.Time)
	}
	r.fixed.Load(r.owners[:m], out.Cols)
	r.whole = column.Batch{Cols: append(r.whole.Cols[:0], out.Cols...), Time: out.Time[:m], Diff: diffs}
	for c, pairs := range r.pairs[:r.shown] {
		at := len(out.Cols) - r.shown + c
		// Where every row was replaced, which is usual, the pairs are the column.
		if r.whole.Cols[at] = pairs; m < 2*n {
			out.Cols[at].AppendRows(&r.pairs[c], r.picks[:m])
			r.whole.Cols[at] = out.Cols[at]
		}
	}
	return PushAll(r.out, &r.whole, &r.view, r.limit)
}

// replaceAll sets the owners and times of the changes, and returns their diffs, if every row is replaced by another.
func (r *reviser) replaceAll(records []state.Addr, at []column.Time) (diffs []int64) {
	if slices.Contains(r.changed[:len(records)], false) || slices.Contains(r.pairs[r.present].Words, 0) {
		return nil
	}
	owners, times := r.owners, column.Recast[[2]int64](r.changes.Time)
	for i, record := range records {
		owners[2*i], owners[2*i+1], times[i] = record, record, [2]int64{at[i], at[i]}
	}
	for len(r.replacements) < len(owners) {
		r.replacements = append(r.replacements, -1, 1)
	}
	return r.replacements[:len(owners)]
}

// pick does the same for any changes. It also picks their results from the pairs, and returns how many there are.
func (r *reviser) pick(records []state.Addr, at []column.Time) (m int, diffs []int64) {
	out := r.changes
	r.picks, out.Diff = column.Sized(r.picks, len(r.owners)), column.Sized(out.Diff, len(r.owners))
	picks, owners, times, diffs, removals := r.picks, r.owners, out.Time, out.Diff, 0
	for i, present := range column.Recast[[2]int64](r.pairs[r.present].Words) {
		was, is := column.Bit(present[0] != 0), column.Bit(present[1] != 0)
		differs := column.Bit(r.changed[i]) | (is ^ was)
		picks[m], owners[m], times[m], diffs[m] = int32(2*i), records[i], at[i], -1
		m, removals = m+was&differs, removals+was&differs
		picks[m], owners[m], times[m], diffs[m] = int32(2*i+1), records[i], at[i], 1
		m += is & differs
	}
	return m, diffs[:m*column.Bit(removals > 0)]
}
