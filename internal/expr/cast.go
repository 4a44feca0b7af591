package expr

import (
	"fmt"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/library"
)

// Cast converts e to t. A value that does not convert fails its row, or is an error now if e is an
// untyped string.
func Cast(e Expr, t column.Type) (Expr, error) {
	if isUntyped(e) {
		return e.(*Literal).read(t)
	}
	return convert("cast", e, t)
}

// TryCast is like Cast, but gives NULL for a value that does not convert.
func TryCast(e Expr, t column.Type) (Expr, error) {
	if !isUntyped(e) {
		return convert("try_cast", e, t)
	}
	if typed, err := Cast(e, t); err == nil {
		return typed, nil
	}
	return nullOf(t), nil
}

// Coerce is like Cast, but makes only the casts that need not be written.
func Coerce(e Expr, t column.Type) (Expr, error) {
	if from := e.Type(); !isUntyped(e) && from.Kind != t.Kind && !widens(from.Kind, t.Kind) {
		return nil, &Error{Message: fmt.Sprintf("%s is %s where %s is needed", e, from, t)}
	}
	return Cast(e, t)
}

func convert(name string, e Expr, t column.Type) (Expr, error) {
	switch e.Type() {
	case t:
		return e, nil
	case column.Null:
		return nullOf(t), nil
	}
	binder, hint := library.Conversion(e.Type(), t, name == "try_cast")
	if binder == nil {
		return nil, &Error{Message: fmt.Sprintf("%s is %s, which cannot be cast to %s", e, e.Type(), t), Hint: hint}
	}
	return (&Call{Name: name, Args: []Expr{e}, of: t, overload: &library.Overload{Binder: binder}}).finish()
}
