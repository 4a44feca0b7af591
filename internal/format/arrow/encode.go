package arrow

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/typed"
)

func init() {
	format.RegisterOutput(format.Output{Name: "arrow", Extensions: []string{".arrow", ".feather"}, Binary: true, NewEncoder: newFileEncoder})
	format.RegisterOutput(format.Output{Name: "arrows", Extensions: []string{".arrows"}, Binary: true, NewEncoder: newStreamEncoder})
}

// A batch is written once it has so many rows or bytes.
const (
	batchRows  = 64 << 10
	batchBytes = 16 << 20
)

type encoder struct {
	writer interface {
		Write(arrow.RecordBatch) error
		Close() error
	}
	out         typed.Outlet
	builder     *array.RecordBuilder
	arena       column.Arena
	rows, bytes int // in the builder
}

func newEncoder(columns []column.Field) *encoder {
	fields := make([]arrow.Field, len(columns))
	for i, name := range format.DistinctNames(columns) {
		if fields[i] = (arrow.Field{Name: name, Type: typeOf(columns[i].Type), Nullable: true}); columns[i].Type == column.JSON {
			fields[i].Metadata = arrow.NewMetadata([]string{extensionKey, ipc.ExtensionMetadataKeyName}, []string{jsonExtension, ""})
		}
	}
	return &encoder{builder: array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))}
}

func newStreamEncoder(columns []column.Field) format.Encoder {
	e := newEncoder(columns)
	e.writer = ipc.NewWriter(&e.out, ipc.WithSchema(e.builder.Schema()))
	return e
}

func newFileEncoder(columns []column.Field) format.Encoder {
	e := newEncoder(columns)
	writer, err := ipc.NewFileWriter(&e.out, ipc.WithSchema(e.builder.Schema()))
	typed.Must(err)
	e.writer = writer
	return e
}

func typeOf(t column.Type) arrow.DataType {
	switch t.Kind {
	case column.KindBool:
		return arrow.FixedWidthTypes.Boolean
	case column.KindInt:
		return arrow.PrimitiveTypes.Int64
	case column.KindFloat:
		return arrow.PrimitiveTypes.Float64
	case column.KindTimestamp:
		return arrow.FixedWidthTypes.Timestamp_us
	case column.KindDate:
		return arrow.FixedWidthTypes.Date32
	case column.KindInterval:
		return arrow.FixedWidthTypes.Duration_us
	case column.KindDecimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case column.KindBytes:
		return arrow.BinaryTypes.Binary
	}
	return arrow.BinaryTypes.String
}

// Encode goes a row at a time, so that no batch has more text than its 32-bit offsets can reach.
func (e *encoder) Encode(dst []byte, cols []column.Vector, n int) []byte {
	for i := range n {
		for c, b := range e.builder.Fields() {
			e.add(b, &cols[c], i)
		}
		if e.rows, e.bytes = e.rows+1, e.bytes+8*len(cols); e.rows >= batchRows || e.bytes >= batchBytes {
			dst = e.Flush(dst)
		}
	}
	e.arena.Reset()
	return dst
}

func (e *encoder) add(b array.Builder, v *column.Vector, i int) {
	if v.IsNull(i) {
		b.AppendNull()
		return
	}
	switch b := b.(type) {
	case *array.BooleanBuilder:
		b.Append(v.Words[i] != 0)
	case *array.Int64Builder:
		b.Append(v.Words[i])
	case *array.Float64Builder:
		b.Append(v.Floats()[i])
	case *array.TimestampBuilder:
		b.Append(arrow.Timestamp(v.Words[i]))
	case *array.Date32Builder:
		b.Append(arrow.Date32(v.Words[i]))
	case *array.DurationBuilder:
		b.Append(arrow.Duration(v.Words[i]))
	case *array.Decimal128Builder:
		b.Append(decimal128.New(v.Wides[i].Hi, v.Wides[i].Lo))
	case interface{ AppendString(string) }:
		text := typed.TextOf(v, i, &e.arena)
		b.AppendString(text)
		e.bytes += len(text)
	}
}

func (e *encoder) Flush(dst []byte) []byte {
	if e.rows > 0 {
		batch := e.builder.NewRecordBatch()
		typed.Must(e.writer.Write(batch))
		batch.Release()
		e.rows, e.bytes = 0, 0
	}
	return e.out.Drain(dst)
}

func (e *encoder) Close(dst []byte) []byte {
	dst = e.Flush(dst)
	typed.Must(e.writer.Close())
	return e.out.Drain(dst)
}
