// Package value holds the text form of every type, in both directions. Casts, formats and protocols all come here,
// so a value reads and prints alike everywhere. The forms are PostgreSQL's.
//
// Nothing here allocates for a good value. The Parse functions take the value alone, without blanks around it.
package value

import (
	"encoding/hex"
	"math"
	"strconv"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/decimal"
)

// A Parser reads values from text, remembering enough of the last timestamp to read its neighbours quickly.
// The zero value is ready to use. It serves one goroutine.
type Parser struct {
	// Zone is the zone of times that name none. Nil means UTC.
	Zone *time.Location

	iso, access minuteCache
	steady      steadyDay
}

// Set parses s as v.Type into row i, as a cast from text does, and reports whether it could. It leaves v.Nulls alone.
//
// A TEXT is s itself, which the caller knows to be UTF-8; the bytes of other types go in v.Arena.
// Blanks around s count only in a TEXT or BYTEA.
func (p *Parser) Set(v *column.Vector, i int, s string) (ok bool) {
	switch v.Type.Kind {
	case column.KindText:
		v.Texts[i], ok = s, true
	case column.KindBytes:
		v.Texts[i], ok = parseBytes(&v.Arena, s)
	case column.KindInet:
		v.Texts[i], ok = parseInet(&v.Arena, trimBlanks(s))
	case column.KindJSON:
		v.Texts[i], ok = parseJSON(&v.Arena, s)
	case column.KindDecimal:
		v.Wides[i], ok = decimal.Parse(trimBlanks(s), int(v.Type.Scale))
		ok = ok && decimal.Fits(v.Wides[i], int(v.Type.Precision))
	default:
		v.Words[i], ok = p.word(v.Type.Kind, trimBlanks(s))
	}
	return ok
}

func (p *Parser) word(kind column.Kind, s string) (int64, bool) {
	switch kind {
	case column.KindBool:
		b, ok := ParseBool(s)
		return int64(column.Bit(b)), ok
	case column.KindInt:
		return ParseInt(s)
	case column.KindFloat:
		f, ok := ParseFloat(s)
		return int64(math.Float64bits(f)), ok
	case column.KindTimestamp:
		return p.Timestamp(s)
	case column.KindDate:
		if days, ok := ParseDate(s); ok {
			return days, true
		}
		m, ok := parseMoment(s) // a cast drops the time of day
		return m.days, ok
	case column.KindInterval:
		months, micros, ok := ParseInterval(s)
		return micros, ok && months == 0
	default:
		return 0, false
	}
}

// Append appends the text form of row i, which is not NULL.
func Append(dst []byte, v *column.Vector, i int) []byte {
	switch v.Type.Kind {
	case column.KindBool:
		return strconv.AppendBool(dst, v.Words[i] != 0)
	case column.KindInt:
		return strconv.AppendInt(dst, v.Words[i], 10)
	case column.KindFloat:
		return AppendFloat(dst, v.Floats()[i])
	case column.KindTimestamp:
		return AppendTimestamp(dst, v.Words[i])
	case column.KindDate:
		return AppendDate(dst, v.Words[i])
	case column.KindInterval:
		return AppendInterval(dst, v.Words[i])
	case column.KindDecimal:
		return decimal.Append(dst, v.Wides[i], int(v.Type.Scale))
	case column.KindText, column.KindJSON:
		return append(dst, v.Texts[i]...)
	case column.KindBytes:
		return hex.AppendEncode(append(dst, hexPrefix...), column.ViewBytes(v.Texts[i]))
	case column.KindInet:
		return appendInetText(dst, Inet(v.Texts[i]))
	default:
		return dst
	}
}
