package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/typed"
)

func init() {
	format.RegisterOutput(format.Output{Name: "parquet", Extensions: extensions, Binary: true, NewEncoder: newEncoder})
}

// A row group is held in memory until it has so many rows or bytes.
const (
	groupRows  = 1 << 20
	groupBytes = 64 << 20
)

// pageBytes is small beside a part, so that the cores which read the file share few pages.
const pageBytes = 64 << 10

type encoder struct {
	writer      *parquet.GenericWriter[any]
	out         typed.Outlet
	values      []parquet.Value
	arena       column.Arena
	rows, bytes int // in the group
}

// inOrder is a group whose fields are not sorted by name.
type inOrder struct {
	parquet.Group
	fields []parquet.Field
}

func (g inOrder) Fields() []parquet.Field { return g.fields }

func newEncoder(columns []column.Field) format.Encoder {
	root := inOrder{Group: parquet.Group{}}
	for i, name := range format.DistinctNames(columns) {
		root.Group[name] = parquet.Optional(nodeOf(columns[i].Type))
		root.fields = append(root.fields, parquet.Group{name: root.Group[name]}.Fields()...)
	}
	e := &encoder{}
	e.writer = parquet.NewGenericWriter[any](&e.out, parquet.NewSchema("schema", root), parquet.Compression(&parquet.Snappy),
		parquet.DictionaryMaxBytes(1<<20), parquet.DataPageVersion(1), parquet.PageBufferSize(pageBytes))
	return e
}

func nodeOf(t column.Type) parquet.Node {
	switch t.Kind {
	case column.KindBool:
		return parquet.Leaf(parquet.BooleanType)
	case column.KindInt:
		return parquet.Int(64)
	case column.KindFloat:
		return parquet.Leaf(parquet.DoubleType)
	case column.KindTimestamp:
		return parquet.Timestamp(parquet.Microsecond)
	case column.KindDate:
		return parquet.Date()
	case column.KindDecimal:
		return parquet.Decimal(int(t.Scale), int(t.Precision), parquet.FixedLenByteArrayType(16))
	case column.KindBytes:
		return parquet.Leaf(parquet.ByteArrayType)
	case column.KindJSON:
		return parquet.JSON()
	}
	// Parquet has no address, and its interval has neither a sign nor microseconds.
	return parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
}

func (e *encoder) Encode(dst []byte, cols []column.Vector, n int) []byte {
	for c, w := range e.writer.ColumnWriters() {
		e.arena.Reset()
		e.values = slices.Grow(e.values[:0], n)
		for i := range n {
			if cols[c].IsNull(i) {
				e.values = append(e.values, parquet.NullValue().Level(0, 0, c))
			} else {
				e.values = append(e.values, e.valueOf(&cols[c], i).Level(0, 1, c))
			}
		}
		_, err := w.WriteRowValues(e.values)
		typed.Must(err)
		e.bytes += 8 * n
	}
	if e.rows += n; e.rows >= groupRows || e.bytes >= groupBytes {
		typed.Must(e.writer.Flush())
		e.rows, e.bytes = 0, 0
	}
	return e.out.Drain(dst)
}

func (e *encoder) valueOf(v *column.Vector, i int) parquet.Value {
	switch v.Type.Kind {
	case column.KindBool:
		return parquet.BooleanValue(v.Words[i] != 0)
	case column.KindInt, column.KindTimestamp:
		return parquet.Int64Value(v.Words[i])
	case column.KindFloat:
		return parquet.DoubleValue(v.Floats()[i])
	case column.KindDate:
		return parquet.Int32Value(int32(v.Words[i]))
	case column.KindDecimal:
		digits := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(e.arena.Room(16), uint64(v.Wides[i].Hi)), v.Wides[i].Lo)
		return parquet.FixedLenByteArrayValue(column.ViewBytes(e.arena.Keep(digits)))
	}
	text := typed.TextOf(v, i, &e.arena)
	e.bytes += len(text)
	return parquet.ByteArrayValue(column.ViewBytes(text))
}

// Flush gives nothing: no reader can use a row before the footer is written, and small row groups are slow to read.
func (*encoder) Flush(dst []byte) []byte { return dst }

func (e *encoder) Close(dst []byte) []byte {
	typed.Must(e.writer.Close())
	return e.out.Drain(dst)
}
