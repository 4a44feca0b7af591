package aggregate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/column/columntest"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/state"
)

func (s spec) String() string {
	return fmt.Sprintf("%s of %d of %v (filter %v, distinct %v, ordered %v, desc %v, nulls first %v, fraction %v)",
		s.name, s.arguments, s.types, s.filter, s.distinct, s.ordered, s.desc, s.nullsFirst, s.fraction)
}

func (s spec) column(i int) expr.Expr {
	return &expr.Column{Index: i, Name: fmt.Sprint("c", i), Of: s.types[i]}
}

// bind returns false if the function does not take the types as they are, without a cast.
func (s spec) bind() (call Call, ok bool) {
	r := Request{Name: s.name, Distinct: s.distinct, TimeOrder: func() ([]Ordering, error) {
		return []Ordering{{By: s.column(colTime)}, {By: s.column(colRank)}}, nil
	}}
	for i := range s.arguments {
		r.Args = append(r.Args, s.column(i))
	}
	if arguments := lookup(s.name).Arguments; strings.Contains(arguments, "fraction") {
		fraction, _ := expr.Number(fmt.Sprint(s.fraction))
		r.Args = append(r.Args, fraction)
	} else if strings.Contains(arguments, "separator") {
		r.Args = append(r.Args, expr.String("; "))
	}
	if s.ordered {
		r.Order = []Ordering{{By: s.column(colBy), Descending: s.desc, NullsFirst: s.nullsFirst}}
		if s.ordersItsArgument() {
			r.Order[0].By = s.column(colX)
		}
	}
	if s.filter {
		r.Filter = s.column(colPass)
	}
	ok = true
	call, err := Bind(r, func(e expr.Expr) int {
		c, plain := e.(*expr.Column)
		if ok = ok && plain; !plain {
			return 0
		}
		return c.Index
	})
	return call, ok && err == nil
}

// A machine is a set of calls with its table of groups, as an operator would hold them.
type machine struct {
	calls   []Call
	removal Removal
	table   *state.Table
	set     *Set
}

func newMachine(calls []Call, removal Removal) *machine {
	table := state.NewTable(new(state.Heap), []column.Type{column.Int}, 1)
	return &machine{calls, removal, table, NewSet(table, calls, removal, 2)}
}

func (m *machine) Visit(v *state.Visitor) {
	v.Heap(m.table.Heap())
	m.table.Visit(v)
	m.set.Visit(v)
}

func (m *machine) reloaded(t *testing.T) *machine {
	fresh := newMachine(m.calls, m.removal)
	data, err := state.Save(m)
	if err == nil {
		err = state.Restore(fresh, data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return fresh
}

func (m *machine) records(groups []int64) []state.Addr {
	records, _ := m.table.Upsert([]column.Vector{{Type: column.Int, Words: groups}}, len(groups))
	return records
}

func (m *machine) outputs(n int) []column.Vector {
	out := make([]column.Vector, len(m.calls))
	for i, c := range m.calls {
		out[i].Type = c.Type
		out[i].Reset(n)
	}
	return out
}

// update applies b, whose times are its rows' groups, and returns the running results.
func (m *machine) update(b *column.Batch, want []bool) ([]column.Vector, error) {
	out := m.outputs(b.Len())
	return out, m.set.Update(m.records(b.Time), b, want, out)
}

func (m *machine) results(group int64) ([]column.Vector, error) {
	out := m.outputs(0)
	return out, m.set.Results(m.records([]int64{group}), out)
}

// appendRows adds copies of rows to a group.
func appendRows(b *column.Batch, rows []row, group, born, copies int64) *column.Batch {
	for _, r := range rows {
		for c := range b.Cols {
			columntest.Append(&b.Cols[c], r[c])
		}
		b.Time, b.Born, b.Diff = append(b.Time, group), append(b.Born, born), append(b.Diff, copies)
	}
	return b
}
