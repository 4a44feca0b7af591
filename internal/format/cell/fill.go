package cell

import (
	"math"
	"strings"
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/value"
)

// The loops here take only spellings that every format reads alike, whether the type is declared or inferred:
// no blanks, no plus sign, no leading zero. Each writes the rows it leaves to missed, and returns their number.

// A strip is one column's cells in a block.
type strip struct {
	cells  []Cell
	stride int
	usual  Form
}

// at returns the cell of a row that the block has.
func (s *strip) at(row int) *Cell {
	return (*Cell)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s.cells)), uintptr(row*s.stride)*unsafe.Sizeof(Cell{})))
}

// fill sets the rows of v from first on.
func (c *Column) fill(data string, s strip, v *column.Vector, first int, missed []int32) int {
	switch c.Type.Kind {
	case column.KindInt:
		return fillInts(data, s, v.Words[first:], missed)
	case column.KindFloat:
		return fillFloats(data, s, v.Floats()[first:], missed)
	case column.KindTimestamp:
		return fillTimestamps(data, s, v.Words[first:], &c.Parser, missed)
	case column.KindDate:
		return fillWords(data, s, v.Words[first:], plainDate, missed)
	case column.KindBool:
		return fillWords(data, s, v.Words[first:], plainBool, missed)
	case column.KindText:
		if !c.Vacant {
			return fillTexts(data, s, v.Texts[first:], missed)
		}
	}
	n := v.Len() - first
	for row := range n {
		missed[row] = int32(row)
	}
	return n
}

func fillTexts(data string, s strip, out []string, missed []int32) (n int) {
	for row := range out {
		if c := s.at(row); c.Form&s.usual != 0 {
			out[row] = c.In(data)
			continue
		}
		missed[n] = int32(row)
		n++
	}
	return n
}

func fillWords(data string, s strip, out []int64, parse func(string) (int64, bool), missed []int32) (n int) {
	for row := range out {
		if c := s.at(row); c.Form&s.usual != 0 {
			if x, ok := parse(c.In(data)); ok {
				out[row] = x
				continue
			}
		}
		missed[n] = int32(row)
		n++
	}
	return n
}

func plainBool(s string) (int64, bool) { return int64(len(s)&1 ^ 1), s == "true" || s == "false" }

// lastDigits returns the word that ends at data[to], with its last n bytes turned from digits into their values and
// the others into zeros. It needs 8 <= to and n <= 8.
func lastDigits(data string, to, n int) uint64 {
	return (Word(data, to-8) ^ '0'*ones) & lastBytes[n&15]
}

var lastBytes = func() (masks [16]uint64) {
	for n := range masks {
		masks[n] = ^(^uint64(0) >> (8 * n))
	}
	return masks
}()

// number returns the value of eight digits, by joining them into pairs, fours and then one.
func number(w uint64) uint64 {
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32
}

// longInt reads a plain integer of any length.
func longInt(s string) (int64, bool) {
	if !plainStart(s) || !isDigit(s[len(s)-1]) {
		return 0, false
	}
	return value.ParseInt(s)
}

func fillInts(data string, s strip, out []int64, missed []int32) (n int) {
	for row := range out {
		if c := s.at(row); c.Form&s.usual != 0 {
			from, to := int(c.From), int(c.To)
			if size := to - from; uint(size-1) < 8 && to >= 8 {
				w := lastDigits(data, to, size)
				if x := number(w); aboveNine(w) == 0 && x >= leastOfSize[size&15] {
					out[row] = int64(x)
					continue
				}
			}
			if x, ok := longInt(c.In(data)); ok {
				out[row] = x
				continue
			}
		}
		missed[n] = int32(row)
		n++
	}
	return n
}

// leastOfSize is the least number that has so many digits, none of them a leading zero.
var leastOfSize = [16]uint64{2: 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

// shortFloat reads the size bytes before data[to], at most eight, if they are digits with perhaps a point among them.
func shortFloat(data string, to, size int) (float64, bool) {
	w := lastDigits(data, to, size)
	point := aboveNine(w) >> 7
	if point == 0 {
		x := number(w)
		return float64(int64(x)), x >= leastOfSize[size&15]
	}
	// The digits before the point move up to take its place.
	before, scale := point-1, 7-First(point)
	x := number(w&before<<8 | w&^(before<<8|0xff))
	least := leastOfSize[(size-1)&15]
	if size-scale == len("0.") {
		least = 0
	}
	ok := point&before == 0 && w&(point*0xff) == point*('.'^'0') && size-scale >= len("0.") && x >= least
	return float64(int64(x)) / powersOfTen[scale&7], ok // both are exact, so this rounds once
}

var powersOfTen = [8]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

func fillFloats(data string, s strip, out []float64, missed []int32) (n int) {
	for row := range out {
		if c := s.at(row); c.Form&s.usual != 0 {
			if to := int(c.To); c.To > c.From && to >= 8 {
				minus := column.Bit(Byte(data, int(c.From)) == '-')
				if size := to - int(c.From) - minus; uint(size-1) < 8 {
					if x, ok := shortFloat(data, to, size); ok {
						out[row] = math.Float64frombits(math.Float64bits(x) | uint64(minus)<<63)
						continue
					}
				}
			}
			if text := c.In(data); plainStart(text) && (len(text) < 19 || strings.IndexByte(text, '.') > 0) {
				if x, ok := value.ParseFloat(text); ok {
					out[row] = x
					continue
				}
			}
		}
		missed[n] = int32(row)
		n++
	}
	return n
}
