package aggregate

import (
	"math"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// A floatSum is the exact sum of DOUBLEs, kept as a few DOUBLEs whose true sum it is. So taking a value out undoes
// putting it in, whatever came between, and the order of rows does not reach even the last bit of a result.
// Two terms hold nearly any real sum; what they cannot goes to the tail.
type floatSum struct {
	high, low float64
	tail      state.Addr // a length, a capacity and an expansion
	outliers  state.Addr
}

// outliers are the values that would overflow a sum, or poison it for good.
type outliers struct {
	nan, plusInf, minusInf int64
	huge                   floatSum // divided by hugeScale
}

const (
	hugeFrom  = 0x1p900
	hugeScale = 1 << 62
)

// twoSum returns a + b rounded, and what the rounding lost.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	partOfB := sum - a
	return sum, (a - (sum - partOfB)) + (b - partOfB)
}

// twoProduct returns a * b rounded, and what the rounding lost.
func twoProduct(a, b float64) (product, lost float64) {
	product = float64(a * b)
	return product, math.FMA(a, b, -product)
}

// add adds copies of x, or takes them out.
func (s *floatSum) add(h *state.Heap, x float64, copies int64) {
	if math.Abs(x) < hugeFrom && (copies+1)&^2 == 0 {
		high, lost := twoSum(s.high, float64(x*float64(copies)))
		if low, lost := twoSum(s.low, lost); lost == 0 {
			s.high, s.low = high, low
			return
		}
	}
	s.addSlowly(h, x, copies)
}

func (s *floatSum) addSlowly(h *state.Heap, x float64, copies int64) {
	if math.Abs(x) < hugeFrom {
		s.addMultiple(h, x, copies)
		return
	}
	switch o := s.needOutliers(h); {
	case math.IsNaN(x):
		o.nan += copies
	case math.IsInf(x, 1):
		o.plusInf += copies
	case math.IsInf(x, -1):
		o.minusInf += copies
	default:
		o.huge.addMultiple(h, x/hugeScale, copies)
	}
}

func (s *floatSum) needOutliers(h *state.Heap) *outliers {
	if s.outliers == 0 {
		s.outliers = h.Alloc(state.WordsOf[outliers]())
	}
	return state.At[outliers](h, s.outliers)
}

func (s *floatSum) addMultiple(h *state.Heap, x float64, copies int64) {
	product, lost := twoProduct(x, float64(copies))
	if s.addTerm(h, product); lost != 0 {
		s.addTerm(h, lost)
	}
}

func (s *floatSum) addTerm(h *state.Heap, x float64) {
	high, carry := twoSum(s.high, x)
	low, lost := twoSum(s.low, carry)
	s.high, low = twoSum(high, low)
	if s.low, lost = twoSum(low, lost); lost == 0 {
		return
	}
	terms := s.tailTerms(h)
	if len(terms) == cap(terms) {
		capacity := 2*len(terms) + 2
		wider := h.Alloc(2 + capacity)
		copy(column.Recast[float64](h.Words(wider+2, capacity)), terms)
		s.freeTail(h)
		s.tail, *h.Word(wider), *h.Word(wider + 1) = wider, int64(len(terms)), int64(capacity)
	}
	*h.Word(s.tail) = int64(len(s.tailTerms(h).plus(lost)))
}

func (s *floatSum) tailTerms(h *state.Heap) expansion {
	if s.tail == 0 {
		return nil
	}
	return column.Recast[float64](h.Words(s.tail+2, int(*h.Word(s.tail + 1))))[:*h.Word(s.tail)]
}

func (s *floatSum) freeTail(h *state.Heap) {
	if s.tail != 0 {
		h.Free(s.tail, 2+int(*h.Word(s.tail + 1)))
	}
}

// release makes s zero and frees what it holds.
func (s *floatSum) release(h *state.Heap) {
	if s.freeTail(h); s.outliers != 0 {
		state.At[outliers](h, s.outliers).huge.release(h)
		h.Free(s.outliers, state.WordsOf[outliers]())
	}
	*s = floatSum{}
}

// addends calls f with values and their copies that add up to s.
func (s *floatSum) addends(h *state.Heap, f func(x float64, copies int64)) {
	give := func(x float64, copies int64) {
		if x != 0 && copies != 0 {
			f(x, copies)
		}
	}
	terms := func(s *floatSum, copies int64) {
		for _, x := range s.tailTerms(h) {
			give(x, copies)
		}
		give(s.low, copies)
		give(s.high, copies)
	}
	if terms(s, 1); s.outliers != 0 {
		o := state.At[outliers](h, s.outliers)
		terms(&o.huge, hugeScale)
		give(math.NaN(), o.nan)
		give(math.Inf(1), o.plusInf)
		give(math.Inf(-1), o.minusInf)
	}
}

// expand returns s as an expansion built in scratch. If s is not finite, the expansion is that one value, and
// overflowed says that the values themselves were all finite.
func (s *floatSum) expand(h *state.Heap, scratch expansion) (e expansion, overflowed bool) {
	var special float64
	var huge expansion
	e = scratch[:0]
	s.addends(h, func(x float64, copies int64) {
		switch {
		case !finite(x):
			special += x
		case copies == hugeScale:
			huge = huge.plus(x)
		default:
			e = e.plus(x)
		}
	})
	if special != 0 {
		return append(e[:0], special), false
	}
	for _, x := range huge {
		e = e.plus(float64(x * hugeScale))
	}
	if len(huge) > 0 && !finite(e.round()) {
		return append(e[:0], math.NaN()), true
	}
	return e, false
}

func finite(x float64) bool { return x-x == 0 }

// An expansion is a real number as a sum of DOUBLEs that share no bit position, smallest first (Shewchuk, 1997).
type expansion []float64

// plus returns e + x, in e's memory if that has room for one more term.
func (e expansion) plus(x float64) expansion {
	kept := e[:0]
	for _, term := range e {
		var lost float64
		if x, lost = twoSum(x, term); lost != 0 {
			kept = append(kept, lost)
		}
	}
	if x != 0 {
		kept = append(kept, x)
	}
	return kept
}

// plusProduct returns e + a * b.
func (e expansion) plusProduct(a, b float64) expansion {
	product, lost := twoProduct(a, b)
	return e.plus(lost).plus(product)
}

// round returns the DOUBLE nearest to e.
func (e expansion) round() (sum float64) {
	for i := len(e) - 1; i >= 0; i-- {
		if sum == 0 {
			sum = e[i]
			continue
		}
		var lost float64
		if sum, lost = twoSum(sum, e[i]); lost == 0 {
			continue
		}
		// If the sum fell just halfway between two DOUBLEs, the terms still to come say which is nearer.
		if neighbour := sum + 2*lost; i > 0 && (e[i-1] < 0) == (lost < 0) && neighbour-sum == 2*lost {
			return neighbour
		}
		break
	}
	return sum
}
