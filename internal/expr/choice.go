package expr

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
)

// A choice computes CASE or coalesce. Each branch takes some of the rows that are still open, and only the
// failures of the tests that a row reached and of the result that it took count.
type choice struct {
	node        *node
	branches    []branch
	all         []int32 // 0, 1, 2 and so on
	open, taken []int32
	idle        []bool
}

// A branch takes the rows where its test is true or, if the test is its result, not NULL.
// The last has no test and takes the rest.
type branch struct {
	test, result operand
	coalescing   bool
}

func newChoice(s *scope, n *node, c *Call) *choice {
	k, tests := &choice{node: n}, s
	// The first test sees every row. Each later one sees a part of what the one before it saw.
	test := func(e Expr, need need) operand {
		if len(k.branches) == 0 || !guarded(e) {
			return operand{node: s.compile(e, need)}
		}
		tests = tests.nested()
		return operand{node: tests.compile(e, need), scope: tests}
	}
	result := func(e Expr) operand {
		if !guarded(e) {
			return operand{node: s.compile(e, exact)}
		}
		own := tests.nested()
		return operand{node: own.compile(e, exact), scope: own}
	}
	args := c.Args
	for len(args) > 1 {
		var next branch
		if next.coalescing = c.Name == "coalesce"; next.coalescing {
			next.test = test(args[0], exact)
			next.result, args = operand{node: next.test.node}, args[1:]
		} else {
			next.test = test(args[0], truthOnly)
			next.result, args = result(args[1]), args[2:]
		}
		k.branches = append(k.branches, next)
	}
	k.branches = append(k.branches, branch{result: result(args[0])})
	return k
}

func (k *choice) run(b *column.Batch, idle []bool) {
	n := k.node
	n.value.Reset(b.Len())
	n.faults = n.faults[:0]
	k.openAll(b.Len(), idle)
	for _, br := range k.branches {
		if len(k.open) == 0 {
			break
		}
		taken := k.open
		if br.test.node != nil {
			k.compute(b, br.test, k.open)
			k.closeFailed(br.test.faults)
			taken = k.take(br)
		}
		if len(taken) > 0 {
			k.compute(b, br.result, taken)
			n.faults.addAmong(br.result.faults, taken)
			scatter(n.value, br.result.value, taken)
		}
	}
	n.faults.settle()
	n.faults.nullify(n.value)
}

func (k *choice) openAll(n int, idle []bool) {
	for len(k.all) < n {
		k.all = append(k.all, int32(len(k.all)))
	}
	k.open = append(k.open[:0], k.all[:n]...)
	if len(idle) > 0 {
		open := 0
		for i, skip := range idle {
			k.open[open] = int32(i)
			open += column.Bit(!skip)
		}
		k.open = k.open[:open]
		addNulls(k.node.value, idle)
	}
}

// compute runs o's own scope, if it has one, for the given rows.
func (k *choice) compute(b *column.Batch, o operand, rows []int32) {
	if o.scope == nil {
		return
	}
	k.idle = column.Sized(k.idle, b.Len())
	column.Fill(k.idle, true)
	for _, r := range rows {
		k.idle[r] = false
	}
	o.scope.run(b, k.idle)
}

// closeFailed fails the open rows on which a test failed.
func (k *choice) closeFailed(faults faultList) {
	known := len(k.node.faults)
	k.node.faults.addAmong(faults, k.open)
	failed := k.node.faults[known:]
	if len(failed) == 0 {
		return
	}
	k.open = slices.DeleteFunc(k.open, func(row int32) bool {
		_, found := slices.BinarySearchFunc(failed, row, func(f fault, row int32) int { return int(f.Row - row) })
		return found
	})
}

// take removes from the open rows those that pass br's test, and returns them.
func (k *choice) take(br branch) []int32 {
	k.taken = column.Sized(k.taken, len(k.open))
	test, open, taken, passed := br.test.value, k.open, k.taken, 0
	for i, r := range open {
		pass := column.Bit(!test.IsNull(int(r)))
		if !br.coalescing {
			pass &= int(test.Words[r])
		}
		taken[passed], open[i-passed] = r, r
		passed += pass
	}
	k.open = open[:len(open)-passed]
	return taken[:passed]
}

// scatter copies the given rows of src to the same rows of dst.
func scatter(dst, src *column.Vector, rows []int32) {
	switch dst.Type.Storage() {
	case column.Word:
		copyRows(dst.Words, src.Words, rows)
	case column.Wide:
		copyRows(dst.Wides, src.Wides, rows)
	case column.Varying:
		copyRows(dst.Texts, src.Texts, rows)
	}
	if src.HasNulls() {
		copyRows(dst.NullMask(), src.Nulls, rows)
	}
}

func copyRows[T any](dst, src []T, rows []int32) {
	for _, r := range rows {
		dst[r] = src[r]
	}
}
