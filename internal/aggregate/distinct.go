package aggregate

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// distinctValues knows which values each group has. Calls that differ only in function or FILTER share it, so each
// row is looked up once. They are numbered as they join.
type distinctValues interface {
	// join adds a call, if it can be served, and returns its number; or else -1.
	join(c Call) int
	// offer gives the diffs of a batch's rows for one call, with 0 for those that it skips. Every call offers in turn.
	offer(call int, diff []int64)
	// apply comes after the offers. Diff is that of all the rows.
	apply(groups []state.Addr, b *column.Batch, diff []int64)
	// firstAndLast then returns 1 for each row that is its value's first for a call, -1 for its last, and else 0.
	// That lasts until it is asked again.
	firstAndLast(call int) []int64
	Reset()
	state.Holder
}

func (s *Set) joinDistinct(c Call, h *state.Heap, removal Removal, seed uint64) (distinctValues, int) {
	inputs, types := c.Inputs[:c.values], c.types[:c.values]
	for _, d := range s.distincts {
		if call := d.join(c); call >= 0 {
			return d, call
		}
	}
	var d distinctValues
	if removal == Never && takesWords(c) {
		d = &seenWords{input: inputs[0], Flags: state.NewFlags(h, seed)}
	} else {
		d = newCountedValues(inputs, types, h, removal, seed)
	}
	s.distincts = append(s.distincts, d)
	return d, d.join(c)
}

// seenWords serves values of one word that never leave, with a flag for each call.
type seenWords struct {
	*state.Flags
	input, calls int
	flags, diff  []int64
}

// takesWords reports whether each value that c takes is a word, and equal to no other word.
func takesWords(c Call) bool {
	return c.values == 1 && c.types[0].Storage() == column.Word && c.types[0] != column.Float && !c.function.keepsNulls
}

func (d *seenWords) join(c Call) int {
	if !takesWords(c) || c.Inputs[0] != d.input || d.calls == state.MaxFlags {
		return -1
	}
	d.calls++
	return d.calls - 1
}

func (d *seenWords) offer(call int, diff []int64) {
	if d.flags = column.Sized(d.flags, len(diff)); call == 0 {
		clear(d.flags)
	}
	flags, flag := d.flags[:len(diff)], int64(1)<<call
	for i, copies := range diff {
		flags[i] |= flag & (-copies >> 63)
	}
}

func (d *seenWords) apply(groups []state.Addr, b *column.Batch, _ []int64) {
	d.Raise(groups, b.Cols[d.input].Words, d.flags)
}

func (d *seenWords) firstAndLast(call int) []int64 {
	d.diff = column.Sized(d.diff, len(d.flags))
	diff := d.diff[:len(d.flags)]
	for i, flags := range d.flags {
		diff[i] = flags >> (call & 63) & 1
	}
	return diff
}

// countedValues has a record for each value in each group, with a count for each call.
type countedValues struct {
	*state.Table
	inputs []int
	rows   state.Addr // counts all rows with the value; 0 if rows never leave
	counts []state.Addr
	diffs  [][]int64 // for each call
	keys   []column.Vector
	gone   []state.Addr
}

func newCountedValues(inputs []int, types []column.Type, h *state.Heap, removal Removal, seed uint64) *countedValues {
	types = append([]column.Type{column.Int}, types...)
	d := &countedValues{inputs: inputs, Table: state.NewTable(h, types, seed), keys: column.NewBatch(types).Cols}
	if removal != Never {
		d.rows = d.Reserve(1)
	}
	return d
}

func (d *countedValues) join(c Call) int {
	if !slices.Equal(c.Inputs[:c.values], d.inputs) {
		return -1
	}
	d.counts, d.diffs = append(d.counts, d.Reserve(1)), append(d.diffs, nil)
	return len(d.counts) - 1
}

func (d *countedValues) offer(call int, diff []int64) {
	d.diffs[call] = append(d.diffs[call][:0], diff...)
}

func (d *countedValues) firstAndLast(call int) []int64 { return d.diffs[call] }

func (d *countedValues) apply(groups []state.Addr, b *column.Batch, diff []int64) {
	d.keys[0].Reset(len(groups))
	for i, g := range groups {
		d.keys[0].Words[i] = int64(g)
	}
	for i, input := range d.inputs {
		d.keys[1+i] = b.Cols[input]
	}
	records, _ := d.Upsert(d.keys, len(groups))
	pages := d.Heap().Pages()
	for call, offset := range d.counts {
		diff := d.diffs[call][:len(records)]
		for i, r := range records {
			count := pages.Word(r + offset)
			had := column.Bit(*count != 0)
			*count += diff[i]
			diff[i] = int64(column.Bit(*count != 0) - had)
		}
	}
	if d.rows != 0 {
		d.forgetGone(records, diff)
	}
}

// forgetGone deletes the values whose last row left in this batch.
func (d *countedValues) forgetGone(records []state.Addr, diff []int64) {
	h := d.Heap()
	for i, r := range records {
		*h.Word(r + d.rows) += diff[i]
	}
	d.gone = d.gone[:0]
	for _, r := range records {
		if rows := h.Word(r + d.rows); *rows == 0 {
			*rows, d.gone = -1, append(d.gone, r) // so that it is listed once
		}
	}
	d.DeleteAll(d.gone)
}
