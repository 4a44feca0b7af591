package parquet

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format/typed"
	"github.com/weir-dsms/weir/internal/value"
)

// A nested value is put together again from its leaves, as JSON. Every leaf below a field has an entry wherever the
// field is missing or empty, so the levels of the first leaf tell the shape for all.

func (l *loader) readNested(n *node, v *column.Vector) {
	for row := range v.Texts {
		if l.text = l.appendField(l.text[:0], n); string(l.text) == "null" {
			v.SetNull(row)
		} else {
			v.Texts[row] = v.Arena.Keep(l.text)
		}
	}
}

// missing reports whether n has no value here, and if so passes the entries that say it.
func (l *loader) missing(n *node) bool {
	if l.cursors[n.leaves[0].index].definition() >= n.definition {
		return false
	}
	for _, leaf := range n.leaves {
		l.cursors[leaf.index].next()
	}
	return true
}

func (l *loader) appendField(dst []byte, n *node) []byte {
	switch {
	case n.repeated:
		return l.appendEach(dst, n, "[]", func(dst []byte) []byte { return l.appendValue(dst, n) })
	case l.missing(n):
		return append(dst, "null"...)
	}
	return l.appendValue(dst, n)
}

// appendEach appends the elements of a repeated field, between a pair of brackets.
func (l *loader) appendEach(dst []byte, n *node, brackets string, appendElement func([]byte) []byte) []byte {
	if dst = append(dst, brackets[0]); !l.missing(n) {
		for dst = appendElement(dst); l.cursors[n.leaves[0].index].repetition() >= n.repetition; {
			dst = appendElement(append(dst, ','))
		}
	}
	return append(dst, brackets[1])
}

// appendValue appends a field that is there, or one element of it.
func (l *loader) appendValue(dst []byte, n *node) []byte {
	switch {
	case n.isLeaf():
		if v, i := l.cursors[n.index].next(); v != nil {
			return value.AppendJSON(dst, v, i)
		}
		return append(dst, "null"...)
	case n.isList && n.element() == n.children[0]:
		return l.appendField(dst, n.children[0])
	case n.isList:
		return l.appendEach(dst, n.children[0], "[]", func(dst []byte) []byte { return l.appendField(dst, n.element()) })
	case n.isMap:
		return l.appendEach(dst, n.children[0], "{}", func(dst []byte) []byte { return l.appendEntry(dst, n.children[0]) })
	}
	for i, child := range n.children {
		dst = l.appendField(typed.AppendKey(dst, i, child.name), child)
	}
	return append(dst, '}')
}

func (l *loader) appendEntry(dst []byte, entry *node) []byte {
	keys, i := l.cursors[entry.children[0].index].next()
	if keys == nil {
		keys = &column.Vector{Nulls: []bool{true}}
	}
	return l.appendField(typed.AppendMapKey(dst, keys, i), entry.children[1])
}
