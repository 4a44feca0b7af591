package bind

import (
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

// A subquery stands in its expression as columns, until its clause is attached and it becomes a join.
type subquery struct {
	at syntax.Node
	// gives has the columns that the expression reads. Only a scalar subquery can have more than one.
	gives []plan.Column
	// node has one row, which has those columns, if scalar is set. Otherwise the result is whether test holds for one of
	// its rows: true, false, or NULL if that is unknown. A nil test holds for any row.
	node   plan.Node
	scalar bool
	test   expr.Expr
	// array, if not nil, makes this an UNNEST in a select list, and not a subquery at all.
	array expr.Expr
}

func (k *clause) subquery(e syntax.Expr) (expr.Expr, error) {
	if k.context.catalog == nil {
		return nil, errorAt(e, "", "a subquery cannot be used in %s", k.name)
	}
	s := &subquery{at: e}
	var result expr.Expr
	var err error
	switch e := e.(type) {
	case *syntax.Subquery:
		result, err = k.scalar(e, s)
	case *syntax.Exists:
		var r *Relation
		if r, err = k.nested(e.Query); err == nil {
			s.node, s.gives = r.Node, []plan.Column{k.Columns.New("exists", column.Bool)}
			result = s.gives[0]
		}
	case *syntax.Quantified:
		result, err = k.quantified(e, s)
	default:
		err = errorAt(e, "", "* can only be used in a select list, or in count(*)")
	}
	k.subqueries = append(k.subqueries, s)
	return result, err
}

func (k *clause) nested(q *syntax.Query) (*Relation, error) {
	c := k.context
	c.outer, c.around = k.scope, k
	return k.body(q, c)
}

func (k *clause) scalar(e *syntax.Subquery, s *subquery) (expr.Expr, error) {
	r, err := k.nested(e.Query)
	if err != nil {
		return nil, err
	}
	if len(r.Columns) != 1 {
		return nil, errorAt(e, "", "a subquery that is used as a value must have one column, but this has %d", len(r.Columns))
	}
	result := r.Columns[0].Column
	if s.node, s.gives, s.scalar = r.Node, r.Visible(), true; plan.HasOneRow(r.Node) {
		return result, nil
	}
	// Any other may have no row, which is NULL, or too many, which is an error.
	var calls []plan.Call
	for _, request := range []aggregate.Request{{Name: "min", Args: []expr.Expr{result}}, {Name: "count"}} {
		call, err := aggregate.Bind(request, func(e expr.Expr) int { return e.(plan.Column).Index })
		if err != nil {
			return nil, located(e, err)
		}
		calls = append(calls, plan.Call{Call: call, As: k.Columns.New(result.Name, call.Type), Text: request.Name + " of the subquery"})
	}
	s.node = ofNothing(&plan.Aggregate{From: plan.On(r.Node), Calls: calls}, calls, k.context.clock)
	s.gives = []plan.Column{calls[0].As, calls[1].As}
	return k.apply(e, "sole_value", calls[0].As, calls[1].As)
}

// quantified binds x op ALL (q) as NOT (NOT (x op y) for ANY y of q).
func (k *clause) quantified(e *syntax.Quantified, s *subquery) (expr.Expr, error) {
	left, err := k.row(e.Left)
	if err != nil {
		return nil, err
	}
	r, err := k.nested(e.Query)
	if err != nil {
		return nil, err
	}
	var right []expr.Expr
	for _, c := range r.Visible() {
		right = append(right, c)
	}
	comparison := e.Op
	if e.All {
		comparison = map[string]string{"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}[e.Op]
	}
	if s.test, err = k.compare(e, comparison, left, right); err != nil {
		return nil, err
	}
	if s.node, s.gives = r.Node, []plan.Column{k.Columns.New(e.Text(), column.Bool)}; e.All {
		return k.apply(e, "not", s.gives[0])
	}
	return s.gives[0], nil
}

// rewrite replaces parts of what the subquery reads from the query around it.
func (s *subquery) rewrite(swap func(expr.Expr) expr.Expr) {
	s.test, s.array = expr.Replace(s.test, swap), expr.Replace(s.array, swap)
}

// reads returns every column that the subquery reads, its own included.
func (s *subquery) reads() []plan.Column {
	return slices.Concat(plan.Reads(s.test, s.array), plan.ReadsBelow(s.node))
}
