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

// An event is what a join that counts matches must know of a pair or, with end set, marks the end of the pairs of the
// row that changed.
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
	idle []state.Addr
	// candidates are the pairs that the residual has yet to test, and then have its columns. Events go with them.
	candidates pairs
	events     []event
	matches    int64 // of the row whose events are being settled
	residual   *expr.Filter
	result     pairs
	all        []int32
	picks      []int32
}

// Start implements Spec.
func (s Join) Start(env Env, out Receiver) Operator {
	j := &join{Join: s, faults: newFaults(env, s.Observed, out), limit: env.BatchRows, result: pairs{Batch: column.NewBatch(env.Output)}}
	j.groups = state.NewTable(&j.heap, column.Select(env.Input, s.Sides[0].Keys), env.Seed)
	j.sides[0] = newJoinSide(s.Sides[0], s.Kind != Inner, env.Input, j.groups, env.Seed)
	j.sides[1] = newJoinSide(s.Sides[1], s.Kind == FullOuter, env.Side, j.groups, env.Seed)
	both := slices.Concat(column.Select(env.Input, s.Sides[0].Keep), column.Select(env.Side, s.Sides[1].Keep))
	if j.candidates.Batch = column.NewBatch(column.Select(both, s.Tested)); s.Residual != nil {
		j.residual = expr.CompileFilter(s.Residual)
	}
	if s.Sides[0].Transient && !s.Sides[1].Retracts && len(s.Sides[1].Deadlines) > 0 && len(s.Sides[1].Keys) > 0 {
		return newBacklog(j, env)
	}
	return j
}

func (j *join) Push(*column.Batch) error { panic("operator: a join takes both its inputs at once") }

func (j *join) PushBoth(left, right *column.Batch) error {
	j.sides[1].lookUp(right, j.groups, j.NullSafe)
	j.sides[0].lookUp(left, j.groups, j.NullSafe)
	j.sides[0].warm(j.sides[1].groups[:right.Len()])
	j.sides[1].warm(j.sides[0].groups[:left.Len()])
	// The sides take turns, the right one first at each instant.
	var l, r int
	var now column.Time
	for l < left.Len() || r < right.Len() {
		side, from, to := 1, r, r
		for to < right.Len() && (l == left.Len() || right.Time[to] <= left.Time[l]) {
			to++
		}
		if r = to; from == to {
			for side, from = 0, l; l < left.Len() && (r == right.Len() || left.Time[l] < right.Time[r]); {
				l++
			}
			to = l
		}
		if side == 0 && j.plainLookup() {
			from = j.pairSingles(from, to)
		}
		if err := j.change(side, from, to); err != nil {
			return err
		}
		now = j.sides[side].batch.Time[to-1]
	}
	if err := j.settle(); err != nil {
		return err
	}
	j.tidy(now)
	return nil
}

// plainLookup reports whether the batch's left rows do nothing but pair with every right row of their keys.
func (j *join) plainLookup() bool {
	left := j.sides[0]
	return j.Kind == Inner && left.Transient && j.sides[1].Band == nil && len(left.strict)+len(left.batch.Diff) == 0
}

// pairSingles is change for a plain lookup. It stops at a row that has several matches or no room, and returns that row.
func (j *join) pairSingles(from, to int) int {
	left, c, pages := j.sides[0], &j.candidates, j.heap.Pages()
	n, listAt, entryAt := c.Len(), j.sides[1].listAt, j.sides[1].entryAt
	to = min(to, from+j.limit-1-n)
	room := n + to - from
	lefts, rights := column.Sized(c.rows[0], room), column.Sized(c.rows[1], room)
	times, diffs := column.Sized(c.Time, room), column.Sized(c.Diff, room)
	row, now := from, left.batch.Time[:to]
	for groups := left.groups[:to]; row < len(groups); row++ {
		if groups[row] == 0 {
			continue
		}
		if l := state.In[memberList](pages, groups[row]+listAt); l.first != l.last {
			break
		} else if l.first != 0 {
			lefts[n], rights[n], times[n], diffs[n] = state.Addr(row), l.first, now[row], state.In[entry](pages, l.first+entryAt).copies
			n++
		}
	}
	c.rows, c.Time, c.Diff = [2][]state.Addr{lefts[:n], rights[:n]}, times[:n], diffs[:n]
	return row
}

// change applies some rows of a side's batch.
func (j *join) change(side, from, to int) error {
	own, other, c := j.sides[side], j.sides[1-side], &j.candidates
	for row := from; row < to; row++ {
		now, diff, record := own.batch.Time[row], own.batch.DiffAt(row), state.Addr(row)
		group, matchless := own.groups[row], len(own.strict) > 0 && own.matchless(row)
		if !own.Transient {
			if record = own.records[row]; record == 0 || diff < 0 {
				j.noteIdle(group)
			}
			if record == 0 {
				continue
			}
			own.apply(row, diff)
		}
		var at cursor
		if group != 0 && !matchless {
			if at.record = other.list(group).first; other.Band != nil && at.record != 0 {
				at = other.seek(at.record, own.batch, row)
			}
		}
		for at.record != 0 {
			e := other.entry(at.record)
			c.rows[side], c.rows[1-side] = append(c.rows[side], record), append(c.rows[1-side], at.record)
			if c.Time, c.Diff = append(c.Time, now), append(c.Diff, diff*e.copies); j.Kind != Inner {
				j.addEvent(side, record, at.record, event{time: now, diff: diff, copies: e.copies})
			}
			if len(c.Time) >= j.limit {
				if err := j.settle(); err != nil {
					return err
				}
			}
			if other.Band == nil {
				at.record = e.next
			} else {
				other.advance(&at)
			}
		}
		if own.counts {
			j.addEvent(side, record, 0, event{time: now, diff: diff, end: true})
		}
	}
	return nil
}

func (j *join) addEvent(side int, own, other state.Addr, e event) {
	e.side, e.rows[side], e.rows[1-side] = uint8(side), own, other
	j.events = append(j.events, e)
}

func (j *join) noteIdle(group state.Addr) {
	if group != 0 {
		j.idle = append(j.idle, group)
	}
}

// settle turns the candidates so far into output.
func (j *join) settle() error {
	passed, err := j.test()
	if err != nil {
		return err
	}
	if j.Kind == Inner {
		j.result.pick(&j.candidates, passed)
	}
	candidate := int32(0)
	for i := range j.events {
		e := &j.events[i]
		if e.end {
			j.finish(e)
		} else if candidate++; len(passed) > 0 && passed[0] == candidate-1 {
			j.match(e)
			passed = passed[1:]
		}
	}
	j.events = j.events[:0]
	j.candidates.clear()
	r := &j.result
	if r.Len() == 0 {
		return nil
	}
	if j.fetch(r, j.Output); j.sides[0].Transient && len(j.sides[0].batch.Born) > 0 {
		r.Born = column.Picked(r.Born, j.sides[0].batch.Born, j.picks)
	}
	if !slices.ContainsFunc(r.Diff, func(d int64) bool { return d != 1 }) {
		r.Diff = r.Diff[:0]
	}
	defer r.clear()
	return PushAll(j.out, r.Batch, &j.sides[0].view, j.limit)
}

// test returns the candidates that satisfy the residual.
func (j *join) test() ([]int32, error) {
	c := &j.candidates
	if j.residual == nil || c.Len() == 0 {
		for len(j.all) < c.Len() {
			j.all = append(j.all, int32(len(j.all)))
		}
		return j.all[:c.Len()], nil
	}
	j.fetch(c, j.Tested)
	passed, failures := j.residual.Select(c.Batch)
	return passed, j.note(c.Batch, failures)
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

// pick makes p, which is empty, some of src's pairs. It may leave src with none.
func (p *pairs) pick(src *pairs, picks []int32) {
	if len(picks) == src.Len() {
		p.rows, p.Time, p.Diff, src.rows, src.Time, src.Diff = src.rows, src.Time, src.Diff, p.rows, p.Time, p.Diff
		return
	}
	p.rows[0], p.rows[1] = column.Picked(p.rows[0], src.rows[0], picks), column.Picked(p.rows[1], src.rows[1], picks)
	p.Time, p.Diff = column.Picked(p.Time, src.Time, picks), column.Picked(p.Diff, src.Diff, picks)
}

func (p *pairs) clear() {
	p.Reset(0)
	p.rows[0], p.rows[1] = p.rows[0][:0], p.rows[1][:0]
}

// fetch fills in the given columns of pairs.
func (j *join) fetch(p *pairs, columns []int) {
	left := j.sides[0]
	if left.Transient {
		j.picks = column.Sized(j.picks, p.Len())
		for i, row := range p.rows[0] {
			j.picks[i] = int32(row)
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
