package aggregate

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/state"
	"github.com/weir-dsms/weir/internal/value"
)

// A rise is the sum of the steps between a counter's readings in time order. A reading that comes or goes between
// two others trades their step for two, so readings may arrive and leave in any order.
type rise struct {
	*rankedValues
	total   state.Addr
	perTime bool
}

func counterRise(perTime bool) func(base) accumulator {
	return func(b base) accumulator {
		return &rise{newRankedValues(b, nil), b.table.Reserve(state.WordsOf[floatSum]()), perTime}
	}
}

func (a *rise) sum(record state.Addr) *floatSum { return state.At[floatSum](a.Heap, record+a.total) }

func (a *rise) update(c *changes) {
	a.encode(c)
	a.values.Reset(2)
	for i, r := range c.records {
		if c.diff[i] != 0 {
			a.apply(r, a.key(i), c.diff[i])
		}
		if c.wants(i) {
			c.check(a.result(r, c.out, i))
		}
	}
}

func (a *rise) apply(record state.Addr, key state.Key, diff int64) {
	t, total := a.tree(record), a.sum(record)
	below, equal := a.Rank(t, key)
	if sign := int64(column.Bit(equal == 0) - column.Bit(equal+diff == 0)); sign != 0 {
		var before, after state.Key
		if below > 0 {
			before, _ = a.Nth(t, below-1)
			total.add(a.Heap, a.step(before, key), sign)
		}
		if below+equal < t.Size {
			after, _ = a.Nth(t, below+equal)
			total.add(a.Heap, a.step(key, after), sign)
		}
		if before.Text != "" && after.Text != "" {
			total.add(a.Heap, a.step(before, after), -sign)
		}
	}
	if a.Add(t, key, diff); t.Size == 0 {
		total.release(a.Heap)
	}
}

func (a *rise) step(from, to state.Key) float64 {
	a.decode(from, &a.values, 0)
	a.decode(to, &a.values, 1)
	switch w := a.values.Words; {
	case column.Compare(&a.values, 1, &a.values, 0) < 0:
		return a.float(1)
	case a.values.Type == column.Int:
		return float64(uint64(w[1] - w[0]))
	default:
		return a.float(1) - a.float(0)
	}
}

func (a *rise) result(record state.Addr, out *column.Vector, i int) error {
	t := a.tree(record)
	if t.Size == 0 {
		out.SetNull(i)
		return nil
	}
	var scratch [8]float64
	total, overflowed := a.sum(record).expand(a.Heap, scratch[:0])
	if out.Floats()[i] = total.round(); overflowed {
		return overflow(a.call, column.Float)
	}
	if a.perTime {
		span := float64(order.UnpackWord(a.nth(t, t.Size-1).Text) - order.UnpackWord(a.nth(t, 0).Text))
		if a.call.types[a.call.order[0].Column] == column.Timestamp {
			span /= value.MicrosPerSecond
		}
		if out.Floats()[i] /= span; span == 0 {
			out.SetNull(i)
		}
	}
	return nil
}
