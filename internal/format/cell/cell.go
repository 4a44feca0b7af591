// Package cell is what the text formats share. They decode in two steps, a block of rows at a time: the format's
// Syntax finds where each value lies, and then one tight loop for each column converts the values that are written
// in the usual way. The few others go back to the Syntax, whose slow conversion defines what is readable.
package cell

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/value"
)

// Form says how a value is written. Each form is one bit, so a Form is also a set of them.
type Form uint8

// The forms of a value.
const (
	Absent  Form = 0               // the row has no such value, so it is NULL
	Null    Form = 1 << (iota - 1) // the format's own way to write NULL
	Bare                           // without quotes
	Quoted                         // in quotes, which the cell leaves out
	Escaped                        // in quotes, with escapes to undo
	Nested                         // an object or an array
)

// A Cell is the place of one value in the data.
type Cell struct {
	From, To int32
	Form     Form
	// Loose is for the Syntax: the value was found under a name in another letter case.
	Loose bool
}

// At returns the cell for data[from:to].
func At(from, to int, form Form) Cell { return Cell{From: int32(from), To: int32(to), Form: form} }

// In returns the cell's bytes.
func (c Cell) In(data string) string { return data[c.From:c.To] }

// A Column is a requested field and the way to read it.
type Column struct {
	format.Field
	// Slot is the index of the field's cell in each row of a Block.
	Slot int
	// Usual holds the forms whose bytes, if they spell a plain value of the column's type, mean just that.
	Usual Form
	// Parser belongs to the column, so that one column's times do not evict another's from its cache.
	Parser value.Parser
}

// Misfit returns the reason for a value that is not of the column's type.
func (c *Column) Misfit() string {
	switch {
	case c.Type == column.Null || c.Vacant:
		return "is the first value in a column that had none"
	case c.Type.Kind == column.KindInterval || c.Type.Kind == column.KindInet:
		return "is not an " + c.Type.String()
	default:
		return "is not a " + c.Type.String()
	}
}

// Set makes row i of v the value that text spells, or returns the reason why it cannot.
// The text must last as long as v's arena does.
func (c *Column) Set(v *column.Vector, i int, text string) (reason string) {
	switch {
	case c.Type.Kind != column.KindBytes && !ValidUTF8(text):
		return NotUTF8
	case c.Type.Kind == column.KindText:
		v.Texts[i] = text
	case c.Type == column.Null || !c.Parser.Set(v, i, text):
		return c.Misfit()
	}
	return ""
}

// A Syntax is the part of a decoder that is particular to a format.
type Syntax interface {
	// Split adds to b the rows that start at data[from:], until b is full or the data ends, and returns where it stopped.
	Split(data string, from int, b *Block) (next int)
	// Convert makes row i of v the value in the given cell, or returns the reason why it cannot.
	// The cell's form is neither Absent nor Null.
	Convert(c *Column, data string, at Cell, v *column.Vector, i int) (reason string)
}

// A Block holds the cells of a run of rows, few enough that they and their bytes stay in the fastest cache.
type Block struct {
	cells []Cell // row after row, and one to spare for a strip to step onto
	width int    // cells in a row
	rows  int    // rows kept
	room  int    // rows that may still be kept or rejected
	out   *format.Rows
	grid  grid // holds the rows in place of cells, unless it is empty
	// ValidUTF8 is for the Syntax to set, if it knows that of all the rows that it has kept.
	ValidUTF8 bool
}

// Full reports whether the block takes no more rows.
func (b *Block) Full() bool { return b.room == 0 }

// Room returns the number of rows that the block still takes.
func (b *Block) Room() int { return b.room }

// Row returns the cells of the next row, whose contents are arbitrary.
func (b *Block) Row() []Cell { return b.cells[b.rows*b.width:][:b.width] }

// Keep adds the row whose cells have been set and which starts at the given offset.
func (b *Block) Keep(start int) {
	b.out.Starts = append(b.out.Starts, int32(start))
	b.rows++
	b.room--
}

// Empty reports whether no row has been kept.
func (b *Block) Empty() bool { return b.rows == 0 }

// KeepGrid adds lines of so many bare fields, each between two of the offsets. The block must be empty and have room,
// and then takes no more.
func (b *Block) KeepGrid(offsets []int32, width int) {
	had := len(b.out.Starts)
	b.grid, b.rows = grid{offsets, width}, len(offsets[1:])/width
	b.out.Starts, b.room = column.Sized(b.out.Starts, had+b.rows), b.room-b.rows
	for row := range b.out.Starts[had:] {
		b.out.Starts[had+row] = offsets[row*width] + 1
	}
}

// Reject records that the row which starts at the given offset is unreadable as a whole.
func (b *Block) Reject(start int, reason string) {
	b.out.Bad = append(b.out.Bad, format.BadRow{Start: start, Field: -1, Reason: reason})
	b.room--
}

// Add keeps the row that starts at the given offset, unless it is to be skipped or there is a reason to reject it.
func (b *Block) Add(start int, skip bool, reason string) {
	switch {
	case skip:
	case reason != "":
		b.Reject(start, reason)
	default:
		b.Keep(start)
	}
}
