package aggregate

import (
	"fmt"
	"math"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/decimal"
	"github.com/weir-dsms/weir/internal/state"
)

type counter struct {
	base
	products []int64
}

func newCounter(b base) accumulator {
	b.reserve(1)
	return &counter{base: b}
}

func (a *counter) update(c *changes) {
	h, offset, diff := a.heap.Pages(), a.offset, c.diff[:len(c.records)]
	if a.phase == merge {
		a.products = column.Sized(a.products, len(diff))
		for i, n := range c.inputs[0].Words {
			a.products[i] = n * diff[i]
		}
		diff = a.products
	}
	if c.oneGroup {
		a.updateOne(h.Word(c.records[0]+offset), diff, c)
		return
	}
	if c.want == nil {
		for i, r := range c.records {
			*h.Word(r + offset) += diff[i]
		}
		return
	}
	running := c.out.Words[:len(diff)]
	for i, r := range c.records {
		n := h.Word(r + offset)
		*n += diff[i]
		running[i] = *n
	}
}

// updateOne keeps the count in a register, so that no row waits for the last one's store.
func (a *counter) updateOne(count *int64, diff []int64, c *changes) {
	n := *count
	if c.want == nil {
		for _, copies := range diff {
			n += copies
		}
	} else {
		running := c.out.Words[:len(diff)]
		for i, copies := range diff {
			n += copies
			running[i] = n
		}
	}
	*count = n
}

func (a *counter) result(record state.Addr, out *column.Vector, i int) error {
	out.Words[i] = *a.heap.Word(record + a.offset)
	return nil
}

// An integerSum adds with bits to spare, so only a result can overflow, never a step on the way to it.
// Its partial result is its state.
type integerSum struct {
	base
	mean  bool
	words int
}

type sumState struct {
	n   int64
	low column.Int128
}

// wideSumState sums the two words of DECIMALs apart.
type wideSumState struct {
	sumState
	high column.Int128
}

func newIntegerSum(b base, mean bool) accumulator {
	words := state.WordsOf[sumState]()
	if b.types[0].Storage() == column.Wide {
		words = state.WordsOf[wideSumState]()
	}
	b.reserve(words)
	return &integerSum{base: b, mean: mean, words: words}
}

func (a *integerSum) update(c *changes) {
	h, offset, diff, in := a.heap, a.offset, c.diff[:len(c.records)], &c.inputs[0]
	if in.Type.Storage() != column.Word {
		for i, r := range c.records {
			if diff[i] != 0 {
				a.addWide(r, in, i, diff[i])
			}
			if c.wants(i) {
				c.check(a.result(r, c.out, i))
			}
		}
		return
	}
	// A call of result costs more than the sum. It is spared where that would only convert the low word.
	pages, values, out := h.Pages(), in.Words[:len(diff)], c.out
	plain, plainMean := !a.mean && a.phase == whole, a.mean && a.phase == whole && a.Type == column.Float
	for i, r := range c.records {
		s := state.In[sumState](pages, r+offset)
		n, low := s.n+diff[i], s.low.Add(column.Widen(values[i]).Times(diff[i]))
		if s.n, s.low = n, low; c.want == nil {
			continue
		}
		switch sum, fits := low.Int64(); {
		case plain && fits && n != 0:
			out.Words[i] = sum
		case plainMean && fits && n != 0:
			out.Floats()[i] = float64(sum) / float64(n)
		case c.wants(i):
			c.check(a.result(r, out, i))
		}
	}
}

// addWide adds a DECIMAL or a partial result.
func (a *integerSum) addWide(record state.Addr, in *column.Vector, i int, diff int64) {
	var x wideSumState
	if a.phase == merge {
		copy(column.AsBytes(&x), in.Texts[i])
	} else {
		x = wideSumState{sumState{1, column.Int128{Lo: in.Wides[i].Lo}}, column.Widen(in.Wides[i].Hi)}
	}
	s := state.At[sumState](a.heap, record+a.offset)
	s.n += x.n * diff
	s.low = s.low.Add(x.low.Times(diff))
	if a.words == state.WordsOf[wideSumState]() {
		s := state.At[wideSumState](a.heap, record+a.offset)
		s.high = s.high.Add(x.high.Times(diff))
	}
}

func (a *integerSum) result(record state.Addr, out *column.Vector, i int) error {
	s := state.At[sumState](a.heap, record+a.offset)
	switch {
	case s.n == 0:
		out.SetNull(i)
		return nil
	case a.phase == partial:
		out.Texts[i] = out.Arena.Keep(column.Recast[byte](a.heap.Words(record+a.offset, a.words)))
		return nil
	}
	sum, fits := s.low, true
	if a.words == state.WordsOf[wideSumState]() {
		high := state.At[wideSumState](a.heap, record+a.offset).high.Add(column.Widen(s.low.Hi))
		if sum.Hi, fits = high.Int64(); !fits && a.mean {
			// The low word is far below a DOUBLE's last bit.
			out.Floats()[i] = decimal.Float(high, int(a.types[0].Scale)) * 0x1p64 / float64(s.n)
			return nil
		}
		fits = fits && (a.mean || decimal.Fits(sum, column.MaxPrecision))
	}
	switch {
	case !fits:
	case a.Type == column.Float:
		out.Floats()[i] = decimal.Float(sum, int(a.types[0].Scale)) / float64(s.n)
	case a.mean:
		out.Words[i] = int64(math.RoundToEven(decimal.Float(sum, 0) / float64(s.n)))
	case a.Type.Kind == column.KindDecimal:
		out.Wides[i] = sum
	default:
		out.Words[i], fits = sum.Int64()
	}
	if !fits {
		return overflow(a.Call, a.types[0])
	}
	return nil
}

func overflow(c Call, t column.Type) error {
	fix := map[column.Kind]string{
		column.KindInt: "; cast its argument to DECIMAL(38, 0) or DOUBLE", column.KindDecimal: "; cast its argument to DOUBLE",
	}
	return fmt.Errorf("%s: %s overflow%s", c.function.Name, t.Kind, fix[t.Kind])
}
