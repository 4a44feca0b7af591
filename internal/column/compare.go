package column

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// FloatRank maps a DOUBLE to an integer with SQL's order and equality: -0 equals 0, and NaN equals itself
// and is above every number.
func FloatRank(f float64) int64 {
	if f != f {
		return math.MaxInt64
	}
	b := int64(math.Float64bits(f + 0))
	return b ^ int64(uint64(b>>63)>>1)
}

// FloatOfRank inverts FloatRank.
func FloatOfRank(r int64) float64 {
	return math.Float64frombits(uint64(r ^ int64(uint64(r>>63)>>1)))
}

// Compare orders row i of a against row j of b, which has the same type. NULL equals NULL and is above all values.
func Compare(a *Vector, i int, b *Vector, j int) int {
	if an, bn := a.IsNull(i), b.IsNull(j); an || bn {
		return Bit(an) - Bit(bn)
	}
	switch a.Type.Storage() {
	case Wide:
		return a.Wides[i].Compare(b.Wides[j])
	case Varying:
		return strings.Compare(a.Texts[i], b.Texts[j])
	}
	if a.Type.Kind == KindFloat {
		return cmp.Compare(FloatRank(a.Floats()[i]), FloatRank(b.Floats()[j]))
	}
	return cmp.Compare(a.Words[i], b.Words[j])
}

// Uniform reports whether it is plain to see that all the rows of cols are equal, as they are with one hot key or none.
func Uniform(cols []Vector) bool {
	for c := range cols {
		v := &cols[c]
		if v.HasNulls() || len(v.Wides) > 0 ||
			slices.ContainsFunc(v.Words, func(w int64) bool { return w != v.Words[0] }) ||
			slices.ContainsFunc(v.Texts, func(s string) bool { return !SameView(s, v.Texts[0]) }) {
			return false
		}
	}
	return true
}
