package arrow

import (
	"encoding/binary"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format/typed"
)

// A converter turns the arrays of one field into vectors.
type converter struct {
	typed.Scalar
	// children are those of a nested type, or the values of a dictionary.
	children []*converter
	// values is what the parent had converted last, from the array whose data that is if it is a dictionary.
	values column.Vector
	of     arrow.ArrayData
	text   []byte
}

const extensionKey, jsonExtension, uuidExtension = "ARROW:extension:name", "arrow.json", "arrow.uuid"

func newConverters(fields []arrow.Field, zone *time.Location) ([]*converter, error) {
	converters := make([]*converter, len(fields))
	for i, f := range fields {
		extension, _ := f.Metadata.GetValue(extensionKey)
		if t, ok := f.Type.(arrow.ExtensionType); ok {
			extension, f.Type = t.ExtensionName(), t.StorageType()
		}
		c := &converter{}
		if err := c.choose(f.Type, zone); err != nil {
			return nil, err
		}
		switch {
		case extension == jsonExtension && c.Type == column.Text:
			c.Type = column.JSON
		case extension == uuidExtension && c.Type == column.Bytes:
			c.Scalar = typed.UUID
		}
		converters[i], c.values.Type = c, c.Type
	}
	return converters, nil
}

func (c *converter) choose(of arrow.DataType, zone *time.Location) (err error) {
	switch t := of.(type) {
	case *arrow.NullType:
	case *arrow.BooleanType:
		c.Type = column.Bool
	case *arrow.Uint64Type:
		c.Scalar = typed.Unsigned
	case *arrow.Float16Type, *arrow.Float32Type, *arrow.Float64Type:
		c.Type = column.Float
	case arrow.DecimalType:
		c.Scalar, err = typed.Decimal(int(t.GetPrecision()), int(t.GetScale()))
	case *arrow.TimestampType:
		c.Scalar = typed.Timestamp(t.Unit.Multiplier(), t.TimeZone != "", zone)
	case arrow.TemporalWithUnit:
		c.Type, c.Unit = column.Interval, t.TimeUnit().Multiplier()
	case *arrow.MonthIntervalType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
		c.Type = column.Interval
	case *arrow.Date32Type:
		c.Type = column.Date
	case *arrow.Date64Type:
		c.Type, c.Unit = column.Date, time.Millisecond
	case *arrow.StringType, *arrow.LargeStringType, *arrow.StringViewType:
		c.Type = column.Text
	case arrow.BinaryDataType, *arrow.FixedSizeBinaryType:
		c.Type = column.Bytes
	case *arrow.DictionaryType:
		err = c.takeValuesOf(t.ValueType, zone)
	case *arrow.RunEndEncodedType:
		err = c.takeValuesOf(t.Encoded(), zone)
	case arrow.NestedType:
		c.Type = column.JSON
		c.children, err = newConverters(t.Fields(), zone)
	default:
		if c.Type = column.Int; !arrow.IsInteger(t.ID()) {
			err = typed.Malformed("schema: the type %s is not known", t)
		}
	}
	return err
}

func (c *converter) takeValuesOf(t arrow.DataType, zone *time.Location) (err error) {
	if c.children, err = newConverters([]arrow.Field{{Type: t}}, zone); err == nil {
		c.Type = c.children[0].Type
	}
	return err
}

// load returns n values of a, which last until the next call.
func (c *converter) load(a arrow.Array, from, n int) *column.Vector {
	if from < 0 || n < 0 || from+n > a.Len() {
		panic("an offset is beyond its array") // as the library does for others
	}
	c.values.Reset(n)
	c.convert(a, from, &c.values)
	return &c.values
}

// convert sets all the rows of v to the values of a from the given one on.
func (c *converter) convert(a arrow.Array, from int, v *column.Vector) {
	if extension, ok := a.(array.ExtensionArray); ok {
		a = extension.Storage()
	}
	if len(a.NullBitmapBytes()) > 0 {
		for i := range v.Len() {
			if a.IsNull(from + i) {
				v.SetNull(i)
			}
		}
	}
	switch a := a.(type) {
	case *array.Null:
		column.Fill(v.NullMask(), true)
	case *array.Dictionary:
		c.pick(a.Data().Dictionary(), v, func(i int) int { return a.GetValueIndex(from + i) })
	case *array.RunEndEncoded:
		c.pick(a.Values().Data(), v, func(i int) int { return a.GetPhysicalIndex(from + i) })
	default:
		if c.children != nil {
			c.convertNested(a, from, v)
		} else if v.Len() > 0 && !c.convertInts(a, from, v) {
			c.convertOthers(a, from, v)
		}
	}
}

// pick sets each row of v to one of some values, which are converted once for all the batches that share them.
func (c *converter) pick(data arrow.ArrayData, v *column.Vector, index func(row int) int) {
	values := c.children[0]
	if values.of != data {
		values.load(array.MakeFromData(data), 0, data.Len())
		values.of = data
	}
	for row := range v.Len() {
		if v.IsNull(row) {
			continue
		}
		switch i := index(row); {
		case values.values.IsNull(i):
			v.SetNull(row)
		case v.Type.Storage() == column.Word:
			v.Words[row] = values.values.Words[i]
		case v.Type.Storage() == column.Wide:
			v.Wides[row] = values.values.Wides[i]
		default:
			v.Texts[row] = values.values.Texts[i]
		}
	}
}

// setInts reports whether a is an array of T, and if so converts it.
func setInts[T typed.Integer](c *converter, a arrow.Array, from int, v *column.Vector) bool {
	ints, ok := a.(interface{ Values() []T })
	if ok {
		typed.SetInts(&c.Scalar, v, 0, ints.Values()[from:][:v.Len()])
	}
	return ok
}

var intSetters = []func(*converter, arrow.Array, int, *column.Vector) bool{
	setInts[int64], setInts[int32], setInts[int16], setInts[int8], setInts[uint64], setInts[uint32], setInts[uint16], setInts[uint8],
	setInts[arrow.Timestamp], setInts[arrow.Date32], setInts[arrow.Date64], setInts[arrow.Time32], setInts[arrow.Time64], setInts[arrow.Duration],
}

func (c *converter) convertInts(a arrow.Array, from int, v *column.Vector) bool {
	for _, set := range intSetters {
		if set(c, a, from, v) {
			return true
		}
	}
	return false
}

func (c *converter) convertOthers(a arrow.Array, from int, v *column.Vector) {
	if doubles, ok := a.(*array.Float64); ok {
		copy(v.Floats(), doubles.Float64Values()[from:][:v.Len()])
		return
	}
	set := c.setter(a, v)
	for row := range v.Len() {
		if !v.IsNull(row) {
			set(row, from+row)
		}
	}
}

// setter returns a function that sets a row of v to the i-th value of a.
func (c *converter) setter(a arrow.Array, v *column.Vector) func(row, i int) {
	switch a := a.(type) {
	case interface{ Value(int) string }:
		return func(row, i int) { v.Texts[row] = a.Value(i) }
	case interface{ Value(int) []byte }:
		return func(row, i int) { c.SetBytes(v, row, a.Value(i)) }
	case *array.Boolean:
		return func(row, i int) { v.Words[row] = int64(column.Bit(a.Value(i))) }
	case *array.Float32:
		return func(row, i int) { v.Floats()[row] = float64(a.Value(i)) }
	case *array.Float16:
		return func(row, i int) { v.Floats()[row] = typed.HalfFloat(a.Value(i).Uint16()) }
	case *array.Decimal32:
		return func(row, i int) { c.SetWide(v, row, column.Widen(int64(a.Value(i)))) }
	case *array.Decimal64:
		return func(row, i int) { c.SetWide(v, row, column.Widen(int64(a.Value(i)))) }
	case *array.Decimal128:
		return func(row, i int) {
			c.SetWide(v, row, column.Int128{Hi: a.Value(i).HighBits(), Lo: a.Value(i).LowBits()})
		}
	case *array.Decimal256:
		return func(row, i int) {
			var digits [32]byte
			for j, word := range a.Value(i).Array() {
				binary.BigEndian.PutUint64(digits[24-8*j:], word)
			}
			c.SetBytes(v, row, digits[:])
		}
	case *array.MonthInterval:
		return func(row, i int) { v.Words[row] = typed.Span(int64(a.Value(i)), 0, 0) }
	case *array.DayTimeInterval:
		return func(row, i int) {
			v.Words[row] = typed.Span(0, int64(a.Value(i).Days), int64(a.Value(i).Milliseconds)*1000)
		}
	default:
		spans := a.(*array.MonthDayNanoInterval)
		return func(row, i int) {
			x := spans.Value(i)
			v.Words[row] = typed.Span(int64(x.Months), int64(x.Days), x.Nanoseconds/1000)
		}
	}
}
