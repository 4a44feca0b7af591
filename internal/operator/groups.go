package operator

import (
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// A Grouping is a GROUP BY. Its result has the keys, then a column for each call.
// A group exists while it has rows, even if there are no keys.
type Grouping struct {
	Keys    []int
	Calls   []aggregate.Call
	Removal aggregate.Removal
}

// groups is a hash table of groups with their aggregates.
type groups struct {
	Grouping
	heap  state.Heap
	table *state.Table
	set   *aggregate.Set
	// calls are the grouping's, and perhaps one more so that calls[count] is count(*).
	calls []aggregate.Call
	count int
	keys  column.Batch
}

func newGroups(g Grouping, env Env, counted bool) *groups {
	t := &groups{Grouping: g, calls: g.Calls, count: slices.IndexFunc(g.Calls, aggregate.Call.CountsRows)}
	if counted && t.count < 0 {
		t.calls, t.count = append(slices.Clip(g.Calls), aggregate.CountRows()), len(g.Calls)
	}
	t.table = state.NewTable(&t.heap, column.Select(env.Input, g.Keys), env.Seed)
	t.set = aggregate.NewSet(t.table, t.calls, g.Removal, env.Seed)
	return t
}

func (g *groups) callTypes() []column.Type {
	types := make([]column.Type, len(g.calls))
	for i, c := range g.calls {
		types[i] = c.Type
	}
	return types
}

func (g *groups) find(b *column.Batch) (records, created []state.Addr) {
	return g.table.Upsert(pickColumns(&g.keys, b, g.Keys).Cols, b.Len())
}

func (g *groups) clear() {
	g.heap.Reset()
	g.table.Reset()
	g.set.Reset()
}

func (g *groups) Visit(v *state.Visitor) {
	v.Heap(&g.heap)
	g.table.Visit(v)
	g.set.Visit(v)
}

// dropLate returns the rows of b that were not born in an earlier period than the one they come in.
// With a nil periodEnd each instant is a period.
func dropLate(b, scratch *column.Batch, periodEnd func(column.Time) column.Time) *column.Batch {
	if len(b.Born) == 0 {
		return b
	}
	var rows []int32
	for i, born := range b.Born {
		if born >= b.Time[i] || periodEnd != nil && periodEnd(born) >= b.Time[i] {
			rows = append(rows, int32(i))
		}
	}
	return scratch.Pick(b, rows)
}
