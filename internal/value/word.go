package value

import (
	"encoding/binary"

	"github.com/weir-dsms/weir/internal/column"
)

// Eight bytes of text are worked on at once as a little-endian word: the first byte is the lowest.
const (
	eachByte   = 0x0101010101010101
	highBits   = 0x80 * eachByte
	zeroDigits = '0' * eachByte
)

func load64(s string) uint64 { return binary.LittleEndian.Uint64(column.ViewBytes(s)) }
func load32(s string) uint32 { return binary.LittleEndian.Uint32(column.ViewBytes(s)) }

// allBelowTen reports whether every byte of w is from 0 to 9.
func allBelowTen(w uint64) bool { return (w|(w+(0x80-10)*eachByte))&highBits == 0 }

// pairUp turns each byte of w, a digit's value, into the two-digit number that starts there.
func pairUp(w uint64) uint64 { return w*10 + w>>8 }

// joinDigits returns the number whose eight digits are the bytes of w.
func joinDigits(w uint64) uint64 {
	w = pairUp(w) & 0x00ff00ff00ff00ff
	w = (w * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32
}
