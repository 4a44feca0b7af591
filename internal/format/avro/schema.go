package avro

import (
	"slices"
	"strings"
	"time"

	"github.com/twmb/avro"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format/typed"
)

// A kind is a way in which values are stored.
type kind uint8

const (
	null kind = iota
	boolean
	integer
	float
	double
	sized // a length and then bytes
	fixed
	enum
	// The kinds from here on hold other values.
	union
	record
	list
	dictionary
)

var kinds = map[string]struct {
	kind kind
	of   column.Type
}{
	"null": {null, column.Null}, "boolean": {boolean, column.Bool}, "int": {integer, column.Int}, "long": {integer, column.Int},
	"float": {float, column.Float}, "double": {double, column.Float}, "bytes": {sized, column.Bytes}, "string": {sized, column.Text},
	"fixed": {fixed, column.Bytes}, "enum": {enum, column.Text}, "union": {union, column.JSON}, "record": {record, column.JSON},
	"error": {record, column.JSON}, "array": {list, column.JSON}, "map": {dictionary, column.JSON},
}

// A node is a type of the schema. One that is named may hold itself.
type node struct {
	kind kind
	typed.Scalar
	size    int
	symbols []string
	// fields are those of a record, the branches of a union, or the one type in an array or a map.
	fields []field
}

type field struct {
	name string
	*node
}

// columnType returns the type of a value, which for a union is JSON unless its branches agree.
func (n *node) columnType() column.Type {
	if n.kind != union {
		return n.Type
	}
	agreed := column.Null
	for _, branch := range n.fields {
		if t := branch.Type; t != column.Null && agreed != column.Null && t != agreed {
			return column.JSON
		} else if t != column.Null {
			agreed = t
		}
	}
	return agreed
}

// readSchema returns the fields of a row. Values that are not records make one column.
func readSchema(text string, zone *time.Location) ([]field, error) {
	schema, err := avro.Parse(text, avro.WithLaxNames(nil))
	if err != nil {
		return nil, typed.Malformed("schema: %v", err)
	}
	r := schemaReader{named: map[string]*node{}, zone: zone}
	root := r.read(schema.Root(), "")
	if r.err != nil {
		return nil, r.err
	}
	if root.kind != record {
		return []field{{"value", root}}, nil
	}
	return slices.Clone(root.fields), nil
}

type schemaReader struct {
	named map[string]*node
	zone  *time.Location
	err   error
}

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return name
	}
	return namespace + "." + name
}

func (r *schemaReader) read(s *avro.SchemaNode, namespace string) *node {
	stored, ok := kinds[s.Type]
	if !ok {
		return r.lookUp(s.Type, namespace)
	}
	n := &node{kind: stored.kind, Scalar: typed.Scalar{Type: stored.of}, size: s.Size, symbols: s.Symbols}
	if n.kind == record || n.kind == enum || n.kind == fixed {
		name := fullName(s.Name, s.Namespace)
		r.named[name], namespace = n, name[:max(0, strings.LastIndexByte(name, '.'))]
	}
	switch n.kind {
	case record:
		for i := range s.Fields {
			n.fields = append(n.fields, field{s.Fields[i].Name, r.read(&s.Fields[i].Type, namespace)})
		}
	case union:
		for i := range s.Branches {
			n.fields = append(n.fields, field{node: r.read(&s.Branches[i], namespace)})
		}
	case list:
		n.fields = []field{{node: r.read(s.Items, namespace)}}
	case dictionary:
		n.fields = []field{{node: r.read(s.Values, namespace)}}
	default:
		r.annotate(n, s)
	}
	return n
}

func (r *schemaReader) lookUp(name, namespace string) *node {
	for _, name := range []string{fullName(name, namespace), name} {
		if n := r.named[name]; n != nil {
			return n
		}
	}
	r.err = typed.Malformed("schema: it does not define %s", name)
	return &node{}
}

var units = map[string]time.Duration{"millis": time.Millisecond, "micros": time.Microsecond, "nanos": time.Nanosecond}

// annotate passes over a logical type that it does not know or that is not valid, as the specification asks.
func (r *schemaReader) annotate(n *node, s *avro.SchemaNode) {
	dash := strings.LastIndexByte(s.LogicalType, '-')
	family, unit := s.LogicalType[:max(dash, 0)], units[s.LogicalType[dash+1:]]
	switch isInt, isBytes := n.kind == integer, n.Type == column.Bytes; {
	case isInt && s.LogicalType == "date":
		n.Type = column.Date
	case isInt && unit != 0 && family == "time":
		n.Type, n.Unit = column.Interval, unit
	case isInt && unit != 0 && (family == "timestamp" || family == "local-timestamp"):
		n.Scalar = typed.Timestamp(unit, family == "timestamp", r.zone)
	case isBytes && s.LogicalType == "decimal":
		if decimal, err := typed.Decimal(s.Precision, s.Scale); err == nil {
			n.Scalar = decimal
		}
	case n.kind == fixed && n.size == 16 && s.LogicalType == "uuid":
		n.Scalar = typed.UUID
	case n.kind == fixed && n.size == 12 && s.LogicalType == "duration":
		n.Type = column.Interval
	}
}
