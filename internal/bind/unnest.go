package bind

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

// element binds the argument of an UNNEST, and returns it with a column for its elements.
func (k *clause) element(argument syntax.Expr) (array expr.Expr, element plan.Column, err error) {
	operand, err := k.bind(argument)
	if err != nil {
		return nil, nil, err
	}
	if array, err = expr.Coerce(operand, column.JSON); err != nil {
		err = &expr.Error{
			Message: "UNNEST takes a JSON array, but this is " + operand.Type().String(),
			Hint:    "string_to_array(s, ',') makes one",
		}
		return nil, nil, k.typeError(argument, err, operand)
	}
	name, examples := "unnest("+array.String()+")", elementsOf(k.examples(array))
	of, loose := k.typeOf(name, examples)
	if known := k.arrays[operand]; known != column.Null && known != column.Text {
		of, loose = known, false
	}
	element = k.Columns.New(name, of)
	if k.elements[element] = examples; loose {
		k.loose[element] = name
	}
	return array, element, nil
}

func (k *clause) unnest(n plan.Node, array expr.Expr, element, number plan.Column, outer bool) plan.Node {
	u := &plan.Unnest{Number: number, Outer: outer}
	u.Array, u.Element = k.Columns.New(array.String(), column.JSON), k.Columns.New(element.Name, column.JSON)
	n = plan.With(u, plan.Extend(n, plan.Def{As: u.Array, Expr: array}))
	return plan.Extend(n, plan.Def{As: element, Expr: unwrapped(u.Element, element.Of)})
}

// selectUnnest binds unnest(x) in a select list.
func (k *clause) selectUnnest(c *syntax.Call) (expr.Expr, error) {
	if !k.unnests || len(c.Args) != 1 {
		return nil, errorAt(c, "as in FROM events, UNNEST(tags) AS tag", "UNNEST takes one array, in FROM or in the select list")
	}
	array, element, err := k.element(c.Args[0])
	if err != nil {
		return nil, err
	}
	// PostgreSQL walks the arrays of one select list side by side, so each element of one must not meet all of another's.
	within, _ := k.needs(array)
	for _, s := range k.subqueries {
		if expr.Equal(s.array, array) {
			return s.gives[0], nil
		}
		if s.array != nil && !slices.Contains(within, s) {
			return nil, errorAt(c, "put them in FROM, and use WITH ORDINALITY to pair their elements",
				"a select list can unnest only one array")
		}
	}
	k.subqueries = append(k.subqueries, &subquery{at: c, array: array, gives: []plan.Column{element}})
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
	if s.node, err = k.attach(s.node); err != nil {
		return err
	}
	if s.node = k.unnest(s.node, array, element, number, outer); j == nil || j.Kind == syntax.CrossJoin {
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
