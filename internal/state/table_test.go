package state

import (
	"slices"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/column/columntest"
)

// A tableModel drives a table and a map alike.
type tableModel struct {
	*testing.T
	types   []column.Type
	table   *Table
	payload Addr
	records map[string]Addr
	keys    []string
}

func newTableModel(t *testing.T, types []column.Type) *tableModel {
	m := &tableModel{T: t, types: types, records: map[string]Addr{}}
	m.renew()
	return m
}

func (m *tableModel) renew() holder {
	m.table = NewTable(new(Heap), m.types, 3)
	m.payload = m.table.Reserve(1)
	return holder{heap: m.table.Heap(), table: m.table}
}

func (m *tableModel) reload() {
	old := holder{heap: m.table.Heap(), table: m.table}
	reloaded(m.T, old, m.renew())
}

func (m *tableModel) upsert(cols []column.Vector, n int) {
	records, created := m.table.Upsert(cols, n)
	loaded := column.NewBatch(m.types).Cols
	m.table.Keys().Load(records, loaded)
	var wantCreated []Addr
	for i := range n {
		key, payload := columntest.Key(columntest.Row(cols, i)...), m.table.Heap().Word(records[i]+m.payload)
		if m.records[key] == 0 {
			m.records[key], m.keys, wantCreated = records[i], append(m.keys, key), append(wantCreated, records[i])
			*payload += int64(records[i])
		}
		if got := columntest.Key(columntest.Row(loaded, i)...); records[i] != m.records[key] || got != key || *payload != int64(records[i]) {
			m.Fatalf("key %s is in record %d, but got record %d with key %s and payload %d", key, m.records[key], records[i], got, *payload)
		}
	}
	columntest.Equal(m.T, "created", created, wantCreated)
	if m.table.Len() != len(m.keys) {
		m.Fatalf("got %d records, want %d", m.table.Len(), len(m.keys))
	}
}

func (m *tableModel) delete(r *columntest.Rand, n int) {
	for range n {
		key := takeAny(r, &m.keys)
		m.table.Delete(m.records[key])
		delete(m.records, key)
	}
}

// wantOnlyIndex fails if anything but the index is left in the heap.
func (m *tableModel) wantOnlyIndex() {
	segments := slices.Compact(slices.Clone(m.table.index.directory))
	wantInUse(m.T, m.table.Heap(), 8*len(segments)*int(m.table.index.Slots))
}

func TestTableAgreesWithMap(t *testing.T) {
	columntest.Seeds(t, 60, func(t *testing.T, r *columntest.Rand) {
		m := newTableModel(t, r.Types(columntest.Pick(r, 0, 1, 1, 1, 2, 3, 40)))
		for range 30 {
			b := r.Batch(m.types, r.IntN(200/(1+len(m.types))))
			m.upsert(b.Cols, b.Len())
			m.delete(r, r.IntN(1+len(m.keys)/2))
			if r.OneIn(10) {
				m.reload()
			}
			m.upsert(b.Cols, b.Len())
		}
		m.delete(r, len(m.keys))
		m.wantOnlyIndex()
		m.table.Heap().Reset()
		m.table.Reset()
		m.upsert(r.Batch(m.types, 5).Cols, 5)
	})
}

func TestTableSplitsSegmentsAndReusesSpace(t *testing.T) {
	const n = 20_000
	columntest.Seeds(t, 1, func(t *testing.T, r *columntest.Rand) {
		r.Variety = 1 << 30
		m := newTableModel(t, []column.Type{column.Int, column.Text})
		cols := r.Batch(m.types, n).Cols
		m.upsert(cols, n)
		size := m.table.Heap().Bytes()
		m.delete(r, len(m.keys)/2)
		m.reload()
		m.upsert(cols, n)
		if got := m.table.Heap().Bytes(); got != size || m.table.index.Depth < 3 {
			t.Fatalf("the heap went from %d to %d bytes, at depth %d", size, got, m.table.index.Depth)
		}
		m.delete(r, len(m.keys))
		m.wantOnlyIndex()
	})
}

func TestTableTellsApartKeysWithOneHash(t *testing.T) {
	keys := column.Vector{Type: column.Int}
	for i := range int64(300_000) {
		keys.Words = append(keys.Words, i)
	}
	hashes, first := make([]uint64, keys.Len()), map[uint32]int64{}
	column.Hash(hashes, []column.Vector{keys}, 3)
	twins := column.Vector{Type: column.Int}
	for i, h := range hashes {
		if other, ok := first[uint32(h)]; ok {
			twins.Words = append(twins.Words, other, int64(i))
		}
		first[uint32(h)] = int64(i)
	}
	if twins.Len() == 0 {
		t.Fatal("no two keys share a hash")
	}
	columntest.Seeds(t, 1, func(t *testing.T, r *columntest.Rand) {
		m := newTableModel(t, []column.Type{column.Int})
		for range 10 {
			m.upsert([]column.Vector{twins}, twins.Len())
			m.delete(r, len(m.keys)/2)
		}
	})
}

func TestExchangeGivesBackTheLastValue(t *testing.T) {
	columntest.Seeds(t, 60, func(t *testing.T, r *columntest.Rand) {
		var h Heap
		types := append(r.Types(columntest.Pick(r, 2, 40)), column.Float)
		l, initial := NewLayout(&h, types, 2), r.Batch(types, 4)
		var records []Addr
		held := map[Addr][]any{}
		for i := range initial.Len() {
			record := h.Alloc(2 + l.Words())
			l.Store(record, initial.Cols, i)
			records, held[record] = append(records, record), columntest.Row(initial.Cols, i)
		}
		for range 50 {
			c, targets := r.IntN(len(types)), make([]Addr, r.IntN(8))
			for i := range targets {
				targets[i] = columntest.Pick(r, records...)
			}
			v, changed := r.Vector(types[c], len(targets)), make([]bool, len(targets))
			pairs := column.Vector{Type: v.Type}
			l.Exchange(c, targets, &v, &pairs, changed)
			for i, record := range targets {
				want, now, got := held[record][c], columntest.Value(&pairs, 2*i+1), columntest.Value(&pairs, 2*i)
				if columntest.Compare(got, want) != 0 || changed[i] != (columntest.Compare(now, want) != 0) {
					t.Fatalf("%v for %v: got %v back, and changed is %v", now, want, got, changed[i])
				}
				held[record][c] = columntest.Value(&v, i)
			}
		}
		for _, record := range records {
			l.Release(record)
			h.Free(record, 2+l.Words())
		}
		wantInUse(t, &h, 0)
	})
}
