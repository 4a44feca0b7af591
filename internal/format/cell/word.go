package cell

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// A word is eight bytes of text handled at once, the first byte lowest.
const (
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
)

// Word returns the eight bytes at s[i:]. It checks no bounds: the caller must know that they exist.
func Word(s string, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i))[:])
}

// Byte returns s[i]. It checks no bounds: the caller must know that the byte exists.
func Byte(s string, i int) byte { return *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i)) }

// Repeat returns the word whose every byte is b.
func Repeat(b byte) uint64 { return uint64(b) * ones }

// Equal marks the first byte in which w equals pattern. Marks after the first may be false.
func Equal(w, pattern uint64) uint64 {
	w ^= pattern
	return (w - ones) &^ w & highs
}

// Unplain marks the first byte of w that is a quote, a backslash, a control character or not ASCII.
// Marks after the first may be false.
func Unplain(w uint64) uint64 {
	// Flipping one bit moves the quote next to the control characters, so that one subtraction finds them all.
	return (((w ^ 2*ones) - 0x21*ones) | ((w ^ '\\'*ones) - ones) | w) & highs
}

// NonDigits marks the first byte of w that is not a digit. Marks after the first may be false.
func NonDigits(w uint64) uint64 { return aboveNine(w ^ '0'*ones) }

func aboveNine(w uint64) uint64 { return (w + (0x80-10)*ones | w) & highs }

// First returns the index of the first marked byte, or 8 if there is none.
func First(marks uint64) int { return bits.TrailingZeros64(marks) >> 3 }
