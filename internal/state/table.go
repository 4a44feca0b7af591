package state

import (
	"slices"
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
)

// A Table is a hash table of records, each a key followed by a payload that belongs to the table's user.
// NULL is a key like any other. A record keeps its address until it is deleted.
type Table struct {
	heap    *Heap
	index   index[[1]int64] // of a hash and a record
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
	t := &Table{heap: h, index: index[[1]int64]{heap: h}, keys: NewLayout(h, keys, 0), seed: seed}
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
	if n > 1 && column.Uniform(keys) {
		records, _ = t.Upsert(keys, 1)
		t.found = column.Sized(records, n)
		column.Fill(t.found, records[0])
		return t.found, t.created
	}
	// Hashes are trusted at first, so that keys can be stored and compared a column at a time.
	t.newRows = t.newRows[:0]
	t.hash(keys, n)
	for i := t.candidates(0, true); i < n; i = t.candidates(i+1, true) {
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
	t.index.insert([1]int64{headOf(hash, uint32(record))})
	t.count, t.created = t.count+1, append(t.created, record)
	return record
}

// Find is like Upsert, but gives nil for a key that is absent.
func (t *Table) Find(keys []column.Vector, n int) []Addr {
	t.hash(keys, n)
	if t.candidates(0, false); t.count == 0 || !t.keys.dropUnequal(t.found, keys) {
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
	column.Hash(t.hashes, keys, t.seed)
	t.index.warm(t.found, t.hashes)
}

// candidates sets found[i] to the first record filed under hashes[i], or to nil, for each i from the given one on.
// If asked to, it stops at a nil. It returns where it stopped.
func (t *Table) candidates(from int, stop bool) int {
	x, hashes, found := &t.index, t.hashes, t.found[:len(t.hashes)]
	pages, directory, mask, shift := t.heap.pages, x.directory, x.Slots-1, (32-x.Depth)&63
	for i := from; i < len(hashes); i++ {
		hash := uint32(hashes[i])
		segment := unsafe.Pointer(pages.Word(directory[uint64(hash)>>shift]))
		head := *(*int64)(unsafe.Add(segment, hash&mask*8))
		for p := hash + 1; hashOf(head) != hash && head != 0; p++ {
			head = *(*int64)(unsafe.Add(segment, p&mask*8))
		}
		if found[i] = Addr(head); head == 0 && stop {
			return i
		}
	}
	return len(hashes)
}

func (t *Table) probe(hash uint32, keys []column.Vector, row int) Addr {
	segment := t.index.segment(hash)
	mask := uint32(len(segment) - 1)
	for p := hash & mask; segment[p][0] != 0; p = (p + 1) & mask {
		if head := segment[p][0]; hashOf(head) == hash && t.keys.equal(Addr(head), keys, row) {
			return Addr(head)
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
	t.index.remove([1]int64{headOf(*t.keys.Tag(record), uint32(record))})
	t.keys.Release(record)
	t.heap.Free(record, t.words)
	t.count--
}

// Visit shows v the table, but not its heap.
func (t *Table) Visit(v *Visitor) {
	Value(v, &t.count)
	t.index.Visit(v)
}
