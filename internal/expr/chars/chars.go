// Package chars counts, finds and recases the characters of valid UTF-8, eight bytes at a time where it can.
package chars

import (
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
)

const (
	word     = 8
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

func load(s string) uint64 { return binary.LittleEndian.Uint64(column.ViewBytes(s)) }

// loadAt checks no bounds. The loops that use it step past the end and read the last word again instead, because a
// branch on the length of each text would be mispredicted.
func loadAt(s string, at int) uint64 {
	return binary.LittleEndian.Uint64((*[word]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), at))[:])
}

// starts counts the bytes of w that begin a character: all but those of the form 10xxxxxx.
func starts(w uint64) int64 { return int64(word - bits.OnesCount64(w&^(w<<1)&highBits)) }

// Count returns the number of characters in s.
func Count(s string) (n int64) {
	if len(s) >= word {
		var all uint64
		for at, last := 0, len(s)-word; at < len(s); at += 4 * word {
			all |= loadAt(s, min(at, last)) | loadAt(s, min(at+word, last)) | loadAt(s, min(at+2*word, last)) | loadAt(s, min(at+3*word, last))
		}
		if all&highBits == 0 {
			return int64(len(s))
		}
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

// Field returns what is between the delimiters n-1 and n in s, for n from 1. It beats a search for each delimiter
// when they are close together.
func Field(s string, delimiter byte, n int64) string {
	from := 0
	for at := 0; at < len(s); at += 64 {
		found := places(s[at:], delimiter)
		for ; found != 0 && n > 1; found, n = found&(found-1), n-1 {
			from = at + bits.TrailingZeros64(found) + 1
		}
		if found != 0 {
			return s[from : at+bits.TrailingZeros64(found)]
		}
	}
	if n > 1 {
		return ""
	}
	return s[from:]
}

func placesByWord(s string, c byte) (found uint64) {
	const lowBits, gather = 0x7f * eachByte, 0x0002040810204081 // the product has the high bits in its top byte
	at := 0
	for ; at+word <= min(len(s), 64); at += word {
		w := load(s[at:]) ^ uint64(c)*eachByte
		found |= ^(w&lowBits + lowBits | w) & highBits * gather >> 56 << at
	}
	for ; at < min(len(s), 64); at++ {
		found |= uint64(column.Bit(s[at] == c)) << at
	}
	return found
}

// AppendLower appends s in lower case.
func AppendLower(dst []byte, s string) []byte { return recase(dst, s, 'A', unicode.LowerCase) }

// AppendUpper appends s in upper case.
func AppendUpper(dst []byte, s string) []byte { return recase(dst, s, 'a', unicode.UpperCase) }

// recase flips the 26 ASCII letters from first on. Adding 0x80-c to an ASCII byte sets its high bit if the byte
// is at least c and never carries, and that bit, two places down, is the one in which the cases differ.
func recase(dst []byte, s string, first byte, to int) []byte {
	fromFirst, pastLast := uint64(0x80-first)*eachByte, uint64(0x80-first-26)*eachByte
	flip := func(dst []byte, w uint64) []byte {
		return binary.LittleEndian.AppendUint64(dst, w^(w+fromFirst)&^(w+pastLast)&highBits>>2)
	}
	for ; len(s) > column.ShortText && load(s)&highBits == 0; s = s[word:] {
		dst = flip(dst, load(s))
	}
	if len(s) <= column.ShortText {
		if low, high := column.PackShort(s); (low|high)&highBits == 0 {
			return flip(flip(dst, low), high)[:len(dst)+len(s)]
		}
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
