package bind

import (
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/suggest"
	"github.com/weir-dsms/weir/internal/syntax"
)

// bind binds a whole expression.
func (k *clause) bind(e syntax.Expr) (expr.Expr, error) {
	bound, err := k.expr(e)
	if err != nil {
		return nil, err
	}
	return bound, located(e, expr.Check(bound))
}

// condition binds an expression that must be BOOLEAN.
func (k *clause) condition(e syntax.Expr) (expr.Expr, error) {
	bound, err := k.bind(e)
	if err != nil {
		return nil, err
	}
	condition, err := expr.Coerce(bound, column.Bool)
	if err != nil {
		return nil, k.typeError(e, err, bound)
	}
	return condition, nil
}

func (k *clause) exprs(list []syntax.Expr) (bound []expr.Expr, err error) {
	bound = make([]expr.Expr, len(list))
	for i, e := range list {
		if bound[i], err = k.expr(e); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

func (k *clause) expr(e syntax.Expr) (expr.Expr, error) {
	switch e := e.(type) {
	case *syntax.Literal:
		return literal(e)
	case *syntax.Name:
		return k.column(e)
	case *syntax.Call:
		return k.call(e)
	case *syntax.Cast:
		return k.cast(e)
	case *syntax.Case:
		return k.choice(e)
	case *syntax.Row:
		return nil, errorAt(e, "list the values without the parentheses", "a row can only be compared with another, or used with IN")
	}
	return k.subquery(e)
}

func literal(l *syntax.Literal) (expr.Expr, error) {
	switch l.Kind {
	case syntax.NumberLiteral:
		e, err := expr.Number(l.Value)
		return e, located(l, err)
	case syntax.StringLiteral:
		return expr.String(l.Value), nil
	case syntax.BoolLiteral:
		return expr.Bool(l.Value == "true"), nil
	}
	return expr.Null(), nil
}

func (k *clause) column(name *syntax.Name) (expr.Expr, error) {
	if c, _, err := k.scope.find(name.Parts); c == nil && err == nil && k.block != nil {
		if item := k.block.aliased(name); item != nil {
			return k.alias(name, item)
		}
	}
	e, err := k.resolve(k.scope, name)
	for _, c := range plan.Reads(e) {
		if k.mentions[c] == nil {
			k.mentions[c] = name
		}
	}
	return e, err
}

// alias binds a name for an item of the select list.
func (k *clause) alias(name *syntax.Name, item *syntax.SelectItem) (expr.Expr, error) {
	e, err := k.block.rebind(k, item)
	terms := 0
	expr.Walk(e, func(expr.Expr) bool { terms++; return terms <= maxTerms })
	if terms > maxTerms {
		return nil, errorAt(name, "compute it in a subquery", "with its aliases written out, %s has more than %d terms", name, maxTerms)
	}
	return e, err
}

func (k *clause) call(c *syntax.Call) (expr.Expr, error) {
	switch {
	case len(c.Named) > 0:
		return nil, errorAt(c.Named[0], "", "%s takes no named arguments", c.Name)
	case c.Over != nil:
		return k.over(c)
	case k.Functions.isAggregate(c.Name):
		return k.aggregate(c)
	case c.Star || c.Distinct || c.Filter != nil || c.OrderBy != nil || c.WithinGroup != nil:
		return nil, errorAt(c, suggest.Hint(c.Name, aggregate.Names()), "%s is not an aggregate", c.Name)
	case c.Name == "unnest":
		return k.selectUnnest(c)
	case c.Name == "now" && len(c.Args) == 0:
		if k.now == (syntax.Pos{}) {
			k.now = c.Pos
		}
		if k.timeType == column.Null {
			return nil, errorAt(c, "", "now() is the instant that a query's streams have reached, and none is read here")
		}
		return &expr.Instant{Of: k.timeType, Now: true}, nil
	case len(c.Args) > 0 && isRow(c.Args[0]):
		return k.compareRows(c)
	}
	args, err := k.exprs(c.Args)
	if err != nil {
		return nil, err
	}
	if c.Subscript {
		return k.subscript(c, args[0], args[1])
	}
	e, err := k.apply(c, c.Name, args...)
	if err == nil && slices.Contains(textArrays, c.Name) {
		k.arrays[e] = column.Text
	}
	return e, err
}

const (
	groupWindowHint = "a window goes in FROM, as in FROM TUMBLE(s, ts, 1 MINUTE) GROUP BY window_start, window_end"
	groupingHint    = "write one GROUP BY for each level, joined by UNION ALL"
)

// otherSpellings says what to write for things that look like functions in other dialects.
var otherSpellings = map[string]string{
	"tumble": groupWindowHint, "tumble_start": groupWindowHint, "tumble_end": groupWindowHint,
	"hop": groupWindowHint, "hop_start": groupWindowHint, "hop_end": groupWindowHint,
	"session": groupWindowHint, "session_start": groupWindowHint, "session_end": groupWindowHint,
	"rollup": groupingHint, "cube": groupingHint, "grouping": groupingHint,
	"row": "a row is written (a, b)", "age": "subtract the times, as in now() - ts",
}

// apply calls a scalar function.
func (k *clause) apply(at syntax.Node, name string, args ...expr.Expr) (expr.Expr, error) {
	if f := k.Functions[name].Scalar; f != nil {
		e, err := expr.Apply(f, name, args...)
		if err != nil {
			return nil, k.typeError(at, err, args...)
		}
		return e, nil
	}
	e, err := expr.NewCall(name, args...)
	if err == nil {
		return e, nil
	}
	if c, ok := at.(*syntax.Call); ok && !c.Operator && !slices.Contains(expr.FunctionNames(), name) {
		if slices.Contains(analyticNames, name) {
			return nil, errorAt(at, "as in "+name+"(...) OVER (PARTITION BY k ORDER BY ts)", "%s needs OVER", name)
		}
		if hint, ok := otherSpellings[name]; ok {
			return nil, errorAt(at, hint, "there is no function %q", name)
		}
		known := k.Functions.Names()
		if near, ok := suggest.Nearest(name, known); ok && !slices.Contains(expr.FunctionNames(), near) {
			return nil, errorAt(at, suggest.Hint(name, known), "there is no function %q", name)
		}
		return nil, located(at, err)
	}
	return nil, k.typeError(at, err, args...)
}

func (k *clause) misplaced(c *syntax.Call, what string) error {
	hint := ""
	if k.name == "WHERE" && c.Over != nil {
		hint = "use QUALIFY"
	} else if k.name == "WHERE" {
		hint = "use HAVING"
	}
	return errorAt(c, hint, "%s cannot be used in %s", what, k.name)
}

// Type returns the type with a given name.
func Type(name syntax.TypeName) (column.Type, error) {
	t, err := expr.TypeNamed(name.Name, name.Args)
	return t, located(name, err)
}

func (k *clause) cast(c *syntax.Cast) (expr.Expr, error) {
	operand, err := k.expr(c.Expr)
	if err != nil {
		return nil, err
	}
	to, err := Type(c.Type)
	if err != nil {
		return nil, err
	}
	convert := expr.Cast
	if c.Try {
		convert = expr.TryCast
	}
	e, err := convert(operand, to)
	if err != nil {
		return nil, k.typeError(c, err, operand)
	}
	return e, nil
}

func (k *clause) choice(c *syntax.Case) (_ expr.Expr, err error) {
	var conditions, results []expr.Expr
	var operand, otherwise expr.Expr
	if c.Operand != nil {
		if operand, err = k.expr(c.Operand); err != nil {
			return nil, err
		}
	}
	for _, when := range c.Whens {
		pair, err := k.exprs([]syntax.Expr{when.Condition, when.Result})
		if err == nil && operand != nil {
			pair[0], err = k.apply(when.Condition, "=", operand, pair[0])
		}
		if err != nil {
			return nil, err
		}
		conditions, results = append(conditions, pair[0]), append(results, pair[1])
	}
	if c.Else != nil {
		if otherwise, err = k.expr(c.Else); err != nil {
			return nil, err
		}
	}
	e, err := expr.Case(conditions, results, otherwise)
	if err != nil {
		return nil, k.typeError(c, err, slices.Concat(conditions, results, []expr.Expr{otherwise})...)
	}
	return e, nil
}
