package state

import (
	"cmp"
	"sort"
	"strings"
)

// A Key is a value in an ordered set: a word or a text, as the set was made.
type Key struct {
	Word int64
	Text string
}

// Keys stores keys of one sort in cells of one word: the key itself, or a Blob.
type Keys struct {
	Heap  *Heap
	Texts bool
}

// Compare orders a cell against a key.
func (k Keys) Compare(cell int64, key Key) int {
	if k.Texts {
		return strings.Compare(k.Heap.BlobText(Blob(cell)), key.Text)
	}
	return cmp.Compare(cell, key.Word)
}

// Store returns a new cell that holds key.
func (k Keys) Store(key Key) int64 {
	if k.Texts {
		return int64(k.Heap.NewBlob(key.Text))
	}
	return key.Word
}

// Load returns a cell's key, which lasts until the cell is freed.
func (k Keys) Load(cell int64) Key {
	if k.Texts {
		return Key{Text: k.Heap.BlobText(Blob(cell))}
	}
	return Key{Word: cell}
}

// Free gives back a cell.
func (k Keys) Free(cell int64) {
	if k.Texts {
		k.Heap.FreeBlob(Blob(cell))
	}
}

// A Tree is the root of an ordered multiset: a B+ tree whose entries count the copies below them, so the key of a
// given rank is one descent away. It lies in a record, and its zero value is empty. Keys has its methods.
//
//	node: treeNode | keys | counts | children, unless it is a leaf
//
// Child i of an inner node holds the keys from its key i up to its key i+1; key 0 is not compared. Nodes are freed
// when they empty and never merged, which keeps them about 40% full under random churn.
type Tree struct {
	Size int64
	root Addr
}

type treeNode struct {
	n, capacity uint16
	inner       bool
}

// A root leaf starts small and doubles up to fanOut, because most groups have few values.
// At 31 entries a leaf fills a block of 64 words.
const fanOut = 31

type node struct {
	*treeNode
	at                     Addr
	keys, counts, children []int64
}

func nodeWords(capacity int, inner bool) int {
	if inner {
		return 1 + 3*capacity
	}
	return 1 + 2*capacity
}

func (k Keys) node(a Addr) node {
	head := At[treeNode](k.Heap, a)
	c := int(head.capacity)
	w := k.Heap.Words(a, nodeWords(c, head.inner))[1:]
	return node{head, a, w[:c], w[c : 2*c], w[2*c:]}
}

func (k Keys) newNode(capacity int, inner bool) node {
	a := k.Heap.allocRaw(nodeWords(capacity, inner))
	*At[treeNode](k.Heap, a) = treeNode{capacity: uint16(capacity), inner: inner}
	return k.node(a)
}

func (k Keys) freeNode(n *node) { k.Heap.Free(n.at, nodeWords(int(n.capacity), n.inner)) }

// find returns the last entry of n whose key is at most key. In a leaf that may be -1.
func (k Keys) find(n *node, key Key) int {
	keys, skipped := n.keys[:n.n], 0
	if n.inner {
		keys, skipped = keys[1:], 1
	}
	if k.Texts {
		return skipped - 1 + sort.Search(len(keys), func(i int) bool { return k.Compare(keys[i], key) > 0 })
	}
	// Counting has no branch to mispredict, and fetches the node's cache lines together.
	atMost := 0
	for _, x := range keys {
		if x <= key.Word {
			atMost++
		}
	}
	return skipped - 1 + atMost
}

// Add changes the copies of key in t by diff, which must not leave fewer than none.
func (k Keys) Add(t *Tree, key Key, diff int64) {
	if diff == 0 {
		return
	}
	if t.root == 0 {
		t.root = k.newNode(1, false).at
	}
	t.Size += diff
	if root := k.node(t.root); root.n == root.capacity && diff > 0 {
		t.root = k.enlarge(&root, t.Size-diff)
	}
	k.add(t.root, key, diff)
	for t.root != 0 {
		root := k.node(t.root)
		switch {
		case root.n == 0:
			t.root = 0
		case root.n == 1 && root.inner:
			t.root = Addr(root.children[0])
			k.Free(root.keys[0])
		default:
			return
		}
		k.freeNode(&root)
	}
}

// enlarge returns a root with room for another entry.
func (k Keys) enlarge(root *node, size int64) Addr {
	if root.capacity == fanOut {
		parent := k.newNode(fanOut, true)
		parent.insert(0, k.Store(Key{}), size, root.at)
		k.splitChild(&parent, 0)
		return parent.at
	}
	wider := k.newNode(2*int(root.capacity)+1, false)
	wider.take(root, 0)
	k.freeNode(root)
	return wider.at
}

// add descends from a node that has room, splitting full children on the way so that each has room in turn.
func (k Keys) add(a Addr, key Key, diff int64) {
	n := k.node(a)
	i := k.find(&n, key)
	switch {
	case n.inner:
		if diff > 0 && At[treeNode](k.Heap, Addr(n.children[i])).n == fanOut {
			k.splitChild(&n, i)
			i = k.find(&n, key)
		}
		k.add(Addr(n.children[i]), key, diff)
	case i < 0 || k.Compare(n.keys[i], key) != 0:
		n.insert(i+1, k.Store(key), diff, 0)
		return
	}
	if n.counts[i] += diff; n.counts[i] == 0 {
		if n.inner {
			child := k.node(Addr(n.children[i]))
			k.freeNode(&child)
		}
		k.Free(n.keys[i])
		n.remove(i)
	}
}

func (k Keys) splitChild(parent *node, i int) {
	left := k.node(Addr(parent.children[i]))
	right := k.newNode(fanOut, left.inner)
	right.take(&left, fanOut/2)
	var moved int64
	for _, c := range right.counts[:right.n] {
		moved += c
	}
	parent.counts[i] -= moved
	parent.insert(i+1, k.Store(k.Load(right.keys[0])), moved, right.at)
}

// take moves the entries of other from the given one on into n, which is empty.
func (n *node) take(other *node, from int) {
	n.n = uint16(copy(n.keys, other.keys[from:other.n]))
	copy(n.counts, other.counts[from:other.n])
	if n.inner {
		copy(n.children, other.children[from:other.n])
	}
	other.n = uint16(from)
}

func (n *node) insert(i int, cell, count int64, child Addr) {
	copy(n.keys[i+1:], n.keys[i:n.n])
	copy(n.counts[i+1:], n.counts[i:n.n])
	n.keys[i], n.counts[i] = cell, count
	if n.inner {
		copy(n.children[i+1:], n.children[i:n.n])
		n.children[i] = int64(child)
	}
	n.n++
}

func (n *node) remove(i int) {
	copy(n.keys[i:], n.keys[i+1:n.n])
	copy(n.counts[i:], n.counts[i+1:n.n])
	if n.inner {
		copy(n.children[i:], n.children[i+1:n.n])
	}
	n.n--
}

// Nth returns the key that has rank copies before it, and how many copies of it there are.
// The rank must be below t.Size. The key lasts until t changes.
func (k Keys) Nth(t *Tree, rank int64) (key Key, copies int64) {
	for a := t.root; ; {
		n, i := k.node(a), 0
		for ; rank >= n.counts[i]; i++ {
			rank -= n.counts[i]
		}
		if !n.inner {
			return k.Load(n.keys[i]), n.counts[i]
		}
		a = Addr(n.children[i])
	}
}

// Rank returns how many copies in t are below key, and how many equal it.
func (k Keys) Rank(t *Tree, key Key) (below, equal int64) {
	for a := t.root; a != 0; {
		n := k.node(a)
		i := k.find(&n, key)
		for _, c := range n.counts[:max(i, 0)] {
			below += c
		}
		switch {
		case n.inner:
			a = Addr(n.children[i])
		case i < 0:
			return below, 0
		case k.Compare(n.keys[i], key) == 0:
			return below, n.counts[i]
		default:
			return below + n.counts[i], 0
		}
	}
	return 0, 0
}
