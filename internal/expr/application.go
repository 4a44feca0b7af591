package expr

import (
	"encoding/binary"
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/kernel"
)

// An application runs a call's kernel on the rows that need it.
type application struct {
	node   *node
	call   *Call
	kernel kernel.Kernel
	frame  kernel.Frame
	// inputs are the operands that the kernel reads. The others are literals.
	inputs []*node
	// operands has the node of each operand among the inputs, and nil for the others.
	operands []*node
}

func newApplication(s *scope, n *node, c *Call) *application {
	k, err := c.bind()
	if err != nil {
		k = kernel.Failing(err)
	}
	operands := c.operands()
	if k.Reads == nil {
		for i := range operands {
			k.Reads = append(k.Reads, i)
		}
	}
	a := &application{node: n, call: c, kernel: k, operands: make([]*node, len(operands))}
	for _, i := range k.Reads {
		a.operands[i] = s.compile(operands[i], exact)
		a.inputs = append(a.inputs, a.operands[i])
	}
	a.frame = kernel.Frame{Args: make([]*column.Vector, len(a.inputs)), Out: n.value}
	return a
}

func (a *application) run(b *column.Batch, idle []bool) {
	n, out := a.node, a.node.value
	out.Reset(b.Len())
	n.faults = n.faults[:0]
	if a.kernel.Fails || !a.kernel.Cheap {
		addNulls(out, idle)
	}
	for i, input := range a.inputs {
		a.frame.Args[i] = input.value
		n.faults = append(n.faults, input.faults...)
		if !a.call.overload.Lenient {
			addNulls(out, input.value.Nulls)
		}
	}
	n.faults.nullify(out)
	a.frame.Reset()
	a.kernel.Run(&a.frame)
	for _, failure := range a.frame.Failures {
		n.faults = append(n.faults, fault{Failure: failure, origin: a})
	}
	n.faults.settle()
}

// addNulls makes v NULL wherever the mask, which may be empty, is set.
func addNulls(v *column.Vector, mask []bool) {
	if len(mask) == 0 {
		return
	}
	if !v.HasNulls() {
		v.Nulls = append(v.Nulls, mask...)
		return
	}
	const word = 8
	nulls, more := bytesOf(v.Nulls), bytesOf(mask)
	for len(nulls) >= word {
		binary.NativeEndian.PutUint64(nulls, binary.NativeEndian.Uint64(nulls)|binary.NativeEndian.Uint64(more))
		nulls, more = nulls[word:], more[word:]
	}
	for i := range nulls {
		nulls[i] |= more[i]
	}
}

func bytesOf(mask []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(mask))), len(mask))
}
