package expr

import (
	"github.com/weir-dsms/weir/internal/column"
)

// A scope is a list of nodes, each after its inputs, that are needed for the same rows. AND, OR, CASE and
// coalesce give their costly or fallible operands a nested scope, and run it with the rows that are already
// decided marked idle. Vectors keep the batch's length throughout, so nothing is gathered: costly kernels
// skip idle rows as they skip NULLs, and whatever a node holds for an idle row is arbitrary.
//
// A scope's rows are among its parent's, so it can use any node that its ancestors had when it was compiled.
type scope struct {
	parent *scope
	nodes  []*node
}

// A node computes one expression.
type node struct {
	expr Expr
	need need
	// run sets value and faults. Idle is empty or has an entry for each row.
	run   func(b *column.Batch, idle []bool)
	value *column.Vector
	// faults lists the rows that failed. They are NULL in value.
	faults faultList
}

// need says how much of a BOOLEAN's value its reader cares about.
type need uint8

const (
	exact need = iota
	// truthOnly lets NULL and false stand for each other, so that NULL AND anything is decided.
	truthOnly
)

func (s *scope) run(b *column.Batch, idle []bool) {
	for _, n := range s.nodes {
		n.run(b, idle)
	}
}

func (s *scope) nested() *scope { return &scope{parent: s} }

// compile returns the node for e, adding it and its inputs to s unless they are already at hand.
func (s *scope) compile(e Expr, need need) *node {
	c, _ := e.(*Call)
	if c == nil || c.Name != "and" && c.Name != "or" {
		need = exact
	}
	if n := s.find(e, need); n != nil {
		return n
	}
	n := &node{expr: e, need: need, value: &column.Vector{Type: e.Type()}}
	switch e := e.(type) {
	case *Column:
		n.run = func(b *column.Batch, _ []bool) { n.value = &b.Cols[e.Index] }
	case *Instant:
		n.run = func(b *column.Batch, _ []bool) { n.value.Words = b.Time }
	case *Literal:
		n.run = repeater(n.value, &e.Value)
	case *Call:
		switch e.Name {
		case "and", "or":
			n.run = newConnective(s, n, e).run
		case "case", "coalesce":
			n.run = newChoice(s, n, e).run
		default:
			n.run = newApplication(s, n, e).run
		}
	}
	s.nodes = append(s.nodes, n)
	return n
}

func (s *scope) find(e Expr, need need) *node {
	for ; s != nil; s = s.parent {
		for _, n := range s.nodes {
			if n.need == need && Equal(n.expr, e) {
				return n
			}
		}
	}
	return nil
}

// guarded reports whether e should be computed only for the rows that need it.
func guarded(e Expr) bool { return traitsOf(e)&(fails|costly) != 0 }

// repeater keeps view as long as the batch and full of one value, writing only when a batch is the longest yet.
func repeater(view, value *column.Vector) func(*column.Batch, []bool) {
	copies := column.Vector{Type: value.Type}
	return func(b *column.Batch, _ []bool) {
		if missing := b.Len() - copies.Len(); missing > 0 {
			copies.AppendRows(value, make([]int32, max(missing, copies.Len())))
		}
		*view = copies.Slice(0, b.Len())
	}
}
