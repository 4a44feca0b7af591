package expr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/library"
	"github.com/weir-dsms/weir/internal/suggest"
)

// Functions returns the declaration of every operator and function, grouped by category.
func Functions() []*library.Function { return library.Functions() }

// FunctionNames returns, in order, the names and aliases of the functions that are not symbols.
func FunctionNames() []string {
	var names []string
	for _, f := range Functions() {
		names = append(append(names, f.Name), f.Aliases...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, isSymbol)
}

func isSymbol(name string) bool { return name[0] < 'a' || name[0] > 'z' }

// NewCall applies the operator or function with the given lower-case name. Of the overloads that the
// arguments fit it takes the one that needs the least casting and that can read their untyped literals,
// so ts - '1 hour' subtracts an INTERVAL and ts - '2026-01-01' a TIMESTAMP.
func NewCall(name string, args ...Expr) (Expr, error) {
	f := library.Lookup(name)
	if f == nil {
		return nil, unknown(name)
	}
	return Apply(f, name, args...)
}

// Apply is NewCall for a function that has been found.
func Apply(f *library.Function, name string, args ...Expr) (Expr, error) {
	var firstErr error
	for _, o := range candidates(f, args) {
		fitted, err := fit(o, args)
		if err == nil {
			return apply(f.Name, o, fitted)
		}
		firstErr = cmp.Or(firstErr, err)
	}
	if firstErr != nil {
		return nil, firstErr
	}
	return nil, mismatch(name, f, args)
}

func unknown(name string) error {
	err := &Error{Message: fmt.Sprintf("there is no function %q", name)}
	if reason, advice := library.Absence(name); reason != "" {
		err.Message, err.Hint = err.Message+", because "+reason, advice
	} else if near, ok := suggest.Nearest(name, FunctionNames()); ok {
		err.Hint = suggest.Hint(name, []string{near})
	}
	return err
}

// What it costs to pass an argument for a parameter of another type.
const (
	costShared   = 1
	costUntyped  = 1
	costWidening = 2 // for each step
	costAny      = 5
	costParsing  = 6
	impossible   = 1 << 20
)

// candidates returns the overloads that args fit, best first.
func candidates(f *library.Function, args []Expr) []*library.Overload {
	fitting := slices.DeleteFunc(slices.Clone(f.Overloads), func(o *library.Overload) bool {
		return callCost(o, args) >= impossible
	})
	slices.SortStableFunc(fitting, func(a, b *library.Overload) int { return callCost(a, args) - callCost(b, args) })
	return fitting
}

func callCost(o *library.Overload, args []Expr) (total int) {
	if _, err := sharedType(o, args); err != nil {
		return impossible
	}
	for i, arg := range args {
		total += argumentCost(o.Param(i), arg)
	}
	return total
}

func argumentCost(p library.Param, arg Expr) int {
	from := arg.Type().Kind
	switch {
	case p.Class == library.Shared:
		return costShared
	case p.Class == library.Any:
		return costAny
	case from == p.Kind || from == column.KindNull:
		return 0
	case isUntyped(arg):
		return costUntyped
	case widens(from, p.Kind):
		return costWidening << column.Bit(from == column.KindInt && p.Kind == column.KindFloat)
	case from == column.KindText && (p.Kind == column.KindInet || p.Kind == column.KindJSON):
		return costParsing
	}
	return impossible
}

// sharedType returns what T stands for, or an error if args cannot be o's.
func sharedType(o *library.Overload, args []Expr) (column.Type, error) {
	if !o.Takes(len(args)) {
		return column.Null, &Error{Message: "wrong number of arguments"}
	}
	var shared []Expr
	for i, arg := range args {
		if o.Param(i).Class == library.Shared {
			shared = append(shared, arg)
		}
	}
	return Common(shared...)
}

// fit casts each argument to the type of its parameter.
func fit(o *library.Overload, args []Expr) ([]Expr, error) {
	shared, err := sharedType(o, args)
	fitted := make([]Expr, len(args))
	for i := 0; i < len(args) && err == nil; i++ {
		to := args[i].Type()
		switch p := o.Param(i); {
		case p.Class == library.Shared:
			to = shared
		case p.Kind == column.KindDecimal:
			to = decimalFor(args[i])
		case p.Class == library.Fixed:
			to = column.Type{Kind: p.Kind}
		}
		fitted[i], err = Cast(args[i], to)
	}
	return fitted, err
}

// apply builds a call from arguments that already have their parameters' types.
func apply(name string, o *library.Overload, args []Expr) (Expr, error) {
	if e, ok, err := expand(name, args); ok {
		return e, err
	}
	c := &Call{Name: name, Args: args, overload: o}
	for _, p := range o.Params[min(len(args), len(o.Params)):] {
		if p.Optional {
			fallback, err := Cast(String(p.Default), column.Type{Kind: p.Kind})
			if err != nil {
				return nil, err
			}
			c.defaults = append(c.defaults, fallback)
		}
	}
	c.of = o.Result(describe(c.operands()))
	e, err := c.finish()
	if err != nil {
		return nil, &Error{Message: fmt.Sprintf("%s: %v", c, err)}
	}
	return e, nil
}

// finish works out c's traits and returns c, or its value if it is a constant that does not fail.
// An error says that a constant argument is bad, so that c fails on every row.
func (c *Call) finish() (Expr, error) {
	c.traits = 0
	for _, arg := range c.Args {
		c.traits |= traitsOf(arg)
	}
	if c.overload != nil && c.overload.Binder != nil {
		k, err := c.bind()
		if k.Fails || err != nil {
			c.traits |= fails
		}
		if !k.Cheap {
			c.traits |= costly
		}
		if err != nil {
			return c, err
		}
	}
	if c.traits&varies != 0 || Check(c) != nil {
		return c, nil
	}
	values, failures := Compile(c).Eval(&column.Batch{Time: []column.Time{0}})
	if len(failures) > 0 {
		return c, nil
	}
	return literalOf(&values[0]), nil
}

func mismatch(name string, f *library.Function, args []Expr) error {
	types := make([]string, len(args))
	for i, arg := range args {
		types[i] = arg.Type().Kind.String()
	}
	message := fmt.Sprintf("%s does not take (%s)", name, strings.Join(types, ", "))
	if isSymbol(name) && len(args) == 2 {
		message = fmt.Sprintf("there is no operator %s %s %s", types[0], name, types[1])
	}
	signatures := make([]string, len(f.Overloads))
	for i, o := range f.Overloads {
		signatures[i] = o.Signature[:strings.LastIndexByte(o.Signature, ' ')]
	}
	hint := "it takes " + strings.Join(signatures, " or ")
	if slices.ContainsFunc(f.Overloads[0].Params, func(p library.Param) bool { return p.Class == library.Shared }) {
		hint += ", where each T is the same type"
	}
	if slices.ContainsFunc(f.Overloads, func(o *library.Overload) bool { return o.Takes(len(args)) }) {
		hint += "; a cast is written x::TYPE"
	}
	return &Error{Message: message, Hint: hint}
}
