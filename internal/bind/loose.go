package bind

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
)

// looseTypes are tried in turn for a value that is taken out of JSON and whose type nothing has inferred, until the
// query makes sense. So an element can be compared with a text, summed, or have its own fields read.
var looseTypes = []column.Type{column.Text, column.Float, column.JSON, column.Bool}

// loosely returns a JSON value as the type that is being tried for it. Values with the same name get the same type.
func (b *Binder) loosely(name string, e expr.Expr) expr.Expr {
	if t := looseTypes[b.looseness[name]]; t == column.Text {
		e = plan.MustCall("#>>", e, expr.String("{}"))
	} else {
		e, _ = expr.Cast(e, t) // JSON casts to each of them
	}
	b.loose[e] = name
	return e
}

// tighten moves on to the next type for the first loose value in operands that has one, and reports whether any had.
func (b *Binder) tighten(operands []expr.Expr) (moved bool) {
	for _, operand := range operands {
		expr.Walk(operand, func(e expr.Expr) bool {
			if name, ok := b.loose[e]; ok && !moved && b.looseness[name]+1 < len(looseTypes) {
				b.looseness[name]++
				moved = true
			}
			return !moved
		})
	}
	return moved
}
