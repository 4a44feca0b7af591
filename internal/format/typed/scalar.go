package typed

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/value"
)

// A Scalar says what the integers or bytes of a stored column stand for.
type Scalar struct {
	Type column.Type
	// Unit is that of a TIMESTAMP or an INTERVAL, or of a DATE that is not in days.
	Unit time.Duration
	// Zone is that of a TIMESTAMP that is stored as a clock shows it. Nil means UTC.
	Zone *time.Location
	// decimal marks the digits of a decimal with this scale, which may be too many for its Type to be DECIMAL.
	decimal bool
	scale   int
	uuid    bool
}

// The scalars that no one type describes.
var (
	UUID     = Scalar{Type: column.Text, uuid: true}
	Unsigned = Scalar{Type: column.Decimal(20, 0)} // 64 bits of it
)

// Decimal returns the scalar of a decimal, which is TEXT if DECIMAL cannot hold it.
func Decimal(precision, scale int) (Scalar, error) {
	const most = 1000
	if precision < 1 || precision > most || scale > most || scale < -most {
		return Scalar{}, Malformed("decimal of precision %d and scale %d", precision, scale)
	}
	s := Scalar{Type: column.Text, decimal: true, scale: scale}
	if scale >= 0 && max(precision, scale) <= column.MaxPrecision {
		s.Type = column.Decimal(max(precision, scale), scale)
	}
	return s, nil
}

// Timestamp returns the scalar of a time since 1970. One that is not in UTC is in the given zone.
func Timestamp(unit time.Duration, utc bool, zone *time.Location) Scalar {
	if utc {
		zone = nil
	}
	return Scalar{Type: column.Timestamp, Unit: unit, Zone: zone}
}

// OutOfRange is a word that no time or interval has.
const OutOfRange = math.MinInt64

// Integer is the types in which whole numbers are stored.
type Integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// SetInts sets the rows of v from the given one on.
func SetInts[T Integer](s *Scalar, v *column.Vector, at int, stored []T) {
	if s.Type.Storage() != column.Word {
		for i, x := range stored {
			wide := column.Widen(int64(x))
			if !s.decimal {
				wide.Hi = 0
			}
			s.SetWide(v, at+i, wide)
		}
		return
	}
	words := v.Words[at:][:len(stored)]
	for i, x := range stored {
		words[i] = int64(x)
	}
	s.Rescale(words)
}

// Rescale turns stored integers into the words of the type.
func (s *Scalar) Rescale(words []int64) {
	want := time.Microsecond
	if s.Type == column.Date {
		want = 24 * time.Hour
	}
	switch {
	case s.Unit > want:
		factor := int64(s.Unit / want)
		limit := math.MaxInt64 / factor
		for i, x := range words {
			if words[i] = x * factor; x > limit || x < -limit {
				words[i] = OutOfRange
			}
		}
	case s.Unit != 0 && s.Unit < want:
		for i, x := range words {
			words[i] = value.FloorDiv(x, int64(want/s.Unit))
		}
	}
	for i := 0; s.Zone != nil && i < len(words); i++ {
		if value.MinTimestamp <= words[i] && words[i] <= value.MaxTimestamp {
			words[i] = value.LocalToUTC(words[i], s.Zone)
		}
	}
}

// SetWide sets row i of v to a decimal's digits.
func (s *Scalar) SetWide(v *column.Vector, i int, digits column.Int128) {
	if s.Type.Storage() == column.Wide {
		v.Wides[i] = digits
		return
	}
	s.SetBytes(v, i, binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(digits.Hi)), digits.Lo))
}

// SetBytes sets row i of v, which may point into stored. A decimal's digits are in two's complement, highest byte first.
func (s *Scalar) SetBytes(v *column.Vector, i int, stored []byte) {
	switch {
	case s.uuid && len(stored) == 16:
		v.Texts[i] = v.Arena.Keep(fmt.Appendf(v.Arena.Room(36), "%x-%x-%x-%x-%x", stored[:4], stored[4:6], stored[6:8], stored[8:10], stored[10:]))
	case !s.decimal:
		v.Texts[i] = column.View(stored)
	case s.Type == column.Text:
		v.Texts[i] = decimalText(stored, s.scale)
	default:
		v.Wides[i] = wideOf(stored)
	}
}

// wideOf returns a number beyond any DECIMAL if the bytes are.
func wideOf(stored []byte) (x column.Int128) {
	if len(stored) > 0 {
		x = column.Widen(int64(int8(stored[0])) >> 7)
	}
	for _, b := range stored {
		if x.Hi>>55 != x.Hi>>63 {
			return column.Int128{Hi: math.MaxInt64}
		}
		x = column.Int128{Hi: x.Hi<<8 | int64(x.Lo>>56), Lo: x.Lo<<8 | uint64(b)}
	}
	return x
}

func decimalText(stored []byte, scale int) string {
	digits := new(big.Int).SetBytes(stored)
	if len(stored) > 0 && stored[0] >= 0x80 {
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(scale, -scale))), nil)
	if scale < 0 {
		return digits.Mul(digits, power).String()
	}
	return new(big.Rat).SetFrac(digits, power).FloatString(scale)
}

// Span returns the microseconds in a calendar interval, or OutOfRange if it has months, whose length varies.
func Span(months, days, micros int64) int64 {
	const mostDays = math.MaxInt64 / value.MicrosPerDay / 2
	if months != 0 || days > mostDays || days < -mostDays {
		return OutOfRange
	}
	return days*value.MicrosPerDay + micros
}

// SpanOfBytes is Span for the twelve bytes in which Parquet and Avro store months, days and milliseconds.
func SpanOfBytes(stored []byte) int64 {
	part := func(i int) int64 { return int64(binary.LittleEndian.Uint32(stored[4*i:])) }
	return Span(part(0), part(1), part(2)*1000)
}

// AppendMapKey appends row i of v as the key of a JSON object, and the colon after it.
func AppendMapKey(dst []byte, v *column.Vector, i int) []byte {
	switch {
	case v.IsNull(i):
		dst = append(dst, `"null"`...)
	case v.Type == column.Text:
		dst = value.AppendJSONString(dst, v.Texts[i])
	default:
		dst = value.AppendJSONString(dst, string(value.Append(nil, v, i)))
	}
	return append(dst, ':')
}

// HalfFloat reads a sign, five bits of exponent and ten of fraction.
func HalfFloat(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}
