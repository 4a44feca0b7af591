package parquet

import (
	"fmt"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format/typed"
)

// A node is a field of the schema: a group of others, or a leaf, whose values are stored together.
//
// Each stored value has two levels. Its definition level is how many of the optional and repeated fields on its path are
// there, and its repetition level is which of the repeated ones has just begun another element, or 0 for a new row.
type node struct {
	name     string
	repeated bool
	// The levels of a value for which this field is there, and has begun another element.
	definition, repetition byte
	children, leaves       []*node
	isList, isMap          bool

	index    int // among the file's leaves
	physical meta.Type
	size     int // of a fixed-length array of bytes
	scalar   typed.Scalar
	unsigned bool
}

func (n *node) isLeaf() bool { return n.children == nil }
func (n *node) isFlat() bool { return n.isLeaf() && !n.repeated }

// maxDepth keeps levels within a byte.
const maxDepth = 200

// A schemaReader builds the tree from its elements, which come parents first.
type schemaReader struct {
	elements []meta.SchemaElement
	zone     *time.Location
	leaves   int
}

func readSchema(elements []meta.SchemaElement, zone *time.Location) (*node, error) {
	if len(elements) == 0 {
		return nil, typed.Malformed("schema")
	}
	r, root := schemaReader{elements: elements[1:], zone: zone}, &node{}
	return root, r.addChildren(root, int(elements[0].NumChildren.V), 0)
}

func (r *schemaReader) addChildren(parent *node, count, depth int) error {
	if depth == maxDepth {
		return fmt.Errorf("its fields are nested more than %d deep, which is the most", maxDepth)
	}
	for range count {
		if len(r.elements) == 0 {
			return typed.Malformed("schema")
		}
		e := &r.elements[0]
		r.elements = r.elements[1:]
		n := &node{name: e.Name, repeated: e.RepetitionType.V == meta.Repeated}
		n.definition = parent.definition + byte(column.Bit(e.RepetitionType.V != meta.Required))
		n.repetition = parent.repetition + byte(column.Bit(n.repeated))
		if err := r.complete(n, e, depth); err != nil {
			return err
		}
		parent.children, parent.leaves = append(parent.children, n), append(parent.leaves, n.leaves...)
	}
	return nil
}

func (r *schemaReader) complete(n *node, e *meta.SchemaElement, depth int) (err error) {
	if e.NumChildren.V <= 0 {
		n.index, n.leaves, n.physical, n.size = r.leaves, []*node{n}, e.Type.V, int(e.TypeLength.V)
		if r.leaves++; !e.Type.Valid || n.physical == meta.FixedLenByteArray && n.size <= 0 {
			return typed.Malformed("type of the field %s", n.name)
		}
		return n.chooseScalar(logicalType(e), r.zone)
	}
	if err := r.addChildren(n, int(e.NumChildren.V), depth+1); err != nil {
		return err
	}
	if only := n.children[0]; len(n.children) == 1 && only.repeated {
		switch logicalType(e).(type) {
		case *meta.ListType:
			n.isList = true
		case *meta.MapType:
			n.isMap = len(only.children) == 2 && only.children[0].isFlat()
			n.isList = !n.isMap
		}
	}
	return nil
}

// element returns the field that is each element of a list. Older writers put no group round it.
func (n *node) element() *node {
	repeated := n.children[0]
	if len(repeated.children) != 1 || repeated.children[0].repeated || repeated.name == "array" || repeated.name == n.name+"_tuple" {
		return repeated
	}
	return repeated.children[0]
}

// calendarInterval is a type that only the older annotations have.
type calendarInterval struct{}

// logicalType returns what an element stands for, by its newer annotation or its older one; or nil.
func logicalType(e *meta.SchemaElement) any {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	millis, micros := meta.TimeUnit{Value: &meta.MilliSeconds{}}, meta.TimeUnit{Value: &meta.MicroSeconds{}}
	return map[deprecated.ConvertedType]any{
		deprecated.UTF8: &meta.StringType{}, deprecated.Enum: &meta.StringType{}, deprecated.Json: &meta.JsonType{},
		deprecated.List: &meta.ListType{}, deprecated.Map: &meta.MapType{}, deprecated.MapKeyValue: &meta.MapType{},
		deprecated.Decimal: &meta.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V},
		deprecated.Date:    &meta.DateType{}, deprecated.Interval: calendarInterval{},
		deprecated.TimeMillis: &meta.TimeType{Unit: millis}, deprecated.TimeMicros: &meta.TimeType{Unit: micros},
		deprecated.TimestampMillis: &meta.TimestampType{IsAdjustedToUTC: true, Unit: millis},
		deprecated.TimestampMicros: &meta.TimestampType{IsAdjustedToUTC: true, Unit: micros},
		deprecated.Uint32:          &meta.IntType{}, deprecated.Uint64: &meta.IntType{},
	}[e.ConvertedType.V]
}

var physicalTypes = map[meta.Type]column.Type{
	meta.Boolean: column.Bool, meta.Int32: column.Int, meta.Int64: column.Int, meta.Int96: column.Timestamp,
	meta.Float: column.Float, meta.Double: column.Float, meta.ByteArray: column.Bytes, meta.FixedLenByteArray: column.Bytes,
}

// chooseScalar passes over an annotation that it does not know, or that does not suit the way the values are stored.
func (n *node) chooseScalar(logical any, zone *time.Location) (err error) {
	stored, known := physicalTypes[n.physical]
	if !known {
		return typed.Malformed("type of the field %s", n.name)
	}
	n.scalar = typed.Scalar{Type: stored}
	if decimal, ok := logical.(*meta.DecimalType); ok && (stored == column.Int || stored == column.Bytes) {
		n.scalar, err = typed.Decimal(int(decimal.Precision), int(decimal.Scale))
	} else if stored == column.Int {
		n.annotateInts(logical, zone)
	} else if stored == column.Bytes {
		n.annotateBytes(logical)
	}
	return err
}

func (n *node) annotateInts(logical any, zone *time.Location) {
	switch t := logical.(type) {
	case *meta.IntType:
		if n.unsigned = !t.IsSigned; n.unsigned && n.physical == meta.Int64 {
			n.scalar = typed.Unsigned
		}
	case *meta.DateType:
		n.scalar.Type = column.Date
	case *meta.TimeType:
		n.scalar = typed.Scalar{Type: column.Interval, Unit: t.Unit.Value.Duration()}
	case *meta.TimestampType:
		n.scalar = typed.Timestamp(t.Unit.Value.Duration(), t.IsAdjustedToUTC, zone)
	}
}

func (n *node) annotateBytes(logical any) {
	fixed := n.size * column.Bit(n.physical == meta.FixedLenByteArray)
	switch logical.(type) {
	case *meta.StringType, *meta.EnumType:
		n.scalar.Type = column.Text
	case *meta.JsonType:
		n.scalar.Type = column.JSON
	case *meta.UUIDType:
		n.scalar = typed.UUID
	case *meta.Float16Type:
		if fixed == 2 {
			n.scalar.Type = column.Float
		}
	case calendarInterval:
		if fixed == 12 {
			n.scalar.Type = column.Interval
		}
	}
}
