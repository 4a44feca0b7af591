package expr

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/suggest"
)

// bigintDecimal is the narrowest DECIMAL that holds every BIGINT.
var bigintDecimal = column.Decimal(19, 0)

var typesByName = func() map[string]column.Type {
	index := map[string]column.Type{}
	for t, names := range map[column.Type][]string{
		column.Bool:  {"boolean", "bool"},
		column.Int:   {"bigint", "int", "integer", "smallint", "tinyint", "int2", "int4", "int8", "long"},
		column.Float: {"double", "double precision", "float", "float4", "float8", "real"},
		column.Text:  {"text", "varchar", "character varying", "char", "character", "bpchar", "string", "name", "uuid"},
		column.Bytes: {"bytea", "bytes", "blob", "binary", "varbinary"},
		column.Timestamp: {
			"timestamp", "timestamptz", "timestamp with time zone", "timestamp without time zone",
			"timestamp with local time zone", "timestamp_ltz", "datetime",
		},
		column.Date:                            {"date"},
		column.Interval:                        {"interval"},
		column.Inet:                            {"inet", "cidr"},
		column.JSON:                            {"json", "jsonb"},
		column.Decimal(column.MaxPrecision, 9): {"decimal", "numeric", "dec"},
	} {
		for _, name := range names {
			index[name] = t
		}
	}
	return index
}()

// TypeNamed returns the type with a lower-case name and the numbers in parentheses after it.
// Only DECIMAL heeds them: the length of a VARCHAR and the precision of a TIMESTAMP are not limits.
func TypeNamed(name string, args []int) (column.Type, error) {
	t, ok := typesByName[name]
	switch {
	case !ok:
		return t, &Error{
			Message: fmt.Sprintf("there is no type %q", name),
			Hint:    suggest.Hint(name, slices.Sorted(maps.Keys(typesByName))),
		}
	case len(args) > 1+column.Bit(t.Kind == column.KindDecimal):
		return t, &Error{Message: fmt.Sprintf("too many numbers after the type %s", t.Kind)}
	case t.Kind != column.KindDecimal || len(args) == 0:
		return t, nil
	}
	precision, scale := args[0], 0
	if len(args) == 2 {
		scale = args[1]
	}
	if precision < 1 || precision > column.MaxPrecision || scale < 0 || scale > precision {
		return t, &Error{
			Message: fmt.Sprintf("there is no type DECIMAL(%d, %d)", precision, scale),
			Hint:    "the precision is from 1 to 38, and the scale from 0 to the precision",
		}
	}
	return column.Decimal(precision, scale), nil
}

// widens reports whether one kind casts implicitly to another.
func widens(from, to column.Kind) bool {
	switch from {
	case column.KindNull:
		return true
	case column.KindInt:
		return to == column.KindDecimal || to == column.KindFloat
	case column.KindDecimal:
		return to == column.KindFloat
	case column.KindDate:
		return to == column.KindTimestamp
	}
	return false
}

// Common returns the type that all of exprs can take, as the branches of a CASE or a UNION must.
// It is TEXT for untyped strings alone, and the Null type for NULLs alone.
func Common(exprs ...Expr) (column.Type, error) {
	common, witness := column.Null, Expr(nil)
	for _, e := range exprs {
		switch t := e.Type(); {
		case isUntyped(e) || t.Kind == common.Kind || widens(t.Kind, common.Kind):
		case widens(common.Kind, t.Kind):
			common, witness = t, e
		default:
			return common, &Error{
				Message: fmt.Sprintf("%s is %s and %s is %s, which have no type in common", witness, common, e, t),
				Hint:    "cast one of them, as in x::TEXT",
			}
		}
	}
	if common == column.Null && slices.ContainsFunc(exprs, isUntyped) {
		return column.Text, nil
	}
	if common.Kind != column.KindDecimal {
		return common, nil
	}
	whole, scale := 0, 0
	for _, e := range exprs {
		t := decimalFor(e)
		whole, scale = max(whole, int(t.Precision-t.Scale)), max(scale, int(t.Scale))
	}
	return column.Decimal(min(whole+scale, column.MaxPrecision), scale), nil
}

// decimalFor returns the narrowest DECIMAL that is sure to hold e, which must cast implicitly to one.
func decimalFor(e Expr) column.Type {
	if isUntyped(e) {
		if number, err := Number(e.(*Literal).Value.Texts[0]); err == nil {
			e = number
		}
	}
	switch e.Type().Kind {
	case column.KindDecimal:
		return e.Type()
	case column.KindNull:
		return column.Decimal(1, 0)
	}
	return bigintDecimal
}
