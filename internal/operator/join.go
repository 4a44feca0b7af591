package operator

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/state"
)

// A JoinKind says which rows a join gives besides, or in place of, the pairs that match.
type JoinKind int

// The kinds of join. From Semi on they give only left rows.
const (
	Inner JoinKind = iota
	LeftOuter
	FullOuter
	Semi
	Anti
	Mark // every left row, and whether it has a match
)

// Join maintains a join of its main input, on the left, with its side input.
//
// The keys of both batches are looked up at once. Then their rows are taken in time order: each is filed under its key,
// and paired with what the other side has there. Pairs pile up as addresses, and a batch of them at a time is tested and
// turned into columns, so a row with a million matches costs no more memory than one with a thousand.
type Join struct {
	Kind  JoinKind
	Sides [2]JoinSide
	// NullSafe says, for each key, that NULL matches NULL.
	NullSafe []bool
	// Residual, if not nil, is the rest of the condition. It reads Tested.
	Residual expr.Expr
	Observed *Schedule
	// Tested and Output are columns of a pair: the left side's Keep, and then the right's. A mark comes after Output.
	Tested, Output []int
}

// An event is a pair of rows that may match or, with end set, the end of the pairs of the row that changed.
type event struct {
	rows [2]state.Addr
	time column.Time
	// side is that of the row that changed, by diff copies. The other row has copies copies.
	diff, copies int64
	side         uint8
	end          bool
}

// pairs are rows of the output, or of the residual's input, before their columns are fetched.
type pairs struct {
	rows [2][]state.Addr
	*column.Batch
}

type join struct {
	Join
	faults
	limit  int
	heap   state.Heap
	groups *state.Table // a record for each key
	sides  [2]*joinSide
	// idle has groups that may have no rows.
	idle     []state.Addr
	events   []event
	matches  int64 // of the row whose events are being settled
	residual *expr.Filter
	tested   pairs
	passed   []bool
	result   pairs
	picks    []int32
}

// Start implements Spec.
func (s Join) Start(env Env, out Receiver) Operator {
	j := &join{Join: s, faults: newFaults(env, s.Observed, out), limit: env.BatchRows, result: pairs{Batch: column.NewBatch(env.Output)}}
	j.groups = state.NewTable(&j.heap, column.Select(env.Input, s.Sides[0].Keys), env.Seed)
	j.sides = [2]*joinSide{newJoinSide(s.Sides[0], env.Input, j.groups, env.Seed), newJoinSide(s.Sides[1], env.Side, j.groups, env.Seed)}
	j.sides[0].counts, j.sides[1].counts = s.Kind != Inner, s.Kind == FullOuter
	if s.Residual != nil {
		both := slices.Concat(column.Select(env.Input, s.Sides[0].Keep), column.Select(env.Side, s.Sides[1].Keep))
		j.residual, j.tested.Batch = expr.CompileFilter(s.Residual), column.NewBatch(column.Select(both, s.Tested))
	}
	return j
}

func (j *join) Push(*column.Batch) error { panic("operator: a join takes both its inputs at once") }

func (j *join) PushBoth(left, right *column.Batch) error {
	j.sides[1].lookUp(right, j.groups, j.NullSafe)
	j.sides[0].lookUp(left, j.groups, j.NullSafe)
	j.sides[0].warm(j.sides[1].groups[:right.Len()])
	j.sides[1].warm(j.sides[0].groups[:left.Len()])
	var next [2]int
	var now column.Time
	for next[0] < left.Len() || next[1] < right.Len() {
		side := column.Bit(next[0] == left.Len() || next[1] < right.Len() && right.Time[next[1]] <= left.Time[next[0]])
		now = j.sides[side].batch.Time[next[side]]
		if err := j.change(side, next[side], now); err != nil {
			return err
		}
		next[side]++
	}
	if err := j.settle(); err != nil {
		return err
	}
	j.tidy(now)
	return nil
}

// change applies one row of a side's batch.
func (j *join) change(side, row int, now column.Time) error {
	own, other := j.sides[side], j.sides[1-side]
	e := event{time: now, diff: own.batch.DiffAt(row), side: uint8(side)}
	group, matchless := own.groups[row], own.matchless(row)
	if matchless && !own.counts && !own.Retracts {
		j.noteIdle(group)
		return nil
	}
	if e.rows[side] = own.apply(row, e.diff); e.diff < 0 {
		j.noteIdle(group)
	}
	if group != 0 && !matchless {
		for c := other.seek(group, own.batch, row); c.record != 0; other.advance(&c) {
			e.rows[1-side], e.copies = c.record, other.entry(c.record).copies
			if j.events = append(j.events, e); len(j.events) >= j.limit {
				if err := j.settle(); err != nil {
					return err
				}
			}
		}
	}
	if own.counts {
		e.end = true
		j.events = append(j.events, e)
	}
	return nil
}

func (j *join) noteIdle(group state.Addr) {
	if group != 0 {
		j.idle = append(j.idle, group)
	}
}

// settle turns the events so far into output.
func (j *join) settle() error {
	if err := j.test(); err != nil {
		return err
	}
	tested := 0
	for i := range j.events {
		e := &j.events[i]
		if e.end {
			j.finish(e)
		} else if tested++; j.residual == nil || j.passed[tested-1] {
			j.match(e)
		}
	}
	j.events = j.events[:0]
	r := &j.result
	if r.Len() == 0 {
		return nil
	}
	if j.fetch(r, j.Output); j.sides[0].Transient && len(j.sides[0].batch.Born) > 0 {
		r.Born = column.Sized(r.Born, r.Len())
		column.Gather(r.Born, j.sides[0].batch.Born, j.picks)
	}
	if !slices.ContainsFunc(r.Diff, func(d int64) bool { return d != 1 }) {
		r.Diff = r.Diff[:0]
	}
	defer r.clear()
	return PushAll(j.out, r.Batch, &j.sides[0].view, j.limit)
}

// test sets passed for each event that is a pair.
func (j *join) test() error {
	if j.residual == nil {
		return nil
	}
	t := &j.tested
	t.clear()
	for i := range j.events {
		if e := &j.events[i]; !e.end {
			t.add(e.rows, e.time, e.diff*e.copies)
		}
	}
	if t.Len() == 0 {
		return nil
	}
	j.fetch(t, j.Tested)
	rows, failures := j.residual.Select(t.Batch)
	j.passed = column.Sized(j.passed, t.Len())
	clear(j.passed)
	for _, row := range rows {
		j.passed[row] = true
	}
	return j.note(t.Batch, failures)
}

func (j *join) match(e *event) {
	if j.Kind < Semi {
		j.result.add(e.rows, e.time, e.diff*e.copies)
	}
	j.matches += e.copies
	if side := 1 - e.side; j.sides[side].counts {
		matches := &j.sides[side].entry(e.rows[side]).matches
		had := *matches > 0
		if *matches += e.diff; had != (*matches > 0) {
			j.alone(e, side, had, -e.copies)
			j.alone(e, side, !had, e.copies)
		}
	}
	if !j.sides[e.side].counts {
		j.matches = 0
	}
}

func (j *join) finish(e *event) {
	if own := j.sides[e.side]; !own.Transient {
		own.entry(e.rows[e.side]).matches = j.matches
	}
	j.alone(e, e.side, j.matches > 0, e.diff)
	j.matches = 0
}

// alone gives what one row of an event shows by itself, if anything, when it has matches or none.
func (j *join) alone(e *event, side uint8, matched bool, diff int64) {
	if j.Kind == Mark {
		mark := &j.result.Cols[len(j.Output)]
		mark.Words = append(mark.Words, int64(column.Bit(matched)))
	} else if matched != (j.Kind == Semi) {
		return
	}
	rows := e.rows
	rows[1-side] = j.sides[1-side].nulls
	j.result.add(rows, e.time, diff)
}

func (p *pairs) add(rows [2]state.Addr, now column.Time, diff int64) {
	p.rows[0], p.rows[1], p.Time, p.Diff = append(p.rows[0], rows[0]), append(p.rows[1], rows[1]), append(p.Time, now), append(p.Diff, diff)
}

func (p *pairs) clear() {
	p.Reset(0)
	p.rows[0], p.rows[1] = p.rows[0][:0], p.rows[1][:0]
}

// fetch fills in the given columns of pairs.
func (j *join) fetch(p *pairs, columns []int) {
	left := j.sides[0]
	if j.picks = j.picks[:0]; left.Transient {
		for _, row := range p.rows[0] {
			j.picks = append(j.picks, int32(row))
		}
	}
	for i, c := range columns {
		switch {
		case c >= len(left.Keep):
			j.sides[1].load(c-len(left.Keep), p.rows[1], &p.Cols[i])
		case left.Transient:
			p.Cols[i].AppendRows(&left.batch.Cols[left.Keep[c]], j.picks)
		default:
			left.load(c, p.rows[0], &p.Cols[i])
		}
	}
}

// tidy frees the rows that have gone or can match nothing from now on, and then the groups that have no rows.
// It waits for the end of a step, when nothing points at them.
func (j *join) tidy(now column.Time) {
	for _, s := range j.sides {
		j.idle = s.tidy(now, j.idle)
	}
	empty := j.idle[:0]
	for _, group := range j.idle {
		if left := j.sides[0].list(group); left.first == 0 && j.sides[1].list(group).first == 0 {
			left.first, empty = group, append(empty, group) // so that it is listed once
		}
	}
	j.groups.DeleteAll(empty)
	j.idle = j.idle[:0]
}

func (j *join) Advance(h Heartbeat) error {
	if h.Frontier != column.Never {
		j.tidy(h.Frontier)
	}
	return j.faults.Advance(h)
}

func (j *join) Visit(v *state.Visitor) {
	j.faults.Visit(v)
	v.Heap(&j.heap)
	j.groups.Visit(v)
	for _, s := range j.sides {
		s.Visit(v)
	}
}
