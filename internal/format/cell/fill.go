package cell

import (
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
)

// The loops that fill columns take only spellings that every format reads alike, whether the type is declared or
// inferred: no blanks, no plus sign, no leading zero. Each writes the rows it leaves to missed, and returns their number.
// The hottest ones call nothing, so that their variables stay in registers.

// A strip is one column's cells in a block.
type strip struct {
	first  *Cell
	stride int // in bytes
	usual  Form
}

// newStrip returns the strip of every stride-th cell. There must be a cell after that of its last row.
func newStrip(cells []Cell, stride int, usual Form) strip {
	return strip{&cells[0], stride * int(unsafe.Sizeof(Cell{})), usual}
}

func (s strip) at(row int) *Cell    { return (*Cell)(unsafe.Add(unsafe.Pointer(s.first), row*s.stride)) }
func (s strip) after(c *Cell) *Cell { return (*Cell)(unsafe.Add(unsafe.Pointer(c), s.stride)) }

// fillLeading sets the rows of v from first on for as long as the very fastest loops can, and returns how many it set.
func (c *Column) fillLeading(data string, p places, v *column.Vector, first int) int {
	switch {
	case c.Type.Kind == column.KindInt && hasVectors:
		return intVectors(data, &p, v.Words[first:])
	case c.Type.Kind == column.KindTimestamp && hasVectors:
		return leadingTimestamps(data, p, v.Words[first:], &c.Parser)
	case c.Type.Kind == column.KindText && !c.Vacant && p.assumed&p.usual != 0:
		return gridTexts(data, p, v.Texts[first:])
	}
	return 0
}

// fill sets the rows of v from first on.
func (c *Column) fill(data string, s strip, v *column.Vector, first int, missed []int32) int {
	missed = missed[:v.Len()-first]
	switch c.Type.Kind {
	case column.KindInt:
		out := v.Words[first:]
		return retry(data, s, out, longInt, missed[:fillInts(data, s, out, missed)])
	case column.KindFloat:
		out := v.Floats()[first:]
		return retry(data, s, out, longFloat, missed[:fillFloats(data, s, out, missed)])
	case column.KindTimestamp:
		return fillTimestamps(data, s, v.Words[first:], &c.Parser, missed)
	case column.KindDate:
		return retry(data, s, v.Words[first:], plainDate, everyRow(missed))
	case column.KindBool:
		return retry(data, s, v.Words[first:], plainBool, everyRow(missed))
	case column.KindText:
		if !c.Vacant {
			return fillTexts(data, s, v.Texts[first:], missed)
		}
	}
	return len(everyRow(missed))
}

func everyRow(rows []int32) []int32 {
	for row := range rows {
		rows[row] = int32(row)
	}
	return rows
}

// retry sets those of the missed rows that parse can read.
func retry[T int64 | float64](data string, s strip, out []T, parse func(string) (T, bool), missed []int32) (n int) {
	for _, row := range missed {
		c, ok := s.at(int(row)), false
		if c.Form&s.usual != 0 {
			out[row], ok = parse(c.In(data))
		}
		if !ok {
			missed[n] = row
			n++
		}
	}
	return n
}

func fillTexts(data string, s strip, out []string, missed []int32) (n int) {
	for row, c := 0, s.first; row < len(out); row, c = row+1, s.after(c) {
		if c.Form&s.usual != 0 {
			out[row] = c.In(data)
			continue
		}
		missed[n] = int32(row)
		n++
	}
	return n
}

func plainBool(s string) (int64, bool) { return int64(len(s)&1 ^ 1), s == "true" || s == "false" }
