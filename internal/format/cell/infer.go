package cell

import (
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/value"
)

// Number returns the shape of a number, or that of a text if s is none or would lose something as one:
// a plus sign, leading zeros, or digits beyond a BIGINT's. Large is set for those too.
func Number(s string) format.Shape {
	const exact = 1 << 53
	digits := strings.TrimPrefix(s, "-")
	if digits == "" || s[0] == '+' || isDigit(digits[0]) && !plainStart(s) {
		return format.Shape{Type: column.Text}
	}
	if strings.TrimLeft(digits, "0123456789") == "" {
		x, ok := value.ParseInt(s)
		if !ok {
			return format.Shape{Type: column.Text, Large: true}
		}
		return format.Shape{Type: column.Int, Large: x > exact || x < -exact}
	}
	if _, ok := value.ParseFloat(s); ok {
		return format.Shape{Type: column.Float}
	}
	return format.Shape{Type: column.Text}
}

// Time returns DATE or TIMESTAMP if s is one, and otherwise TEXT.
func Time(s string, p *value.Parser) column.Type {
	if _, ok := plainDate(s); ok {
		return column.Date
	}
	if _, ok := plainTimestamp(s, p); ok {
		return column.Timestamp
	}
	return looseTime(s, p)
}

// Widens reports whether a value of the given shape would widen the column's inferred type.
func (c *Column) Widens(shape *format.Shape) bool {
	wide := format.Shape{Type: c.Type, Vacant: c.Vacant}
	wide.Widen(shape)
	return wide.Type != c.Type || wide.Vacant != c.Vacant
}

const dateLen = len("2006-01-02")

// plainDate leaves out short dates such as 2026.1.2, which may as well be versions, and spares timestamps a second parse.
func plainDate(s string) (int64, bool) {
	if len(s) < dateLen || len(s) > len("September 30, 2026") {
		return 0, false
	}
	return value.ParseDate(s)
}

func plainTimestamp(s string, p *value.Parser) (int64, bool) {
	if len(s) < dateLen {
		return 0, false
	}
	return p.Timestamp(s)
}

// plainStart reports whether s starts as a plain number does: with a digit that is no leading zero, perhaps after a minus.
func plainStart(s string) bool {
	s = strings.TrimPrefix(s, "-")
	return s != "" && isDigit(s[0]) && (s[0] != '0' || len(s) == 1 || !isDigit(s[1]))
}

func isDigit(b byte) bool { return b-'0' <= 9 }
