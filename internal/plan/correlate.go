package plan

import (
	"errors"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
)

// ErrCorrelatedWindow reports a subquery that refers to the query around it from inside a window or a stream.
var ErrCorrelatedWindow = errors.New("a subquery cannot refer to the outer query inside a window, a stream or EMIT EVERY")

// Apply returns a join whose right input may read the columns of its left: a correlated subquery. The result computes
// the subquery once, for all the left rows together (Neumann and Kemper, "Unnesting arbitrary queries").
func (a *Analysis) Apply(j *Join) (Node, error) {
	c := correlation{Analysis: a, left: j.Input()}
	right, applied := j.Inputs()[1], *j
	conditions := []expr.Expr{j.Condition}
	// A filter at the top simply becomes part of the condition.
	for c.dependsOnLeft(right) {
		f, filters := right.(*Filter)
		computed, computes := right.(*Compute)
		if filters {
			correlated, plain := split(expr.Conjuncts(f.Condition), func(e expr.Expr) bool {
				return c.readsLeft(e) || c.dependsOnLeft(f.Input()) || expr.CanFail(e) && expr.CanFail(f.Condition)
			})
			right, conditions = Where(f.Input(), plain...), append(conditions, correlated...)
		} else if computes && j.Kind >= operator.Semi && !ReadsClock(Exprs(computed.Defs)...) {
			inlined := Substitute(expr.And(conditions...), Defined(computed.Defs), Exprs(computed.Defs))
			right, conditions = computed.Input(), []expr.Expr{inlined}
		} else {
			break
		}
	}
	if c.outer = c.freeIn(right); len(c.outer) > 0 {
		var copies []Column
		if right, copies = c.inject(right); c.err != nil {
			return nil, c.err
		}
		conditions = append(conditions, allSame(c.outer, copies)...)
	}
	applied.From, applied.Condition = On(c.left, right), expr.And(conditions...)
	return &applied, nil
}

// ApplyScalar adds to left the columns of a subquery that has exactly one row: a Default, under any Computes.
func (a *Analysis) ApplyScalar(left, right Node) (Node, error) {
	if c := (correlation{Analysis: a, left: left}); !c.dependsOnLeft(right) {
		return NewJoin(operator.Inner, left, right), nil
	}
	if computed, ok := right.(*Compute); ok {
		joined, err := a.ApplyScalar(left, computed.Input())
		return With(computed, joined), err
	}
	grouped, restore := a.withoutDefault(right.(*Default))
	joined, err := a.Apply(NewJoin(operator.LeftOuter, left, grouped))
	return Extend(joined, restore...), err
}

// HasOneRow reports whether ApplyScalar takes n.
func HasOneRow(n Node) bool {
	if computed, ok := n.(*Compute); ok {
		return HasOneRow(computed.Input())
	}
	_, is := n.(*Default)
	return is
}

// withoutDefault returns d's aggregate with other columns, and how to make d's from those after an outer join.
func (a *Analysis) withoutDefault(d *Default) (grouped *Aggregate, restore []Def) {
	grouped = With(d.Input(), d.Input().Inputs()...).(*Aggregate)
	grouped.Calls = slices.Clone(grouped.Calls)
	for i, call := range grouped.Calls {
		grouped.Calls[i].As = a.Columns.New(call.As.Name, call.As.Of)
		var value expr.Expr = grouped.Calls[i].As
		if call.Counts() {
			value = MustCall("coalesce", value, expr.Word(column.Int, 0))
		}
		restore = append(restore, Def{As: call.As, Expr: value})
	}
	return grouped, restore
}

type correlation struct {
	*Analysis
	left  Node
	outer []Column // the columns of left that the subquery reads
	err   error
}

func ownExprs(n Node) []expr.Expr {
	switch n := n.(type) {
	case *Filter:
		return []expr.Expr{n.Condition}
	case *Compute:
		return Exprs(n.Defs)
	case *Join:
		return []expr.Expr{n.Condition}
	}
	return nil
}

// ReadsBelow returns the columns that the expressions in a plan, which may be nil, read.
func ReadsBelow(n Node) (columns []Column) {
	if n == nil {
		return nil
	}
	for _, input := range n.Inputs() {
		columns = append(columns, ReadsBelow(input)...)
	}
	return append(columns, Reads(ownExprs(n)...)...)
}

func (c *correlation) readsLeft(e expr.Expr) bool { return c.Of(c.left).Columns.HasAny(Reads(e)) }

// freeIn returns the columns of left that n reads and does not have itself.
func (c *correlation) freeIn(n Node) []Column {
	free := SetOf().Reading(ownExprs(n)...).Within(c.Of(c.left).Columns)
	for _, input := range n.Inputs() {
		for own := range c.Of(input).Columns {
			delete(free, own)
		}
	}
	for _, input := range n.Inputs() {
		free = free.With(c.freeIn(input)...)
	}
	return free.Sorted()
}

func (c *correlation) dependsOnLeft(n Node) bool { return len(c.freeIn(n)) > 0 }

func (c *correlation) newCopies() (copies []Column) {
	for _, o := range c.outer {
		copies = append(copies, c.Columns.New(o.Name, o.Of))
	}
	return copies
}

// domain returns the distinct values of the outer columns.
func (c *correlation) domain() (Node, []Column) {
	copies, distinct := c.newCopies(), &Aggregate{From: On(c.holder(c.left)), Keys: c.outer}
	return &Union{From: On(distinct), Columns: copies, Sources: [][]Column{c.outer}}, copies
}

// holder returns the lowest part of n that has the same values in the outer columns. It leaves out the subqueries
// that were joined to n before this one, or else each would double the plan.
func (c *correlation) holder(n Node) Node {
	_, keepsRows := n.(*Compute)
	if j, ok := n.(*Join); ok {
		keepsRows = j.Kind == operator.LeftOuter || j.Kind == operator.Mark || j.Condition == nil && HasOneRow(j.Inputs()[1])
	}
	if keepsRows && c.Of(n.Inputs()[0]).Columns.HasAll(c.outer) {
		return c.holder(n.Inputs()[0])
	}
	return n
}

func allSame(a, b []Column) (conditions []expr.Expr) {
	for i := range a {
		conditions = append(conditions, Same(a[i], b[i]))
	}
	return conditions
}

// inject returns the union of n's results for all values of the outer columns, each with copies of those values.
func (c *correlation) inject(n Node) (Node, []Column) {
	if !c.dependsOnLeft(n) {
		domain, copies := c.domain()
		return NewJoin(operator.Inner, n, domain), copies
	}
	switch n := n.(type) {
	case *Filter:
		return c.injectFilter(n)
	case *Join:
		return c.injectJoin(n)
	case *Union:
		u := &Union{Columns: slices.Concat(n.Columns, c.newCopies())}
		for i, input := range n.Inputs() {
			injected, copies := c.inject(input)
			u.inputs, u.Sources = append(u.inputs, injected), append(u.Sources, slices.Concat(n.Sources[i], copies))
		}
		return u, u.Columns[len(n.Columns):]
	case *Default:
		grouped, restore := c.withoutDefault(n)
		injected, inner := c.inject(grouped)
		domain, copies := c.domain()
		return Extend(NewJoin(operator.LeftOuter, domain, injected, allSame(copies, inner)...), restore...), copies
	}
	input, copies := c.inject(n.Inputs()[0])
	switch n := With(n, input).(type) {
	case *Compute:
		n.Defs = slices.Clone(n.Defs)
		for i := range n.Defs {
			n.Defs[i].Expr = Substitute(n.Defs[i].Expr, c.outer, copies)
		}
		return n, copies
	case *Aggregate:
		n.Keys = slices.Concat(n.Keys, copies)
		return n, copies
	case *Top:
		n.Partition = slices.Concat(n.Partition, copies)
		return n, copies
	case *Over:
		n.Partition = slices.Concat(n.Partition, copies)
		return n, copies
	case *Repeat, *Unnest, *Lifetime:
		return n, copies
	}
	c.err = ErrCorrelatedWindow
	return input, copies
}

// injectFilter needs no domain if the filter equates every outer column to something of its input's: only those values
// can pass it.
func (c *correlation) injectFilter(n *Filter) (Node, []Column) {
	copies, defs := c.newCopies(), []Def(nil)
	for i, o := range c.outer {
		for _, condition := range expr.Conjuncts(n.Condition) {
			sides, _ := Equality(condition)
			if at := slices.Index(sides, expr.Expr(o)); at >= 0 && len(defs) == i && !c.readsLeft(sides[1-at]) && !expr.CanFail(sides[1-at]) {
				defs = append(defs, Def{As: copies[i], Expr: sides[1-at]})
			}
		}
	}
	input := Extend(n.Input(), defs...)
	if len(defs) < len(c.outer) || c.dependsOnLeft(n.Input()) {
		input, copies = c.inject(n.Input())
	}
	return Where(input, Substitute(n.Condition, c.outer, copies)), copies
}

func (c *correlation) injectJoin(n *Join) (Node, []Column) {
	left, copies := c.inject(n.Input())
	j := With(n, left, n.Inputs()[1]).(*Join)
	if j.Condition = Substitute(n.Condition, c.outer, copies); n.Kind != operator.FullOuter && !c.dependsOnLeft(n.Inputs()[1]) {
		return j, copies
	}
	right, others := c.inject(n.Inputs()[1])
	j.From, j.Condition = On(left, right), expr.And(append(allSame(copies, others), j.Condition)...)
	if n.Kind != operator.FullOuter {
		return j, copies
	}
	either := c.newCopies()
	var defs []Def
	for i := range either {
		defs = append(defs, Def{As: either[i], Expr: MustCall("coalesce", copies[i], others[i])})
	}
	return Extend(j, defs...), either
}
