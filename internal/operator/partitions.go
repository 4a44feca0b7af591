package operator

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/invariants"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/state"
)

// An Ordering is PARTITION BY and ORDER BY.
type Ordering struct {
	Partition []int
	// Rows that agree on Order are peers. Ties, and then all their other values, put peers in an order that never varies.
	Order, Ties []order.Key
	When        Schedule
	// Retracts says that rows may be taken back.
	Retracts bool
	// Momentary says that no partition has rows at two instants.
	Momentary bool
	// Punctual leaves out late rows, because the results that they belong in have been given.
	Punctual bool
}

// totalOrder returns keys on which only equal rows agree.
func (o Ordering) totalOrder(env Env) []order.Key {
	keys := slices.Concat(o.Order, o.Ties)
	for c := range env.Input {
		keys = append(keys, order.Key{Column: c})
	}
	return keys
}

// partitions keeps each partition's rows in order, a record for each copy, and takes changes an instant at a time.
type partitions struct {
	Ordering
	heap      state.Heap
	table     *state.Table
	treeAt    state.Addr
	rows      *state.Layout
	forest    state.Forest
	rowWords  int
	keys      []order.Key
	compareBy func(a, b state.Addr) int
	open      column.Time // the instant of the changes that have yet to show
	// Rows and partitions that may be gone are only freed when no output points at them.
	dead, idle []state.Addr
	view       column.Batch
	onTime     *column.Batch
	rounded    []column.Time
	roots      []state.Addr
}

// A ranker is what is computed over partitions.
type ranker interface {
	insert(partition state.Addr, cols []column.Vector, row int)
	remove(partition, record state.Addr)
	// close works out the changes of the open instant.
	close() error
	// flush gives all that has been worked out.
	flush() error
}

func newPartitions(o Ordering, env Env) *partitions {
	p := &partitions{Ordering: o, keys: o.totalOrder(env), open: column.Dawn}
	keys := column.Select(env.Input, o.Partition)
	if p.onTime = column.NewBatch(env.Input); o.Momentary {
		keys = append(keys, column.Int) // the instant, so that no row can revise a partition that has been given
	}
	p.table = state.NewTable(&p.heap, keys, env.Seed)
	p.treeAt, p.rows = p.table.Reserve(1), state.NewLayout(&p.heap, env.Input, 0)
	p.rowWords = p.rows.Words()
	p.forest = state.NewForest(&p.heap, p.reserve(state.ForestWords))
	p.compareBy = func(a, b state.Addr) int { return p.compare(p.keys, a, b) }
	return p
}

// reserve adds words to every row, and returns their offset.
func (p *partitions) reserve(words int) state.Addr {
	p.rowWords += words
	return state.Addr(p.rowWords - words)
}

func (p *partitions) tree(partition state.Addr) *state.Addr {
	return state.At[state.Addr](&p.heap, partition+p.treeAt)
}

func (p *partitions) last(partition state.Addr) state.Addr {
	record, _ := p.forest.Last(*p.tree(partition))
	return record
}

func (p *partitions) compare(keys []order.Key, a, b state.Addr) int {
	for _, k := range keys {
		aNull, bNull := p.rows.IsNull(k.Column, a), p.rows.IsNull(k.Column, b)
		c, flip := column.Bit(aNull)-column.Bit(bNull), k.NullsFirst
		if !aNull && !bNull {
			c, flip = p.rows.Compare(k.Column, a, b), k.Descending
		}
		if c != 0 {
			return c * (1 - 2*column.Bit(flip))
		}
	}
	return 0
}

func (p *partitions) peers(a, b state.Addr) bool { return p.compare(p.Order, a, b) == 0 }

func (p *partitions) prefix(cols []column.Vector, row int) int64 {
	if len(p.keys) == 0 {
		return 0
	}
	return order.Prefix(&cols[p.keys[0].Column], row, p.keys[0])
}

// store returns a record for a row, which is in no tree yet. Its tag is its partition.
func (p *partitions) store(partition state.Addr, cols []column.Vector, row int) state.Addr {
	record := p.heap.Alloc(p.rowWords)
	p.rows.Store(record, cols, row)
	*p.forest.Key(record), *p.rows.Tag(record) = p.prefix(cols, row), uint32(partition)
	return record
}

func (p *partitions) partitionOf(record state.Addr) state.Addr {
	return state.Addr(*p.rows.Tag(record))
}

func (p *partitions) free(record state.Addr) {
	p.rows.Release(record)
	p.heap.Free(record, p.rowWords)
}

// find returns the last record that equals a row.
func (p *partitions) find(partition state.Addr, cols []column.Vector, row int) state.Addr {
	tree, sought := *p.tree(partition), p.store(partition, cols, row)
	defer p.free(sought)
	prefix := *p.forest.Key(sought)
	_, after := p.forest.Seek(tree, func(r state.Addr, key int64) bool {
		return key < prefix || key == prefix && p.compareBy(r, sought) <= 0
	})
	found := p.forest.Nth(tree, after-1)
	if invariants.Enabled {
		invariants.Check(found != 0 && p.compareBy(found, sought) == 0, "a row was taken back that had not come")
	}
	return found
}

// push takes a batch on behalf of r.
func (p *partitions) push(r ranker, b *column.Batch) error {
	if pickColumns(&p.view, b, p.Partition); p.Momentary {
		p.view.Cols = append(p.view.Cols, column.Vector{Type: column.Int, Words: b.Time})
	}
	records, _ := p.table.Upsert(p.view.Cols, b.Len())
	p.roots = p.roots[:0]
	for _, partition := range records {
		p.roots = append(p.roots, *p.tree(partition))
	}
	p.heap.Touch(p.roots, 0)
	for i, t := range p.When.round(b.Time, &p.rounded) {
		if t > p.open {
			if err := r.close(); err != nil {
				return err
			}
			p.open = t
		}
		diff := b.DiffAt(i)
		for range diff {
			r.insert(records[i], b.Cols, i)
		}
		for range -diff {
			r.remove(records[i], p.find(records[i], b.Cols, i))
		}
	}
	return r.flush()
}

// advance closes the open instant if a heartbeat has passed it, and reports whether it has.
func (p *partitions) advance(r ranker, h Heartbeat) (closed bool, err error) {
	if p.open >= p.When.Stop.horizon(h) {
		return false, nil
	}
	if err := r.close(); err != nil {
		return false, err
	}
	return true, r.flush()
}

// momentaryBytes is how much the partitions of past instants may take before they are dropped, all at once.
const momentaryBytes = 256 << 10

// forget drops all partitions if they are momentary and many, and no row at the given instant can join them.
// It reports whether it did.
func (p *partitions) forget(r ranker, now column.Time) (bool, error) {
	if !p.Momentary || now <= p.open || p.heap.Bytes() < momentaryBytes {
		return false, nil
	}
	if _, err := p.advance(r, Heartbeat{Frontier: now}); err != nil {
		return false, err
	}
	p.heap.Reset()
	p.table.Reset()
	p.dead, p.idle = p.dead[:0], p.idle[:0]
	return true, nil
}

// pushForgetting is push, split where the batch's last instant starts so that there is a chance to forget.
func (p *partitions) pushForgetting(r ranker, b *column.Batch, part *column.Batch, forgot func()) error {
	if p.Punctual {
		if b = dropLate(b, p.onTime, nil); b.Len() == 0 {
			return nil
		}
	}
	if last := b.Before(b.Time[b.Len()-1]); p.Momentary && last > 0 {
		if err := p.push(r, b.Slice(part, 0, last)); err != nil {
			return err
		}
		b = b.Slice(part, last, b.Len())
	}
	dropped, err := p.forget(r, b.Time[0])
	if err != nil {
		return err
	}
	if dropped {
		forgot()
	}
	return p.push(r, b)
}

// deleteIdle frees the empty partitions among those noted, unless busy says that one is still in use.
func (p *partitions) deleteIdle(busy func(partition state.Addr) bool) {
	slices.Sort(p.idle)
	p.idle = slices.DeleteFunc(slices.Compact(p.idle), func(partition state.Addr) bool {
		if *p.tree(partition) != 0 {
			return true
		}
		if busy(partition) {
			return false
		}
		p.table.Delete(partition)
		return true
	})
}

func (p *partitions) Visit(v *state.Visitor) {
	v.Heap(&p.heap)
	p.table.Visit(v)
	state.Value(v, &p.open)
	state.Slice(v, &p.idle)
}
