package native

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/decimal"
	"github.com/weir-dsms/weir/internal/value"
)

// codecOf returns what is possible between a Go type, which is no pointer, and an SQL type.
func codecOf(t reflect.Type, of column.Type) codec {
	natural, _ := TypeOf(t)
	switch {
	case t.Kind() == reflect.Pointer:
	case natural == column.Text:
		return codec{loadString, storeString}
	case natural == column.Int && of == column.Int, natural == column.Interval && of == column.Interval:
		return wordCodec(t)
	case natural == column.Int && of == column.Float:
		return codec{store: wholeNumbers(wordCodec(t).store)}
	case natural == column.Float && of.Numeric() && t.Kind() == reflect.Float32:
		return floatCodec[float32](of)
	case natural == column.Float && of.Numeric():
		return floatCodec[float64](of)
	case natural == column.Timestamp && of == column.Date:
		return codec{loadDate, storeDate}
	case natural == column.Bytes && of == column.JSON:
		return codec{loadBytes, storeBytes}
	case natural != of:
	case of == column.Bool:
		return integers[uint8]()
	case of == column.Timestamp:
		return codec{loadTime, storeTime}
	case of == column.Bytes || of == column.JSON:
		return codec{loadBytes, storeBytes}
	case t == addrType:
		return codec{loadAddr, storeAddr}
	case t == prefixType:
		return codec{loadPrefix, storePrefix}
	}
	return codec{}
}

func wordCodec(t reflect.Type) codec {
	if t == durationType {
		return codec{loadDuration, storeDuration}
	}
	signed := map[uintptr]func() codec{1: integers[int8], 2: integers[int16], 4: integers[int32], 8: integers[int64]}
	unsigned := map[uintptr]func() codec{1: integers[uint8], 2: integers[uint16], 4: integers[uint32], 8: integers[uint64]}
	if reflect.Zero(t).CanInt() {
		return signed[t.Size()]()
	}
	return unsigned[t.Size()]()
}

func integers[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64]() codec {
	return codec{
		load: func(v *column.Vector, i int, p unsafe.Pointer) error {
			x := *(*T)(p)
			if v.Words[i] = int64(x); x > 0 && int64(x) < 0 {
				return fmt.Errorf("%d is too large for a BIGINT", x)
			}
			return nil
		},
		store: func(p unsafe.Pointer, v *column.Vector, i int) error {
			x := T(v.Words[i])
			if *(*T)(p) = x; int64(x) != v.Words[i] || (x < 0) != (v.Words[i] < 0) {
				return fmt.Errorf("%d does not fit a Go %T", v.Words[i], x)
			}
			return nil
		},
	}
}

// wholeNumbers stores DOUBLEs as integers, since on a live input every inferred number is a DOUBLE.
func wholeNumbers(store Storer) Storer {
	return func(p unsafe.Pointer, v *column.Vector, i int) error {
		x := v.Floats()[i]
		if x != math.Trunc(x) || math.Abs(x) >= 1<<63 {
			return fmt.Errorf("%v does not fit a Go integer; use float64, or round it in the query", x)
		}
		return store(p, &column.Vector{Words: []int64{int64(x)}}, 0)
	}
}

func floatCodec[T float32 | float64](of column.Type) codec {
	switch of {
	case column.Float:
		return codec{
			func(v *column.Vector, i int, p unsafe.Pointer) error { v.Floats()[i] = float64(*(*T)(p)); return nil },
			func(p unsafe.Pointer, v *column.Vector, i int) error { *(*T)(p) = T(v.Floats()[i]); return nil },
		}
	case column.Int:
		return codec{store: func(p unsafe.Pointer, v *column.Vector, i int) error { *(*T)(p) = T(v.Words[i]); return nil }}
	}
	return codec{
		func(v *column.Vector, i int, p unsafe.Pointer) error {
			x, ok := decimal.FromFloat(float64(*(*T)(p)), int(of.Scale))
			if v.Wides[i] = x; !ok || !decimal.Fits(x, int(of.Precision)) {
				return fmt.Errorf("%v does not fit a %s", *(*T)(p), of)
			}
			return nil
		},
		func(p unsafe.Pointer, v *column.Vector, i int) error {
			*(*T)(p) = T(decimal.Float(v.Wides[i], int(of.Scale)))
			return nil
		},
	}
}

// loadString reads a value of any type from its text form.
func loadString(v *column.Vector, i int, p unsafe.Pointer) error {
	s := *(*string)(p)
	switch {
	case !utf8.ValidString(s):
		return fmt.Errorf("%.80q is not UTF-8; use BYTEA and []byte, or strings.ToValidUTF8", s)
	case v.Type == column.Text:
		v.Texts[i] = s
	case !new(value.Parser).Set(v, i, s):
		return fmt.Errorf("%.80q is not a valid %s", s, v.Type)
	}
	return nil
}

func storeString(p unsafe.Pointer, v *column.Vector, i int) error {
	if v.Type == column.Text {
		*(*string)(p) = strings.Clone(v.Texts[i])
	} else {
		*(*string)(p) = string(value.Append(nil, v, i))
	}
	return nil
}

func loadBytes(v *column.Vector, i int, p unsafe.Pointer) error {
	switch b := *(*[]byte)(p); {
	case b == nil:
		v.SetNull(i)
	case v.Type == column.JSON:
		text := v.Arena.Copy(column.View(b))
		return loadString(v, i, unsafe.Pointer(&text))
	default:
		v.Texts[i] = v.Arena.Copy(column.View(b))
	}
	return nil
}

func storeBytes(p unsafe.Pointer, v *column.Vector, i int) error {
	*(*[]byte)(p) = append([]byte{}, v.Texts[i]...)
	return nil
}

func checkYear(t *time.Time) error {
	if s := t.Unix(); s < value.MinTimestamp/value.MicrosPerSecond || s > value.MaxTimestamp/value.MicrosPerSecond {
		return fmt.Errorf("the year %d is out of range", t.Year())
	}
	return nil
}

func loadTime(v *column.Vector, i int, p unsafe.Pointer) error {
	v.Words[i] = (*time.Time)(p).UnixMicro()
	return checkYear((*time.Time)(p))
}

func storeTime(p unsafe.Pointer, v *column.Vector, i int) error {
	*(*time.Time)(p) = time.UnixMicro(v.Words[i]).UTC()
	return nil
}

// loadDate takes the day that the time has in its own zone.
func loadDate(v *column.Vector, i int, p unsafe.Pointer) error {
	year, month, day := (*time.Time)(p).Date()
	v.Words[i] = value.Days(year, int(month), day)
	return checkYear((*time.Time)(p))
}

func storeDate(p unsafe.Pointer, v *column.Vector, i int) error {
	*(*time.Time)(p) = time.UnixMicro(v.Words[i] * value.MicrosPerDay).UTC()
	return nil
}

func loadDuration(v *column.Vector, i int, p unsafe.Pointer) error {
	v.Words[i] = (*time.Duration)(p).Microseconds()
	return nil
}

func storeDuration(p unsafe.Pointer, v *column.Vector, i int) error {
	d := time.Duration(v.Words[i]) * time.Microsecond
	if *(*time.Duration)(p) = d; d.Microseconds() != v.Words[i] {
		return fmt.Errorf("%s does not fit a time.Duration", value.Append(nil, v, i))
	}
	return nil
}

func loadAddr(v *column.Vector, i int, p unsafe.Pointer) error {
	prefix := netip.PrefixFrom(*(*netip.Addr)(p), (*netip.Addr)(p).BitLen())
	return loadPrefix(v, i, unsafe.Pointer(&prefix))
}

func storeAddr(p unsafe.Pointer, v *column.Vector, i int) error {
	prefix := value.Inet(v.Texts[i])
	if *(*netip.Addr)(p) = prefix.Addr(); !prefix.IsSingleIP() {
		return fmt.Errorf("%s is a network, and no single address; use netip.Prefix", prefix)
	}
	return nil
}

func loadPrefix(v *column.Vector, i int, p unsafe.Pointer) error {
	if !(*netip.Prefix)(p).IsValid() {
		return errors.New("the address is not valid; for NULL, use a nil pointer")
	}
	var room [20]byte
	v.Texts[i] = v.Arena.Copy(column.View(value.AppendInet(room[:0], *(*netip.Prefix)(p))))
	return nil
}

func storePrefix(p unsafe.Pointer, v *column.Vector, i int) error {
	*(*netip.Prefix)(p) = value.Inet(v.Texts[i])
	return nil
}
