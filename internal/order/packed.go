package order

import (
	"encoding/binary"
	"math"

	"github.com/weir-dsms/weir/internal/column"
)

// Pack appends row i of v to dst, as bytes whose order is the key's. No packed value is a prefix of another of its
// type, so values packed one after another sort as a row does.
//
//	0 or 2 for a NULL | 1, then a big-endian number with its sign flipped | 1, then a text with 0 as 0 255, then 0 0
func Pack(dst []byte, v *column.Vector, i int, key Key) []byte {
	if v.IsNull(i) {
		return append(dst, byte(2*column.Bit(!key.NullsFirst)))
	}
	dst = append(dst, 1)
	start := len(dst)
	switch {
	case v.Type.Kind == column.KindFloat:
		dst = packWord(dst, column.FloatRank(v.Floats()[i]))
	case v.Type.Storage() == column.Word:
		dst = packWord(dst, v.Words[i])
	case v.Type.Storage() == column.Wide:
		dst = binary.BigEndian.AppendUint64(packWord(dst, v.Wides[i].Hi), v.Wides[i].Lo)
	default:
		for _, c := range column.ViewBytes(v.Texts[i]) {
			if dst = append(dst, c); c == 0 {
				dst = append(dst, 0xff)
			}
		}
		dst = append(dst, 0, 0)
	}
	if key.Descending {
		for j := start; j < len(dst); j++ {
			dst[j] = ^dst[j]
		}
	}
	return dst
}

func packWord(dst []byte, w int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(w^math.MinInt64))
}

// UnpackWord returns the word that starts packed, which is not NULL and ascends.
func UnpackWord(packed string) int64 {
	return int64(binary.BigEndian.Uint64(column.ViewBytes(packed[1:]))) ^ math.MinInt64
}

// Unpack sets row i of v to packed, which is one value that ascends. The row must not be NULL yet.
func Unpack(v *column.Vector, i int, packed string) {
	switch {
	case packed[0] != 1:
		v.SetNull(i)
	case v.Type.Kind == column.KindFloat:
		v.Floats()[i] = column.FloatOfRank(UnpackWord(packed))
	case v.Type.Storage() == column.Word:
		v.Words[i] = UnpackWord(packed)
	case v.Type.Storage() == column.Wide:
		v.Wides[i] = column.Int128{Hi: UnpackWord(packed), Lo: binary.BigEndian.Uint64(column.ViewBytes(packed[9:]))}
	default:
		text := v.Arena.Room(len(packed))
		for j := 1; j < len(packed)-2; j += 1 + column.Bit(packed[j] == 0) {
			text = append(text, packed[j])
		}
		v.Texts[i] = v.Arena.Keep(text)
	}
}
