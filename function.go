package weir

import (
	"errors"
	"fmt"
	"strings"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/bind"
	"github.com/weir-dsms/weir/internal/expr"
)

// Register lets the queries that start from now on call a function: an [Aggregate], or else any Go function whose
// parameters and result have SQL types, such as func(string, int64) float64. The name is in any letter case, and
// cannot be one that is taken.
//
// A scalar function may also return an error. That, or a panic, fails the row as a bad cast would. A NULL argument
// makes the result NULL without a call, unless the parameter is a pointer or a slice.
//
// A function must give the same result for the same arguments, and be safe for concurrent use. weir may call it more
// than once for a row, or once for all rows if the arguments are constant.
func (e *Engine) Register(name string, function any) (err error) {
	var f bind.Function
	lower := strings.ToLower(name)
	if a, ok := function.(aggregator); ok {
		f.Aggregate, err = a.declare(lower)
	} else {
		f.Scalar, err = expr.NewFunction(lower, function)
	}
	if err == nil {
		err = e.core.AddFunction(lower, f)
	}
	if err != nil {
		return fmt.Errorf("weir: registering %s: %w", name, err)
	}
	return nil
}

// An Aggregate folds a group's values of type In into a state S, which starts as its zero value, and makes an Out of
// that. It skips NULLs, and is NULL for no values. It works with DISTINCT, FILTER and OVER.
//
// If S has no pointers, slices, maps or strings and is at most 256 bytes, a group keeps only its S; for rows that leave
// a window one at a time, that also takes Remove. Otherwise a group keeps its values and folds them all for each
// result, which gives the same answers more slowly.
type Aggregate[S, In, Out any] struct {
	// Add takes a value in. The result must not depend on the order of the values.
	Add func(state *S, value In)
	// Remove, which is optional, must undo an Add exactly. Subtracting floating-point numbers does not.
	Remove func(state *S, value In)
	// Result must leave the state as it is.
	Result func(state *S) Out
}

type aggregator interface {
	declare(name string) (*aggregate.Function, error)
}

func (a Aggregate[S, In, Out]) declare(name string) (*aggregate.Function, error) {
	if a.Add == nil || a.Result == nil {
		return nil, errors.New("an Aggregate needs both Add and Result")
	}
	return aggregate.NewFunction(name, aggregate.Fold[S, In, Out](a))
}
