package state

import (
	"slices"
	"sort"
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
)

// A Forest keeps records in ordered trees that also know each record's position. A tree is the address of its root,
// or nil.
//
// Each is a B+ tree on a word of each record, its Key, so a search reads a few nodes and only looks at records to break
// ties. An entry of an inner node has the key and address of the first record below it, and how many there are.
// Records point back at their leaves, so removing one or stepping from it needs no search at all.
//
//	node: branch | keys | records | children and their sizes, unless it is a leaf
//
// Nodes are freed when they empty and never merged.
type Forest struct {
	heap *Heap
	at   Addr
}

// membership is the part of a record that belongs to the forest.
type membership struct {
	key  int64
	leaf Addr
}

// ForestWords is the room that a forest takes in each record.
const ForestWords = 2

type branch struct {
	parent      Addr
	size        uint32 // records below
	n, capacity int16
	inner       bool
}

// A root leaf starts small and doubles, because most partitions have few rows.
const (
	branchWords   = 2
	leastCapacity = 4
	fullCapacity  = 24
)

// NewForest returns a forest of records that have room for it at the given offset.
func NewForest(h *Heap, at Addr) Forest { return Forest{h, at} }

func (f Forest) member(record Addr) *membership { return At[membership](f.heap, record+f.at) }
func (f Forest) branch(node Addr) *branch       { return At[branch](f.heap, node) }

func (b *branch) keys() []int64 {
	return unsafe.Slice((*int64)(unsafe.Add(unsafe.Pointer(b), 8*branchWords)), b.capacity)[:b.n]
}

// halves returns one of the arrays of half words that follow the keys.
func (b *branch) halves(which int) []Addr {
	return unsafe.Slice((*Addr)(unsafe.Add(unsafe.Pointer(b), 8*branchWords+(8+4*which)*int(b.capacity))), b.capacity)[:b.n]
}

func (b *branch) records() []Addr  { return b.halves(0) }
func (b *branch) children() []Addr { return b.halves(1) }
func (b *branch) sizes() []Addr    { return b.halves(2) }

func (b *branch) arrays() int { return 1 + 2*column.Bit(b.inner) }
func (b *branch) words() int  { return branchWords + int(b.capacity)*(2+b.arrays())/2 }

// before returns how many records are below the first i entries.
func (b *branch) before(i int) (records int64) {
	if !b.inner {
		return int64(i)
	}
	for _, size := range b.sizes()[:i] {
		records += int64(size)
	}
	return records
}

// shift moves the entries from the given one on by one place, up or down.
func (b *branch) shift(from, by int) {
	b.n += int16(max(by, 0))
	copy(b.keys()[from+by:], b.keys()[from:])
	for which := range b.arrays() {
		copy(b.halves(which)[from+by:], b.halves(which)[from:])
	}
	b.n += int16(min(by, 0))
}

func (f Forest) newNode(b branch) (Addr, *branch) {
	node := f.heap.allocRaw(b.words())
	*f.branch(node) = b
	return node, f.branch(node)
}

// Key returns the word that a record is ordered by first. It must not change while the record is in a tree.
func (f Forest) Key(record Addr) *int64 { return &f.member(record).key }

// Holds reports whether a record is in a tree.
func (f Forest) Holds(record Addr) bool { return f.member(record).leaf != 0 }

// Len returns the number of records in a tree.
func (f Forest) Len(tree Addr) int64 {
	if tree == 0 {
		return 0
	}
	return int64(f.branch(tree).size)
}

// Insert adds a record, whose Key is set, after all that are not above it. Tie, if not nil, orders records with equal keys.
func (f Forest) Insert(tree *Addr, record Addr, tie func(a, b Addr) int) {
	if *tree == 0 {
		*tree, _ = f.newNode(branch{capacity: leastCapacity})
	}
	node, key := *tree, f.member(record).key
	for {
		b := f.branch(node)
		below, atMost := 0, 0
		for _, k := range b.keys() {
			below, atMost = below+column.Bit(k < key), atMost+column.Bit(k <= key)
		}
		if tied := b.records()[below:atMost]; tie != nil && len(tied) > 0 {
			atMost = below + sort.Search(len(tied), func(i int) bool { return tie(record, tied[i]) < 0 })
		}
		if b.size++; !b.inner {
			b.shift(atMost, 1)
			b.keys()[atMost], b.records()[atMost], f.member(record).leaf = key, record, node
			break
		}
		if atMost == 0 {
			atMost, b.keys()[0], b.records()[0] = 1, key, record
		}
		b.sizes()[atMost-1]++
		node = b.children()[atMost-1]
	}
	for b := f.branch(node); b.n == b.capacity; b = f.branch(node) {
		node = f.makeRoom(tree, node)
	}
}

// makeRoom enlarges or splits a full node, and returns the one that may be full in turn.
func (f Forest) makeRoom(tree *Addr, node Addr) Addr {
	b := f.branch(node)
	if b.capacity < fullCapacity {
		*tree = f.moveOut(b, 0, min(3*b.capacity, fullCapacity))
		f.heap.Free(node, b.words())
		return *tree
	}
	if b.parent == 0 {
		root, r := f.newNode(branch{size: b.size, n: 1, capacity: fullCapacity, inner: true})
		*tree, b.parent, r.children()[0] = root, root, node
	}
	sibling, parent := f.moveOut(b, fullCapacity/2, fullCapacity), f.branch(b.parent)
	at := slices.Index(parent.children(), node)
	parent.shift(at+1, 1)
	parent.children()[at+1] = sibling
	f.describe(parent, at)
	f.describe(parent, at+1)
	return b.parent
}

// moveOut moves a node's entries from the given one on to a new node.
func (f Forest) moveOut(b *branch, from int, capacity int16) Addr {
	kept := uint32(b.before(from))
	node, moved := f.newNode(branch{parent: b.parent, size: b.size - kept, n: b.n - int16(from), capacity: capacity, inner: b.inner})
	copy(moved.keys(), b.keys()[from:])
	for which := range b.arrays() {
		copy(moved.halves(which), b.halves(which)[from:])
	}
	if b.n, b.size = int16(from), kept; b.inner {
		for _, child := range moved.children() {
			f.branch(child).parent = node
		}
		return node
	}
	for _, record := range moved.records() {
		f.member(record).leaf = node
	}
	return node
}

// describe brings an inner node's entry up to date with its child.
func (f Forest) describe(b *branch, i int) {
	child := f.branch(b.children()[i])
	b.keys()[i], b.records()[i], b.sizes()[i] = child.keys()[0], child.records()[0], Addr(child.size)
}

// Remove takes a record out of its tree.
func (f Forest) Remove(tree *Addr, record Addr) {
	node := f.member(record).leaf
	b := f.branch(node)
	b.shift(slices.Index(b.records(), record)+1, -1)
	for f.member(record).leaf, b.size = 0, b.size-1; b.parent != 0; {
		above, parent := b.parent, f.branch(b.parent)
		if at := slices.Index(parent.children(), node); b.n > 0 {
			f.describe(parent, at)
		} else {
			parent.shift(at+1, -1)
			f.heap.Free(node, b.words())
		}
		node, b, parent.size = above, parent, parent.size-1
	}
	for *tree != 0 && int(b.n) <= column.Bit(b.inner) {
		root, words := *tree, b.words()
		if *tree = 0; b.n == 1 {
			*tree = b.children()[0]
			b = f.branch(*tree)
			b.parent = 0
		}
		f.heap.Free(root, words)
	}
}

// Seek returns the first record that before does not hold for, or nil, and its position.
// Before must hold for all records up to some point, and for none after.
func (f Forest) Seek(tree Addr, before func(record Addr, key int64) bool) (found Addr, position int64) {
	for tree != 0 {
		b := f.branch(tree)
		keys, records := b.keys(), b.records()
		i := sort.Search(len(keys), func(i int) bool { return !before(records[i], keys[i]) })
		if i < len(records) {
			found = records[i]
		}
		if !b.inner || i == 0 {
			return found, position + int64(i)
		}
		position, tree = position+b.before(i-1), b.children()[i-1]
	}
	return 0, 0
}

// Nth returns the record at a position, or nil if there is none.
func (f Forest) Nth(tree Addr, position int64) Addr {
	if position < 0 || position >= f.Len(tree) {
		return 0
	}
	b := f.branch(tree)
	for b.inner {
		i := 0
		for sizes := b.sizes(); position >= int64(sizes[i]); i++ {
			position -= int64(sizes[i])
		}
		b = f.branch(b.children()[i])
	}
	return b.records()[position]
}

// Position returns how many records are before one in its tree.
func (f Forest) Position(record Addr) int64 {
	node := f.member(record).leaf
	b := f.branch(node)
	position := int64(slices.Index(b.records(), record))
	for b.parent != 0 {
		parent := f.branch(b.parent)
		position += parent.before(slices.Index(parent.children(), node))
		node, b = b.parent, parent
	}
	return position
}

// Last returns the last record of a tree, or nil, and its key.
func (f Forest) Last(tree Addr) (record Addr, key int64) {
	if tree == 0 {
		return 0, 0
	}
	b := f.branch(tree)
	for b.inner {
		b = f.branch(b.children()[b.n-1])
	}
	return b.records()[b.n-1], b.keys()[b.n-1]
}

// Next returns the record after one, or nil.
func (f Forest) Next(record Addr) Addr {
	if b, i := f.beside(record, 1); b != nil {
		return b.records()[i]
	}
	return 0
}

// Previous returns the record before one, or nil.
func (f Forest) Previous(record Addr) Addr {
	switch b, i := f.beside(record, -1); {
	case b == nil:
		return 0
	case b.inner:
		record, _ = f.Last(b.children()[i])
		return record
	default:
		return b.records()[i]
	}
}

// beside returns the lowest entry that is next to a record, on the given side, and its node; or nil.
func (f Forest) beside(record Addr, side int) (*branch, int) {
	node := f.member(record).leaf
	b := f.branch(node)
	i := slices.Index(b.records(), record) + side
	for i < 0 || i == int(b.n) {
		if b.parent == 0 {
			return nil, 0
		}
		parent := f.branch(b.parent)
		node, b, i = b.parent, parent, slices.Index(parent.children(), node)+side
	}
	return b, i
}
