package bind

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

// typeError reports that operands do not fit something, unless that may be because their types were only guesses.
func (b *Binder) typeError(at syntax.Node, err error, operands ...expr.Expr) error {
	// The operands that are bare columns are the likeliest to be at fault, and together, as in a + b.
	var rebind error
	for _, operand := range operands {
		if c, ok := operand.(plan.Column); ok && b.origins[c].path != nil {
			if err := b.Reconsider(b.origins[c].scan.Source, b.origins[c].path); err != nil {
				rebind = err
			}
		}
	}
	if rebind != nil {
		return rebind
	}
	for _, c := range plan.Reads(operands...) {
		if from, ok := b.origins[c]; ok && from.path != nil {
			if err := b.Reconsider(from.scan.Source, from.path); err != nil {
				return err
			}
		}
	}
	if b.tighten(operands) {
		return ErrRebind
	}
	readsTime := slices.ContainsFunc(plan.Reads(operands...), func(c plan.Column) bool { return c.Name == timeName })
	if (readsTime || plan.ReadsClock(operands...)) && b.timeType == column.Int && b.useUnits() != nil {
		return ErrRebind
	}
	if i := slices.IndexFunc(operands, b.isEpoch); i >= 0 && plan.ReadsClock(operands...) {
		return errorAt(at, "write "+timeName+", which is the same time as a TIMESTAMP", "%s is a number, but now() is not", operands[i])
	}
	return located(at, err)
}

// isEpoch reports whether e is a number that gives its source a TIMESTAMP for its time.
func (b *Binder) isEpoch(e expr.Expr) bool {
	c, _ := e.(plan.Column)
	return b.isTime(b.origins[c]) && c.Of.Numeric() && b.timeType == column.Timestamp
}

// located gives an error a place in the SQL, unless it has one.
func located(at syntax.Node, err error) error {
	var placed *syntax.Error
	var typed *expr.Error
	switch {
	case err == nil || errors.Is(err, ErrRebind) || errors.As(err, &placed):
		return err
	case errors.As(err, &typed):
		return syntax.Errorf(at.Span(), "%s", typed.Message).WithHint(typed.Hint)
	}
	return syntax.Errorf(at.Span(), "%v", err)
}

func errorAt(at syntax.Node, hint, format string, args ...any) error {
	return syntax.Errorf(at.Span(), format, args...).WithHint(hint)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
