package expr

import "github.com/weir-dsms/weir/internal/column"

// A Program computes expressions for one goroutine.
type Program struct {
	root     scope
	outputs  []*node
	cols     []column.Vector
	faults   faultList
	failures []Failure
}

// Compile prepares exprs to be evaluated together, so that what they share is computed once.
func Compile(exprs ...Expr) *Program {
	p := &Program{cols: make([]column.Vector, len(exprs))}
	for _, e := range exprs {
		p.outputs = append(p.outputs, p.root.compile(e, exact))
	}
	return p
}

// Eval returns a vector for each expression, and the rows on which any of them failed, where that one is NULL.
// The results are read-only, may point into b, and are valid until the next call.
func (p *Program) Eval(b *column.Batch) (cols []column.Vector, failures []Failure) {
	p.root.run(b, nil)
	p.faults = p.faults[:0]
	for i, n := range p.outputs {
		p.cols[i] = n.value.Slice(0, b.Len())
		p.faults = append(p.faults, n.faults...)
	}
	p.faults.settle()
	p.failures = p.faults.report(p.failures[:0])
	return p.cols, p.failures
}

// A Filter finds the rows that satisfy a condition, for one goroutine.
type Filter struct {
	root      scope
	condition *node
	rows      []int32
	failures  []Failure
}

// CompileFilter prepares a BOOLEAN expression to select rows. A nil one selects them all.
func CompileFilter(e Expr) *Filter {
	if e == nil {
		e = Bool(true)
	}
	f := &Filter{}
	f.condition = f.root.compile(e, truthOnly)
	return f
}

// Select returns the rows of b where the condition is true, and those where it failed, each in ascending
// order. The slices are valid until the next call.
func (f *Filter) Select(b *column.Batch) (rows []int32, failures []Failure) {
	f.root.run(b, nil)
	f.rows = column.Sized(f.rows, b.Len())
	f.failures = f.condition.faults.report(f.failures[:0])
	return trueRows(f.rows, f.condition.value), f.failures
}

// trueRows writes every row number and steps past only the true ones, so it has no branch to mispredict.
func trueRows(rows []int32, v *column.Vector) []int32 {
	n := 0
	if !v.HasNulls() {
		for i, w := range v.Words {
			rows[n] = int32(i)
			n += int(w)
		}
		return rows[:n]
	}
	nulls := v.Nulls[:len(v.Words)]
	for i, w := range v.Words {
		rows[n] = int32(i)
		n += int(w) & column.Bit(!nulls[i])
	}
	return rows[:n]
}
