package bind

import (
	"slices"

	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

// A clause binds expressions that are all computed at one place in the plan. It collects what must be computed
// before them, and attach adds that to their input.
type clause struct {
	*Binder
	scope   *scope
	context context
	// name says where this is, for the error if an aggregate or OVER turns up where it may not.
	name string
	// block is the SELECT whose aggregates, OVER calls and aliases may be used here, or nil.
	block *block
	// mentions has where each column was first named.
	mentions map[plan.Column]syntax.Node
	// unnests says that unnest(x) may multiply the rows here.
	unnests    bool
	subqueries []*subquery
	defs       []plan.Def
}

func (b *Binder) newClause(s *scope, c context, name string) *clause {
	return &clause{Binder: b, scope: s, context: c, name: name, mentions: map[plan.Column]syntax.Node{}}
}

// Constant binds an expression that reads nothing.
func Constant(e syntax.Expr) (expr.Expr, error) {
	b := &Binder{}
	b.Reset()
	return b.newClause(&scope{}, context{}, "a constant").expr(e)
}

// place returns a column that has e's value once the clause is attached.
func (k *clause) place(e expr.Expr) plan.Column {
	if c, ok := e.(plan.Column); ok && !k.scope.isOuter(k.Binder, c) {
		return c
	}
	if i := slices.IndexFunc(k.defs, func(d plan.Def) bool { return expr.Equal(d.Expr, e) }); i >= 0 {
		return k.defs[i].As
	}
	c := k.Columns.New(e.String(), e.Type())
	k.defs = append(k.defs, plan.Def{As: c, Expr: e})
	k.inheritElements(c, e)
	return c
}

// keys binds a list of expressions, and returns their columns.
func (k *clause) keys(list []syntax.Expr) (columns []plan.Column, err error) {
	for _, e := range list {
		key, err := k.bind(e)
		if err != nil {
			return nil, err
		}
		columns = append(columns, k.place(key))
	}
	return columns, nil
}

// attach returns n with all that the clause's expressions have needed so far.
func (k *clause) attach(n plan.Node) (plan.Node, error) { return k.attachWith(n, k.subqueries) }

// attachWith is like attach, but leaves for later the subqueries that are not given.
func (k *clause) attachWith(n plan.Node, subqueries []*subquery) (_ plan.Node, err error) {
	for _, s := range subqueries {
		if n, err = k.attachSubquery(n, s, plainValue); err != nil {
			return nil, err
		}
	}
	n, k.defs = plan.Extend(n, k.defs...), nil
	return n, nil
}

// needs returns the waiting subqueries that exprs use, in order, and all the columns that either read.
// A subquery can only use those that were bound before it, so one pass from the last finds them all.
func (k *clause) needs(exprs ...expr.Expr) (subqueries []*subquery, reads plan.Set) {
	reads = plan.SetOf().Reading(exprs...)
	for _, s := range slices.Backward(k.subqueries) {
		if reads.HasAny(s.gives) {
			subqueries, reads = append(subqueries, s), reads.With(s.reads()...)
		}
	}
	slices.Reverse(subqueries)
	return subqueries, reads
}

// filter returns the rows of n that satisfy a condition of this clause, which may be nil.
func (k *clause) filter(n plan.Node, condition expr.Expr) (_ plan.Node, err error) {
	subqueries, _ := k.needs(condition)
	var conjuncts []expr.Expr
	for _, e := range expr.Conjuncts(condition) {
		// What needs no subquery goes first, so that the joins see fewer rows.
		if own, _ := k.needs(e); len(subqueries) > 0 && len(own) == 0 && !expr.CanFail(e) && !plan.ReadsClock(e) {
			n = plan.Where(n, e)
		} else {
			conjuncts = append(conjuncts, e)
		}
	}
	for _, s := range subqueries {
		u := plainValue
		// After the grouping, an alias may give the result other uses.
		if k.block == nil {
			u, conjuncts = s.absorb(conjuncts)
		}
		if n, err = k.attachSubquery(n, s, u); err != nil {
			return nil, err
		}
	}
	if condition = expr.And(conjuncts...); !plan.ReadsClock(condition) {
		return plan.Where(n, condition), nil
	}
	k.windowed = true
	return k.While(n, condition, k.context.clock), nil
}
