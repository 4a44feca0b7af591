package cell

import (
	"math"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/value"
)

// lastDigits returns the word that ends at data[to], with its last n bytes turned from digits into their values and
// the others into zeros. It needs 8 <= to and 1 <= n <= 8.
func lastDigits(data string, to, n int) uint64 {
	return (Word(data, to-8) ^ '0'*ones) & sizes[(n-1)&7].mask
}

// sizes describes the numbers of one to eight bytes.
var sizes = func() (sizes [8]struct {
	mask uint64 // the last so many bytes of a word
	// least is, for each number of decimals, the least that the digits make if the first is no leading zero and no point.
	least [8]uint32
}) {
	for i := range sizes {
		sizes[i].mask = math.MaxUint64 << (56 - 8*i)
		for decimals := range sizes[i].least {
			digits := i + 1 - min(decimals, 1)
			if whole := digits - decimals; whole < 1 {
				sizes[i].least[decimals] = math.MaxUint32
			} else if whole > 1 {
				sizes[i].least[decimals] = uint32(math.Pow10(digits - 1))
			}
		}
	}
	return sizes
}()

// number returns the value of eight digits, by joining them into pairs, fours and then one.
func number(w uint64) uint64 {
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32
}

// fillInts takes numbers of up to eight digits.
func fillInts(data string, s strip, out []int64, missed []int32) (n int) {
	for row, c := 0, s.first; row < len(out); row, c = row+1, s.after(c) {
		if to, size := int(c.To), int(c.To-c.From); c.Form&s.usual != 0 && uint(size-1) < 8 && to >= 8 {
			w := lastDigits(data, to, size)
			if x := number(w); aboveNine(w) == 0 && uint32(x) >= sizes[size-1].least[0] {
				out[row] = int64(x)
				continue
			}
		}
		missed[n] = int32(row)
		n++
	}
	return n
}

// longInt reads a plain integer of any length.
func longInt(s string) (int64, bool) {
	if !plainStart(s) {
		return 0, false
	}
	return value.ParseInt(s)
}

// divisors holds the powers of ten, and then their negatives.
var divisors = [16]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, -1, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7}

// fillFloats takes numbers of up to eight bytes after the sign.
func fillFloats(data string, s strip, out []float64, missed []int32) (n int) {
	for row, c := 0, s.first; row < len(out); row, c = row+1, s.after(c) {
		if from, to := int(c.From), int(c.To); c.Form&s.usual != 0 && to > from && to >= 8 {
			minus := column.Bit(Byte(data, from) == '-')
			if size := to - from - minus; uint(size-1) < 8 {
				// Point is the lowest bit of the one byte that is no digit. The digits before it move up to take its place.
				w := lastDigits(data, to, size)
				point := aboveNine(w) >> 7
				w ^= point * ('.' ^ '0')
				before := max(point, 1) - 1
				if point&before|w&(point*0xff)|point>>56 == 0 {
					decimals := int(point * 0x0706050403020100 >> 56 & 7)
					if x := number(w + w&before*0xff); uint32(x) >= sizes[size-1].least[decimals] {
						out[row] = float64(int64(x)) / divisors[(decimals+8*minus)&15] // both are exact, so this rounds once
						continue
					}
				}
			}
		}
		missed[n] = int32(row)
		n++
	}
	return n
}

// longFloat reads a plain number of any length, unless it may be an integer too large for a BIGINT, which is inferred as text.
func longFloat(s string) (float64, bool) {
	if !plainStart(s) || len(s) >= len("9223372036854775807") && strings.IndexByte(s, '.') < 0 {
		return 0, false
	}
	return value.ParseFloat(s)
}
