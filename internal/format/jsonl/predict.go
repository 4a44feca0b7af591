package jsonl

import (
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
)

// A node is the row, or a value on a requested path. It learns how the objects that stand there are written.
type node struct {
	name, folded string
	children     []*node
	// The node's own cell is at slot, and those of the nodes below it follow, up to end.
	slot, end int

	start link // its next is the link that opens the object
	links map[string]*link
	spare link // stands in for the links that are not kept
}

// A node keeps so many links of so many bytes, since an object may be a map keyed by data.
const (
	maxLinks     = 2 * format.MaxColumns
	maxLinkBytes = 256
)

// A link is the text from one value of an object to the next, or to the object's edge:
//
//	{"ts":1,"user": "ann"}      has the links      {"ts":      ,"user":       }
//
// Programs write their keys in the same order row after row, so each link remembers which came after it. If that one
// comes again, a comparison of two words has both checked the syntax and looked up the key.
type link struct {
	words, masks [2]uint64 // the first sixteen bytes of text
	text         string
	next, other  *link // the last two links that followed
	// slot is the cell for the value: that of the one leaf with exactly this key, or one that nobody reads.
	// It is -1 if the link closes the object or the value needs more than that.
	slot   int
	closes bool
	// foreign means that no path has exactly this key.
	foreign bool
	key     string
	readers []*node // the children whose name is the key in some letter case
}

// unknown is the prediction where there is none. It matches nothing.
var unknown = &link{words: [2]uint64{1}}

// differs reports whether the link's first sixteen bytes are not at data[at:].
func (l *link) differs(data string, at int) bool {
	return (cell.Word(data, at)&l.masks[0]^l.words[0])|(cell.Word(data, at+8)&l.masks[1]^l.words[1]) != 0
}

// newTree returns the node for rows from which the given fields are read, and the slot of each field.
// The root has slot 0, which takes the values that nobody asked for.
func newTree(fields []format.Field) (root *node, slots []int) {
	root = &node{}
	leaves := make([]*node, len(fields))
	for i, f := range fields {
		leaves[i] = root
		for _, name := range f.Path {
			leaves[i] = leaves[i].child(name)
		}
	}
	root.number(0)
	for _, leaf := range leaves {
		slots = append(slots, leaf.slot)
	}
	return root, slots
}

func (n *node) child(name string) *node {
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.name == name }); i >= 0 {
		return n.children[i]
	}
	n.children = append(n.children, &node{name: name, folded: format.Fold(name)})
	return n.children[len(n.children)-1]
}

func (n *node) number(slot int) {
	n.slot, n.end, n.start.next, n.start.other = slot, slot+1, unknown, unknown
	for _, c := range n.children {
		c.number(n.end)
		n.end = c.end
	}
}

// startsAt reports whether the link is at data[at:].
func (l *link) startsAt(data string, at int) bool {
	return !l.differs(data, at) && (len(l.text) <= 16 || strings.HasPrefix(data[at:], l.text))
}

// follow returns the link at data[at:], which comes after prev. At a fault it returns nil and the fault.
func (s *scanner) follow(n *node, prev *link, data string, at int) (*link, int) {
	if prev.next.startsAt(data, at) {
		return prev.next, 0
	}
	if l := prev.other; l.startsAt(data, at) {
		prev.next, prev.other = l, prev.next
		return l, 0
	}
	key, end := skipLink(data, at, prev == &n.start)
	if end < 0 {
		return nil, end
	}
	l := n.links[data[at:end]]
	switch {
	case l != nil:
	case len(n.links) == maxLinks || end-at > maxLinkBytes:
		s.describe(&n.spare, n, data[at:end], key, data)
		return &n.spare, 0
	default:
		if l = new(link); n.links == nil {
			n.links = map[string]*link{}
		}
		s.describe(l, n, strings.Clone(data[at:end]), key, data)
		l.key, n.links[l.text] = strings.Clone(l.key), l
	}
	prev.next, prev.other = l, prev.next
	return l, 0
}

// skipLink passes over the link at data[at:]. It returns the key as well, which is Absent if the object ends.
func skipLink(data string, at int, first bool) (cell.Cell, int) {
	end := skipBlanks(data, at+column.Bit(first))
	switch b := cell.Byte(data, end); {
	case b == '}':
		return cell.Cell{}, end + 1
	case first:
		return skipKey(data, end)
	case b == ',':
		return skipKey(data, skipBlanks(data, end+1))
	default:
		return cell.Cell{}, ^end
	}
}

// describe makes l the link of n that has the given text and key.
func (s *scanner) describe(l *link, n *node, text string, key cell.Cell, data string) {
	*l = link{text: text, next: unknown, other: unknown, slot: -1, closes: key.Form == cell.Absent, readers: l.readers[:0]}
	for i := range min(len(text), 16) {
		l.words[i/8] |= uint64(text[i]) << (i % 8 * 8)
		l.masks[i/8] |= 0xff << (i % 8 * 8)
	}
	if l.closes {
		return
	}
	l.key, l.foreign = key.In(data), true
	if key.Form == cell.Escaped {
		l.key = string(s.unquote(nil, data, key))
	}
	folded := format.Fold(l.key)
	for _, c := range n.children {
		if c.folded == folded {
			l.readers, l.foreign = append(l.readers, c), l.foreign && c.name != l.key
		}
	}
	switch {
	case l.foreign && n.slot == 0 && s.closed:
	case len(l.readers) == 0:
		l.slot = 0
	case len(l.readers) == 1 && !l.foreign && len(l.readers[0].children) == 0:
		l.slot = l.readers[0].slot
	}
}
