package expr

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
)

// Case returns the result of the first true condition, or else otherwise, which may be nil for NULL.
func Case(conditions, results []Expr, otherwise Expr) (Expr, error) {
	if len(conditions) != len(results) {
		return nil, &Error{Message: "CASE needs one result for each condition"}
	}
	if otherwise == nil {
		otherwise = Null()
	}
	results = append(slices.Clip(results), otherwise)
	of, err := Common(results...)
	if err != nil {
		return nil, err
	}
	c := &Call{Name: "case", of: of}
	for i, result := range results {
		if i < len(conditions) {
			condition, err := Coerce(conditions[i], column.Bool)
			if err != nil {
				return nil, err
			}
			c.Args = append(c.Args, condition)
		}
		if result, err = Cast(result, of); err != nil {
			return nil, err
		}
		c.Args = append(c.Args, result)
	}
	return c.finish()
}

// connect joins BOOLEAN operands with "and" or "or". It returns nil if there are none.
func connect(name string, operands []Expr) Expr {
	switch operands = flatten(name, nil, operands...); len(operands) {
	case 0:
		return nil
	case 1:
		return operands[0]
	}
	e, _ := (&Call{Name: name, Args: operands, of: column.Bool}).finish() // only a kernel can object
	return e
}

// expand builds the calls that are shorthand for others, and reports whether name is one.
func expand(name string, args []Expr) (e Expr, ok bool, err error) {
	switch {
	case (name == "and" || name == "or") && len(args) > 0:
		e = connect(name, args)
	case name == "if":
		e, err = Case(args[:1], args[1:2], args[2])
	case name == "between":
		e, err = compareEach("and", args[0], []string{">=", "<="}, args[1:])
	case name == "in" && (len(args) == 2 || slices.ContainsFunc(args[1:], isComputed)):
		e, err = compareEach("or", args[0], slices.Repeat([]string{"="}, len(args)-1), args[1:])
	default:
		e = monthArithmetic(name, args)
	}
	return e, e != nil || err != nil, err
}

func isComputed(e Expr) bool {
	_, constant := Constant(e)
	return !constant
}

func compareEach(connective string, x Expr, operators []string, others []Expr) (_ Expr, err error) {
	comparisons := make([]Expr, len(others))
	for i, other := range others {
		if comparisons[i], err = NewCall(operators[i], x, other); err != nil {
			return nil, err
		}
	}
	return connect(connective, comparisons), nil
}
