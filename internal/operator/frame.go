package operator

import (
	"math"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// A Frame is the rows that a window function sees from some row.
type Frame struct {
	// Rows measures offsets in rows. Otherwise they are in the first value of the order, and peers go together.
	Rows       bool
	Start, End Edge
}

// An Edge is one end of a frame. Its offset is negative before the row: Offset, or Fraction for a DOUBLE.
type Edge struct {
	Unbounded bool
	Offset    int64
	Fraction  float64
}

// Ahead reports whether the edge, as the end of a frame, takes in rows after the current row's peers.
func (e Edge) Ahead() bool { return e.Unbounded || e.Offset > 0 || e.Fraction > 0 }

func (e Edge) negated() Edge { return Edge{e.Unbounded, -e.Offset, -e.Fraction} }

// A frame keeps, for each partition, the aggregates of the rows that it covers.
type frame struct {
	Frame
	heap    *state.Heap
	coverAt state.Addr
	set     *aggregate.Set
	calls   []aggregate.Call
	columns []int // of the results, for each call
	reads   []int // the columns of a row that the calls read

	// The steps that have yet to be applied, and which of them ends each evaluation.
	partitions, records []state.Addr
	steps, results      *column.Batch
	want                []bool
}

type cover struct{ from, to int64 }

func (f *frame) cover(partition state.Addr) *cover {
	return state.At[cover](f.heap, partition+f.coverAt)
}

// step adds a row to a partition's aggregates, or takes it out.
func (f *frame) step(partition, record state.Addr, position, diff int64) {
	s := f.steps
	f.partitions, f.records, f.want = append(f.partitions, partition), append(f.records, record), append(f.want, false)
	s.Diff, s.Born = append(s.Diff, diff), append(s.Born, position)
}

// ask has the aggregates of a partition, as they will be after the steps so far, be the result of an evaluation.
func (f *frame) ask(partition, record state.Addr) {
	if n := len(f.want); n == 0 || f.want[n-1] || f.partitions[n-1] != partition {
		f.step(partition, record, 0, 0)
	}
	f.want[len(f.want)-1] = true
}

// apply takes the steps, and appends what was asked to results.
func (f *frame) apply(rows *state.Layout, results *column.Batch, asked *[]int32) error {
	if len(f.want) == 0 {
		return nil
	}
	for _, c := range f.reads {
		rows.LoadColumn(c, f.records, &f.steps.Cols[c])
	}
	f.steps.Time = append(f.steps.Time, f.steps.Born...)
	f.results.Reset(len(f.want))
	err := f.set.Update(f.partitions, f.steps, f.want, f.results.Cols)
	*asked = trueRows(*asked, f.want)
	for i, c := range f.columns {
		at := results.Cols[c].Len()
		results.Cols[c].AppendRows(&f.results.Cols[i], *asked)
		results.Cols[c].Own(at)
	}
	f.steps.Reset(0)
	f.partitions, f.records, f.want = f.partitions[:0], f.records[:0], f.want[:0]
	return err
}

// slide makes a frame cover the positions [from, to) of a partition.
func (o *over) slide(f *frame, partition state.Addr, from, to int64) {
	c := f.cover(partition)
	walk := func(from, to, diff int64) {
		var record state.Addr
		for position := from; position < to; position++ {
			record = o.following(partition, record, position)
			f.step(partition, record, position, diff)
		}
	}
	if from >= c.to || to <= c.from {
		walk(c.from, c.to, -1)
		c.from, c.to = from, from
	}
	walk(c.from, from, -1)
	walk(to, c.to, -1)
	walk(from, c.from, 1)
	walk(c.to, to, 1)
	c.from, c.to = from, to
}

// following returns the row at a position, given the one before it or nil.
func (o *over) following(partition, previous state.Addr, position int64) state.Addr {
	if previous == 0 {
		return o.at(partition, position)
	}
	return o.after(partition, previous, position-1)
}

// span returns the positions [from, to) of a row's frame. Near is that of an earlier row's, or empty at 0.
func (o *over) span(f Frame, record state.Addr, position, size int64, near cover) (from, to int64) {
	edge := func(e Edge, end bool, hint int64) int64 {
		switch {
		case e.Unbounded:
			return size * int64(column.Bit(end))
		case f.Rows:
			return max(0, min(size, addClamped(position+int64(column.Bit(end)), e.Offset)))
		}
		return o.seekValue(record, e, end, hint)
	}
	from = edge(f.Start, false, near.from)
	return from, max(from, edge(f.End, true, max(from, near.to)))
}

// seekValue returns the position at which the rows start, or end, whose value is a row's plus an offset.
func (o *over) seekValue(record state.Addr, e Edge, end bool, hint int64) int64 {
	partition, own := o.partitionOf(record), *o.forest.Key(record)
	if len(o.Order) == 0 {
		return o.size(partition) * int64(column.Bit(end))
	}
	first := o.Order[0]
	o.sought = sought{over: o, key: addClamped(own, e.Offset), end: end}
	if flip := -int64(column.Bit(first.Descending)); e == (Edge{}) || o.rows.IsNull(first.Column, record) {
		o.sought.key, o.sought.peer = own, record
	} else if e.Fraction != 0 {
		o.sought.key = column.FloatRank(column.FloatOfRank(own^flip)+e.Fraction*float64(1+2*flip)) ^ flip
	}
	return o.seek(partition, hint, o.beforeSought)
}

// sought is the start or end of the rows that have some key or, if peer is not nil, that are its peers.
type sought struct {
	over *over
	key  int64
	peer state.Addr
	end  bool
}

func (s *sought) follows(record state.Addr, key int64) bool {
	switch o := s.over; {
	case s.peer != 0:
		return key < s.key || key == s.key && (record == s.peer && s.end || o.compare(o.Order, record, s.peer) < column.Bit(s.end))
	case (key == math.MinInt64 || key == math.MaxInt64) && o.rows.IsNull(o.Order[0].Column, record):
		return o.Order[0].NullsFirst
	}
	return key < s.key || key == s.key && s.end
}
