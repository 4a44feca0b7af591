package value

import (
	"math"
	"strconv"
	"strings"
)

// ParseBool reads, in any letter case, 1, 0, or enough of true, false, yes, no, on or off to tell which it is.
func ParseBool(s string) (b, ok bool) {
	switch {
	case s == "" || s == "o" || s == "O":
		return false, false
	case s == "1" || abbreviates(s, "true") || abbreviates(s, "yes") || abbreviates(s, "on"):
		return true, true
	default:
		return false, s == "0" || abbreviates(s, "false") || abbreviates(s, "no") || abbreviates(s, "off")
	}
}

// ParseInt reads an optional sign and decimal digits. It fails if the number is not a BIGINT.
func ParseInt(s string) (int64, bool) {
	digits, sign := s, int64(1)
	if s != "" && s[0] < '0' {
		if s[0] == '-' {
			sign = -1
		} else if s[0] != '+' {
			return 0, false
		}
		digits = s[1:]
	}
	// Two loads, which may overlap, cover the digits. Shifting a word left puts zeros before its number.
	switch n := uint(len(digits)); {
	case n-4 <= 8-4:
		first, last := uint64(load32(digits)^0x30303030), uint64(load32(digits[n-4:])^0x30303030)
		w := first<<((8-n)*8%64) | last<<32
		return sign * int64(joinDigits(w)), allBelowTen(w)
	case n-1 <= 3-1:
		first, middle, last := uint64(digits[0]^'0'), uint64(digits[n/2]^'0'), uint64(digits[n-1]^'0')
		w := first<<((8-n)*8%64) | middle<<((8-n+n/2)*8%64) | last<<56
		return sign * int64(joinDigits(w)), allBelowTen(w)
	case n-9 <= 16-9:
		high, low := (load64(digits)^zeroDigits)<<((16-n)*8%64), load64(digits[n-8:])^zeroDigits
		return sign * int64(joinDigits(high)*1e8+joinDigits(low)), allBelowTen(high) && allBelowTen(low)
	default:
		return parseLongInt(digits, sign)
	}
}

func parseLongInt(digits string, sign int64) (int64, bool) {
	var x uint64
	for i := range len(digits) {
		if !isDigit(digits[i]) || x > math.MaxInt64/10 {
			return 0, false
		}
		x = x*10 + uint64(digits[i]-'0')
	}
	return sign * int64(x), digits != "" && (x <= math.MaxInt64 || x == -math.MinInt64 && sign < 0)
}

// exactDigits is how many decimal digits a float64 always tells apart.
const exactDigits = 15

// Each of these is exactly a float64.
var powersOfTen = [exactDigits + 1]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// ParseFloat reads a decimal number with an optional exponent, or NaN, Infinity or inf in any letter case.
// It fails if the number is too large for a DOUBLE.
func ParseFloat(s string) (float64, bool) {
	i, sign := 0, 1.0
	if s != "" && s[0] == '-' {
		i, sign = 1, -1
	}
	var mantissa int64
	start := i
	for ; i < len(s) && isDigit(s[i]); i++ {
		mantissa = mantissa*10 + int64(s[i]-'0')
	}
	whole, scale := i-start, 0
	if i < len(s) && s[i] == '.' {
		for i++; i < len(s) && isDigit(s[i]); i++ {
			mantissa = mantissa*10 + int64(s[i]-'0')
			scale++
		}
	}
	if digits := whole + scale; i == len(s) && digits > 0 && digits <= exactDigits {
		// Both operands are exact, so the quotient is rounded once.
		return sign * float64(mantissa) / powersOfTen[scale], true
	} else if (i < len(s) || digits == 0) && !spellsFloat(s) {
		return 0, false
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil
}

// spellsFloat keeps from strconv the Go syntax that it would accept, and the texts for which it would allocate an error.
func spellsFloat(s string) bool {
	c := cursor{rest: s}
	c.sign()
	if isLetter(c.peek()) {
		return strings.EqualFold(s, "nan") || strings.EqualFold(c.rest, "inf") || strings.EqualFold(c.rest, "infinity")
	}
	digits := len(c.digits())
	if c.skip('.') {
		digits += len(c.digits())
	}
	if c.skip('e') || c.skip('E') {
		c.sign()
		c.require(c.digits() != "")
	}
	return digits > 0 && c.done()
}

// AppendFloat appends the shortest text that reads back as f, with an exponent if f is below 1e-4 or from 1e15 up.
func AppendFloat(dst []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case 1e-4 <= size && size < 1e15 || size == 0:
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	default:
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	}
}
