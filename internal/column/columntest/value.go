// Package columntest makes random columns for tests, and models them as plain values: nil for NULL, or an int64,
// float64, column.Int128 or string.
package columntest

import (
	"cmp"
	"fmt"
	"math/big"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
)

// Value returns row i of v. A text is copied.
func Value(v *column.Vector, i int) any {
	switch {
	case v.IsNull(i):
		return nil
	case v.Type == column.Float:
		return v.Floats()[i]
	case v.Type.Storage() == column.Word:
		return v.Words[i]
	case v.Type.Storage() == column.Wide:
		return v.Wides[i]
	}
	return strings.Clone(v.Texts[i])
}

// Append adds values to v.
func Append(v *column.Vector, values ...any) {
	for _, x := range values {
		i := v.Len()
		v.Resize(i + 1)
		switch x := x.(type) {
		case nil:
			v.SetNull(i)
		case int64:
			v.Words[i] = x
		case float64:
			v.Floats()[i] = x
		case column.Int128:
			v.Wides[i] = x
		default:
			v.Texts[i] = x.(string)
		}
	}
}

// Row returns row i of cols.
func Row(cols []column.Vector, i int) []any {
	row := make([]any, len(cols))
	for c := range cols {
		row[c] = Value(&cols[c], i)
	}
	return row
}

// Compare is SQL's order for two values of one type: NaN is above every number, and NULL above all.
func Compare(a, b any) int {
	if a == nil || b == nil {
		return column.Bit(a == nil) - column.Bit(b == nil)
	}
	switch a := a.(type) {
	case int64:
		return cmp.Compare(a, b.(int64))
	case float64:
		return cmp.Compare(-b.(float64), -a) // cmp puts NaN lowest
	case column.Int128:
		return Big(a).Cmp(Big(b.(column.Int128)))
	}
	return strings.Compare(a.(string), b.(string))
}

// Key returns a text that two rows share exactly when SQL groups them together.
func Key(row ...any) string {
	var key []byte
	for _, x := range row {
		switch x := x.(type) {
		case string:
			key = fmt.Appendf(key, "%d:%s ", len(x), x)
		case float64:
			key = fmt.Appendf(key, "%v ", x+0) // -0 + 0 is 0
		default:
			key = fmt.Appendf(key, "%v ", x)
		}
	}
	return string(key)
}

// Changes returns the time, diff, birth and values of each row of b, as a Key.
func Changes(b *column.Batch) []string {
	changes := make([]string, b.Len())
	for i := range changes {
		changes[i] = Key(b.Time[i], b.DiffAt(i), b.Births()[i]) + Key(Row(b.Cols, i)...)
	}
	return changes
}

// Big returns x as a big.Int.
func Big(x column.Int128) *big.Int {
	n := big.NewInt(x.Hi)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(x.Lo))
}
