package parquet

import (
	"bytes"
	"cmp"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format/typed"
)

// A cursor is a place among the entries of one leaf in one row group. An entry is a value, or levels that say where
// one is missing. After a fault the cursor stays put, and gives only missing values.
type cursor struct {
	pages
	group int
	// row is the number of rows whose first entry has been passed.
	row          int64
	entry, value int // the next ones in the page
	err          error
}

func newCursor(leaf *node) *cursor {
	c := &cursor{pages: pages{leaf: leaf}, group: -1}
	c.values.Type, c.dictionary.Type = leaf.scalar.Type, leaf.scalar.Type
	return c
}

// seek moves to the first entry of a row.
func (c *cursor) seek(f *file, group int, row int64) {
	if group != c.group || row < c.row {
		c.group, c.row, c.entry = group, 0, 0
		c.err = c.start(f, &f.groups[group].Columns[c.leaf.index])
	}
	for c.err == nil && (c.row < row || c.repetition() > 0) {
		switch {
		case c.entry == c.entries:
			c.turnPage(row)
		case c.leaf.repetition == 0:
			c.pass(int(min(row-c.row, int64(c.entries-c.entry))))
		default:
			c.next()
		}
	}
}

// turnPage loads the next page, unless it is known to hold only rows before the given one.
func (c *cursor) turnPage(wanted int64) {
	var passed int64
	passed, c.err = c.load(wanted - c.row)
	if c.row, c.entry, c.value = c.row+passed, 0, 0; c.err != nil {
		c.entries = 0
	}
}

// ready reports whether there is another entry, and has it in the page.
func (c *cursor) ready() bool {
	for c.entry == c.entries && c.err == nil && c.more() {
		c.turnPage(c.row)
	}
	return c.entry < c.entries
}

// need is ready for an entry that there must be.
func (c *cursor) need() bool {
	if c.ready() {
		return true
	}
	c.err = cmp.Or(c.err, typed.Malformed("chunk: it has too few values"))
	return false
}

// repetition returns the next entry's level, or 0 at the end.
func (c *cursor) repetition() byte {
	if c.leaf.repetition == 0 || !c.ready() {
		return 0
	}
	return c.repetitions[c.entry]
}

// definition returns the next entry's level.
func (c *cursor) definition() byte {
	if c.leaf.definition == 0 || !c.need() {
		return 0
	}
	return c.definitions[c.entry]
}

// next passes an entry, and returns the vector and the row that have its value, or nil.
func (c *cursor) next() (*column.Vector, int) {
	if !c.need() {
		return nil, 0
	}
	c.row += int64(column.Bit(c.repetition() == 0))
	present := c.definition() == c.leaf.definition
	if c.entry++; !present {
		return nil, 0
	}
	if c.value++; c.indexed {
		return &c.dictionary, int(c.indexes[c.value-1])
	}
	return &c.values, c.value - 1
}

// pass passes n entries of the page, of a leaf that does not repeat, and returns how many had a value.
func (c *cursor) pass(n int) (present int) {
	if present = n; c.leaf.definition > 0 {
		present = bytes.Count(c.definitions[c.entry:c.entry+n], []byte{c.leaf.definition})
	}
	c.entry, c.value, c.row = c.entry+n, c.value+present, c.row+int64(n)
	return present
}

// readFlat fills v from a leaf that is a column of its own.
func (c *cursor) readFlat(v *column.Vector) {
	for at, total := 0, v.Len(); at < total && c.need(); {
		entry, first, n := c.entry, c.value, min(total-at, c.entries-c.entry)
		present := c.pass(n)
		var nulls []bool
		if present < n {
			nulls = v.NullMask()[at : at+n]
			for i, level := range c.definitions[entry : entry+n] {
				nulls[i] = level != c.leaf.definition
			}
		}
		var from column.Vector
		var indexes []int32
		if c.indexed {
			from, indexes = c.dictionary, c.indexes[first:first+present]
		} else {
			from = c.values.Slice(first, first+present)
		}
		switch v.Type.Storage() {
		case column.Word:
			spread(v.Words[at:at+n], from.Words, indexes, nulls, present)
		case column.Wide:
			spread(v.Wides[at:at+n], from.Wides, indexes, nulls, present)
		default:
			spread(v.Texts[at:at+n], from.Texts, indexes, nulls, present)
			if !c.indexed && at+n < total { // the next page takes this one's memory
				v.Resize(at + n)
				v.Own(at)
				v.Resize(total)
			}
		}
		at += n
	}
}

// spread sets the rows of dst that are not NULL to so many values, picked by indexes unless that is nil.
func spread[T any](dst, values []T, indexes []int32, nulls []bool, present int) {
	if indexes != nil {
		column.Gather(dst, values, indexes)
	} else {
		copy(dst, values[:present])
	}
	// Going backwards, each value moves to a place that has been emptied already. A NULL gets its neighbour's.
	for row := len(nulls) - 1; present > 0 && row >= present; row-- {
		dst[row] = dst[present-1]
		present -= column.Bit(!nulls[row])
	}
}
