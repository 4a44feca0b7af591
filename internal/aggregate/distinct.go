package aggregate

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// distinctValues has a record for each value in each group. Calls that differ only in function or FILTER share it,
// so each row is looked up once.
type distinctValues struct {
	inputs  []int
	table   *state.Table
	rows    state.Addr // counts all rows with the value; 0 if rows never leave
	keys    []column.Vector
	records []state.Addr // of the batch at hand
	gone    []state.Addr
	// If rows never leave, a value only needs a bit for each call that has had it, in the word at seen.
	// Firsts has the bits of the calls that take each row, and then of those to which it is new.
	seen   state.Addr
	calls  int
	firsts []int64
}

func (s *Set) distinctValuesOf(c Call, h *state.Heap, removal Removal, seed uint64) *distinctValues {
	inputs := c.Inputs[:c.values]
	for _, d := range s.distincts {
		if slices.Equal(d.inputs, inputs) && d.calls < 64 {
			return d
		}
	}
	types := append([]column.Type{column.Int}, c.types[:c.values]...)
	d := &distinctValues{inputs: inputs, table: state.NewTable(h, types, seed), keys: column.NewBatch(types).Cols}
	if removal != Never {
		d.rows = d.table.Reserve(1)
	} else {
		d.seen = d.table.Reserve(1)
	}
	s.distincts = append(s.distincts, d)
	return d
}

func (d *distinctValues) lookUp(groups []state.Addr, b *column.Batch) {
	d.keys[0].Reset(len(groups))
	for i, g := range groups {
		d.keys[0].Words[i] = int64(g)
	}
	for i, input := range d.inputs {
		d.keys[1+i] = b.Cols[input]
	}
	d.records, _ = d.table.Upsert(d.keys, len(groups))
	d.firsts = column.Sized(d.firsts, len(groups)*column.Bit(d.seen != 0))
	clear(d.firsts)
}

// findFirsts comes after every call has counted its rows.
func (d *distinctValues) findFirsts() {
	pages, at := d.table.Heap().Pages(), d.seen
	for i, calls := range d.firsts {
		seen := pages.Word(d.records[i] + at)
		d.firsts[i], *seen = calls&^*seen, *seen|calls
	}
}

// forgetGone deletes the values whose last row left in this batch.
func (d *distinctValues) forgetGone(diff []int64) {
	if d.rows == 0 {
		return
	}
	h := d.table.Heap()
	for i, r := range d.records {
		*h.Word(r + d.rows) += diff[i]
	}
	d.gone = d.gone[:0]
	for _, r := range d.records {
		if rows := h.Word(r + d.rows); *rows == 0 {
			*rows, d.gone = -1, append(d.gone, r) // so that it is listed once
		}
	}
	d.table.DeleteAll(d.gone)
}

// A distinctCount is one call's count of each value: a word at offset or, if rows never leave, a bit.
type distinctCount struct {
	values *distinctValues
	offset state.Addr
	bit    uint
	diff   []int64
}

func (d *distinctValues) newCount() *distinctCount {
	c := &distinctCount{values: d, bit: uint(d.calls)}
	if d.calls++; d.seen == 0 {
		c.offset = d.table.Reserve(1)
	}
	return c
}

// count takes the diffs of the batch's rows, with 0 for those that the call skips.
func (c *distinctCount) count(diff []int64) {
	if c.diff = column.Sized(c.diff, len(diff)); c.offset == 0 {
		firsts, bit := c.values.firsts[:len(diff)], int64(1)<<c.bit
		for i, copies := range diff {
			firsts[i] |= bit & (-copies >> 63)
		}
		return
	}
	h := c.values.table.Heap()
	for i, r := range c.values.records {
		count := h.Word(r + c.offset)
		had := column.Bit(*count != 0)
		*count += diff[i]
		c.diff[i] = int64(column.Bit(*count != 0) - had)
	}
}

// firstAndLast returns a diff of 1 for each row that is its value's first, -1 for its last, and 0 for the others.
func (c *distinctCount) firstAndLast() []int64 {
	diff, bit := c.diff[:len(c.values.firsts)], c.bit&63
	for i, calls := range c.values.firsts {
		diff[i] = calls >> bit & 1
	}
	return c.diff
}
