package aggregate

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/column/columntest"
)

// A pane is some rows of one group that come and go together.
type pane struct {
	group, born, copies int64
	rows                []row
	fed                 []row // the rows, or their partial result
}

// A trial feeds random panes to some calls, and checks each result against the oracle.
type trial struct {
	*testing.T
	r       *columntest.Rand
	draw    func(column.Type) any
	specs   []spec
	partial []Call // or nil, if the calls are not split
	types   []column.Type
	machine *machine

	live          []*pane
	rank, expired int64
	batch         *column.Batch
	wanted        [][]any // for each row of batch, the results just after it, or nil
	history       []*column.Batch
}

const groups = 2

func randomSpec(r *columntest.Rand, f Function, types []column.Type) spec {
	s := spec{name: f.Name, types: types, arguments: 1, filter: r.OneIn(3), distinct: r.OneIn(3), fraction: 0.5}
	switch {
	case f.Arguments == "counter":
		s.distinct = false
		return s
	case f.Name == "count":
		s.arguments = r.IntN(2) + column.Bit(s.distinct)
	case f.Arguments == "y, x" || f.Arguments == "x, by":
		s.arguments = 2
	case strings.Contains(f.Arguments, "fraction"):
		s.fraction = columntest.Pick(r, 0, 0.1, 0.5, 0.99, 1)
	}
	s.ordered, s.desc, s.nullsFirst = r.OneIn(2), r.OneIn(2), r.OneIn(2)
	return s
}

// newTrial returns nil if f does not take x.
func newTrial(t *testing.T, r *columntest.Rand, f Function, x column.Type, removal Removal, split bool) *trial {
	y := columntest.Pick(r, columntest.Types...)
	if f.Arguments == "y, x" {
		y = column.Float
	}
	types := []column.Type{x, y, columntest.Pick(r, columntest.Types...), column.Bool, columntest.Pick(r, column.Int, column.Timestamp), column.Int}
	tr := &trial{T: t, r: r, draw: r.Value, types: types}
	var calls []Call
	var partialTypes []column.Type
	for i := range 1 + r.IntN(3) {
		s := randomSpec(r, f, types)
		s.distinct = s.distinct && !split
		call, ok := s.bind()
		if !ok || split && call.Holistic() {
			return nil
		}
		if split {
			first, second := call.Split(i)
			tr.partial, partialTypes, call = append(tr.partial, first), append(partialTypes, first.Type), second
			tr.types = partialTypes
		}
		tr.specs, calls = append(tr.specs, s), append(calls, call)
	}
	tr.machine, tr.batch = newMachine(calls, removal), column.NewBatch(tr.types)
	return tr
}

func (t *trial) newPane() *pane {
	// Births rise, but with ties and late rows.
	p := &pane{group: t.r.Int64N(groups), born: max(t.expired+1, t.rank/3-t.r.Int64N(3)), copies: columntest.Pick[int64](t.r, 1, 1, 1, 3)}
	types := t.specs[0].types
	for range 1 + t.r.IntN(2) {
		t.rank++
		values := row{nil, nil, nil, nil, t.rank/2 + t.r.Int64N(4), t.rank}
		for c := range colTime {
			if !t.r.OneIn(8) {
				values[c] = t.draw(types[c])
			}
		}
		p.rows = append(p.rows, values)
	}
	if p.fed = p.rows; t.partial != nil {
		m := newMachine(t.partial, Never)
		_, updateErr := m.update(appendRows(column.NewBatch(types), p.rows, 0, 0, 1), nil)
		out, err := m.results(0)
		if err = cmp.Or(updateErr, err); err != nil {
			t.Fatalf("%v: a partial result failed: %v", t.specs, err)
		}
		p.fed = []row{columntest.Row(out, 0)}
	}
	return p
}

func (t *trial) recompute(group int64) (results []any) {
	var rows []row
	for _, p := range t.live {
		if p.group == group {
			rows = append(rows, slices.Repeat(p.rows, int(p.copies))...)
		}
	}
	for _, s := range t.specs {
		results = append(results, s.recompute(rows))
	}
	return results
}

func (t *trial) change(p *pane, diff int64) {
	appendRows(t.batch, p.fed, p.group, p.born, diff)
	t.wanted = append(t.wanted, make([][]any, len(p.fed))...)
	p.copies += min(diff, 0)
	t.live = slices.DeleteFunc(t.live, func(p *pane) bool { return p.copies == 0 })
}

func (t *trial) remove() {
	if t.machine.removal == Anytime {
		p := columntest.Pick(t.r, t.live...)
		t.change(p, -1-t.r.Int64N(p.copies))
		return
	}
	t.expired = slices.MinFunc(t.live, func(a, b *pane) int { return cmp.Compare(a.born, b.born) }).born
	for _, p := range slices.Clone(t.live) {
		if p.born == t.expired {
			t.change(p, -p.copies)
		}
	}
}

// flush applies the batch and checks its running results, then each group's.
func (t *trial) flush() {
	var want []bool
	if t.r.OneIn(4) {
		clear(t.wanted)
	} else {
		for _, results := range t.wanted {
			want = append(want, results != nil)
		}
	}
	if !slices.ContainsFunc(t.batch.Diff, func(diff int64) bool { return diff != 1 }) {
		t.batch.Diff = nil
	}
	out, err := t.machine.update(t.batch, want)
	t.check(out, err, t.wanted...)
	t.history, t.batch, t.wanted = append(t.history, t.batch), column.NewBatch(t.types), nil
	for group := range int64(groups) {
		out, err := t.machine.results(group)
		t.check(out, err, t.recompute(group))
	}
}

func (t *trial) check(out []column.Vector, err error, wanted ...[]any) {
	if overflows := slices.Contains(slices.Concat(wanted...), any(overflowed{})); overflows != (err != nil) {
		t.Fatalf("%v, removal %d, split %v: got error %v, want %v", t.specs, t.machine.removal, t.partial != nil, err, wanted)
	}
	for i := 0; err == nil && i < len(wanted); i++ {
		for c, want := range wanted[i] {
			if got := columntest.Value(&out[c], i); !agrees(got, want) {
				t.Fatalf("%v, removal %d, split %v: got %#v, want %#v", t.specs[c], t.machine.removal, t.partial != nil, got, want)
			}
		}
	}
}

func (t *trial) run(steps int) {
	removes := t.machine.removal != Never
	for step := 0; step < steps || removes && len(t.live) > 0; step++ {
		if removes && len(t.live) > 0 && (step >= steps || t.r.OneIn(4)) {
			t.remove()
		} else {
			p := t.newPane()
			t.live = append(t.live, p)
			t.change(p, p.copies)
		}
		if last := t.batch.Len() - 1; t.r.OneIn(2) {
			t.wanted[last] = t.recompute(t.batch.Time[last])
		}
		if t.r.OneIn(6) {
			t.flush()
		}
		if step == steps/2 {
			t.machine = t.machine.reloaded(t.T)
		}
	}
	if t.flush(); removes {
		t.checkNoLeak()
	}
}

// checkNoLeak replays the trial. Hash indexes stay as large as they grew, but only a leak grows again.
func (t *trial) checkNoLeak() {
	heap := t.machine.table.Heap()
	before := heap.InUse()
	for _, b := range t.history {
		out, err := t.machine.update(b, nil)
		t.check(out, err)
	}
	if leaked := heap.InUse() - before; leaked != 0 {
		t.Fatalf("%v, removal %d: %d bytes leaked", t.specs, t.machine.removal, leaked)
	}
}

// eachTrial passes do a trial for each removal, both whole and split.
func eachTrial(t *testing.T, r *columntest.Rand, f Function, x column.Type, do func(*trial)) {
	for _, removal := range []Removal{Never, InOrder, Anytime} {
		for _, split := range []bool{false, true} {
			if tr := newTrial(t, r, f, x, removal, split); tr != nil {
				do(tr)
			}
		}
	}
}

func TestEveryFunctionAgreesWithRecomputing(t *testing.T) {
	for _, f := range Functions() {
		t.Run(f.Name, func(t *testing.T) {
			// Functions that take few types get more seeds.
			types := slices.DeleteFunc(slices.Clone(columntest.Types), func(x column.Type) bool {
				return newTrial(t, columntest.NewRand(0), f, x, Never, false) == nil
			})
			if len(types) == 0 {
				t.Fatal("it takes no type")
			}
			columntest.Seeds(t, 3+12/len(types), func(t *testing.T, r *columntest.Rand) {
				for _, x := range types {
					eachTrial(t, r, f, x, func(tr *trial) { tr.run(20) })
				}
			})
		})
	}
}

func TestTotalsAtTheEndsOfTheirRange(t *testing.T) {
	widest := column.Int128{Hi: 5e18} // nearly 1e38
	extremes := map[column.Type][]any{
		column.Float:          {math.MaxFloat64, -math.MaxFloat64, 1e300, -3e290, 1e200, 1e100, 1.0, 1e-100, 5e-324},
		column.Decimal(38, 2): {widest, widest, widest.Neg(), column.Widen(1)},
	}
	for x, values := range extremes {
		for _, name := range []string{"sum", "avg"} {
			columntest.Seeds(t, 8, func(t *testing.T, r *columntest.Rand) {
				eachTrial(t, r, *lookup(name), x, func(tr *trial) {
					tr.draw = func(of column.Type) any {
						if of != x {
							return r.Value(of)
						}
						return columntest.Pick(r, values...)
					}
					tr.run(30)
				})
			})
		}
	}
}
