// Package column is the engine's one currency: typed vectors, and batches of them that span many instants.
package column

import "fmt"

// Kind is a SQL type without its parameters.
type Kind uint8

// The kinds, each with what a vector holds for it.
const (
	KindNull      Kind = iota // Words, every row NULL: a bare NULL, or a column with no value yet
	KindBool                  // Words: 0 or 1
	KindInt                   // Words
	KindFloat                 // Words: IEEE 754 bits, seen through Vector.Floats
	KindTimestamp             // Words: microseconds since 1970, UTC
	KindDate                  // Words: days since 1970
	KindInterval              // Words: microseconds
	KindDecimal               // Wides: the value times 10^Scale
	KindText                  // Texts: valid UTF-8
	KindBytes                 // Texts
	KindInet                  // Texts: family (4 or 6), address, prefix length, so that byte order is address order
	KindJSON                  // Texts: one valid JSON value
)

// Storage names the slice of a Vector that holds a kind's values.
type Storage uint8

// Three storages serve every kind, so code that only moves values has three cases.
const (
	Word Storage = iota
	Wide
	Varying
)

// MaxPrecision is the most digits a DECIMAL holds.
const MaxPrecision = 38

// Type is a SQL type. Equal types compare equal with ==.
type Type struct {
	Kind             Kind
	Precision, Scale uint8 // DECIMAL only
}

// The types that take no parameters.
var (
	Null      = Type{Kind: KindNull}
	Bool      = Type{Kind: KindBool}
	Int       = Type{Kind: KindInt}
	Float     = Type{Kind: KindFloat}
	Timestamp = Type{Kind: KindTimestamp}
	Date      = Type{Kind: KindDate}
	Interval  = Type{Kind: KindInterval}
	Text      = Type{Kind: KindText}
	Bytes     = Type{Kind: KindBytes}
	Inet      = Type{Kind: KindInet}
	JSON      = Type{Kind: KindJSON}
)

// Decimal returns DECIMAL(precision, scale).
func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: uint8(precision), Scale: uint8(scale)}
}

// Storage returns where a vector of this type keeps its values.
func (t Type) Storage() Storage {
	switch {
	case t.Kind < KindDecimal:
		return Word
	case t.Kind == KindDecimal:
		return Wide
	default:
		return Varying
	}
}

// Numeric reports whether t is BIGINT, DOUBLE or DECIMAL.
func (t Type) Numeric() bool {
	return t.Kind == KindInt || t.Kind == KindFloat || t.Kind == KindDecimal
}

var kindNames = [...]string{
	KindNull: "NULL", KindBool: "BOOLEAN", KindInt: "BIGINT", KindFloat: "DOUBLE", KindTimestamp: "TIMESTAMP",
	KindDate: "DATE", KindInterval: "INTERVAL", KindDecimal: "DECIMAL", KindText: "TEXT", KindBytes: "BYTEA",
	KindInet: "INET", KindJSON: "JSON",
}

func (k Kind) String() string { return kindNames[k] }

func (t Type) String() string {
	if t.Kind == KindDecimal {
		return fmt.Sprintf("DECIMAL(%d, %d)", t.Precision, t.Scale)
	}
	return t.Kind.String()
}

// Field is a named, typed column.
type Field struct {
	Name string
	Type Type
}

// Types returns the type of each field.
func Types(fields []Field) []Type {
	types := make([]Type, len(fields))
	for i, f := range fields {
		types[i] = f.Type
	}
	return types
}
