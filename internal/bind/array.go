package bind

import (
	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

// textArrays are the functions that give a text[] in PostgreSQL. Here every array is JSON, whose subscripts count from
// 0 and give JSON; so the binder follows these values, and array_agg's, to subscript them as PostgreSQL does.
var textArrays = []string{"string_to_array", "split", "regexp_match", "regexp_split_to_array"}

// inheritElements notes that c is the same kind of array as e, if that is one.
func (b *Binder) inheritElements(c, e expr.Expr) {
	if of, ok := b.arrays[e]; ok {
		b.arrays[c] = of
	}
}

// noteElements notes that c is an array, if it is the result of array_agg.
func (b *Binder) noteElements(c plan.Column, r aggregate.Request) {
	if r.Name == "array_agg" {
		b.arrays[c] = r.Args[0].Type()
	}
}

// subscript binds array[index].
func (k *clause) subscript(at syntax.Node, array, index expr.Expr) (expr.Expr, error) {
	if c, ok := array.(*expr.Call); ok && c.Name == "regexp_matches" {
		return nil, errorAt(at, "subscript regexp_match, or UNNEST the matches", "regexp_matches gives all the matches, not the groups of one")
	}
	of, ok := k.arrays[array]
	if !ok {
		return k.apply(at, "->", array, index)
	}
	position, err := expr.Coerce(index, column.Int)
	if err != nil {
		return nil, k.typeError(at, err, index)
	}
	// There is nothing before the first element, where JSON would count back from the last.
	one := expr.Word(column.Int, 1)
	offset := plan.MustCall("if", plan.MustCall(">=", position, one), plan.MustCall("-", position, one), expr.Null())
	if of == column.JSON || of == column.Null {
		return k.apply(at, "->", array, offset)
	}
	element, err := expr.Cast(plan.MustCall("->>", array, offset), of)
	return element, located(at, err)
}
