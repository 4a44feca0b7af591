package decimal

import (
	"math"
	"strconv"

	"github.com/weir-dsms/weir/internal/column"
)

// A float64 holds these exactly, so the quotient of two is rounded once, and so correctly.
const (
	maxExactInteger = 1 << 53
	maxExactPower   = 22
)

// floatDigits is how many significant digits survive the trip from any decimal to a float64 and back.
const floatDigits = 15

// Float returns the DOUBLE nearest to x.
func Float(x column.Int128, scale int) float64 {
	if n, ok := x.Int64(); ok && -maxExactInteger <= n && n <= maxExactInteger && scale <= maxExactPower {
		return float64(n) / math.Pow10(scale)
	}
	var text [48]byte
	f, _ := strconv.ParseFloat(column.View(Append(text[:0], x, scale)), 64) // well formed and far within range
	return f
}

// FromFloat converts f as PostgreSQL does: to 15 significant digits, so that 0.1 is a tenth, and then to the scale.
// It fails for NaN and the infinities.
func FromFloat(f float64, scale int) (column.Int128, bool) {
	var text [32]byte
	return Parse(column.View(strconv.AppendFloat(text[:0], f, 'e', floatDigits-1, 64)), scale)
}
