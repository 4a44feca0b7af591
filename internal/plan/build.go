package plan

import (
	"reflect"
	"slices"

	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
)

// With returns a copy of n that has other inputs.
func With(n Node, inputs ...Node) Node {
	copied := reflect.New(reflect.TypeOf(n).Elem())
	copied.Elem().Set(reflect.ValueOf(n).Elem())
	n = copied.Interface().(Node)
	n.setInputs(inputs)
	return n
}

// Where returns the rows of n that satisfy all of conditions.
func Where(n Node, conditions ...expr.Expr) Node {
	if condition := expr.And(conditions...); condition != nil {
		return &Filter{From: On(n), Condition: condition}
	}
	return n
}

// Extend returns n with more columns.
func Extend(n Node, defs ...Def) Node {
	if len(defs) == 0 {
		return n
	}
	return &Compute{From: On(n), Defs: defs}
}

// NewJoin returns a join on all of conditions.
func NewJoin(kind operator.JoinKind, left, right Node, conditions ...expr.Expr) *Join {
	return &Join{From: On(left, right), Kind: kind, Condition: expr.And(conditions...)}
}

// Same returns the condition that a and b, which have one type, are equal or both NULL.
func Same(a, b expr.Expr) expr.Expr { return MustCall("not", MustCall("is_distinct_from", a, b)) }

// MustCall applies a function to arguments that are known to fit it.
func MustCall(name string, args ...expr.Expr) expr.Expr {
	e, err := expr.NewCall(name, args...)
	if err != nil {
		panic(err)
	}
	return e
}

// Substitute returns e with each of some columns replaced by the expression in the same place.
func Substitute[E expr.Expr](e expr.Expr, columns []Column, with []E) expr.Expr {
	return expr.Replace(e, func(part expr.Expr) expr.Expr {
		if c, ok := part.(Column); ok && slices.Contains(columns, c) {
			return with[slices.Index(columns, c)]
		}
		return nil
	})
}
