package bind

import (
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/suggest"
	"github.com/weir-dsms/weir/internal/syntax"
)

// analyticNames are the functions that only work with OVER.
var analyticNames = []string{
	"row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "lag", "lead", "first_value", "last_value", "nth_value",
}

// orderedAggregates take a frame's rows in the window's order, unless they have their own.
var orderedAggregates = []string{"first", "last", "string_agg", "listagg", "json_agg", "jsonb_agg", "array_agg"}

var numberings = map[string]operator.Numbering{"row_number": operator.RowNumber, "rank": operator.Rank, "dense_rank": operator.DenseRank}

// An analytic is one window function, which stands in its expression as a column until the block is attached.
type analytic struct {
	plan.WindowFunction
	call   *syntax.Call
	window *window
	// value is that of a Picked, and request an Aggregated.
	value   expr.Expr
	request aggregate.Request
}

// exprs returns the places of all the expressions that a reads.
func (a *analytic) exprs() []*expr.Expr {
	exprs := []*expr.Expr{&a.value, &a.request.Filter}
	for i := range a.request.Args {
		exprs = append(exprs, &a.request.Args[i])
	}
	for i := range a.request.Order {
		exprs = append(exprs, &a.request.Order[i].By)
	}
	for i := range a.window.partition {
		exprs = append(exprs, &a.window.partition[i])
	}
	for i := range a.window.order {
		exprs = append(exprs, &a.window.order[i].expr)
	}
	return exprs
}

func (k *clause) over(c *syntax.Call) (expr.Expr, error) {
	b := k.block
	if b == nil {
		return nil, k.misplaced(c, "OVER")
	}
	if b.inOver {
		return nil, nestedOver(c)
	}
	b.inOver = true
	defer func() { b.inOver = false }()
	w, err := b.bindWindow(c.Over)
	if err != nil {
		return nil, err
	}
	switch {
	case k.Functions.isAggregate(c.Name):
		request, err := k.aggregateRequest(c)
		if err != nil {
			return nil, err
		}
		return b.aggregated(c, w, w.frame, request)
	case !slices.Contains(analyticNames, c.Name):
		return nil, errorAt(c, suggest.Hint(c.Name, slices.Concat(analyticNames, aggregate.Names())), "%s cannot be used with OVER", c.Name)
	case c.Distinct || c.Filter != nil || c.Star || c.OrderBy != nil:
		return nil, errorAt(c, "", "%s is not an aggregate", c.Name)
	}
	args, err := k.exprs(c.Args)
	if err != nil {
		return nil, err
	}
	return b.analyticCall(c, w, args)
}

func nestedOver(c *syntax.Call) error {
	return errorAt(c, "compute the inner one in a subquery", "OVER cannot be used inside another")
}

// needsOver reports whether any of exprs uses the result of a window function.
func (k *block) needsOver(exprs ...expr.Expr) bool {
	_, reads := k.after.needs(exprs...)
	return slices.ContainsFunc(k.analytics, func(a *analytic) bool { return reads[a.As] })
}

func (k *block) add(a *analytic, of column.Type) plan.Column {
	a.As, k.analytics = k.after.Columns.New(a.call.Text(), of), append(k.analytics, a)
	return a.As
}

func (k *block) numbered(c *syntax.Call, w *window, numbering operator.Numbering) plan.Column {
	a := &analytic{call: c, window: w}
	a.Numbering = numbering
	return k.add(a, column.Int)
}

func (k *block) picked(c *syntax.Call, w *window, value expr.Expr, frame operator.Frame, nth int64) plan.Column {
	a := &analytic{call: c, window: w, value: value}
	a.Kind, a.Frame, a.Nth = operator.Picked, frame, nth
	return k.add(a, value.Type())
}

// aggregated binds the call once now, for its type, and again when its arguments have their columns.
func (k *block) aggregated(c *syntax.Call, w *window, frame operator.Frame, r aggregate.Request) (expr.Expr, error) {
	if len(r.Order) == 0 && slices.Contains(orderedAggregates, c.Name) && !r.Distinct {
		for _, o := range w.order {
			r.Order = append(r.Order, aggregate.Ordering{By: o.expr, Descending: o.Desc, NullsFirst: o.NullsFirst})
		}
	}
	call, err := aggregate.Bind(r, func(expr.Expr) int { return 0 })
	if err != nil {
		return nil, k.after.typeError(c, err, r.Args...)
	}
	a := &analytic{call: c, window: w, request: r}
	a.Kind, a.Frame = operator.Aggregated, frame
	result := k.add(a, call.Type)
	k.after.noteElements(result, r)
	return result, nil
}

// arities has the least and the most arguments of the analytic functions that take any.
var arities = map[string][2]int{
	"lag": {1, 3}, "lead": {1, 3}, "first_value": {1, 1}, "last_value": {1, 1}, "nth_value": {2, 2}, "ntile": {1, 1},
}

func (k *block) analyticCall(c *syntax.Call, w *window, args []expr.Expr) (expr.Expr, error) {
	if arity := arities[c.Name]; len(args) < arity[0] || len(args) > arity[1] {
		return nil, errorAt(c, "", "%s cannot take %s", c.Name, plural(len(args), "argument"))
	}
	switch c.Name {
	case "first_value":
		return k.picked(c, w, args[0], w.frame, 1), nil
	case "last_value":
		return k.picked(c, w, args[0], w.frame, 0), nil
	case "nth_value":
		nth, err := wholeArgument(c, args, 1, 1)
		return k.picked(c, w, args[0], w.frame, nth), err
	case "lag", "lead":
		return k.neighbour(c, w, args)
	case "percent_rank", "cume_dist", "ntile":
		return k.distribution(c, w, args)
	}
	return k.numbered(c, w, numberings[c.Name]), nil
}

// wholeArgument returns the constant that a call has at the given place, or 1 if it has fewer arguments.
func wholeArgument(c *syntax.Call, args []expr.Expr, at int, least int64) (int64, error) {
	if at >= len(args) {
		return 1, nil
	}
	v, ok := expr.Constant(args[at])
	if !ok || v.Type != column.Int || v.IsNull(0) {
		return 0, errorAt(c.Args[at], "", "%s needs a constant whole number here", c.Name)
	}
	if v.Words[0] < least || v.Words[0] > column.MaxTime {
		return 0, errorAt(c.Args[at], "", "%s needs a number from %d to %d here", c.Name, least, column.MaxTime)
	}
	return v.Words[0], nil
}

// neighbour binds lag or lead.
func (k *block) neighbour(c *syntax.Call, w *window, args []expr.Expr) (expr.Expr, error) {
	offset, err := wholeArgument(c, args, 1, -column.MaxTime)
	if err != nil {
		return nil, err
	}
	if c.Name == "lag" {
		offset = -offset
	}
	picked := k.picked(c, w, args[0], rowAt(offset), 1)
	if len(args) < 3 {
		return picked, nil
	}
	// The default stands in for a missing row, but not for a NULL in one that is there.
	return k.after.apply(c, "if", k.picked(c, w, expr.Bool(true), rowAt(offset), 1), picked, args[2])
}

// distribution writes the functions that need a partition's size in terms of counts and ranks.
func (k *block) distribution(c *syntax.Call, w *window, args []expr.Expr) (expr.Expr, error) {
	count := func(end operator.Edge) expr.Expr {
		e, _ := k.aggregated(c, w, operator.Frame{Start: unbounded, End: end}, aggregate.Request{Name: "count"})
		return e
	}
	call, one := plan.MustCall, expr.Word(column.Int, 1)
	size := count(unbounded)
	switch c.Name {
	case "percent_rank":
		return call("/", call("-", k.numbered(c, w, operator.Rank), one), call("greatest", call("-", size, one), one)), nil
	case "cume_dist":
		return call("/", count(operator.Edge{}), size), nil
	}
	n, err := wholeArgument(c, args, 0, 1)
	if err != nil {
		return nil, err
	}
	buckets := expr.Word(column.Int, n)
	// The first size % buckets of the buckets have one row more than the rest.
	before, small, large := call("-", k.numbered(c, w, operator.RowNumber), one), call("//", size, buckets), call("%", size, buckets)
	return call("+", one, call("greatest", call("//", before, call("+", small, one)), call("//", call("-", before, large), small))), nil
}
