package sink

import (
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/state"
)

// A Board keeps a relation's contents from its changes, for another goroutine to look at while the query runs.
// What that sees is always the relation at some instant, never half of one.
//
// A row is kept as a key that sorts as the result does:
//
//	the ORDER BY's values | the columns | where each column starts, and where the last ends (4 bytes each)
type Board struct {
	BoardLayout
	// open has the changes of the last instant pushed, which may go on in the next batch.
	open *column.Batch
	key  []byte
	ends []byte

	mu      sync.Mutex
	copies  map[string]int
	rows    int
	started bool
	instant column.Time
	history history
}

// A BoardLayout describes a board's relation.
type BoardLayout struct {
	Columns []column.Field
	// Order has keys for the columns of a batch that follow those.
	Order []order.Key
	// Time is the type of the instants, and Step the time between two samples of a Trend.
	Time column.Type
	Step column.Time
	Stop operator.Stop
}

// NewBoard returns a board whose relation has not started.
func NewBoard(l BoardLayout) *Board {
	return &Board{BoardLayout: l, copies: map[string]int{}, instant: column.Dawn}
}

// Push implements operator.Receiver.
func (b *Board) Push(changes *column.Batch) error {
	if b.open == nil {
		b.open = column.NewBatch(changes.Types())
	}
	last := changes.Time[changes.Len()-1]
	complete := changes.Before(last)
	if complete > 0 || b.open.Len() > 0 && b.open.Time[0] < last {
		b.settle(changes.Slice(&column.Batch{}, 0, complete), last-1)
	}
	b.open.Keep(changes.Slice(&column.Batch{}, complete, changes.Len()))
	return nil
}

// Advance implements operator.Receiver.
func (b *Board) Advance(h operator.Heartbeat) error {
	switch {
	case h.First == column.Never || h.Frontier <= h.First:
	case h.Frontier == column.Never:
		b.settle(nil, b.Stop(h.Last))
	case b.open == nil || b.open.Len() == 0 || b.open.Time[0] < h.Frontier:
		b.settle(nil, h.Frontier-1)
	}
	return nil
}

// settle applies the open changes and then some more, which may be nil. No others come up to the given instant.
func (b *Board) settle(more *column.Batch, instant column.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, changes := range []*column.Batch{b.open, more} {
		for i := 0; changes != nil && i < changes.Len(); i++ {
			b.reach(changes.Time[i])
			b.apply(changes, i)
		}
	}
	if b.reach(instant); b.open != nil {
		b.open.Reset(0)
	}
}

func (b *Board) apply(changes *column.Batch, i int) {
	b.key, b.ends = b.key[:0], b.ends[:0]
	for _, k := range b.Order {
		b.key = order.Pack(b.key, &changes.Cols[k.Column], i, k)
	}
	for c := range b.Columns {
		b.ends = binary.BigEndian.AppendUint32(b.ends, uint32(len(b.key)))
		b.key = order.Pack(b.key, &changes.Cols[c], i, order.Key{})
	}
	b.key = append(b.key, binary.BigEndian.AppendUint32(b.ends, uint32(len(b.key)))...)
	diff := int(changes.DiffAt(i))
	b.started = true
	if b.rows += diff; b.copies[string(b.key)]+diff == 0 {
		delete(b.copies, string(b.key))
	} else {
		b.copies[string(b.key)] += diff
	}
}

// unpack returns the rows that keys stand for, with their copies, but no more than limit.
func (b *Board) unpack(keys []string, limit int) *column.Batch {
	rows := column.NewBatch(column.Types(b.Columns))
	for _, key := range keys {
		offsets := column.ViewBytes(key[len(key)-4*(len(b.Columns)+1):])
		for range min(b.copies[key], limit-rows.Len()) {
			i := rows.Len()
			rows.Time = append(rows.Time, b.instant)
			for c := range rows.Cols {
				rows.Cols[c].Resize(i + 1)
				order.Unpack(&rows.Cols[c], i, key[binary.BigEndian.Uint32(offsets[4*c:]):binary.BigEndian.Uint32(offsets[4*c+4:])])
			}
		}
	}
	return rows
}

// A View is a board at one instant.
type View struct {
	// Started says that the relation has had a row, at this instant or before.
	Started bool
	Instant column.Time
	// First has the first of its rows, of which there are Rows in all.
	First  *column.Batch
	Rows   int
	Trends []Trend
}

// View returns the relation with at most limit rows.
func (b *Board) View(limit int) View {
	b.mu.Lock()
	defer b.mu.Unlock()
	var first []string
	for key := range b.copies {
		if len(first) < limit || limit > 0 && key < first[limit-1] {
			at, _ := slices.BinarySearch(first, key)
			first = slices.Insert(first[:min(len(first), limit-1)], at, key)
		}
	}
	return View{Started: b.started, Instant: b.instant, First: b.unpack(first, limit), Rows: b.rows, Trends: b.trends()}
}

// PushTo gives out all the rows, in order.
func (b *Board) PushTo(out operator.Receiver) error {
	const keysAtOnce = 1024
	b.mu.Lock()
	defer b.mu.Unlock()
	for keys := range slices.Chunk(slices.Sorted(maps.Keys(b.copies)), keysAtOnce) {
		if err := out.Push(b.unpack(keys, b.rows)); err != nil {
			return err
		}
	}
	return nil
}

// Visit implements state.Holder. A run that has a board is never resumed.
func (b *Board) Visit(*state.Visitor) {}
