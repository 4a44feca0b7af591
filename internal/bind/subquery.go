package bind

import (
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

// A subquery stands in its expression as a column, until its clause is attached and it becomes a join.
type subquery struct {
	at     syntax.Node
	result plan.Column
	// node has one row, whose result is wanted, if scalar is set. Otherwise the result is whether test holds for one of
	// its rows: true, false, or NULL if that is unknown. A nil test holds for any row.
	node   plan.Node
	scalar bool
	test   expr.Expr
	// array, if not nil, makes this an UNNEST in a select list, and not a subquery at all.
	array expr.Expr
}

// A use is how a subquery's result is used, which may make a simpler join do.
type use int

const (
	plainValue use = iota
	mustBeTrue
	mustBeFalse
)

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
			s.node, s.result = r.Node, k.Columns.New("exists", column.Bool)
			result = s.result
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
	c.outer = k.scope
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
	s.node, s.result, s.scalar = r.Node, r.Columns[0].Column, true
	if plan.HasOneRow(r.Node) {
		return s.result, nil
	}
	// Any other may have no row, which is NULL, or too many, which is an error.
	var calls []plan.Call
	for _, request := range []aggregate.Request{{Name: "min", Args: []expr.Expr{s.result}}, {Name: "count"}} {
		call, err := aggregate.Bind(request, func(e expr.Expr) int { return e.(plan.Column).Index })
		if err != nil {
			return nil, located(e, err)
		}
		calls = append(calls, plan.Call{Call: call, As: k.Columns.New(s.result.Name, call.Type), Text: request.Name + " of the subquery"})
	}
	s.node = ofNothing(&plan.Aggregate{From: plan.On(r.Node), Calls: calls}, calls, k.context.clock)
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
	if s.node, s.result = r.Node, k.Columns.New(e.Text(), column.Bool); e.All {
		return k.apply(e, "not", s.result)
	}
	return s.result, nil
}

// rewrite replaces parts of what the subquery reads from the query around it.
func (s *subquery) rewrite(swap func(expr.Expr) expr.Expr) {
	s.test, s.array = expr.Replace(s.test, swap), expr.Replace(s.array, swap)
}

// reads returns every column that the subquery reads, its own included.
func (s *subquery) reads() []plan.Column {
	return slices.Concat(plan.Reads(s.test, s.array), plan.ReadsBelow(s.node))
}

func (k *clause) attachSubqueries(n plan.Node) plan.Node {
	for _, s := range k.subqueries {
		n = k.attachSubquery(n, s, plainValue)
	}
	k.subqueries = nil
	return n
}

// attachSubquery joins a subquery to n. The first error is kept in the binder.
func (k *clause) attachSubquery(n plan.Node, s *subquery, u use) plan.Node {
	join := func(kind operator.JoinKind, right plan.Node, test expr.Expr) plan.Column {
		j := plan.NewJoin(kind, n, right, test)
		if j.Mark = s.result; s.test != nil {
			j.Mark = k.Columns.New("found", column.Bool)
		}
		n = k.applied(s, n)(k.Apply(j))
		return j.Mark
	}
	switch {
	case s.array != nil:
		return k.unnest(n, s.array, s.result, k.Columns.New("ordinality", column.Int), false)
	case s.scalar:
		return k.applied(s, n)(k.ApplyScalar(n, s.node))
	case u == mustBeTrue:
		join(operator.Semi, s.node, s.test)
		return n
	case s.test == nil:
		join(map[use]operator.JoinKind{plainValue: operator.Mark, mustBeFalse: operator.Anti}[u], s.node, nil)
		return n
	}
	// Where no row passes the test, the result is NULL if the test is for some row. For a plain equality that takes no
	// search: one side or the other is NULL.
	isNull := func(e expr.Expr) expr.Expr { return plan.MustCall("is_null", e) }
	doubts := []expr.Expr{isNull(s.test)}
	if sides, _ := plan.Equality(s.test); sides != nil {
		doubts = []expr.Expr{isNull(sides[0]), isNull(sides[1])}
	}
	kind := map[use]operator.JoinKind{plainValue: operator.Mark, mustBeFalse: operator.Anti}[u]
	found, unknown := join(kind, s.node, s.test), []expr.Expr(nil)
	for _, doubt := range doubts {
		unknown = append(unknown, join(kind, s.node, doubt))
	}
	if u == mustBeFalse {
		return n
	}
	value := plan.MustCall("or", found, plan.MustCall("and", plan.MustCall("or", unknown...), expr.Null()))
	return plan.Extend(n, plan.Def{As: s.result, Expr: value})
}

// applied returns a function that takes the outcome of joining s to n.
func (k *clause) applied(s *subquery, n plan.Node) func(plan.Node, error) plan.Node {
	return func(joined plan.Node, err error) plan.Node {
		if err == nil {
			return joined
		}
		if k.err == nil {
			k.err = located(s.at, err)
		}
		return n
	}
}

// filter returns the rows of n that satisfy a condition of this clause, which may be nil.
func (k *clause) filter(n plan.Node, condition expr.Expr) plan.Node {
	conjuncts := expr.Conjuncts(condition)
	needed := func(s *subquery) bool {
		return s.array == nil && (k.Of(s.node).Columns.With(s.result).HasAny(plan.Reads(condition)))
	}
	// What needs no subquery goes first, so that the joins see fewer rows.
	var results []plan.Column
	for _, s := range k.subqueries {
		if needed(s) {
			results = append(append(results, s.result), k.Of(s.node).Columns.Sorted()...)
		}
	}
	conjuncts = slices.DeleteFunc(conjuncts, func(e expr.Expr) bool {
		early := len(results) > 0 && !plan.SetOf(results...).HasAny(plan.Reads(e)) && !expr.CanFail(e) && !plan.ReadsClock(e)
		if early {
			n = plan.Where(n, e)
		}
		return early
	})
	last := -1
	for i, s := range k.subqueries {
		if needed(s) {
			last = i
		}
	}
	// A subquery's test may use one that was bound before it, so those come along.
	for _, s := range k.subqueries[:last+1] {
		u := plainValue
		for _, candidate := range []use{mustBeTrue, mustBeFalse} {
			var whole expr.Expr = s.result
			if s.scalar || s.array != nil || k.block != nil {
				break
			} else if candidate == mustBeFalse {
				whole = plan.MustCall("not", whole)
			}
			if i := slices.IndexFunc(conjuncts, func(e expr.Expr) bool { return expr.Equal(e, whole) }); i >= 0 {
				u, conjuncts = candidate, slices.Delete(conjuncts, i, i+1)
			}
		}
		n = k.attachSubquery(n, s, u)
	}
	k.subqueries = k.subqueries[last+1:]
	if condition = expr.And(conjuncts...); !plan.ReadsClock(condition) {
		return plan.Where(n, condition)
	}
	k.windowed = true
	return k.While(n, condition, k.context.clock)
}
