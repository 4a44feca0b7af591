package operator

import (
	"errors"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// A Numbering is a way to number the rows of a partition.
type Numbering int

// The numberings.
const (
	RowNumber Numbering = iota
	Rank
	DenseRank
)

// Top maintains the rows of each partition whose numbers are above Offset and at most Limit.
// If rows are never taken back it keeps no others.
type Top struct {
	Ordering
	Numbering     Numbering
	Offset, Limit int64
	// Numbered adds the number as a last column.
	Numbered bool
}

// A disturbance is what has happened to a partition's top in the open instant.
type disturbance struct {
	changes int64 // so no row has moved further than this
	from    int64 // the first position that changed
	// edge is how many rows were at or before the limit when the top was last worked out.
	edge int64
	// trimmed is how many rows the last trim left.
	trimmed int64
}

// A standing has the number that a row is shown with, and its place in the touched list, from 1. Either may be 0.
type standing struct{ number, touched uint32 }

type top struct {
	*partitions
	spec                    Top
	out                     Receiver
	limit                   int
	standingAt, disturbedAt state.Addr
	// dirty has the disturbed partitions, and touched the rows that came or went in their tops.
	dirty, touched []state.Addr
	records        []state.Addr // of changes
	numbers        []int64
	changes        *column.Batch
	part           column.Batch
}

// Start implements Spec.
func (s Top) Start(env Env, out Receiver) Operator {
	t := &top{partitions: newPartitions(s.Ordering, env), spec: s, out: out, limit: env.BatchRows, changes: column.NewBatch(env.Output)}
	t.standingAt, t.disturbedAt = t.reserve(1), t.table.Reserve(state.WordsOf[disturbance]())
	return t
}

func (t *top) standing(record state.Addr) *standing {
	return state.At[standing](&t.heap, record+t.standingAt)
}

func (t *top) disturbance(partition state.Addr) *disturbance {
	return state.At[disturbance](&t.heap, partition+t.disturbedAt)
}

func (t *top) Push(b *column.Batch) error {
	err := t.pushForgetting(t, b, &t.part, func() {})
	t.tidy()
	return err
}

func (t *top) insert(partition state.Addr, cols []column.Vector, row int) {
	tree := t.tree(partition)
	full := !t.Retracts && t.spec.Numbering != DenseRank && t.forest.Len(*tree) >= t.spec.Limit
	// With no order all rows are peers, and then only a row number tells them apart.
	ordered := len(t.Order) > 0 || t.spec.Numbering == RowNumber
	if _, worst := t.forest.Last(*tree); full && (*tree == 0 || ordered && t.prefix(cols, row) > worst) {
		return
	}
	record := t.store(partition, cols, row)
	t.forest.Insert(tree, record, t.compareBy)
	if t.disturb(partition, record) && !t.walksAll() {
		t.touch(record)
	}
	if full && t.spec.Numbering == RowNumber {
		t.remove(partition, t.last(partition))
	} else if !t.Retracts && t.spec.Numbering != RowNumber && t.forest.Len(*tree) > 2*t.disturbance(partition).trimmed {
		t.trim(partition)
	}
}

// walksAll says that closing an instant visits every row of a top from the first change on, since their numbers change.
func (t *top) walksAll() bool { return t.spec.Numbered || t.spec.Numbering != RowNumber }

// disturb notes a change at a record's place, and reports whether that can matter.
func (t *top) disturb(partition, record state.Addr) bool {
	d, position := t.disturbance(partition), t.forest.Position(record)
	reach := addClamped(max(d.edge, t.spec.Limit), d.changes)
	if position >= reach && (t.spec.Numbering == RowNumber || position > reach && t.Retracts) {
		return false
	}
	if d.changes++; d.changes == 1 {
		d.from, t.dirty = position, append(t.dirty, partition)
	}
	d.from = min(d.from, position)
	return true
}

func (t *top) remove(partition, record state.Addr) {
	t.disturb(partition, record)
	if t.forest.Remove(t.tree(partition), record); *t.tree(partition) == 0 {
		t.idle = append(t.idle, partition)
	}
	switch s := t.standing(record); {
	case s.number > 0:
		t.touch(record)
		return
	case s.touched > 0:
		// It came and went within the instant. The last of the list takes its place there.
		last := t.touched[len(t.touched)-1]
		t.touched[s.touched-1], t.standing(last).touched = last, s.touched
		t.touched = t.touched[:len(t.touched)-1]
	}
	t.dead = append(t.dead, record)
}

func (t *top) touch(record state.Addr) {
	t.touched = append(t.touched, record)
	t.standing(record).touched = uint32(len(t.touched))
}

func (t *top) close() error {
	for _, record := range t.touched {
		if t.standing(record).touched = 0; t.forest.Holds(record) {
			t.show(record, t.forest.Position(record)+1)
		} else {
			t.show(record, 0)
			t.dead = append(t.dead, record)
		}
	}
	for _, partition := range t.dirty {
		d, s := t.disturbance(partition), &t.spec
		switch past := addClamped(s.Limit, d.changes); {
		case s.Numbering != RowNumber:
			t.rank(partition, d)
		case s.Numbered:
			t.number(partition, max(d.from, s.Offset-d.changes), past)
		default:
			t.number(partition, s.Offset-d.changes, (s.Offset+d.changes)*int64(column.Bit(s.Offset > 0)))
			t.number(partition, s.Limit-d.changes, past)
		}
		if d.changes = 0; len(t.records) >= t.limit {
			if err := t.flush(); err != nil {
				return err
			}
		}
	}
	t.touched, t.dirty = t.touched[:0], t.dirty[:0]
	return nil
}

// number shows or hides the rows at some positions.
func (t *top) number(partition state.Addr, from, to int64) {
	from = max(from, 0)
	for record := t.forest.Nth(*t.tree(partition), from); record != 0 && from < to; record = t.forest.Next(record) {
		from++
		t.show(record, from)
	}
}

// numberAfter returns the rank of the record at a position from 1, given the record before it and that one's rank.
func (t *top) numberAfter(previous, record state.Addr, position, number int64) int64 {
	switch {
	case previous != 0 && t.peers(previous, record):
		return number
	case t.spec.Numbering == Rank:
		return position
	}
	return number + 1
}

// rank numbers a partition from its first change, until past the limit and past all rows that were shown.
func (t *top) rank(partition state.Addr, d *disturbance) {
	tree, reach := *t.tree(partition), d.edge+d.changes
	var position, number int64
	previous := t.forest.Nth(tree, d.from-1)
	if previous != 0 && t.standing(previous).number > 0 {
		position, number = d.from, int64(t.standing(previous).number)
	} else {
		previous = 0
	}
	record := t.forest.Nth(tree, position)
	for d.edge = position; record != 0; previous, record = record, t.forest.Next(record) {
		position++
		if number = t.numberAfter(previous, record, position, number); number <= t.spec.Limit {
			d.edge = position
		} else if position > reach {
			break
		}
		t.show(record, number)
	}
	if record == 0 && number < t.spec.Limit {
		d.edge = column.MaxTime // any row at all would be in the top
	}
}

// trim drops the rows that rank past the limit, of a partition whose rows never leave.
func (t *top) trim(partition state.Addr) {
	tree := t.tree(partition)
	var previous state.Addr
	var kept, number int64
	for record := t.forest.Nth(*tree, 0); record != 0; previous, record, kept = record, t.forest.Next(record), kept+1 {
		if number = t.numberAfter(previous, record, kept+1, number); number > t.spec.Limit {
			break
		}
	}
	for t.forest.Len(*tree) > kept {
		t.remove(partition, t.last(partition))
	}
	t.disturbance(partition).trimmed = kept
}

// show makes the output have a record if its number is in range.
func (t *top) show(record state.Addr, number int64) {
	if number <= t.spec.Offset || number > t.spec.Limit {
		number = 0
	}
	s := t.standing(record)
	shown := int64(s.number)
	if s.number = uint32(number); shown == number || !t.spec.Numbered && shown > 0 && number > 0 {
		return
	}
	if shown > 0 {
		t.change(record, shown, -1)
	}
	if number > 0 {
		t.change(record, number, 1)
	}
}

func (t *top) change(record state.Addr, number, diff int64) {
	c := t.changes
	t.records, t.numbers, c.Time, c.Diff = append(t.records, record), append(t.numbers, number), append(c.Time, t.open), append(c.Diff, diff)
}

func (t *top) flush() error {
	c := t.changes
	if t.rows.Load(t.records, c.Cols); t.spec.Numbered {
		c.Cols[len(c.Cols)-1].Append(&column.Vector{Words: t.numbers})
	}
	err := PushAll(t.out, c, &t.view, t.limit)
	c.Reset(0)
	t.records, t.numbers = t.records[:0], t.numbers[:0]
	return err
}

func (t *top) tidy() {
	for _, record := range t.dead {
		t.free(record)
	}
	t.dead = t.dead[:0]
	t.deleteIdle(func(partition state.Addr) bool { return t.disturbance(partition).changes > 0 })
}

func (t *top) Advance(h Heartbeat) error {
	if _, err := t.advance(t, h); err != nil {
		return err
	}
	t.tidy()
	return t.out.Advance(h)
}

func (t *top) Visit(v *state.Visitor) {
	t.partitions.Visit(v)
	state.Slice(v, &t.dirty)
	state.Slice(v, &t.touched)
}

// Limit passes the rows of a stream that come after the first Offset and among the first Limit.
type Limit struct {
	Offset, Limit int64
	// Ends makes it return ErrEnough once they have passed.
	Ends bool
}

// ErrEnough ends a query whose result is complete before its input is.
var ErrEnough = errors.New("the result is complete")

type limiter struct {
	Limit
	forward
	seen int64
	view column.Batch
}

// Start implements Spec.
func (s Limit) Start(_ Env, out Receiver) Operator { return &limiter{Limit: s, forward: forward{out}} }

func (l *limiter) Push(b *column.Batch) (err error) {
	n := int64(b.Len())
	if from, to := max(l.Offset-l.seen, 0), min(l.Limit.Limit-l.seen, n); from < to {
		err = l.out.Push(b.Slice(&l.view, int(from), int(to)))
	}
	if l.seen += n; err == nil && l.Ends && l.seen >= l.Limit.Limit {
		return ErrEnough
	}
	return err
}

func (l *limiter) Visit(v *state.Visitor) { state.Value(v, &l.seen) }
