package library

import (
	"math"
	"math/bits"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/kernel"
)

func comparisonFunctions() []*Function {
	operator := func(names, help string, o outcomes) *Function {
		return define(names, help, form("(a T, b T) BOOLEAN", kernel.Choose(o.kernel)))
	}
	return []*Function{
		operator("=", "Equal. Text and JSON compare by their bytes; NaN equals itself and is above every number.", equal),
		operator("<> !=", "Not equal.", less|greater),
		operator("<", "Less.", less),
		operator("<=", "Less or equal.", less|equal),
		operator(">", "Greater.", greater),
		operator(">=", "Greater or equal.", greater|equal),
		define("is_distinct_from", "`a IS DISTINCT FROM b`: not equal, where NULL equals NULL.",
			form("(a T, b T) BOOLEAN", kernel.TryRow(distinct).Total()).lenient()),
		define("between", "`x BETWEEN low AND high`, both ends included.",
			form("(x T, low T, high T) BOOLEAN", nil)),
		define("in", "`x IN (items)`: true if x equals an item, else NULL if x or an item is NULL.",
			form("(x T, items T...) BOOLEAN", kernel.Choose(membership)).lenient()),
	}
}

func distinct(args []*column.Vector, i int) (int64, kernel.Fault) {
	return kernel.Truth(column.Compare(args[0], i, args[1], i) != 0), kernel.OK
}

// outcomes is the set of orderings for which a comparison is true, so that one loop serves all six.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
)

// of returns 1 if o holds the ordering that the two flags describe.
func (o outcomes) of(isLess, isGreater bool) int64 {
	return int64(o>>((1+column.Bit(isGreater)-column.Bit(isLess))&3)) & 1
}

// mirrored returns the comparison with its sides swapped.
func (o outcomes) mirrored() outcomes { return o&equal | o&less<<2 | o&greater>>2 }

func (o outcomes) kernel(site kernel.Site) kernel.Kernel {
	t := site.Args[0].Type
	if right := site.Args[1].Constant; right != nil {
		return o.withConstant(t, right, 0)
	}
	if left := site.Args[0].Constant; left != nil {
		return o.mirrored().withConstant(t, left, 1)
	}
	return o.pairwise(t)
}

// withConstant compares the argument at the given position, on the left, with the other, a constant.
func (o outcomes) withConstant(t column.Type, constant *column.Vector, variable int) kernel.Kernel {
	switch {
	case t.Kind == column.KindFloat:
		return kernel.Loop(o.span(column.FloatRank(constant.Floats()[0])).floats).Reading(variable)
	case t.Storage() == column.Word:
		return kernel.Loop(o.span(constant.Words[0]).words).Reading(variable)
	}
	return o.pairwise(t).Reading(variable, 1-variable)
}

func (o outcomes) pairwise(t column.Type) kernel.Kernel {
	switch {
	case t.Kind == column.KindFloat:
		return kernel.Loop(o.floats)
	case t.Storage() == column.Word:
		return kernel.Loop(o.words)
	case t.Storage() == column.Wide:
		return kernel.Loop(o.wides)
	case o == equal || o == less|greater:
		return kernel.Loop(o.sameTexts)
	}
	return kernel.Loop(o.texts)
}

func (o outcomes) words(f *kernel.Frame) {
	out, a, b := operands[int64, int64](f)
	for i := range out {
		out[i] = o.of(a[i] < b[i], a[i] > b[i])
	}
}

func (o outcomes) floats(f *kernel.Frame) {
	out, a, b := operands[int64, float64](f)
	for i := range out {
		x, y := column.FloatRank(a[i]), column.FloatRank(b[i])
		out[i] = o.of(x < y, x > y)
	}
}

func (o outcomes) wides(f *kernel.Frame) {
	out, a, b := operands[int64, column.Int128](f)
	for i := range out {
		const sign = 1 << 63
		lo, borrow := bits.Sub64(a[i].Lo, b[i].Lo, 0)
		hi, borrow := bits.Sub64(uint64(a[i].Hi)^sign, uint64(b[i].Hi)^sign, borrow)
		out[i] = int64(o>>((1+kernel.Truth(lo|hi != 0)-2*int64(borrow))&3)) & 1
	}
}

func (o outcomes) sameTexts(f *kernel.Frame) {
	out, a, b := operands[int64, string](f)
	flip := kernel.Truth(o != equal)
	for i := range out {
		out[i] = kernel.Truth(a[i] == b[i]) ^ flip
	}
}

func (o outcomes) texts(f *kernel.Frame) {
	out, a, b := operands[int64, string](f)
	for i := range out {
		order := strings.Compare(a[i], b[i])
		out[i] = o.of(order < 0, order > 0)
	}
}

// operands returns the result and two arguments of one type.
func operands[R, A kernel.Scalar](f *kernel.Frame) (out []R, a, b []A) {
	return kernel.Values[R](f.Out), kernel.Values[A](f.Args[0]), kernel.Values[A](f.Args[1])
}

// A span is the integers from first to first+width, wrapping around at the top. Every comparison with a
// constant is a test for a span, which is one subtraction and one unsigned compare.
type span struct {
	first int64
	width uint64
	flip  int64 // 1 to test for being outside
}

func (o outcomes) span(c int64) span {
	var flip int64
	if o&equal == 0 {
		o, flip = ^o, 1
	}
	first, last := c, c
	if o&less != 0 {
		first = math.MinInt64
	}
	if o&greater != 0 {
		last = math.MaxInt64
	}
	return span{first: first, width: uint64(last - first), flip: flip}
}

func (s span) words(f *kernel.Frame) {
	out := f.Out.Words
	for i, x := range f.Args[0].Words[:len(out)] {
		out[i] = kernel.Truth(uint64(x-s.first) <= s.width) ^ s.flip
	}
}

func (s span) floats(f *kernel.Frame) {
	out := f.Out.Words
	for i, x := range f.Args[0].Floats()[:len(out)] {
		out[i] = kernel.Truth(uint64(column.FloatRank(x)-s.first) <= s.width) ^ s.flip
	}
}
