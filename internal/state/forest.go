package state

// A Forest keeps records in ordered trees that also know each record's position. Each tree is a treap: a search tree
// that is a heap by a hash of the records' addresses, and so is balanced whatever order they come in.
// A tree is the address of its root, or nil.
type Forest struct {
	heap *Heap
	at   Addr
}

type links struct {
	child  [2]Addr
	parent Addr
	size   uint32
	key    int64
}

// ForestWords is the room that a forest takes in each record.
const ForestWords = 3

// NewForest returns a forest of records that have room for it at the given offset.
func NewForest(h *Heap, at Addr) Forest { return Forest{h, at} }

func (f Forest) links(record Addr) *links { return At[links](f.heap, record+f.at) }

// Key returns the word that a record is ordered by first.
func (f Forest) Key(record Addr) *int64 { return &f.links(record).key }

// Len returns the number of records in a tree.
func (f Forest) Len(tree Addr) int64 {
	if tree == 0 {
		return 0
	}
	return int64(f.links(tree).size)
}

func priority(record Addr) uint32 {
	x := uint64(record) * 0x9e3779b97f4a7c15
	return uint32((x ^ x>>32) * 0xd6e8feb86659fd93 >> 32)
}

// Insert adds a record, whose Key is set, after all that are not above it. Tie, if not nil, orders records with equal keys.
func (f Forest) Insert(tree *Addr, record Addr, tie func(a, b Addr) int) {
	l, slot, parent := f.links(record), tree, Addr(0)
	for *slot != 0 {
		parent = *slot
		p := f.links(parent)
		if p.size++; l.key > p.key || l.key == p.key && (tie == nil || tie(record, parent) >= 0) {
			slot = &p.child[1]
		} else {
			slot = &p.child[0]
		}
	}
	*slot, l.child, l.parent, l.size = record, [2]Addr{}, parent, 1
	for l.parent != 0 && priority(record) > priority(l.parent) {
		f.raise(tree, record)
	}
}

// slot returns the place that points at a record.
func (f Forest) slot(tree *Addr, record Addr) *Addr {
	parent := f.links(record).parent
	if parent == 0 {
		return tree
	}
	p := f.links(parent)
	if p.child[0] == record {
		return &p.child[0]
	}
	return &p.child[1]
}

// raise rotates a record above its parent.
func (f Forest) raise(tree *Addr, record Addr) {
	l := f.links(record)
	parent := l.parent
	p, side := f.links(parent), 0
	if p.child[1] == record {
		side = 1
	}
	*f.slot(tree, parent) = record
	inner := l.child[1-side]
	if p.child[side], l.child[1-side] = inner, parent; inner != 0 {
		f.links(inner).parent = parent
	}
	l.parent, p.parent = p.parent, record
	l.size, p.size = p.size, p.size-l.size+uint32(f.Len(inner))
}

// Remove takes a record out of its tree.
func (f Forest) Remove(tree *Addr, record Addr) {
	l := f.links(record)
	for l.child[0] != 0 && l.child[1] != 0 {
		if priority(l.child[0]) > priority(l.child[1]) {
			f.raise(tree, l.child[0])
		} else {
			f.raise(tree, l.child[1])
		}
	}
	only := l.child[0] | l.child[1]
	if *f.slot(tree, record) = only; only != 0 {
		f.links(only).parent = l.parent
	}
	for above := l.parent; above != 0; above = f.links(above).parent {
		f.links(above).size--
	}
	l.size = 0
}

// Holds reports whether a record is in a tree.
func (f Forest) Holds(record Addr) bool { return f.links(record).size > 0 }

// Seek returns the first record that before does not hold for, or nil, and its position.
// Before must hold for all records up to some point, and for none after.
func (f Forest) Seek(tree Addr, before func(record Addr, key int64) bool) (found Addr, position int64) {
	for tree != 0 {
		l := f.links(tree)
		if before(tree, l.key) {
			position, tree = position+f.Len(l.child[0])+1, l.child[1]
		} else {
			found, tree = tree, l.child[0]
		}
	}
	return found, position
}

// Nth returns the record at a position, or nil if there is none.
func (f Forest) Nth(tree Addr, position int64) Addr {
	for tree != 0 {
		l := f.links(tree)
		switch left := f.Len(l.child[0]); {
		case position < left:
			tree = l.child[0]
		case position > left:
			position, tree = position-left-1, l.child[1]
		default:
			return tree
		}
	}
	return 0
}

// Position returns how many records are before one in its tree.
func (f Forest) Position(record Addr) int64 {
	l := f.links(record)
	position := f.Len(l.child[0])
	for l.parent != 0 {
		p := f.links(l.parent)
		if p.child[1] == record {
			position += f.Len(p.child[0]) + 1
		}
		record, l = l.parent, p
	}
	return position
}

// Last returns the last record of a tree, or nil.
func (f Forest) Last(tree Addr) Addr { return f.end(tree, 1) }

func (f Forest) end(tree Addr, side int) Addr {
	for tree != 0 && f.links(tree).child[side] != 0 {
		tree = f.links(tree).child[side]
	}
	return tree
}

// Next returns the record after one, or nil.
func (f Forest) Next(record Addr) Addr { return f.neighbour(record, 1) }

// Previous returns the record before one, or nil.
func (f Forest) Previous(record Addr) Addr { return f.neighbour(record, 0) }

func (f Forest) neighbour(record Addr, side int) Addr {
	l := f.links(record)
	if l.child[side] != 0 {
		return f.end(l.child[side], 1-side)
	}
	for l.parent != 0 && f.links(l.parent).child[side] == record {
		record, l = l.parent, f.links(l.parent)
	}
	return l.parent
}
