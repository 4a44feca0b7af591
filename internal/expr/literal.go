package expr

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/decimal"
	"github.com/weir-dsms/weir/internal/expr/library"
	"github.com/weir-dsms/weir/internal/value"
)

// A Literal is a constant.
type Literal struct {
	// Value has one row, and is read-only.
	Value column.Vector

	untyped bool  // a string that takes the type its context needs
	months  int64 // of an INTERVAL, on top of Value: see Check
}

// Type returns the type of l.Value.
func (l *Literal) Type() column.Type { return l.Value.Type }

// Number reads a numeric literal: a BIGINT if it fits, a DECIMAL if it has a point or is larger, and a
// DOUBLE if it has an exponent or more than 38 digits.
func Number(text string) (Expr, error) {
	if x, ok := value.ParseInt(text); ok {
		return Word(column.Int, x), nil
	}
	whole, fraction, _ := strings.Cut(strings.TrimLeft(text, "+-"), ".")
	digits := max(1, len(strings.TrimLeft(whole, "0"))+len(fraction))
	if digits <= column.MaxPrecision && !strings.ContainsAny(text, "eE") {
		if x, ok := decimal.Parse(text, len(fraction)); ok {
			return &Literal{Value: column.Vector{Type: column.Decimal(digits, len(fraction)), Wides: []column.Int128{x}}}, nil
		}
	}
	if x, ok := value.ParseFloat(text); ok {
		return float(x), nil
	}
	return nil, &Error{Message: fmt.Sprintf("%s is not a number that a DOUBLE can hold", text)}
}

// String returns a string literal that takes the type its context needs, and is TEXT otherwise.
func String(s string) Expr {
	return &Literal{Value: column.Vector{Type: column.Text, Texts: []string{s}}, untyped: true}
}

// Bool returns a BOOLEAN literal.
func Bool(b bool) Expr { return Word(column.Bool, int64(column.Bit(b))) }

// Null returns a NULL that can take any type.
func Null() Expr { return nullOf(column.Null) }

// Word returns a literal of a type that is stored in words. A DOUBLE is given as its bits.
func Word(t column.Type, x int64) Expr {
	return &Literal{Value: column.Vector{Type: t, Words: []int64{x}}}
}

func float(x float64) Expr { return Word(column.Float, int64(math.Float64bits(x))) }

func nullOf(t column.Type) *Literal {
	l := &Literal{Value: column.Vector{Type: t}}
	l.Value.Reset(1)
	l.Value.SetNull(0)
	return l
}

// literalOf returns a copy of the first row of v.
func literalOf(v *column.Vector) *Literal {
	if v.IsNull(0) {
		return nullOf(v.Type)
	}
	l := &Literal{Value: column.Vector{Type: v.Type}}
	l.Value.AppendRows(v, []int32{0})
	l.Value.Nulls = nil
	l.Value.Own(0)
	return l
}

func isUntyped(e Expr) bool {
	l, ok := e.(*Literal)
	return ok && l.untyped
}

// read returns an untyped string as a literal of type t.
func (l *Literal) read(t column.Type) (Expr, error) {
	text, typed := l.Value.Texts[0], &Literal{Value: column.Vector{Type: t}}
	typed.Value.Reset(1)
	var ok bool
	if t == column.Interval {
		typed.months, typed.Value.Words[0], ok = value.ParseInterval(strings.TrimSpace(text))
	} else {
		ok = new(value.Parser).Set(&typed.Value, 0, text)
	}
	if !ok {
		return nil, &Error{Message: strconv.Quote(text) + " is not " + library.Described(t), Hint: examples[t.Kind]}
	}
	return typed, nil
}

var examples = map[column.Kind]string{
	column.KindBool:      "write true or false",
	column.KindTimestamp: "write one like '2026-01-31 15:04:05'",
	column.KindDate:      "write one like '2026-01-31'",
	column.KindInterval:  "write one like '90 seconds' or '1 day 02:00:00'",
	column.KindInet:      "write one like '10.1.2.3' or '10.0.0.0/8'",
}

// equal is stricter than SQL's equality, for which 0 and -0 are the same.
func (l *Literal) equal(m *Literal) bool {
	a, b := &l.Value, &m.Value
	if a.IsNull(0) || b.IsNull(0) {
		return a.IsNull(0) == b.IsNull(0)
	}
	return l.months == m.months && slices.Equal(a.Words, b.Words) && column.Compare(a, 0, b, 0) == 0
}
