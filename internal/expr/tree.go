package expr

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
)

// Equal reports whether a and b are the same computation. Columns' names do not count.
func Equal(a, b Expr) bool {
	if a == b {
		return true
	}
	if a == nil || b == nil || a.Type() != b.Type() {
		return false
	}
	switch a := a.(type) {
	case *Column:
		b, ok := b.(*Column)
		return ok && a.Index == b.Index
	case *Instant:
		b, ok := b.(*Instant)
		return ok && a.Now == b.Now
	case *Literal:
		b, ok := b.(*Literal)
		return ok && a.equal(b)
	case *Call:
		b, ok := b.(*Call)
		return ok && a.Name == b.Name && slices.EqualFunc(a.Args, b.Args, Equal)
	}
	return false
}

// Walk calls visit on e and, if that returns true, walks e's arguments. E may be nil.
func Walk(e Expr, visit func(Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	if c, ok := e.(*Call); ok {
		for _, arg := range c.Args {
			Walk(arg, visit)
		}
	}
}

// Replace returns e with subtrees swapped, from the top down, and what became constant folded.
// Swap returns an expression of the same type, or nil to look further down. E may be nil.
func Replace(e Expr, swap func(Expr) Expr) Expr {
	if e == nil {
		return nil
	}
	if swapped := swap(e); swapped != nil {
		return swapped
	}
	c, ok := e.(*Call)
	if !ok {
		return e
	}
	args := make([]Expr, len(c.Args))
	for i, arg := range c.Args {
		args[i] = Replace(arg, swap)
	}
	if slices.Equal(args, c.Args) {
		return e
	}
	if expanded, ok, err := expand(c.Name, args); ok && err == nil {
		return expanded
	}
	changed := *c
	changed.Args = args
	// A constant that turns out to be bad is left to fail the rows that reach it.
	e, _ = changed.finish()
	return e
}

// CanFail reports whether e might fail on some row.
func CanFail(e Expr) bool { return traitsOf(e)&fails != 0 }

// Conjuncts returns the operands of e's ANDs: e alone if it is no AND, and nothing if it is nil.
func Conjuncts(e Expr) []Expr {
	if e == nil {
		return nil
	}
	return flatten("and", nil, e)
}

// flatten appends the operands of the associative operator that joins exprs.
func flatten(name string, operands []Expr, exprs ...Expr) []Expr {
	for _, e := range exprs {
		if c, ok := e.(*Call); ok && c.Name == name {
			operands = flatten(name, operands, c.Args...)
		} else if e != nil {
			operands = append(operands, e)
		}
	}
	return operands
}

// And returns the conjunction of BOOLEAN expressions, leaving out nil ones, or nil if there are none.
func And(conditions ...Expr) Expr { return connect("and", conditions) }

// Constant returns e's value, as a read-only vector of one row, if e is a literal.
func Constant(e Expr) (*column.Vector, bool) {
	if l, ok := e.(*Literal); ok {
		return &l.Value, true
	}
	return nil, false
}
