// Package table writes rows in aligned columns, for a person at a terminal:
//
//	route   │ count
//	────────┼──────
//	/search │  1204
//	NULL    │     7
//
// The first rows choose the widths. Later ones are written as they come, and if one needs a wider column the header
// is written again. No value is ever cut.
package table

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
)

const (
	// Rows are held until there are this many, or this much of their text.
	maxHeldRows  = 1000
	maxHeldBytes = 4 << 20
	// maxWidth is the widest that a column gets. A longer value pushes the rest of its own row to the right.
	maxWidth = 60
)

func init() {
	format.RegisterOutput(format.Output{Name: "table", NewEncoder: newEncoder})
}

type encoder struct {
	header  []cell
	numeric []bool // which columns are aligned to the right
	widths  []int
	started bool // whether a header has been written

	held  []cell // row by row
	texts column.Arena
	bytes int // the length of the held texts
	buf   []byte
}

func newEncoder(columns []column.Field) format.Encoder {
	e := &encoder{widths: make([]int, len(columns))}
	for _, c := range columns {
		e.header = append(e.header, textCell(c.Name))
		e.numeric = append(e.numeric, c.Type.Numeric())
	}
	e.widen(e.header)
	return e
}

func (e *encoder) Encode(dst []byte, cols []column.Vector, n int) []byte {
	for i := range n {
		for c := range e.header {
			e.hold(&cols[c], i)
		}
		if len(e.held) >= maxHeldRows*len(e.header) || e.bytes >= maxHeldBytes {
			dst = e.Flush(dst)
		}
	}
	if e.started {
		return e.Flush(dst)
	}
	return dst
}

func (e *encoder) hold(v *column.Vector, i int) {
	e.buf = appendValue(e.buf[:0], v, i)
	e.held = append(e.held, textCell(e.texts.Keep(e.buf)))
	e.bytes += len(e.buf)
}

// Flush writes no header before there are rows, since the first of them would likely make it write another.
func (e *encoder) Flush(dst []byte) []byte {
	for rest := e.held; len(rest) > 0; rest = rest[len(e.header):] {
		row := rest[:len(e.header)]
		if !e.started || !e.fits(row) {
			e.widen(rest)
			dst = e.appendHeader(dst)
		}
		dst = e.appendRow(dst, row)
	}
	e.held, e.bytes = e.held[:0], 0
	e.texts.Reset()
	return dst
}

func (e *encoder) Close(dst []byte) []byte {
	if dst = e.Flush(dst); !e.started && len(e.header) > 0 {
		return e.appendHeader(dst)
	}
	return dst
}

// ragged reports whether column c ends where its value does, so that its width matters only to the rule.
func (e *encoder) ragged(c int) bool { return c == len(e.header)-1 && !e.numeric[c] }

func (e *encoder) fits(row []cell) bool {
	for c, cell := range row {
		if min(cell.width, maxWidth) > e.widths[c] && !e.ragged(c) {
			return false
		}
	}
	return true
}

// widen makes room for cells, which are whole rows.
func (e *encoder) widen(cells []cell) {
	for i, cell := range cells {
		c := i % len(e.widths)
		e.widths[c] = max(e.widths[c], min(cell.width, maxWidth))
	}
}

func (e *encoder) appendHeader(dst []byte) []byte {
	if e.started {
		dst = append(dst, '\n')
	}
	e.started = true
	dst = e.appendRow(dst, e.header)
	for c, width := range e.widths {
		if c > 0 {
			dst = append(dst, "─┼─"...)
		}
		dst = appendRepeated(dst, "─", width)
	}
	return append(dst, '\n')
}

func (e *encoder) appendRow(dst []byte, row []cell) []byte {
	for c, cell := range row {
		if c > 0 {
			dst = append(dst, " │ "...)
		}
		switch padding := e.widths[c] - cell.width; {
		case e.numeric[c]:
			dst = append(appendRepeated(dst, " ", padding), cell.text...)
		case e.ragged(c):
			dst = append(dst, cell.text...)
		default:
			dst = appendRepeated(append(dst, cell.text...), " ", padding)
		}
	}
	return append(dst, '\n')
}

func appendRepeated(dst []byte, s string, n int) []byte {
	for range n {
		dst = append(dst, s...)
	}
	return dst
}
