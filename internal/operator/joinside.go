package operator

import (
	"math"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/state"
)

// A JoinSide says how one input of a join is kept.
type JoinSide struct {
	Keys, Keep []int
	// Retracts says that rows may be taken back. Then equal rows are one record, found by hashing.
	Retracts bool
	// Transient keeps no rows, so they only meet the side rows that came before. It is only for the left side.
	Transient bool
	// Band, if not nil, keeps each key's rows in order, so that a row of the other side visits only a range of them.
	Band *Band
	// Deadlines are instants after which a row can match nothing new. It is forgotten after the earliest.
	Deadlines []Bound
}

// A Band is a column that must lie between bounds from the other side's row. The residual has the exact condition,
// so a band may let too many rows through.
type Band struct {
	Column    int
	Low, High *Bound
	// Nearest, if not 0, visits only the rows that are closest to High (-1) or Low (1).
	Nearest int
}

// A Bound is a column plus a constant: Offset for integers and times, and Fraction for a DOUBLE.
type Bound struct {
	Column   int
	Offset   int64
	Fraction float64
}

// word returns the bound as order.Prefix would, rounded in the given direction.
func (b *Bound) word(cols []column.Vector, row int, direction float64) int64 {
	v := &cols[b.Column]
	if b.Fraction == 0 {
		return addClamped(order.Prefix(v, row, order.Key{}), b.Offset)
	}
	const slack = 1e-15 // more than rearranging a sum can lose
	x := v.Floats()[row]
	if x += b.Fraction + direction*slack*(math.Abs(x)+math.Abs(b.Fraction)); x != x {
		return int64(direction) * math.MaxInt64
	}
	return column.FloatRank(x)
}

func addClamped(a, b int64) int64 {
	if sum := a + b; (sum > a) == (b > 0) {
		return sum
	}
	return math.MaxInt64 ^ b>>63
}

// An entry is what a join knows of one of its rows.
type entry struct {
	previous, next state.Addr // in its group, unless there is a band
	group          state.Addr
	_              uint32
	copies         int64
	matches        int64
}

// A memberList is one side's rows in a group, oldest first. With a band, first is the root of their tree.
type memberList struct{ first, last state.Addr }

type joinSide struct {
	JoinSide
	// counts says that rows must know whether they have a match.
	counts bool
	heap   *state.Heap
	// rows has a record for each distinct row and group. Unless the side retracts it only lays them out.
	rows            *state.Table
	entryAt, listAt state.Addr
	forest          state.Forest
	nulls           state.Addr // a row of them
	expiring        state.Deadlines
	gone            []state.Addr

	// The batch at hand, with each row's group and, unless the side is transient, record.
	batch           *column.Batch
	groups, records []state.Addr
	strict          []int // columns in which a NULL matches nothing, and that have some
	kept, view      column.Batch
	addresses       column.Vector
	firsts          []state.Addr
	stored          []int32
}

func newJoinSide(spec JoinSide, counts bool, types []column.Type, groups *state.Table, seed uint64) *joinSide {
	s := &joinSide{JoinSide: spec, counts: counts, heap: groups.Heap(), listAt: groups.Reserve(1), addresses: column.Vector{Type: column.Int}}
	kept := column.Select(types, spec.Keep)
	if spec.Retracts {
		kept = append(kept, column.Int)
	}
	s.rows = state.NewTable(s.heap, kept, seed)
	if s.entryAt = s.rows.Reserve(state.WordsOf[entry]()); spec.Band != nil {
		s.forest = state.NewForest(s.heap, s.rows.Reserve(state.ForestWords))
	}
	s.nulls = s.heap.Alloc(s.rows.Words())
	s.rows.Keys().StoreNulls(s.nulls)
	return s
}

func (s *joinSide) entry(record state.Addr) *entry { return state.At[entry](s.heap, record+s.entryAt) }

func (s *joinSide) list(group state.Addr) *memberList {
	return state.At[memberList](s.heap, group+s.listAt)
}

func (s *joinSide) load(c int, records []state.Addr, v *column.Vector) {
	s.rows.Keys().LoadColumn(c, records, v)
}

// lookUp finds the groups and records of a batch.
func (s *joinSide) lookUp(b *column.Batch, groups *state.Table, nullSafe []bool) {
	if s.batch = b; b.Len() == 0 {
		return
	}
	var found []state.Addr
	if keys := pickColumns(&s.view, b, s.Keys).Cols; s.Transient {
		found = groups.Find(keys, b.Len())
	} else {
		found, _ = groups.Upsert(keys, b.Len())
	}
	s.groups, s.strict = append(s.groups[:0], found...), s.strict[:0]
	for i, c := range s.Keys {
		if !nullSafe[i] && b.Cols[c].HasNulls() {
			s.strict = append(s.strict, c)
		}
	}
	if pickColumns(&s.kept, b, s.Keep); s.Transient {
		return
	} else if !s.Retracts {
		s.storeAll()
		return
	}
	s.addresses.Reset(b.Len())
	for i, group := range s.groups {
		s.addresses.Words[i] = int64(group)
	}
	s.kept.Cols = append(s.kept.Cols, s.addresses)
	s.records, _ = s.rows.Upsert(s.kept.Cols, b.Len())
}

// storeAll makes a record for each row of the batch, or a nil if the row can never matter.
func (s *joinSide) storeAll() {
	n := s.batch.Len()
	if s.stored = order.Identity(s.stored, n); len(s.strict) > 0 && !s.counts {
		s.stored = slices.DeleteFunc(s.stored, func(row int32) bool { return s.matchless(int(row)) })
	}
	s.firsts, s.records = column.Sized(s.firsts, len(s.stored)), column.Sized(s.records, n)
	s.heap.AllocAll(s.firsts, s.rows.Words())
	s.rows.Keys().StoreAll(s.firsts, s.kept.Cols, s.stored)
	clear(s.records)
	for i, row := range s.stored {
		if s.records[row] = s.firsts[i]; len(s.Deadlines) > 0 {
			s.expiring.Add(s.deadline(s.batch.Cols, int(row)), s.firsts[i])
		}
	}
}

// warm brings into the cache the first row that each of some groups, which may be nil, has on this side.
func (s *joinSide) warm(groups []state.Addr) {
	s.firsts = s.firsts[:0]
	for _, group := range groups[:len(groups)*column.Bit(!s.Transient)] {
		if group != 0 {
			s.firsts = append(s.firsts, s.list(group).first)
		}
	}
	s.heap.Touch(s.firsts, 0)
}

func (s *joinSide) matchless(row int) bool {
	for _, c := range s.strict {
		if s.batch.Cols[c].Nulls[row] {
			return true
		}
	}
	return false
}

// apply changes the copies of a row of the batch.
func (s *joinSide) apply(row int, diff int64) {
	record := s.records[row]
	e := s.entry(record)
	if e.copies += diff; e.copies == diff {
		s.link(record, row)
	} else if e.copies == 0 {
		s.unlink(record)
		s.gone = append(s.gone, record)
	}
}

// deadline returns the last instant at which a row can match anything new.
func (s *JoinSide) deadline(cols []column.Vector, row int) column.Time {
	deadline := column.Never
	for i := range s.Deadlines {
		if b := &s.Deadlines[i]; cols[b.Column].IsNull(row) {
			deadline = column.Dawn
		} else {
			deadline = min(deadline, b.word(cols, row, 1))
		}
	}
	return deadline
}

func (s *joinSide) link(record state.Addr, row int) {
	e, l := s.entry(record), s.list(s.groups[row])
	switch e.group = s.groups[row]; {
	case s.Band != nil:
		*s.forest.Key(record) = order.Prefix(&s.batch.Cols[s.Band.Column], row, order.Key{})
		s.forest.Insert(&l.first, record, nil)
	case l.first == 0:
		e.previous, e.next, l.first, l.last = 0, 0, record, record
	default:
		e.previous, e.next, s.entry(l.last).next, l.last = l.last, 0, record, record
	}
}

func (s *joinSide) unlink(record state.Addr) {
	e := s.entry(record)
	l := s.list(e.group)
	if s.Band != nil {
		s.forest.Remove(&l.first, record)
		return
	}
	if e.previous == 0 {
		l.first = e.next
	} else {
		s.entry(e.previous).next = e.next
	}
	if e.next == 0 {
		l.last = e.previous
	} else {
		s.entry(e.next).previous = e.previous
	}
}

// A cursor visits the rows of a group that may match some row. Its record is nil after the last.
type cursor struct {
	record state.Addr
	high   int64
}

// seek starts a visit of a band's tree for a row of the other side.
func (s *joinSide) seek(first state.Addr, other *column.Batch, row int) cursor {
	limits := [2]int64{math.MinInt64, math.MaxInt64}
	for i, b := range [2]*Bound{s.Band.Low, s.Band.High} {
		if b != nil && other.Cols[b.Column].IsNull(row) {
			return cursor{}
		} else if b != nil {
			limits[i] = b.word(other.Cols, row, float64(2*i-1))
		}
	}
	low, high := s.narrow(first, limits[0], limits[1])
	c := cursor{high: high}
	if c.record, _ = s.forest.Seek(first, func(_ state.Addr, key int64) bool { return key < low }); c.record != 0 && *s.forest.Key(c.record) > high {
		c.record = 0
	}
	return c
}

// narrow applies Nearest. The closest row is sought a little inside the range, in case the bound itself is left out.
func (s *joinSide) narrow(tree state.Addr, low, high int64) (int64, int64) {
	switch s.Band.Nearest {
	case -1:
		_, before := s.forest.Seek(tree, func(_ state.Addr, key int64) bool { return key < high })
		if nearest := s.forest.Nth(tree, before-1); nearest != 0 {
			low = max(low, *s.forest.Key(nearest))
		}
	case 1:
		if nearest, _ := s.forest.Seek(tree, func(_ state.Addr, key int64) bool { return key <= low }); nearest != 0 {
			high = min(high, *s.forest.Key(nearest))
		}
	}
	return low, high
}

func (s *joinSide) advance(c *cursor) {
	if c.record = s.forest.Next(c.record); c.record != 0 && *s.forest.Key(c.record) > c.high {
		c.record = 0
	}
}

// tidy frees the rows that have gone, and those whose deadline is before now. It adds to idle the groups that it empties.
func (s *joinSide) tidy(now column.Time, idle []state.Addr) []state.Addr {
	s.rows.DeleteAll(distinctEmpty(s.gone, func(record state.Addr) *int64 { return &s.entry(record).copies }))
	for s.gone = s.gone[:0]; s.collectDue(now); s.gone = s.gone[:0] {
		for _, record := range s.gone {
			group := s.entry(record).group
			if s.unlink(record); s.list(group).first == 0 {
				idle = append(idle, group)
			}
			s.rows.Keys().Release(record)
			s.heap.Free(record, s.rows.Words())
		}
	}
	return idle
}

// collectDue puts in gone some rows whose deadline is before now, brings them and their groups into the cache, and
// reports whether there are any.
func (s *joinSide) collectDue(now column.Time) bool {
	const atOnce = 256
	for record, _ := s.expiring.Due(now); record != 0; record, _ = s.expiring.Due(now) {
		if s.gone = append(s.gone, record); len(s.gone) == atOnce {
			break
		}
	}
	s.heap.Touch(s.gone, 0)
	s.groups = s.groups[:0]
	for _, record := range s.gone {
		s.groups = append(s.groups, s.entry(record).group)
	}
	s.heap.Touch(s.groups, s.listAt)
	return len(s.gone) > 0
}

func (s *joinSide) Visit(v *state.Visitor) {
	s.rows.Visit(v)
	s.expiring.Visit(v)
}
