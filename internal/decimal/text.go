package decimal

import (
	"strconv"

	"github.com/weir-dsms/weir/internal/column"
)

// wordDigits is how many digits always fit an int64.
const wordDigits = 18

// maxExponent is where an exponent stops growing. It is beyond the length of any text, so no digits can offset it.
const maxExponent = 1 << 40

// Parse reads a number such as -12.5 or .3e4 at the given scale, rounding halves away from zero.
func Parse(s string, scale int) (column.Int128, bool) {
	negative, s := cutSign(s)
	whole, s := cutDigits(s)
	var fraction string
	if s != "" && s[0] == '.' {
		fraction, s = cutDigits(s[1:])
	}
	exponent, ok := parseExponent(s)
	digits := len(whole) + len(fraction)
	if !ok || digits == 0 {
		return column.Int128{}, false
	}

	// The result is the first digits, as many as lie before the point once the scale has moved it.
	wanted := int64(len(whole)+scale) + exponent
	if wanted < 0 {
		return column.Int128{}, true
	}
	kept := int(min(wanted, int64(digits)))
	roundUp := false
	if kept < len(whole) {
		whole, fraction, roundUp = whole[:kept], "", whole[kept] >= '5'
	} else if n := kept - len(whole); n < len(fraction) {
		fraction, roundUp = fraction[:n], fraction[n] >= '5'
	}
	if wanted <= wordDigits {
		n := shiftIn(shiftIn(0, whole), fraction)*int64(powersOfTen[int(wanted)-kept].Lo) + int64(column.Bit(roundUp))
		return negatedIf(negative, column.Widen(n)), true
	}
	x, wholeFits := shiftInWide(column.Int128{}, whole)
	x, fractionFits := shiftInWide(x, fraction)
	x, zerosFit := Rescale(x, 0, int(min(wanted-int64(kept), column.MaxPrecision+1)))
	x, carryFits := Add(x, column.Widen(int64(column.Bit(roundUp))))
	return negatedIf(negative, x), wholeFits && fractionFits && zerosFit && carryFits
}

// parseExponent reads all that follows a number's digits.
func parseExponent(s string) (exponent int64, ok bool) {
	if s == "" {
		return 0, true
	}
	negative, unsigned := cutSign(s[1:])
	digits, rest := cutDigits(unsigned)
	for i := range len(digits) {
		exponent = min(exponent*10+int64(digits[i]-'0'), maxExponent)
	}
	if negative {
		exponent = -exponent
	}
	return exponent, (s[0] == 'e' || s[0] == 'E') && digits != "" && rest == ""
}

func cutSign(s string) (negative bool, rest string) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[0] == '-', s[1:]
	}
	return false, s
}

func cutDigits(s string) (digits, rest string) {
	n := 0
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return s[:n], s[n:]
}

// shiftIn returns n with the digits written after it.
func shiftIn(n int64, digits string) int64 {
	for i := range len(digits) {
		n = n*10 + int64(digits[i]-'0')
	}
	return n
}

func shiftInWide(x column.Int128, digits string) (column.Int128, bool) {
	for digits != "" {
		n := min(len(digits), wordDigits)
		if !Fits(x, column.MaxPrecision-n) {
			return x, false
		}
		x = x.Times(int64(powersOfTen[n].Lo)).Add(column.Widen(shiftIn(0, digits[:n])))
		digits = digits[n:]
	}
	return x, true
}

// Append appends x with exactly scale digits after the point, and at least one before it.
func Append(dst []byte, x column.Int128, scale int) []byte {
	if x.Hi < 0 {
		dst = append(dst, '-')
	}
	var buffer [column.MaxPrecision + 1]byte
	digits := appendMagnitude(buffer[:0], magnitude(x))
	whole := max(len(digits)-scale, 0)
	if whole == 0 {
		dst = append(dst, '0')
	}
	dst = append(dst, digits[:whole]...)
	if scale <= 0 {
		return dst
	}
	return appendPadded(append(dst, '.'), digits[whole:], scale)
}

func appendMagnitude(dst []byte, x column.Int128) []byte {
	if x.Hi == 0 {
		return strconv.AppendUint(dst, x.Lo, 10)
	}
	// A magnitude is at most 2^127, so what is above its last 19 digits fits a word.
	const lowDigits = 19
	high, low := divide(x, powersOfTen[lowDigits])
	var buffer [lowDigits]byte
	return appendPadded(strconv.AppendUint(dst, high.Lo, 10), strconv.AppendUint(buffer[:0], low.Lo, 10), lowDigits)
}

func appendPadded(dst, digits []byte, width int) []byte {
	for range width - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}
