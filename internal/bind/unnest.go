package bind

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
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

// element binds the argument of an UNNEST, and returns it with a column for its elements.
func (k *clause) element(argument syntax.Expr) (array expr.Expr, element plan.Column, err error) {
	operand, err := k.bind(argument)
	if err != nil {
		return nil, nil, err
	}
	if array, err = expr.Coerce(operand, column.JSON); err != nil {
		return nil, nil, k.typeError(argument, &expr.Error{Message: "UNNEST takes a JSON array, but this is " + operand.Type().String(), Hint: "string_to_array(s, ',') makes one"}, operand)
	}
	name := "unnest(" + array.String() + ")"
	element = k.Columns.New(name, looseTypes[k.looseness[name]])
	k.loose[element] = name
	return array, element, nil
}

func (k *clause) unnest(n plan.Node, array expr.Expr, element, number plan.Column, outer bool) plan.Node {
	u := &plan.Unnest{Array: k.Columns.New(array.String(), column.JSON), Element: k.Columns.New(element.Name, column.JSON), Number: number, Outer: outer}
	n = plan.With(u, plan.Extend(n, plan.Def{As: u.Array, Expr: array}))
	return plan.Extend(n, plan.Def{As: element, Expr: k.loosely(element.Name, u.Element)})
}

// selectUnnest binds unnest(x) in a select list.
func (k *clause) selectUnnest(c *syntax.Call) (expr.Expr, error) {
	if k.block == nil || len(c.Args) != 1 {
		return nil, errorAt(c, "as in FROM events, UNNEST(tags) AS tag", "UNNEST takes one array, in FROM or in the select list")
	}
	array, element, err := k.element(c.Args[0])
	if err != nil {
		return nil, err
	}
	k.subqueries = append(k.subqueries, &subquery{at: c, array: array, result: element})
	return element, nil
}

// joinUnnest adds the elements of an array to the rows of s. J is nil if UNNEST comes first in FROM.
func (b *Binder) joinUnnest(s *scope, j *syntax.Join, ref *syntax.TableRef, u *syntax.Unnest, c context) error {
	k := b.newClause(s, c, "UNNEST")
	array, element, err := k.element(u.Expr)
	if err != nil {
		return err
	}
	it, number := &item{name: "unnest"}, b.Columns.New("ordinality", column.Int)
	if ref.Alias != nil {
		it.name = ref.Alias.Name
	}
	r := &Relation{Columns: []Output{{it.name, element}, {number.Name, number}}[:1+column.Bit(u.Ordinality)]}
	if err := rename(r, ref.Columns); err != nil {
		return err
	}
	outer := j != nil && j.Kind == syntax.LeftJoin
	it.columns, s.items = r.Columns, append(s.items, it)
	if s.node = k.unnest(k.attach(s.node), array, element, number, outer); j == nil || j.Kind == syntax.CrossJoin {
		return nil
	}
	if literal, ok := j.On.(*syntax.Literal); ok && literal.Value == "true" && (outer || j.Kind == syntax.InnerJoin) {
		return nil
	}
	if j.Kind != syntax.InnerJoin || j.On == nil {
		return errorAt(j, "", "UNNEST is joined with a comma, with JOIN ... ON, or with LEFT JOIN ... ON true")
	}
	return b.where(s, j.On, c)
}

// sample keeps about the given percentage of a source's rows. Which ones depends only on the rows, so a rerun agrees.
func (b *Binder) sample(s *scope, percentage syntax.Expr) error {
	share, err := Constant(percentage)
	if err == nil {
		share, err = expr.Coerce(share, column.Float)
	}
	v, ok := expr.Constant(share)
	if err != nil || !ok || v.IsNull(0) || !(v.Floats()[0] >= 0 && v.Floats()[0] <= 100) {
		return errorAt(percentage, "", "a sample is a percentage from 0 to 100")
	}
	identity := []expr.Expr{expr.Bool(true)}
	for _, key := range ties(s, false) {
		identity = append(identity, key.Column)
	}
	if it := s.items[0]; it.scan == nil {
		for _, o := range append(it.hidden, it.columns...) {
			identity = append(identity, o.Column)
		}
	}
	const resolution = 1 << 32
	drawn := plan.MustCall("&", plan.MustCall("hash", identity...), expr.Word(column.Int, resolution-1))
	s.node = plan.Where(s.node, plan.MustCall("<", drawn, expr.Word(column.Int, int64(v.Floats()[0]/100*resolution))))
	return nil
}
