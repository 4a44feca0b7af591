package typed

import (
	"math"
	"strconv"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/decimal"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/value"
)

// A rejecter is told of each value that makes its row unreadable.
type rejecter func(row int, text, reason string)

// check rejects the values that their type cannot hold, and makes them NULL. It takes the blanks out of JSON.
func check(v *column.Vector, reject rejecter) {
	fail := func(row int, text, reason string) {
		if !v.IsNull(row) {
			v.SetNull(row)
			reject(row, text, reason)
		}
	}
	within := func(least, most int64, reason string) {
		for row, x := range v.Words {
			if x < least || x > most {
				fail(row, strconv.FormatInt(x, 10), reason)
			}
		}
	}
	const years = "is not within the years 1 to 9999"
	switch v.Type.Kind {
	case column.KindTimestamp:
		within(value.MinTimestamp, value.MaxTimestamp, years)
	case column.KindDate:
		within(value.MinTimestamp/value.MicrosPerDay, value.MaxTimestamp/value.MicrosPerDay, years)
	case column.KindInterval:
		within(-math.MaxInt64, math.MaxInt64, "stands for an interval that has months or is too long")
	case column.KindDecimal:
		for row, x := range v.Wides {
			if !decimal.Fits(x, int(v.Type.Precision)) {
				fail(row, string(decimal.Append(nil, x, int(v.Type.Scale))), "is not a "+v.Type.String())
			}
		}
	case column.KindText:
		for row, s := range v.Texts {
			if !v.IsNull(row) && !cell.ValidUTF8(s) {
				fail(row, s, "is not valid UTF-8; read the column as BYTEA")
			}
		}
	case column.KindJSON:
		var parser value.Parser
		for row, s := range v.Texts {
			if !v.IsNull(row) && (!cell.ValidUTF8(s) || !parser.Set(v, row, s)) {
				fail(row, s, "is not valid JSON")
			}
		}
	}
}

// convert sets f.converted to the values of v, each read from its text form as if the file were CSV.
func (f *field) convert(v *column.Vector, reject rejecter) {
	out := &f.converted
	if out.Reset(v.Len()); v.HasNulls() {
		copy(out.NullMask(), v.Nulls)
	}
	if v.Type == column.Int && f.Type == column.Float {
		for row, x := range v.Words {
			out.Floats()[row] = float64(x)
		}
		return
	}
	for row := range v.Len() {
		var text string
		switch {
		case v.IsNull(row):
			continue
		case v.Type == column.Text && f.Type == column.Bytes:
			out.Texts[row] = v.Texts[row]
			continue
		case v.Type == column.Text || v.Type == column.Bytes: // some writers do not mark their texts as such
			text = v.Texts[row]
		case f.Type == column.JSON:
			text = out.Arena.Keep(value.AppendJSON(out.Arena.Room(0), v, row))
		default:
			text = out.Arena.Keep(value.Append(out.Arena.Room(0), v, row))
		}
		if reason := f.Set(out, row, text); reason != "" {
			reject(row, text, reason)
		}
	}
}
