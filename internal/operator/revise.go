package operator

import (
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

	changes *column.Batch
	view    column.Batch
	changed []bool
	picks   []int32
	owners  []state.Addr
}

func newReviser(env Env, out Receiver, fixed, given *state.Layout, shown, present int) reviser {
	return reviser{out: out, limit: env.BatchRows, fixed: fixed, given: given, shown: shown, present: present, changes: column.NewBatch(env.Output)}
}

// revise makes row i of results that of records[i], at its time. It adds the old results to the new.
func (r *reviser) revise(records []state.Addr, results *column.Batch) error {
	n := len(records)
	r.changed = column.Sized(r.changed, 2*n)
	clear(r.changed)
	for c := range results.Cols {
		// Changes to results that are not shown go where nobody reads them.
		r.given.Exchange(c, records, &results.Cols[c], r.changed[n*column.Bit(c >= r.shown):])
	}
	out, present := r.changes, results.Cols[r.present].Words
	out.Reset(0)
	picks, owners := column.Sized(r.picks, 2*n), column.Sized(r.owners, 2*n)
	times, diffs := column.Sized(out.Time, 2*n), column.Sized(out.Diff, 2*n)
	m, removals := 0, 0
	for i, record := range records {
		is, was := column.Bit(present[i] != 0), column.Bit(present[n+i] != 0)
		differs := column.Bit(r.changed[i]) | (is ^ was)
		picks[m], owners[m], times[m], diffs[m] = int32(n+i), record, results.Time[i], -1
		m, removals = m+was&differs, removals+was&differs
		picks[m], owners[m], times[m], diffs[m] = int32(i), record, results.Time[i], 1
		m += is & differs
	}
	r.picks, r.owners, out.Time, out.Diff = picks, owners, times[:m], diffs[:m*column.Bit(removals > 0)]
	r.fixed.Load(owners[:m], out.Cols)
	for c := range r.shown {
		out.Cols[len(out.Cols)-r.shown+c].AppendRows(&results.Cols[c], picks[:m])
	}
	return PushAll(r.out, out, &r.view, r.limit)
}
