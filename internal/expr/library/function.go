// Package library declares every scalar operator, function and cast: its signatures, its help and its kernels.
package library

import (
	"slices"
	"strings"
	"sync"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/kernel"
)

// A Function is an operator or a named function.
type Function struct {
	Name     string
	Aliases  []string
	Category string
	Help     string
	// Overloads are in order of preference, for arguments that fit several equally well.
	Overloads []*Overload
}

// An Overload is one signature of a function.
type Overload struct {
	// Signature reads like "(s TEXT, fill TEXT = ' ') TEXT". A last parameter that ends in "..." repeats.
	// The parameters of type T share the arguments' common type, and ANY takes a value as it is.
	Signature string
	Params    []Param
	Variadic  bool
	// Lenient says that the kernel decides what a NULL argument means. Otherwise it makes the result NULL.
	Lenient bool
	// TakesMonths says that the kernel honours the months of an INTERVAL literal.
	TakesMonths bool
	// Binder is nil for a form that decides which of its arguments to evaluate.
	Binder kernel.Binder

	result Param
	scale  func(args []kernel.Arg) int
	typeOf func(args []kernel.Arg) column.Type
}

// A Param is a parameter of an overload.
type Param struct {
	Class Class
	Kind  column.Kind // of a Fixed parameter
	// Default is the text of the value that an Optional parameter has when it is left out.
	Default  string
	Optional bool
}

// Class says how a parameter gets its type.
type Class uint8

// The classes.
const (
	Fixed  Class = iota // the parameter names a kind
	Shared              // T
	Any                 // ANY
)

// Param returns the parameter that takes argument i.
func (o *Overload) Param(i int) Param { return o.Params[min(i, len(o.Params)-1)] }

// Takes reports whether o can be called with n arguments.
func (o *Overload) Takes(n int) bool {
	if n >= len(o.Params) {
		return n == len(o.Params) || o.Variadic
	}
	return o.Params[n].Optional || o.Variadic && n == len(o.Params)-1 && o.Params[n].Class != Shared
}

// Result returns the type of a call whose arguments have been cast to fit o.
func (o *Overload) Result(args []kernel.Arg) column.Type {
	switch {
	case o.typeOf != nil:
		return o.typeOf(args)
	case o.result.Class == Shared:
		return args[slices.IndexFunc(o.Params, func(p Param) bool { return p.Class == Shared })].Type
	case o.result.Kind != column.KindDecimal:
		return column.Type{Kind: o.result.Kind}
	case o.scale == nil:
		return column.Decimal(column.MaxPrecision, widestScale(args))
	}
	return column.Decimal(column.MaxPrecision, min(o.scale(args), column.MaxPrecision))
}

func widestScale(args []kernel.Arg) (scale int) {
	for _, arg := range args {
		scale = max(scale, int(arg.Type.Scale))
	}
	return scale
}

// Functions returns every function, grouped by category.
func Functions() []*Function { return all() }

// Lookup returns the function with the given name or alias, or nil.
func Lookup(name string) *Function { return byName()[name] }

var all = sync.OnceValue(func() []*Function {
	return slices.Concat(
		category("Logic and conditions", conditionalFunctions()),
		category("Comparison", comparisonFunctions()),
		category("Arithmetic", arithmeticFunctions()),
		category("Mathematics", roundingFunctions(), mathFunctions()),
		category("Text", textFunctions(), composingFunctions()),
		category("Patterns", patternFunctions()),
		category("Dates and times", timeFunctions(), timeConversions()),
		category("JSON and arrays", jsonFunctions(), jsonBuilders()),
		category("Addresses", addressFunctions()),
		category("Hashes and encodings", byteFunctions()),
	)
})

var byName = sync.OnceValue(func() map[string]*Function {
	index := map[string]*Function{}
	for _, f := range all() {
		index[f.Name] = f
		for _, alias := range f.Aliases {
			index[alias] = f
		}
	}
	return index
})

func category(name string, groups ...[]*Function) []*Function {
	functions := slices.Concat(groups...)
	for _, f := range functions {
		f.Category = name
	}
	return functions
}

// define declares a function. Names holds its name and then its aliases, between spaces.
func define(names, help string, overloads ...*Overload) *Function {
	name := strings.Fields(names)
	return &Function{Name: name[0], Aliases: name[1:], Help: help, Overloads: overloads}
}

// form declares an overload.
func form(signature string, binder kernel.Binder) *Overload {
	params, result, _ := strings.Cut(signature[1:], ") ")
	params, variadic := strings.CutSuffix(params, "...")
	o := &Overload{Signature: signature, Binder: binder, Variadic: variadic, result: parseParam(result)}
	if params != "" {
		for param := range strings.SplitSeq(params, ", ") {
			o.Params = append(o.Params, parseParam(param))
		}
	}
	return o
}

// NewOverload declares an overload of a function that is not the library's own.
func NewOverload(signature string, binder kernel.Binder) *Overload { return form(signature, binder) }

// parseParam reads "[name ]TYPE[ = default]".
func parseParam(text string) Param {
	text, fallback, optional := strings.Cut(text, " = ")
	p := Param{Default: strings.Trim(fallback, "'"), Optional: optional}
	switch name := text[strings.LastIndexByte(text, ' ')+1:]; name {
	case "T":
		p.Class = Shared
	case "ANY":
		p.Class = Any
	default:
		for kind := column.KindBool; kind <= column.KindJSON; kind++ {
			if kind.String() == name {
				p.Kind = kind
			}
		}
	}
	return p
}

func (o *Overload) lenient() *Overload {
	o.Lenient = true
	return o
}

func (o *Overload) takingMonths() *Overload {
	o.TakesMonths = true
	return o
}

// typed lets constant arguments decide the type of the result.
func (o *Overload) typed(typeOf func(args []kernel.Arg) column.Type) *Overload {
	o.typeOf = typeOf
	return o
}

// scaled sets the scale of a DECIMAL result, which is otherwise the widest of the arguments'.
func (o *Overload) scaled(scale func(args []kernel.Arg) int) *Overload {
	o.scale = scale
	return o
}
