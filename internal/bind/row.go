package bind

import (
	"strings"

	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/syntax"
)

func isRow(e syntax.Expr) bool {
	_, is := e.(*syntax.Row)
	return is
}

// rowItems returns the items of a row, or a single value.
func rowItems(e syntax.Expr) []syntax.Expr {
	if r, ok := e.(*syntax.Row); ok {
		return r.Items
	}
	return []syntax.Expr{e}
}

func (k *clause) row(e syntax.Expr) ([]expr.Expr, error) { return k.exprs(rowItems(e)) }

// compareRows binds a comparison, or an IN list, whose left side is a row.
func (k *clause) compareRows(c *syntax.Call) (expr.Expr, error) {
	operator := c.Name
	if operator == "in" {
		operator = "="
	}
	if !strings.Contains(" = <> < <= > >= is_distinct_from ", " "+operator+" ") {
		return k.expr(c.Args[0])
	}
	left, err := k.row(c.Args[0])
	if err != nil {
		return nil, err
	}
	var alternatives []expr.Expr
	for _, other := range c.Args[1:] {
		right, err := k.row(other)
		if err != nil {
			return nil, err
		}
		comparison, err := k.compare(other, operator, left, right)
		if err != nil {
			return nil, err
		}
		alternatives = append(alternatives, comparison)
	}
	return k.apply(c, "or", alternatives...)
}

// compare compares two rows: item by item for equality, and like words in a dictionary for order.
func (k *clause) compare(at syntax.Node, operator string, left, right []expr.Expr) (expr.Expr, error) {
	if len(left) != len(right) {
		return nil, errorAt(at, "", "%s cannot be compared with %d", plural(len(left), "value"), len(right))
	}
	if len(left) == 1 {
		return k.apply(at, operator, left[0], right[0])
	}
	rest, err := k.compare(at, operator, left[1:], right[1:])
	if err != nil {
		return nil, err
	}
	connective := "or"
	switch operator {
	case "=":
		connective = "and"
	case "<", "<=", ">", ">=":
		tie, err := k.apply(at, "=", left[0], right[0])
		if err != nil {
			return nil, err
		}
		operator, rest = operator[:1], expr.And(tie, rest)
	}
	first, err := k.apply(at, operator, left[0], right[0])
	if err != nil {
		return nil, err
	}
	return k.apply(at, connective, first, rest)
}
