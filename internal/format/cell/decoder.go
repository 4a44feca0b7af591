package cell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
)

// A block has at most blockRows rows, and fewer if they would have more than blockCells cells.
const (
	blockRows  = 128
	blockCells = 1 << 14
)

type decoder struct {
	syntax  Syntax
	columns []Column
	hasText bool
	block   Block
	missed  []int32 // the block's rows that a column's loop left unconverted
	misfit  []bool  // for each of the block's rows, whether it has proved unreadable
	kept    []int32
}

// NewDecoder returns a decoder of the given columns from rows that syntax splits into width cells.
func NewDecoder(syntax Syntax, columns []Column, width int) format.Decoder {
	rows := max(1, min(blockRows, blockCells/max(width, 1)))
	return &decoder{
		syntax:  syntax,
		columns: columns,
		hasText: slices.ContainsFunc(columns, func(c Column) bool { return c.Type == column.Text }),
		block:   Block{cells: make([]Cell, (rows+1)*width), width: width},
		missed:  make([]int32, rows),
		misfit:  make([]bool, rows),
	}
}

func (d *decoder) Decode(bytes []byte, from, limit int, out *format.Rows) int {
	data, b := column.View(bytes), &d.block
	out.Starts, out.Bad = out.Starts[:0], out.Bad[:0]
	for i := range d.columns {
		out.Cols[i].Reset(0)
	}
	for limit > 0 && from < len(data) {
		room := min(limit, len(d.misfit))
		b.rows, b.room, b.out, b.grid, b.ValidUTF8 = 0, room, out, grid{}, false
		next := d.syntax.Split(data, from, b)
		if b.rows > 0 {
			d.convert(data, !d.hasText || b.ValidUTF8 || ValidUTF8(data[from:next]), out)
		}
		from, limit = next, limit-(room-b.room)
	}
	slices.SortFunc(out.Bad, func(a, b format.BadRow) int { return cmp.Compare(a.Start, b.Start) })
	return from
}

// convert appends the block's values to the columns. If the block is not all valid UTF-8, each text is checked alone.
func (d *decoder) convert(data string, valid bool, out *format.Rows) {
	b := &d.block
	first, bad := len(out.Starts)-b.rows, len(out.Bad)
	for field := range d.columns {
		c, v := &d.columns[field], &out.Cols[field]
		v.Resize(first + b.rows)
		usual := c.Usual
		if !valid && c.Type == column.Text {
			usual = Absent
		}
		done := c.fillLeading(data, b.places(c.Slot, usual), v, first)
		if done == b.rows {
			continue
		}
		cells := b.strip(data, c.Slot, done, usual)
		for _, row := range d.missed[:c.fill(data, cells, v, first+done, d.missed)] {
			at, row := cells.at(int(row)), done+int(row)
			i := first + row
			if at.Form == Absent || at.Form == Null {
				v.SetNull(i)
				continue
			}
			if reason := d.syntax.Convert(c, data, *at, v, i); reason != "" && !d.misfit[row] {
				d.misfit[row] = true
				out.Bad = append(out.Bad, format.BadRow{
					Start: int(out.Starts[i]), Field: field, Value: strings.Clone(at.In(data)), Reason: reason,
				})
			}
		}
	}
	if len(out.Bad) > bad {
		d.dropMisfits(first, out)
	}
}

// dropMisfits closes the gaps that unreadable rows leave in the block, which begins at row first of out.
func (d *decoder) dropMisfits(first int, out *format.Rows) {
	d.kept = d.kept[:0]
	for row, misfit := range d.misfit[:d.block.rows] {
		if !misfit {
			d.kept = append(d.kept, int32(first+row))
		}
	}
	clear(d.misfit)
	out.Starts = keep(out.Starts, first, d.kept)
	for i := range d.columns {
		v := &out.Cols[i]
		v.Words, v.Wides = keep(v.Words, first, d.kept), keep(v.Wides, first, d.kept)
		v.Texts, v.Nulls = keep(v.Texts, first, d.kept), keep(v.Nulls, first, d.kept)
	}
}

// keep replaces s[first:] with the given elements of s, which are in order, unless s is out of use.
func keep[T any](s []T, first int, rows []int32) []T {
	if len(s) == 0 {
		return s
	}
	column.Gather(s[first:], s, rows)
	return s[:first+len(rows)]
}
