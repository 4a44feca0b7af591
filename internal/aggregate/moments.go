package aggregate

import (
	"math"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// moments keeps a count and exact sums of one or two variables and of their products. Because the sums are exact,
// the textbook formula for a variance, which otherwise cancels away its digits, is as good as two passes.
//
// Its partial result is the count and a list of addends.
type moments struct {
	base
	formula
	expansions [sumXY + 1]expansion
	scratch    expansion
	overflowed bool
}

// The sums, in the order that a record holds as many of them as it needs. Y is the first argument.
const (
	sumY = iota
	sumYY
	sumX
	sumXX
	sumXY
)

// A formula gives a statistic, or false for NULL.
type formula struct {
	variables, sums int
	of              func(m *moments, record state.Addr, n float64) (float64, bool)
}

type addend struct {
	sum    int64
	x      float64
	copies int64
}

func newMoments(b base, f formula) accumulator {
	b.reserve(1 + f.sums*state.WordsOf[floatSum]())
	return &moments{base: b, formula: f}
}

func (m *moments) sum(record state.Addr, which int) *floatSum {
	return state.At[floatSum](m.heap, record+m.offset+state.Addr(1+which*state.WordsOf[floatSum]()))
}

func (m *moments) update(c *changes) {
	h, ys := m.heap, c.inputs[0].Floats()
	for i, r := range c.records {
		if diff := c.diff[i]; diff != 0 {
			n := h.Word(r + m.offset)
			switch {
			case m.phase == merge:
				*n += diff * m.addPartial(r, c.inputs[0].Texts[i], diff)
			case m.sums == 1:
				*n += diff
				m.sum(r, sumY).add(h, ys[i], diff)
			default:
				*n += diff
				m.addProducts(r, c.inputs, i, diff)
			}
			for which := 0; *n == 0 && m.removal != Never && which < m.sums; which++ {
				m.sum(r, which).release(h)
			}
		}
		if c.wants(i) {
			c.check(m.result(r, c.out, i))
		}
	}
}

func (m *moments) release(record state.Addr) {
	for which := range m.sums {
		m.sum(record, which).release(m.heap)
	}
}

func (m *moments) addProducts(record state.Addr, inputs []column.Vector, i int, diff int64) {
	addProduct := func(which int, a, b float64) {
		product, lost := twoProduct(a, b)
		if m.sum(record, which).add(m.heap, product, diff); lost != 0 {
			m.sum(record, which).add(m.heap, lost, diff)
		}
	}
	y := inputs[0].Floats()[i]
	m.sum(record, sumY).add(m.heap, y, diff)
	addProduct(sumYY, y, y)
	if m.variables == 2 {
		x := inputs[1].Floats()[i]
		m.sum(record, sumX).add(m.heap, x, diff)
		addProduct(sumXX, x, x)
		addProduct(sumXY, x, y)
	}
}

func (m *moments) addPartial(record state.Addr, partial string, diff int64) (n int64) {
	var a addend
	for partial = partial[copy(column.AsBytes(&n), partial):]; partial != ""; {
		partial = partial[copy(column.AsBytes(&a), partial):]
		if s := m.sum(record, int(a.sum)); a.copies == hugeScale {
			s.needOutliers(m.heap).huge.addMultiple(m.heap, a.x, diff) // hugeScale * diff would overflow
		} else {
			s.add(m.heap, a.x, a.copies*diff)
		}
	}
	return n
}

func (m *moments) result(record state.Addr, out *column.Vector, i int) error {
	n := m.heap.Word(record + m.offset)
	switch {
	case *n == 0:
		out.SetNull(i)
	case m.phase == partial:
		b := append(out.Arena.Room(8+4*24*m.sums), column.AsBytes(n)...)
		for which := range m.sums {
			m.sum(record, which).addends(m.heap, func(x float64, copies int64) {
				b = append(b, column.AsBytes(&addend{int64(which), x, copies})...)
			})
		}
		out.Texts[i] = out.Arena.Keep(b)
	default:
		m.overflowed = false
		x, ok := m.of(m, record, float64(*n))
		if out.Floats()[i] = x; !ok {
			out.SetNull(i)
		} else if m.overflowed {
			return overflow(m.Call, column.Float)
		}
	}
	return nil
}

func (m *moments) exact(record state.Addr, which int) expansion {
	e, overflowed := m.sum(record, which).expand(m.heap, m.expansions[which])
	m.expansions[which], m.overflowed = e, m.overflowed || overflowed
	return e
}

// scatter returns n * sum(ab) - sum(a) * sum(b), which is n² times the covariance of a and b.
func (m *moments) scatter(record state.Addr, n float64, a, b, ab int) float64 {
	e := m.scratch[:0]
	for _, term := range m.exact(record, ab) {
		e = e.plusProduct(n, term)
	}
	as, bs := m.exact(record, a), m.exact(record, b)
	for _, p := range as {
		for _, q := range bs {
			e = e.plusProduct(-p, q)
		}
	}
	m.scratch = e
	result := e.round()
	m.overflowed = m.overflowed || !finite(result) && finite(as.round()) && finite(bs.round())
	return result
}

func floatTotal(mean bool) formula {
	return formula{variables: 1, sums: 1, of: func(m *moments, record state.Addr, n float64) (float64, bool) {
		s := m.sum(record, sumY)
		total := s.high + s.low
		if s.tail|s.outliers != 0 {
			total = m.exact(record, sumY).round()
		}
		if mean {
			total /= n
		}
		return total, true
	}}
}

// spread is a variance with the given degrees of freedom lost, or its root.
func spread(lost float64, root bool) formula {
	return formula{variables: 1, sums: sumYY + 1, of: func(m *moments, record state.Addr, n float64) (float64, bool) {
		variance := max(0, m.scatter(record, n, sumY, sumY, sumYY)) / (n * (n - lost))
		if root {
			variance = math.Sqrt(variance)
		}
		return variance, n > lost
	}}
}

func covariance(lost float64) formula {
	return formula{variables: 2, sums: sumXY + 1, of: func(m *moments, record state.Addr, n float64) (float64, bool) {
		return m.scatter(record, n, sumX, sumY, sumXY) / (n * (n - lost)), n > lost
	}}
}

var correlation = formula{variables: 2, sums: sumXY + 1, of: func(m *moments, record state.Addr, n float64) (float64, bool) {
	xx, yy := m.scatter(record, n, sumX, sumX, sumXX), m.scatter(record, n, sumY, sumY, sumYY)
	return max(-1, min(1, m.scatter(record, n, sumX, sumY, sumXY)/rootOfProduct(xx, yy))), xx != 0 && yy != 0
}}

// rootOfProduct takes one root, which is exact for points on a line, and keeps the exponents out of harm's way.
func rootOfProduct(a, b float64) float64 {
	a, i := math.Frexp(a)
	b, j := math.Frexp(b)
	return math.Ldexp(math.Sqrt(math.Ldexp(a*b, (i+j)&1)), (i+j)>>1)
}

var slope = formula{variables: 2, sums: sumXY + 1, of: func(m *moments, record state.Addr, n float64) (float64, bool) {
	xx := m.scatter(record, n, sumX, sumX, sumXX)
	return m.scatter(record, n, sumX, sumY, sumXY) / xx, xx != 0
}}
