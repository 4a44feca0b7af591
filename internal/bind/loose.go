package bind

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/expr/jsontext"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/value"
)

// Inference does not look into arrays, or follow a value that is computed. So a value that is taken out of such JSON
// gets the type that its examples have, from the first rows of its source. If that is TEXT, or there are none, it is
// loose: looseTypes are tried in turn until the query makes sense.
var looseTypes = []column.Type{column.Text, column.Float, column.JSON, column.Bool}

// typeOf returns the type for a value with the given name and examples. Values with the same name get the same type.
func (b *Binder) typeOf(name string, examples []string) (of column.Type, loose bool) {
	large := false
	for _, example := range examples {
		switch jsontext.Kind(example) {
		case jsontext.Number:
			whole, isWhole := value.ParseInt(example)
			of, large = format.Widen(of, column.Float), large || isWhole && int64(float64(whole)) != whole
		case jsontext.Boolean:
			of = format.Widen(of, column.Bool)
		case jsontext.String:
			of = format.Widen(of, column.Text)
		case jsontext.Object, jsontext.Array:
			of = column.JSON
		}
	}
	switch {
	case of == column.Null || of == column.Text:
		return looseTypes[b.looseness[name]], true
	case of == column.Float && large:
		return column.Int, false
	}
	return of, false
}

// examples returns some of the values of a JSON expression, if it reads no more than one column that has examples.
func (b *Binder) examples(e expr.Expr) []string {
	batch, reads := &column.Batch{Time: []column.Time{0}}, plan.SetOf().Reading(e).Sorted()
	if len(reads) > 1 {
		return nil
	}
	for _, c := range reads {
		v := &column.Vector{Type: column.JSON, Texts: b.elements[c]}
		if from := b.origins[c]; from.path != nil {
			v, _ = from.scan.Source.Examples(format.Field{Path: from.path, Type: c.Of})
		}
		if v == nil || v.Len() == 0 || v.Type != c.Of {
			return nil
		}
		e = plan.Substitute(e, reads, []expr.Expr{&expr.Column{Of: c.Of}})
		batch = &column.Batch{Cols: []column.Vector{*v}, Time: make([]column.Time, v.Len())}
	}
	cols, _ := expr.Compile(e).Eval(batch)
	var examples []string
	for i, text := range cols[0].Texts {
		if !cols[0].IsNull(i) {
			examples = append(examples, text)
		}
	}
	return examples
}

// elementsOf returns the elements of some arrays.
func elementsOf(arrays []string) (elements []string) {
	for _, array := range arrays {
		for cursor := jsontext.Open(array, jsontext.Array); cursor.Next(); {
			elements = append(elements, cursor.Value)
		}
	}
	return elements
}

// unwrapped returns a JSON value as the given type.
func unwrapped(e expr.Expr, of column.Type) expr.Expr {
	if of == column.JSON {
		return e
	}
	e, _ = expr.Cast(plan.MustCall("#>>", e, expr.String("{}")), of) // a text casts to anything
	return e
}

// field returns a field of some JSON as the type that it seems to have.
func (b *Binder) field(name string, e expr.Expr) expr.Expr {
	of, loose := b.typeOf(name, b.examples(e))
	if e = unwrapped(e, of); loose {
		b.loose[e] = name
	}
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
