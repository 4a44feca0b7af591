// Package expr holds typed scalar expressions and evaluates them a vector at a time.
//
// Trees are immutable and are built by the constructors here, which resolve overloads, insert casts and
// fold constants. Compile and CompileFilter turn them into one goroutine's evaluator. The functions
// themselves are declared in package library.
package expr

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/kernel"
	"github.com/weir-dsms/weir/internal/expr/library"
)

// An Expr is a *Column, an *Instant, a *Literal or a *Call.
type Expr interface {
	Type() column.Type
	// String returns the expression as SQL, for EXPLAIN and for messages.
	String() string
}

// A Column reads a column of the batch. Its Name is only for show.
type Column struct {
	Index int
	Name  string
	Of    column.Type
}

// Type returns c.Of.
func (c *Column) Type() column.Type { return c.Of }

// An Instant reads the batch's Time, as a TIMESTAMP or as BIGINT ticks.
type Instant struct {
	Of column.Type
	// Now says that it stands for the time at which a row is looked at, and not for that at which it came.
	Now bool
}

// Type returns t.Of.
func (t *Instant) Type() column.Type { return t.Of }

// A Call applies an operator, a function or a cast. Only this package's constructors make one.
//
// Name is the function's own, never an alias. Both sides of a comparison have the same type.
// The Args of "case" are each condition followed by its result, and then the ELSE result.
// "between" becomes an "and" of two comparisons, "if" a "case", and an "in" whose list is not all
// constants an "or" of equalities.
type Call struct {
	Name string
	Args []Expr

	of       column.Type
	overload *library.Overload
	defaults []Expr // the values of the parameters that Args leaves out
	traits   traits
}

// Type returns the type of the result.
func (c *Call) Type() column.Type { return c.of }

// traits are what holds for an expression if it holds for any part of it.
type traits uint8

const (
	varies traits = 1 << iota // reads the batch
	fails
	costly
)

func traitsOf(e Expr) traits {
	switch e := e.(type) {
	case *Call:
		return e.traits
	case *Literal:
		return 0
	}
	return varies
}

// operands returns an expression for each parameter.
func (c *Call) operands() []Expr {
	return append(c.Args[:len(c.Args):len(c.Args)], c.defaults...)
}

// bind returns a new kernel for c, which must have a Binder.
func (c *Call) bind() (kernel.Kernel, error) {
	site := kernel.Site{Args: describe(c.operands()), Result: c.of}
	for _, arg := range site.Args {
		if !c.overload.Lenient && arg.Constant != nil && arg.Constant.IsNull(0) {
			return kernel.Loop(func(*kernel.Frame) {}), nil
		}
	}
	return c.overload.Binder.Bind(site)
}

func describe(exprs []Expr) []kernel.Arg {
	args := make([]kernel.Arg, len(exprs))
	for i, e := range exprs {
		args[i].Type = e.Type()
		if l, ok := e.(*Literal); ok {
			args[i].Constant, args[i].Months = &l.Value, l.months
		}
	}
	return args
}

// An Error says why an expression cannot be built.
type Error struct {
	Message string
	// Hint is advice on what to write instead, if there is any.
	Hint string
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return e.Message + "; " + e.Hint
}
