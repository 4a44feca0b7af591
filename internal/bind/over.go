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

// A window is a bound OVER clause.
type window struct {
	partition []expr.Expr
	order     []ordering
	frame     operator.Frame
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

func rowAt(offset int64) operator.Frame {
	return operator.Frame{Rows: true, Start: operator.Edge{Offset: offset}, End: operator.Edge{Offset: offset}}
}

func (k *clause) over(c *syntax.Call) (expr.Expr, error) {
	b := k.block
	if b == nil || b.inOver {
		return nil, k.misplaced(c, "OVER")
	}
	b.inOver = true
	defer func() { b.inOver = false }()
	w, err := b.bindWindow(c.Over)
	if err != nil {
		return nil, err
	}
	switch {
	case aggregate.Exists(c.Name):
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
	if len(r.Order) == 0 && slices.Contains([]string{"first", "last", "string_agg", "listagg", "json_agg", "jsonb_agg", "array_agg"}, c.Name) && !r.Distinct {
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
	return k.add(a, call.Type), nil
}

func (k *block) analyticCall(c *syntax.Call, w *window, args []expr.Expr) (expr.Expr, error) {
	least, most := 0, 0
	switch c.Name {
	case "lag", "lead":
		least, most = 1, 3
	case "first_value", "last_value", "ntile":
		least, most = 1, 1
	case "nth_value":
		least, most = 2, 2
	}
	if len(args) < least || len(args) > most {
		return nil, errorAt(c, "", "%s cannot take %s", c.Name, plural(len(args), "argument"))
	}
	// The last constant, if there is one: an offset, a place in the frame, or a number of buckets.
	n := int64(column.Bit(c.Name != "last_value"))
	if at := column.Bit(c.Name != "ntile"); len(args) > at {
		v, ok := expr.Constant(args[at])
		if !ok || v.Type != column.Int || v.IsNull(0) || v.Words[0] < 1 && most < 3 || max(v.Words[0], -v.Words[0]) > column.MaxTime {
			return nil, errorAt(c.Args[at], "", "%s needs a constant whole number here, and above zero unless it is an offset", c.Name)
		}
		n = v.Words[0]
	}
	if numbering, ok := numberings[c.Name]; ok {
		return k.numbered(c, w, numbering), nil
	}
	switch c.Name {
	case "first_value", "last_value", "nth_value":
		return k.picked(c, w, args[0], w.frame, n), nil
	case "lag", "lead":
		frame := rowAt(n * int64(2*column.Bit(c.Name == "lead")-1))
		value := k.picked(c, w, args[0], frame, 1)
		if len(args) < 3 {
			return value, nil
		}
		return k.after.apply(c, "if", k.picked(c, w, expr.Bool(true), frame, 1), value, args[2])
	}
	return k.distribution(c, w, expr.Word(column.Int, n))
}

// distribution writes the functions that need a partition's size in terms of counts and ranks.
func (k *block) distribution(c *syntax.Call, w *window, buckets expr.Expr) (expr.Expr, error) {
	count := func(end operator.Edge) expr.Expr {
		e, _ := k.aggregated(c, w, operator.Frame{Start: operator.Edge{Unbounded: true}, End: end}, aggregate.Request{Name: "count"})
		return e
	}
	call, one := plan.MustCall, expr.Word(column.Int, 1)
	size := count(operator.Edge{Unbounded: true})
	switch c.Name {
	case "percent_rank":
		return call("/", call("-", k.numbered(c, w, operator.Rank), one), call("greatest", call("-", size, one), one)), nil
	case "cume_dist":
		return call("/", count(operator.Edge{}), size), nil
	}
	// The first size % buckets of the buckets have one row more than the rest.
	before, small, large := call("-", k.numbered(c, w, operator.RowNumber), one), call("//", size, buckets), call("%", size, buckets)
	return call("+", one, call("greatest", call("//", before, call("+", small, one)), call("//", call("-", before, large), small))), nil
}

// bindWindow binds an OVER clause, with the named windows that it extends.
func (k *block) bindWindow(over *syntax.Over) (*window, error) {
	whole := *over
	for named := k.Windows; whole.Base != nil; {
		i := slices.IndexFunc(named, func(w *syntax.NamedWindow) bool { return whole.Base.Matches(w.Name.Name) })
		if i < 0 {
			return nil, errorAt(whole.Base, "define it with WINDOW "+whole.Base.Name+" AS (...)", "there is no window %q", whole.Base.Name)
		}
		base := *named[i].Over
		base.PartitionBy, base.OrderBy = slices.Concat(base.PartitionBy, whole.PartitionBy), slices.Concat(base.OrderBy, whole.OrderBy)
		if whole.Frame != nil {
			base.Frame = whole.Frame
		}
		whole, named = base, named[:i]
	}
	partition, err := k.after.exprs(whole.PartitionBy)
	w := &window{partition: partition, frame: operator.Frame{Start: operator.Edge{Unbounded: true}}}
	for i := 0; i < len(whole.OrderBy) && err == nil; i++ {
		w.order = append(w.order, ordering{OrderItem: whole.OrderBy[i]})
		w.order[i].expr, err = k.after.bind(whole.OrderBy[i].Expr)
	}
	if f := whole.Frame; f != nil && err == nil {
		if w.frame.Rows = f.Rows; err == nil {
			w.frame.Start, err = k.edge(w, f.Start)
		}
		if err == nil {
			w.frame.End, err = k.edge(w, f.End)
		}
	}
	if len(w.order) == 0 && !w.frame.Rows {
		w.frame.Start, w.frame.End = operator.Edge{Unbounded: true}, operator.Edge{Unbounded: true}
	}
	return w, err
}

func (k *block) edge(w *window, bound syntax.Bound) (e operator.Edge, err error) {
	if bound.Offset == nil {
		return operator.Edge{Unbounded: bound.Kind != syntax.CurrentRow}, nil
	}
	offset, err := Constant(bound.Offset)
	if err != nil {
		return e, err
	}
	want := column.Int
	if !w.frame.Rows {
		if len(w.order) != 1 {
			return e, errorAt(bound.Offset, "", "RANGE with an offset needs exactly one ORDER BY column")
		}
		if want, err = k.measure(&w.order[0], offset.Type()); err != nil {
			return e, err
		}
	}
	typed, err := expr.Coerce(offset, want)
	if err != nil || expr.Check(typed) != nil {
		return e, k.after.typeError(bound.Offset, &expr.Error{Message: "this offset must be a constant " + want.String() + " of fixed size"}, w.order[0].expr)
	}
	v, _ := expr.Constant(typed)
	sign := 2*column.Bit(bound.Kind == syntax.Following) - 1
	if want == column.Float {
		return operator.Edge{Fraction: float64(sign) * v.Floats()[0]}, nil
	}
	return operator.Edge{Offset: int64(sign) * v.Words[0]}, nil
}

// measure casts the order of a RANGE frame to a type that offsets can be added to, and returns the offsets' type.
func (k *block) measure(o *ordering, offset column.Type) (want column.Type, err error) {
	of := o.expr.Type()
	switch {
	case of == column.Timestamp || of == column.Interval:
		return column.Interval, nil
	case of == column.Date:
		o.expr, err = expr.Cast(o.expr, column.Timestamp)
		return column.Interval, err
	case of == column.Int && (offset == column.Int || offset == column.Interval):
		return column.Int, nil
	case of.Numeric():
		o.expr, err = expr.Cast(o.expr, column.Float)
		return column.Float, err
	}
	return want, k.after.typeError(o, &expr.Error{Message: "RANGE with an offset needs an order by a number or a time, not " + of.String()}, o.expr)
}

// attachAnalytics adds HAVING to r, and then a node for each ordering that window functions use.
func (k *block) attachAnalytics(r *Relation, having expr.Expr) error {
	c := k.after
	if r.Node = c.filter(r.Node, having); len(k.analytics) == 0 {
		return nil
	}
	r.Node = c.attachSubqueriesUnless(r.Node, k.analytics)
	var nodes []*plan.Over
	for _, a := range k.analytics {
		var o plan.Ordering
		for _, e := range a.window.partition {
			o.Partition = append(o.Partition, c.place(e))
		}
		o.Order = c.sortKeys(a.window.order)
		switch a.Kind {
		case operator.Picked:
			a.Column = c.place(a.value).Index
		case operator.Aggregated:
			if a.request.TimeOrder = c.timeOrder; r.timeOrder == nil {
				a.request.TimeOrder = (&clause{scope: &scope{}}).timeOrder
			}
			call, err := c.bindAggregate(a.call, a.request)
			if a.Call = call.Call; err != nil {
				return err
			}
		}
		i := slices.IndexFunc(nodes, func(n *plan.Over) bool {
			return slices.Equal(n.Partition, o.Partition) && slices.Equal(n.Order, o.Order)
		})
		if i < 0 {
			i, nodes = len(nodes), append(nodes, &plan.Over{Ordering: o})
		}
		nodes[i].Functions = append(nodes[i].Functions, a.WindowFunction)
	}
	r.Node, c.defs = plan.Extend(r.Node, c.defs...), nil
	// A numbering goes last, where a filter on it can make it a top-N.
	numbers := func(n *plan.Over) int {
		return column.Bit(slices.ContainsFunc(n.Functions, func(f plan.WindowFunction) bool { return f.Kind == operator.Number }))
	}
	slices.SortStableFunc(nodes, func(a, b *plan.Over) int { return numbers(a) - numbers(b) })
	for _, n := range nodes {
		c.completeOrdering(r, &n.Ordering)
		r.Node = plan.With(n, r.Node)
	}
	return nil
}

// attachSubqueriesUnless attaches the subqueries that come before the first one that needs a window function's result.
func (k *clause) attachSubqueriesUnless(n plan.Node, analytics []*analytic) plan.Node {
	for len(k.subqueries) > 0 {
		s := k.subqueries[0]
		if s.array != nil || slices.ContainsFunc(analytics, func(a *analytic) bool { return slices.Contains(s.reads(), a.As) }) {
			break
		}
		n, k.subqueries = k.attachSubquery(n, s, plainValue), k.subqueries[1:]
	}
	return n
}

// completeOrdering breaks ties by the order of the input. An order by time becomes one by the instant, which is the
// same but for late rows: those take their place when they come, and revise nothing.
func (b *Binder) completeOrdering(r *Relation, o *plan.Ordering) {
	p := b.Of(r.Node)
	byTime := len(o.Order) > 0 && p.Lags[o.Order[0].Column] == plan.Exactly(0)
	if o.Ties = ties(&scope{timeOrder: r.timeOrder}, byTime && o.Order[0].Descending); byTime && p.InTimeOrder(*o) && b.mayAdmitLateRows() {
		instant := b.Columns.New(o.Order[0].Column.Name, b.timeType)
		r.Node, o.Order = plan.Extend(r.Node, plan.Def{As: instant, Expr: b.instant()}), slices.Clone(o.Order)
		o.Order[0].Column = instant
	}
}

// ties returns the order in which a scope's rows were read, as far as that is known without their times.
func ties(s *scope, descending bool) (keys []plan.SortKey) {
	for _, c := range s.timeOrder {
		if c.Name == sequenceName {
			keys = append(keys, plan.SortKey{Column: c, Descending: descending})
		}
	}
	return keys
}
