package expr

import (
	"fmt"
	"math"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
)

// Check reports an INTERVAL literal with months or years that is anywhere but added to or subtracted from
// a time. Such a literal has no value of its own, so every finished expression must pass.
func Check(e Expr) (err error) {
	Walk(e, func(e Expr) bool {
		if c, ok := e.(*Call); ok && c.overload != nil && c.overload.TakesMonths {
			for _, arg := range c.Args {
				if err == nil && monthsOf(arg) == 0 {
					err = Check(arg)
				}
			}
			return false
		}
		if err == nil && monthsOf(e) != 0 {
			err = &Error{
				Message: fmt.Sprintf("%s has no fixed length, so it can only be added to or subtracted from a TIMESTAMP or DATE", e),
				Hint:    "give the length in days, or group by date_trunc('month', ...)",
			}
		}
		return err == nil
	})
	return err
}

func monthsOf(e Expr) int64 {
	if l, ok := e.(*Literal); ok {
		return l.months
	}
	return 0
}

// monthArithmetic folds sums, negations and whole multiples of INTERVAL literals that have months.
// It returns nil for any other call.
func monthArithmetic(name string, args []Expr) Expr {
	if !slices.Contains([]string{"+", "-", "*"}, name) || monthsOf(args[0]) == 0 && monthsOf(args[len(args)-1]) == 0 {
		return nil
	}
	// The same operator is applied to the fixed parts, as INTERVALs, and to the months, as DOUBLEs.
	fixed, months := slices.Clone(args), slices.Clone(args)
	for i, arg := range args {
		l, ok := arg.(*Literal)
		if !ok || l.Value.IsNull(0) {
			return nil
		}
		if l.Type() == column.Interval {
			fixed[i], months[i] = Word(column.Interval, l.Value.Words[0]), float(float64(l.months))
		} else if l.Type() != column.Float {
			return nil
		}
	}
	micros, count := folded(name, fixed), folded(name, months)
	if micros == nil || count == nil {
		return nil
	}
	n := count.Value.Floats()[0]
	if n != math.Trunc(n) || math.Abs(n) > math.MaxInt32 {
		return nil
	}
	return &Literal{Value: micros.Value, months: int64(n)}
}

// folded returns the value of a call on constants, or nil if it has none.
func folded(name string, args []Expr) *Literal {
	e, _ := NewCall(name, args...)
	l, _ := e.(*Literal)
	return l
}
