package bind

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

// sample keeps about the given percentage of a source's rows. Which ones depends only on the rows, so a rerun agrees.
func (b *Binder) sample(s *scope, percentage syntax.Expr) error {
	share, err := Constant(percentage)
	if err == nil {
		share, err = expr.Coerce(share, column.Float)
	}
	v, ok := expr.Constant(share)
	if err != nil || !ok || v.IsNull(0) || !(v.Floats()[0] >= 0 && v.Floats()[0] <= 100) {
		return errorAt(percentage, "", "a sample is a percentage from 0 to 100")
	}
	identity := []expr.Expr{expr.Bool(true)}
	for _, key := range ties(s.timeOrder, false) {
		identity = append(identity, key.Column)
	}
	if it := s.items[0]; it.scan == nil {
		for _, o := range append(it.hidden, it.columns...) {
			identity = append(identity, o.Column)
		}
	}
	const resolution = 1 << 32
	drawn := plan.MustCall("&", plan.MustCall("hash", identity...), expr.Word(column.Int, resolution-1))
	s.node = plan.Where(s.node, plan.MustCall("<", drawn, expr.Word(column.Int, int64(v.Floats()[0]/100*resolution))))
	return nil
}
