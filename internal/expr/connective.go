package expr

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
)

// A connective computes AND or OR. A row is decided once any operand gives the decisive value, false for AND
// and true for OR. A failure decides nothing, so later operands still see the row, and it counts only if
// the row is undecided at the end. That makes the outcome the same in whatever order the operands run.
type connective struct {
	node     *node
	decisive int64
	operands []operand
	idle     []bool
}

// An operand is a node, and the scope to run first if it has one of its own.
type operand struct {
	*node
	scope *scope
}

func newConnective(s *scope, n *node, c *Call) *connective {
	k := &connective{node: n, decisive: int64(column.Bit(c.Name == "or"))}
	for _, e := range c.Args {
		if !guarded(e) {
			k.operands = append(k.operands, operand{node: s.compile(e, n.need)})
		}
	}
	for _, e := range c.Args {
		switch {
		case !guarded(e):
		case len(k.operands) == 0:
			k.operands = append(k.operands, operand{node: s.compile(e, n.need)})
		default:
			s = s.nested()
			k.operands = append(k.operands, operand{node: s.compile(e, n.need), scope: s})
		}
	}
	return k
}

// run keeps 1 in out.Words for the rows that are decided, and in out.Nulls marks those that met a NULL.
func (k *connective) run(b *column.Batch, idle []bool) {
	n, out := k.node, k.node.value
	out.Reset(b.Len())
	clear(out.Words)
	n.faults = n.faults[:0]
	for _, o := range k.operands {
		if o.scope != nil {
			if !k.markIdle(idle) {
				break
			}
			o.scope.run(b, k.idle)
		}
		k.absorb(o.node)
	}
	decided := out.Words
	n.faults = slices.DeleteFunc(n.faults, func(f fault) bool { return decided[f.Row] != 0 })
	n.faults.settle()
	for i, null := range out.Nulls {
		out.Nulls[i] = column.Bit(null)&^int(decided[i]) != 0
	}
	n.faults.nullify(out)
	if k.decisive == 0 {
		for i := range decided {
			decided[i] ^= 1
		}
	}
}

// markIdle marks the rows that need no more operands, and reports whether any others are left.
func (k *connective) markIdle(outer []bool) bool {
	decided := k.node.value.Words
	k.idle = column.Sized(k.idle, len(decided))
	for i, d := range decided {
		k.idle[i] = d != 0
	}
	addNulls(&column.Vector{Nulls: k.idle}, outer)
	return slices.Contains(k.idle, false)
}

func (k *connective) absorb(o *node) {
	n, flip := k.node, k.decisive^1
	decided := n.value.Words
	words := o.value.Words[:len(decided)]
	if !o.value.HasNulls() {
		for i, w := range words {
			decided[i] |= (w ^ flip) & 1
		}
		return
	}
	nulls, known := o.value.Nulls[:len(decided)], len(n.faults)
	for _, f := range o.faults {
		if decided[f.Row] == 0 {
			n.faults = append(n.faults, f)
		}
	}
	if n.need == truthOnly && k.decisive == 0 {
		for i, w := range words {
			decided[i] |= (w^1)&1 | int64(column.Bit(nulls[i]))
		}
		for _, f := range n.faults[known:] {
			decided[f.Row] = 0
		}
		return
	}
	for i, w := range words {
		decided[i] |= (w ^ flip) & int64(column.Bit(!nulls[i]))
	}
	addNulls(n.value, nulls)
}
