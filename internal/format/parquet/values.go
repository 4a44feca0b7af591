package parquet

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format/typed"
	"github.com/weir-dsms/weir/internal/value"
)

var errFewValues = typed.Malformed("page: it has too few values")

// decodeValues reads those of the page whose levels have been read.
func (p *pages) decodeValues(code meta.Encoding, data []byte) (err error) {
	n := p.entries
	if p.leaf.definition > 0 {
		n = bytes.Count(p.definitions, []byte{p.leaf.definition})
	}
	if p.indexed = n > 0 && (code == meta.RLEDictionary || code == meta.PlainDictionary); !p.indexed { //nolint:staticcheck // files still have the old name
		return p.decode(p.leaf, parquet.LookupEncoding(code), data, n, &p.values)
	}
	if len(data) > 0 { // the width of an index comes first
		data = data[:1+len(runsOf(data[1:], int(data[0]), n))]
	}
	if err = take(&p.indexes, parquet.RLEDictionary.DecodeInt32, data, n); err != nil {
		return err
	}
	var most uint32
	for _, index := range p.indexes {
		most = max(most, uint32(index))
	}
	if int(most) >= p.dictionary.Len() {
		return typed.Malformed("page: an index is beyond its dictionary")
	}
	return nil
}

// scratch holds values as they are stored.
type scratch struct {
	int32s  []int32
	int64s  []int64
	int96s  []deprecated.Int96
	floats  []float32
	bytes   []byte
	offsets []uint32
	// invalidText is set for good by a TEXT that is not UTF-8.
	invalidText bool
}

// take sets *dst to the first n values that decode finds in data. Some encodings pad their last group.
func take[T any](dst *[]T, decode func([]T, []byte) ([]T, error), data []byte, n int) error {
	values, err := decode((*dst)[:0], data)
	if err != nil {
		return typed.Malformed("page: %v", err)
	}
	if len(values) < n {
		return errFewValues
	}
	*dst = values[:n]
	return nil
}

// decode makes v the n values in data. Its texts last until the next call.
func (s *scratch) decode(leaf *node, e encoding.Encoding, data []byte, n int, v *column.Vector) (err error) {
	if v.Reset(0); n <= 0 {
		return nil
	}
	switch {
	case claimsTooMany(e.Encoding(), data, n):
		return typed.Malformed("page: it has too many values")
	// The commonest types need no copy on the way.
	case leaf.physical == meta.Int64 && v.Type.Storage() == column.Word:
		err = take(&v.Words, e.DecodeInt64, data, n)
		leaf.scalar.Rescale(v.Words)
		return err
	case leaf.physical == meta.Double:
		floats := unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(v.Words))), cap(v.Words))
		err = take(&floats, e.DecodeDouble, data, n)
		v.Words = unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(floats))), cap(floats))[:len(floats)]
		return err
	}
	if err = s.unpack(leaf, e, data, n); err != nil {
		return err
	}
	switch v.Reset(n); leaf.physical {
	case meta.Boolean:
		for i := range v.Words {
			v.Words[i] = int64(s.bytes[i] & 1)
		}
	case meta.Int32:
		if leaf.unsigned {
			typed.SetInts(&leaf.scalar, v, 0, unsafe.Slice((*uint32)(unsafe.Pointer(&s.int32s[0])), n))
		} else {
			typed.SetInts(&leaf.scalar, v, 0, s.int32s)
		}
	case meta.Int64:
		typed.SetInts(&leaf.scalar, v, 0, s.int64s)
	case meta.Int96:
		for i, x := range s.int96s {
			const julian1970 = 2_440_588
			v.Words[i] = typed.Span(0, int64(int32(x[2]))-julian1970, value.FloorDiv(int64(x[1])<<32|int64(x[0]), 1000))
		}
	case meta.Float:
		for i, x := range s.floats {
			v.Floats()[i] = float64(x)
		}
	case meta.ByteArray:
		for i := range n {
			leaf.scalar.SetBytes(v, i, s.bytes[s.offsets[i]:s.offsets[i+1]])
		}
	default:
		for i := range n {
			leaf.setFixed(v, i, s.bytes[i*leaf.size:][:leaf.size])
		}
	}
	if v.Type == column.Text && !s.invalidText {
		s.invalidText = slices.ContainsFunc(v.Texts, func(text string) bool { return !utf8.ValidString(text) })
	}
	return nil
}

// unpack sets the slice for the leaf's type to n values. Each boolean gets a byte.
func (s *scratch) unpack(leaf *node, e encoding.Encoding, data []byte, n int) error {
	switch leaf.physical {
	case meta.Boolean:
		return s.unpackBooleans(e.Encoding(), data, n)
	case meta.Int32:
		if leaf.unsigned && e.Encoding() == meta.DeltaBinaryPacked {
			return take(&s.int32s, s.decodeWideDeltas, data, n)
		}
		return take(&s.int32s, e.DecodeInt32, data, n)
	case meta.Int64:
		return take(&s.int64s, e.DecodeInt64, data, n)
	case meta.Int96:
		return take(&s.int96s, e.DecodeInt96, data, n)
	case meta.Float:
		return take(&s.floats, e.DecodeFloat, data, n)
	case meta.ByteArray:
		return take(&s.offsets, func(offsets []uint32, data []byte) (_ []uint32, err error) {
			s.bytes, offsets, err = e.DecodeByteArray(s.bytes[:0], data, offsets)
			return offsets, err
		}, data, n+1)
	default:
		return take(&s.bytes, func(dst, data []byte) ([]byte, error) { return e.DecodeFixedLenByteArray(dst, data, leaf.size) }, data, n*leaf.size)
	}
}

// decodeWideDeltas takes the first values beyond 31 bits that DuckDB writes for unsigned columns.
func (s *scratch) decodeWideDeltas(dst []int32, data []byte) (_ []int32, err error) {
	s.int64s, err = parquet.DeltaBinaryPacked.DecodeInt64(s.int64s[:0], data)
	for _, x := range s.int64s {
		dst = append(dst, int32(x))
	}
	return dst, err
}

func (s *scratch) unpackBooleans(code meta.Encoding, data []byte, n int) (err error) {
	switch {
	case code == meta.RLE && len(data) >= 4:
		s.bytes, err = decodeLevels(s.bytes, data[4:], 1, n)
		return err
	case code != meta.Plain || len(data)*8 < n:
		return errFewValues
	}
	s.bytes = column.Sized(s.bytes, n)
	for i := range s.bytes {
		s.bytes[i] = data[i/8] >> (i % 8)
	}
	return nil
}

func (n *node) setFixed(v *column.Vector, i int, stored []byte) {
	switch v.Type {
	case column.Interval:
		v.Words[i] = typed.SpanOfBytes(stored)
	case column.Float:
		v.Floats()[i] = typed.HalfFloat(binary.LittleEndian.Uint16(stored))
	default:
		n.scalar.SetBytes(v, i, stored)
	}
}
