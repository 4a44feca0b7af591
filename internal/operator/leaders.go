package operator

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/state"
)

// Leaders is Top for its usual case: the first few of each partition by row number, of rows that are never taken back.
//
// A partition is then a short sorted array. While a batch is at hand its rows stand in the arrays by number, and only
// those that are still there at its end are stored. The stored rows that a batch disturbs are loaded behind its own,
// once each, so all its changes are one gather.
type Leaders struct {
	Ordering
	Limit int
	// Columns are those given. They include the partition's and the first of the order, so equal rows are easily found,
	// and none both comes and goes in one instant.
	Columns []int
	// Numbered adds the number as a last column.
	Numbered bool
}

// MostLeaders is the greatest limit of a Leaders. Every partition has room for its limit.
const MostLeaders = 16

// A leader is a row of a partition's top.
type leader struct {
	key    int64      // the prefix of its first order column
	record state.Addr // nil while it is only in the batch
	row    int32      // in the batch, if it has no record
}

// A podium starts a partition's record. Its leaders follow.
type podium struct {
	// If the leaders have changed in the open instant, it began with had of them, which end at formerEnd-1 in former.
	formerEnd  uint32
	count, had uint8
	unstored   bool // some have no record
}

type leaders struct {
	Leaders
	out      Receiver
	limit    int
	heap     state.Heap
	table    *state.Table
	podiumAt state.Addr
	layout   *state.Layout // of rows; a record's tag is its place in hand, plus one, or 0
	// keys order rows, and shown tells those apart that are given.
	keys, shown []order.Key

	// The open instant has disturbed some partitions, whose former leaders it keeps. Of those, fallen are in no top.
	open              column.Time
	disturbed, fallen []state.Addr
	former            []leader

	hand             *column.Batch // the batch, and then the rows of loaded
	batchRows        int
	loaded, dead     []state.Addr // rows
	unstored         []state.Addr // partitions
	survivors        []*leader
	records          []state.Addr
	picks            []int32
	numbers, rounded []int64
	changes          *column.Batch
	view             column.Batch
}

// Start implements Spec.
func (s Leaders) Start(env Env, out Receiver) Operator {
	l := &leaders{
		Leaders: s, out: out, limit: env.BatchRows, open: column.Dawn, keys: s.totalOrder(env),
		hand: column.NewBatch(env.Input), changes: column.NewBatch(env.Output),
	}
	for _, c := range s.Columns {
		l.shown = append(l.shown, order.Key{Column: c})
	}
	l.table, l.layout = state.NewTable(&l.heap, column.Select(env.Input, s.Partition), env.Seed), state.NewLayout(&l.heap, env.Input, 0)
	l.podiumAt = l.table.Reserve(1 + s.Limit*state.WordsOf[leader]())
	return l
}

// podium returns a partition's header, and room for all its leaders.
func (l *leaders) podium(partition state.Addr) (*podium, []leader) {
	at := partition + l.podiumAt
	return state.At[podium](&l.heap, at), state.Array[leader](&l.heap, at+1, l.Limit)
}

func (l *leaders) Push(b *column.Batch) error {
	partitions, _ := l.table.Upsert(pickColumns(&l.view, b, l.Partition).Cols, b.Len())
	l.warm(partitions)
	l.hand.Append(b)
	l.batchRows = b.Len()
	first := l.keys[0]
	for row, t := range l.When.round(b.Time, &l.rounded) {
		if t > l.open {
			if err := l.close(); err != nil {
				return err
			}
			l.open = t
		}
		for range min(b.DiffAt(row), int64(l.Limit)) {
			l.insert(partitions[row], leader{key: order.Prefix(&b.Cols[first.Column], row, first), row: int32(row)})
		}
	}
	return l.finish()
}

// warm brings into the cache the row that each partition would lose first.
func (l *leaders) warm(partitions []state.Addr) {
	l.records = column.Sized(l.records, len(partitions))
	for i, partition := range partitions {
		_, top := l.podium(partition)
		l.records[i] = top[len(top)-1].record
	}
	l.heap.Touch(l.records, 0)
	l.heap.Touch(l.records, state.Addr(l.layout.Words()-1))
}

func (l *leaders) insert(partition state.Addr, comer leader) {
	p, top := l.podium(partition)
	at := int(p.count)
	for at > 0 && (comer.key < top[at-1].key || comer.key == top[at-1].key && l.compare(l.keys, comer, top[at-1]) < 0) {
		at--
	}
	if at == len(top) {
		return
	}
	if p.formerEnd == 0 {
		l.disturbed, l.former = append(l.disturbed, partition), append(l.former, top[:p.count]...)
		p.formerEnd, p.had = uint32(len(l.former)+1), p.count
	}
	if !p.unstored {
		p.unstored, l.unstored = true, append(l.unstored, partition)
	}
	if int(p.count) < len(top) {
		p.count++
	} else if last := top[len(top)-1].record; last != 0 {
		l.pushOut(p, last)
	}
	for i := int(p.count) - 1; i > at; i-- {
		top[i] = top[i-1]
	}
	top[at] = comer
}

func (l *leaders) formerOf(p *podium) []leader {
	return l.former[p.formerEnd-1-uint32(p.had) : p.formerEnd-1]
}

func (l *leaders) pushOut(p *podium, record state.Addr) {
	if slices.ContainsFunc(l.formerOf(p), func(x leader) bool { return x.record == record }) {
		l.fallen = append(l.fallen, record)
	} else {
		l.dead = append(l.dead, record)
	}
}

// place returns where a leader's row is in hand, or will be after the next load.
func (l *leaders) place(x leader) int32 {
	if x.record == 0 {
		return x.row
	}
	tag := l.layout.Tag(x.record)
	if *tag == 0 {
		l.loaded = append(l.loaded, x.record)
		*tag = uint32(l.batchRows + len(l.loaded))
	}
	return int32(*tag - 1)
}

func (l *leaders) load() {
	if wanted := l.loaded[l.hand.Cols[0].Len()-l.batchRows:]; len(wanted) > 0 {
		l.layout.Load(wanted, l.hand.Cols)
	}
}

func (l *leaders) compare(keys []order.Key, a, b leader) int {
	i, j := l.place(a), l.place(b)
	l.load()
	return order.Compare(l.hand.Cols, keys, i, j)
}

func (l *leaders) same(a, b leader) bool {
	return a.key == b.key && (a == b || l.compare(l.shown, a, b) == 0)
}

// close works out the changes of the open instant.
func (l *leaders) close() error {
	for _, partition := range l.disturbed {
		p, top := l.podium(partition)
		if l.Numbered {
			l.changePlaces(l.formerOf(p), top[:p.count])
		} else {
			l.changeMembers(l.formerOf(p), top[:p.count])
		}
		if p.formerEnd = 0; len(l.picks) >= l.limit {
			if err := l.flush(); err != nil {
				return err
			}
		}
	}
	l.dead = append(l.dead, l.fallen...)
	l.disturbed, l.former, l.fallen = l.disturbed[:0], l.former[:0], l.fallen[:0]
	return nil
}

func (l *leaders) changePlaces(before, after []leader) {
	for i, x := range after {
		if i >= len(before) {
			l.change(x, i, 1)
		} else if !l.same(before[i], x) {
			l.change(before[i], i, -1)
			l.change(x, i, 1)
		}
	}
}

func (l *leaders) changeMembers(before, after []leader) {
	var stayed uint32 // a bit for each of after
	for _, x := range before {
		i := 0
		for i < len(after) && (stayed>>i&1 != 0 || !l.same(x, after[i])) {
			i++
		}
		if stayed |= 1 << i; i == len(after) {
			l.change(x, 0, -1)
		}
	}
	for i, x := range after {
		if stayed>>i&1 == 0 {
			l.change(x, 0, 1)
		}
	}
}

func (l *leaders) change(x leader, position int, diff int64) {
	c := l.changes
	l.picks, l.numbers = append(l.picks, l.place(x)), append(l.numbers, int64(position+1))
	c.Time, c.Diff = append(c.Time, l.open), append(c.Diff, diff)
}

func (l *leaders) flush() error {
	c := l.changes
	l.load()
	for i, from := range l.Columns {
		c.Cols[i].AppendRows(&l.hand.Cols[from], l.picks)
	}
	if l.Numbered {
		c.Cols[len(l.Columns)].Append(&column.Vector{Words: l.numbers})
	}
	err := PushAll(l.out, c, &l.view, l.limit)
	c.Reset(0)
	l.picks, l.numbers = l.picks[:0], l.numbers[:0]
	return err
}

// finish gives the changes so far, and lets go of the batch.
func (l *leaders) finish() error {
	if err := l.flush(); err != nil {
		return err
	}
	for _, record := range l.loaded {
		*l.layout.Tag(record) = 0
	}
	for c := range l.hand.Cols {
		// Freeing a text writes to it.
		if v := &l.hand.Cols[c]; len(v.Texts) > l.batchRows && len(l.dead) > 0 && !v.HasNulls() {
			stored := v.Slice(l.batchRows, v.Len())
			stored.Warm(nil)
		}
	}
	for _, record := range l.dead {
		l.layout.Release(record)
		l.heap.Free(record, l.layout.Words())
	}
	l.storeSurvivors()
	l.hand.Reset(0)
	l.loaded, l.dead, l.batchRows = l.loaded[:0], l.dead[:0], 0
	return nil
}

// storeSurvivors gives records to the batch's rows that are leaders. Those that the open instant began with get a
// second one, which falls with it.
func (l *leaders) storeSurvivors() {
	for _, partition := range l.unstored {
		if p, _ := l.podium(partition); p.formerEnd != 0 {
			l.noteUnstored(l.formerOf(p))
		}
	}
	falling := len(l.picks)
	for _, partition := range l.unstored {
		p, top := l.podium(partition)
		p.unstored = false
		l.noteUnstored(top[:p.count])
	}
	l.records = column.Sized(l.records, len(l.picks))
	l.heap.AllocAll(l.records, l.layout.Words())
	l.layout.StoreAll(l.records, l.hand.Cols, l.picks)
	for i, x := range l.survivors {
		x.record, x.row = l.records[i], 0
	}
	l.fallen = append(l.fallen, l.records[:falling]...)
	l.unstored, l.survivors, l.picks = l.unstored[:0], l.survivors[:0], l.picks[:0]
}

func (l *leaders) noteUnstored(some []leader) {
	for i := range some {
		if x := &some[i]; x.record == 0 {
			l.survivors, l.picks = append(l.survivors, x), append(l.picks, x.row)
		}
	}
}

func (l *leaders) Advance(h Heartbeat) error {
	if l.open < l.When.Stop.horizon(h) && len(l.disturbed) > 0 {
		if err := l.close(); err != nil {
			return err
		}
		if err := l.finish(); err != nil {
			return err
		}
	}
	return l.out.Advance(h)
}

func (l *leaders) Visit(v *state.Visitor) {
	v.Heap(&l.heap)
	l.table.Visit(v)
	state.Value(v, &l.open)
	state.Slice(v, &l.disturbed)
	state.Slice(v, &l.former)
	state.Slice(v, &l.fallen)
}
