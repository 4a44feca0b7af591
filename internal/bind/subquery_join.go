package bind

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
)

// A use is how a subquery's result is used, which decides the kind of join that gives it.
type use = operator.JoinKind

const (
	plainValue  = operator.Mark
	mustBeTrue  = operator.Semi
	mustBeFalse = operator.Anti
)

// absorb takes from a filter's conjuncts the one that only tests s, if there is one, and returns the use that does that.
func (s *subquery) absorb(conjuncts []expr.Expr) (use, []expr.Expr) {
	if s.scalar {
		return plainValue, conjuncts
	}
	for i, e := range conjuncts {
		switch {
		case expr.Equal(e, s.gives[0]):
			return mustBeTrue, slices.Delete(conjuncts, i, i+1)
		case expr.Equal(e, plan.MustCall("not", s.gives[0])):
			return mustBeFalse, slices.Delete(conjuncts, i, i+1)
		}
	}
	return plainValue, conjuncts
}

// attachSubquery joins a subquery to n, after which it no longer waits in its clause.
func (k *clause) attachSubquery(n plan.Node, s *subquery, u use) (_ plan.Node, err error) {
	k.subqueries = slices.DeleteFunc(slices.Clone(k.subqueries), func(other *subquery) bool { return other == s })
	switch {
	case s.array != nil:
		n = k.unnest(n, s.array, s.gives[0], k.Columns.New("ordinality", column.Int), false)
	case s.scalar:
		n, err = k.ApplyScalar(n, s.node)
	case s.test == nil || u == mustBeTrue:
		n, err = k.search(n, s, u, s.test, s.gives[0])
	default:
		n, err = k.searchWithDoubt(n, s, u)
	}
	if err != nil {
		return nil, located(s.at, err)
	}
	return n, k.checkSize(n, s.at)
}

// search looks among the rows of s for one that passes test. For a plain value, found says whether there is one.
func (k *clause) search(n plan.Node, s *subquery, u use, test expr.Expr, found plan.Column) (plan.Node, error) {
	j := plan.NewJoin(u, n, s.node, test)
	j.Mark = found
	return k.Apply(j)
}

// searchWithDoubt tells false from NULL: where no row passes the test, the result is NULL if the test is for some row.
// For a plain equality that is when one side or the other is NULL, which can be found without comparing all pairs.
func (k *clause) searchWithDoubt(n plan.Node, s *subquery, u use) (_ plan.Node, err error) {
	doubtful, _ := plan.Equality(s.test)
	if doubtful == nil {
		doubtful = []expr.Expr{s.test}
	}
	tests := []expr.Expr{s.test}
	for _, e := range doubtful {
		tests = append(tests, plan.MustCall("is_null", e))
	}
	var marks []expr.Expr
	for _, test := range tests {
		found := k.Columns.New("found", column.Bool)
		if n, err = k.search(n, s, u, test, found); err != nil {
			return nil, err
		}
		marks = append(marks, found)
	}
	if u == mustBeFalse {
		return n, nil
	}
	unknown := plan.MustCall("and", plan.MustCall("or", marks[1:]...), expr.Null())
	return plan.Extend(n, plan.Def{As: s.gives[0], Expr: plan.MustCall("or", marks[0], unknown)}), nil
}
