package bind

import (
	"errors"
	"maps"
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/expr/library"
	"github.com/weir-dsms/weir/internal/syntax"
)

// A Function is one that a user has added: a scalar or an aggregate.
type Function struct {
	Scalar    *library.Function
	Aggregate *aggregate.Function
}

// Functions are a user's own, by lower-case name. A binder only reads them.
type Functions map[string]Function

// Names returns, in order, every name that a query can call.
func (f Functions) Names() []string {
	builtIn := slices.Concat(aggregate.Names(), analyticNames, expr.FunctionNames(), []string{"now", "unnest"})
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(builtIn, maps.Keys(f)))))
}

// With returns a copy of f that has one more function.
func (f Functions) With(name string, function Function) (Functions, error) {
	switch {
	case slices.Contains(f.Names(), name):
		return nil, errors.New("there is a function with that name already")
	case !syntax.Callable(name):
		return nil, errors.New("SQL cannot call that name; use letters, digits and underscores, and no keyword")
	}
	more := Functions{name: function}
	maps.Copy(more, f)
	return more, nil
}

func (f Functions) isAggregate(name string) bool {
	return aggregate.Exists(name) || f[name].Aggregate != nil
}
