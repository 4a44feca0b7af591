package aggregate

import (
	"slices"
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// An accumulator computes one call for every group. Its state is some words of each record, zero for a new group.
// Once every row has been taken out again, that state holds nothing else in the heap.
type accumulator interface {
	// update applies changes in order. After each one that is wanted, it gives that group's result.
	update(c *changes)
	// result sets row i of out, which is not NULL, to a group's result.
	result(record state.Addr, out *column.Vector, i int) error
}

// base is what every accumulator is made from.
type base struct {
	Call
	removal Removal
	table   *state.Table
	heap    *state.Heap
	offset  state.Addr
}

func (b *base) reserve(words int) { b.offset = b.table.Reserve(words) }

// changes are rows for one accumulator. NULLs, FILTER and DISTINCT are all folded into diff, where 0 means skip.
type changes struct {
	records  []state.Addr
	oneGroup bool // they are all the same
	inputs   []column.Vector
	diff     []int64
	born     []column.Time
	want     []bool // or nil
	out      *column.Vector
	err      error
}

func (c *changes) wants(i int) bool { return i < len(c.want) && c.want[i] }

func (c *changes) check(err error) {
	if err != nil && c.err == nil {
		c.err = err
	}
}

// A Set computes several calls for the groups in a table.
type Set struct {
	members   []member
	distincts []distinctValues
	changes   changes
	ones      []int64
	masked    []int64
}

type member struct {
	Call
	accumulator
	// distinct, if not nil, knows the call by this number.
	distinct distinctValues
	number   int
}

// NewSet adds the state of calls to the records of t, which must be empty.
func NewSet(t *state.Table, calls []Call, removal Removal, seed uint64) *Set {
	s := &Set{}
	for _, c := range calls {
		m := member{Call: c, accumulator: c.function.make(base{Call: c, removal: removal, table: t, heap: t.Heap()})}
		if c.distinct {
			m.distinct, m.number = s.joinDistinct(c, t.Heap(), removal, seed)
		}
		s.members = append(s.members, m)
	}
	return s
}

// Update applies row i of b to records[i]. Where want[i] is set, row i of out[c] becomes the result of call c just
// after that. Want may be nil; if not, each vector of out has b's length and no NULLs.
func (s *Set) Update(records []state.Addr, b *column.Batch, want []bool, out []column.Vector) error {
	s.ones = column.Ones(s.ones, b.Len())
	diff := b.Diff
	if len(diff) == 0 {
		diff = s.ones
	}
	for i := range s.members {
		if m := &s.members[i]; m.distinct != nil {
			m.distinct.offer(m.number, s.mask(&m.Call, b, diff))
		}
	}
	for _, d := range s.distincts {
		d.apply(records, b, diff)
	}
	c := &s.changes
	c.records, c.born, c.want, c.err = records, b.Births(), want, nil
	c.oneGroup = len(records) > 0 && !slices.ContainsFunc(records, func(r state.Addr) bool { return r != records[0] })
	for i := range s.members {
		m := &s.members[i]
		c.inputs = c.inputs[:0]
		for _, input := range m.Inputs {
			c.inputs = append(c.inputs, b.Cols[input])
		}
		if m.distinct != nil {
			c.diff = m.distinct.firstAndLast(m.number)
		} else {
			c.diff = s.mask(&m.Call, b, diff)
		}
		if want != nil {
			c.out = &out[i]
		}
		m.update(c)
	}
	return c.err
}

// mask returns diff with zeros for the rows that a call skips.
func (s *Set) mask(c *Call, b *column.Batch, diff []int64) []int64 {
	s.masked = column.Sized(s.masked, len(diff))
	masked := s.masked
	skipNulls := func(v *column.Vector) {
		if v.HasNulls() {
			for i, null := range v.Nulls[:len(masked)] {
				masked[i] = diff[i] & int64(column.Bit(null)-1)
			}
			diff = masked
		}
	}
	for _, input := range c.nullable() {
		skipNulls(&b.Cols[input])
	}
	if c.Filter != NoFilter {
		if skipNulls(&b.Cols[c.Filter]); unsafe.SliceData(diff) == unsafe.SliceData(s.ones) {
			return b.Cols[c.Filter].Words
		}
		for i, pass := range b.Cols[c.Filter].Words[:len(masked)] {
			masked[i] = diff[i] & -pass
		}
		diff = masked
	}
	return diff
}

// Results appends the result of call c for each record to out[c]. It gives as many calls as out has vectors.
func (s *Set) Results(records []state.Addr, out []column.Vector) error {
	for c := range out {
		v, a := &out[c], s.members[c].accumulator
		at := v.Len()
		v.Resize(at + len(records))
		for i, r := range records {
			if err := a.result(r, v, at+i); err != nil {
				return err
			}
		}
	}
	return nil
}

// Release frees what a group whose rows never leave holds in the heap. No call may be holistic.
func (s *Set) Release(record state.Addr) {
	for i := range s.members {
		if a, ok := s.members[i].accumulator.(interface{ release(state.Addr) }); ok {
			a.release(record)
		}
	}
}

// Reset forgets all groups, after the heap was reset.
func (s *Set) Reset() {
	for _, d := range s.distincts {
		d.Reset()
	}
}

// Visit shows v what the set has outside the heap.
func (s *Set) Visit(v *state.Visitor) {
	for _, d := range s.distincts {
		d.Visit(v)
	}
}

// Count returns a group's result for call c, which is a count.
func (s *Set) Count(c int, record state.Addr) int64 {
	a := s.members[c].accumulator.(*counter)
	return *a.heap.Word(record + a.offset)
}
