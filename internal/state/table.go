package state

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
)

// A Table is a hash table of records, each a key followed by a payload that belongs to the table's user.
// NULL is a key like any other. A record keeps its address until it is deleted.
type Table struct {
	heap    *Heap
	index   index
	keys    *Layout
	words   int
	seed    uint64
	count   int64
	hashes  []uint64
	found   []Addr
	created []Addr
	newRows []int32 // the row of each of created
}

// NewTable returns a table whose records have no payload yet.
func NewTable(h *Heap, keys []column.Type, seed uint64) *Table {
	t := &Table{heap: h, index: index{heap: h}, keys: NewLayout(h, keys, 0), seed: seed}
	t.words = t.keys.Words()
	t.Reset()
	return t
}

// Reserve adds zeroed words to every record and returns their offset. The table must be empty.
func (t *Table) Reserve(words int) Addr {
	t.words += words
	return Addr(t.words - words)
}

// ReserveRow adds a row of the given types to every record. The table must be empty.
func (t *Table) ReserveRow(types []column.Type) *Layout {
	l := NewLayout(t.heap, types, t.words)
	t.words += l.Words()
	return l
}

// Words returns the size of a record.
func (t *Table) Words() int { return t.words }

// Heap returns the heap that the records are in.
func (t *Table) Heap() *Heap { return t.heap }

// Keys returns the layout of the records' keys.
func (t *Table) Keys() *Layout { return t.keys }

// Len returns the number of records.
func (t *Table) Len() int { return int(t.count) }

// Reset makes the table empty after its heap was reset.
func (t *Table) Reset() {
	t.index.reset()
	t.count = 0
}

// Upsert returns the record for each of the n rows of keys, and those of them that it had to create,
// in the order of their rows. Both slices last until the next lookup.
func (t *Table) Upsert(keys []column.Vector, n int) (records, created []Addr) {
	t.created = t.created[:0]
	if len(keys) == 0 && n > 1 {
		records, _ = t.Upsert(keys, 1)
		t.found = column.Sized(records, n)
		column.Fill(t.found, records[0])
		return t.found, t.created
	}
	// Hashes are trusted at first, so that keys can be stored and compared a column at a time.
	t.newRows = t.newRows[:0]
	t.hash(keys, n)
	for i := t.index.candidates(t.found, t.hashes, 0, true); i < n; i = t.index.candidates(t.found, t.hashes, i+1, true) {
		t.found[i], t.newRows = t.create(uint32(t.hashes[i])), append(t.newRows, int32(i))
	}
	if t.keys.StoreAll(t.created, keys, t.newRows); !t.keys.dropUnequal(t.found, keys) {
		return t.found, t.created
	}
	t.resolveCollisions(keys)
	return t.found, t.created
}

// resolveCollisions finds or creates the records of the keys that were hidden behind another with the same hash.
func (t *Table) resolveCollisions(keys []column.Vector) {
	for i, r := range t.found {
		if r != 0 {
			continue
		}
		if t.found[i] = t.probe(uint32(t.hashes[i]), keys, i); t.found[i] == 0 {
			t.found[i], t.newRows = t.create(uint32(t.hashes[i])), append(t.newRows, int32(i))
			t.keys.Store(t.found[i], keys, i)
		}
	}
	slices.Sort(t.newRows)
	column.Gather(t.created, t.found, t.newRows)
}

// create files a record whose key is still to be stored.
func (t *Table) create(hash uint32) Addr {
	record := t.heap.Alloc(t.words)
	*t.keys.Tag(record) = hash
	t.index.insert(hash, record)
	t.count, t.created = t.count+1, append(t.created, record)
	return record
}

// Find is like Upsert, but gives nil for a key that is absent.
func (t *Table) Find(keys []column.Vector, n int) []Addr {
	t.hash(keys, n)
	if t.index.candidates(t.found, t.hashes, 0, false); t.count == 0 || !t.keys.dropUnequal(t.found, keys) {
		return t.found
	}
	for i, r := range t.found {
		if r == 0 {
			t.found[i] = t.probe(uint32(t.hashes[i]), keys, i)
		}
	}
	return t.found
}

// hash readies a lookup, and brings its slots into the cache.
func (t *Table) hash(keys []column.Vector, n int) {
	t.hashes, t.found = column.Sized(t.hashes, n), column.Sized(t.found, n)
	if column.Hash(t.hashes, keys, t.seed); t.index.large() {
		for i, hash := range t.hashes {
			t.found[i] = t.index.home(uint32(hash))
		}
		t.heap.Touch(t.found, 0)
	}
}

func (t *Table) probe(hash uint32, keys []column.Vector, row int) Addr {
	segment := t.index.segment(hash)
	mask := uint32(len(segment) - 1)
	for p := hash & mask; segment[p] != 0; p = (p + 1) & mask {
		if slot := segment[p]; hashOf(slot) == hash && t.keys.equal(Addr(slot), keys, row) {
			return Addr(slot)
		}
	}
	return 0
}

// DeleteAll is like Delete for each of records, but overlaps their cache misses.
func (t *Table) DeleteAll(records []Addr) {
	t.found = column.Sized(t.found, len(records))
	for i, r := range records {
		t.found[i] = t.index.home(*t.keys.Tag(r))
	}
	t.heap.Touch(t.found, 0)
	for _, r := range records {
		t.Delete(r)
	}
}

// Delete frees a record. Its payload must hold nothing else in the heap.
func (t *Table) Delete(record Addr) {
	t.index.remove(*t.keys.Tag(record), record)
	t.keys.Release(record)
	t.heap.Free(record, t.words)
	t.count--
}

// Visit shows v the table, but not its heap.
func (t *Table) Visit(v *Visitor) {
	Value(v, &t.count)
	Value(v, &t.index.indexRoots)
	Slice(v, &t.index.directory)
	Slice(v, &t.index.segments)
}
