// Package chars counts, finds and recases the characters of valid UTF-8, eight bytes at a time where it can.
package chars

import (
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
)

const (
	word     = 8
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

func load(s string) uint64 { return binary.LittleEndian.Uint64(column.ViewBytes(s)) }

// starts counts the bytes of w that begin a character: all but those of the form 10xxxxxx.
func starts(w uint64) int64 { return int64(word - bits.OnesCount64(w&^(w<<1)&highBits)) }

// Count returns the number of characters in s.
func Count(s string) (n int64) {
	for ; len(s) >= 4*word && (load(s)|load(s[word:])|load(s[2*word:])|load(s[3*word:]))&highBits == 0; s = s[4*word:] {
		n += 4 * word
	}
	for ; len(s) >= word; s = s[word:] {
		n += starts(load(s))
	}
	for i := range len(s) {
		n += int64(column.Bit(utf8.RuneStart(s[i])))
	}
	return n
}

// Offset returns the bytes in the first n characters of s, or in all of it if it has fewer.
func Offset(s string, n int64) int {
	if n >= int64(len(s)) {
		return len(s)
	}
	at := 0
	for ; n >= word && at+word <= len(s); at += word {
		n -= starts(load(s[at:]))
	}
	for ; at < len(s); at++ {
		if n -= int64(column.Bit(utf8.RuneStart(s[at]))); n < 0 {
			break
		}
	}
	return at
}

// After returns what follows the nth c in s, and whether there are so many. It beats a search for each
// when they are close together, as delimiters are.
func After(s string, c byte, n int64) (string, bool) {
	const lowBits = 0x7f * eachByte
	for ; n > 0 && len(s) >= word; s = s[word:] {
		w := load(s) ^ uint64(c)*eachByte
		for hits := ^(w&lowBits + lowBits | w) & highBits; hits != 0; hits &= hits - 1 { // the bytes that are zero
			if n--; n == 0 {
				return s[bits.TrailingZeros64(hits)/8+1:], true
			}
		}
	}
	for ; n > 0 && s != ""; s = s[1:] {
		n -= int64(column.Bit(s[0] == c))
	}
	return s, n == 0
}

// AppendLower appends s in lower case.
func AppendLower(dst []byte, s string) []byte { return recase(dst, s, 'A', unicode.LowerCase) }

// AppendUpper appends s in upper case.
func AppendUpper(dst []byte, s string) []byte { return recase(dst, s, 'a', unicode.UpperCase) }

// recase flips the 26 ASCII letters from first on. Adding 0x80-c to an ASCII byte sets its high bit if the byte
// is at least c and never carries, and that bit, two places down, is the one in which the cases differ.
func recase(dst []byte, s string, first byte, to int) []byte {
	fromFirst, pastLast := uint64(0x80-first)*eachByte, uint64(0x80-first-26)*eachByte
	for ; len(s) >= word && load(s)&highBits == 0; s = s[word:] {
		w := load(s)
		dst = binary.LittleEndian.AppendUint64(dst, w^(w+fromFirst)&^(w+pastLast)&highBits>>2)
	}
	for _, r := range s {
		if r < utf8.RuneSelf {
			dst = append(dst, byte(r)^byte(column.Bit(byte(r)-first < 26))<<5)
		} else {
			dst = utf8.AppendRune(dst, unicode.To(to, r))
		}
	}
	return dst
}
