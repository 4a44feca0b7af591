package bind

import (
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

var analyticNames []string

type subquery struct{}
type analytic struct{}

func (*analytic) exprs() []*expr.Expr               { return nil }
func (*subquery) rewrite(func(expr.Expr) expr.Expr) {}
func (*subquery) reads(*Binder) []plan.Column       { return nil }

func unsupported(at syntax.Node) error { return errorAt(at, "", "this is not supported") }

func (b *Binder) values(v *syntax.Values, _ context) (*Relation, error) { return nil, unsupported(v) }
func (b *Binder) setOperation(v *syntax.SetOp, _ context) (*Relation, error) {
	return nil, unsupported(v)
}
func (b *Binder) join(v *syntax.Join, _ context) (*scope, error) { return nil, unsupported(v) }
func (b *Binder) sample(_ *scope, e syntax.Expr) error           { return unsupported(e) }
func (b *Binder) function(v *syntax.TableRef, _ *item, _ context) (*Relation, error) {
	return nil, unsupported(v)
}
func (b *Binder) limit(_ *Relation, q *syntax.Query) error {
	if q.Limit != nil || q.Offset != nil {
		return unsupported(q)
	}
	return nil
}
func (b *Binder) keepFirst(*Relation, []plan.Column, int64, int64)  {}
func (k *clause) subquery(e syntax.Expr) (expr.Expr, error)         { return nil, unsupported(e) }
func (k *clause) over(e *syntax.Call) (expr.Expr, error)            { return nil, unsupported(e) }
func (k *clause) attachSubqueries(n plan.Node) plan.Node            { return n }
func (k *clause) filter(n plan.Node, condition expr.Expr) plan.Node { return plan.Where(n, condition) }
func (k *block) attachAnalytics(r *Relation, having expr.Expr) error {
	r.Node = k.after.filter(r.Node, having)
	return nil
}
