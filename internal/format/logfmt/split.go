package logfmt

import (
	"strconv"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/format/logline"
)

// A splitter expects each key to be followed by the one that followed it last time, which spares most of them a
// search for their end and a lookup.
type splitter struct {
	closed bool
	fields map[string][]namedSlot // by folded name
	known  map[string]*key
	start  key // stands before a line's first key
}

type namedSlot struct {
	name string
	slot int
}

// A key is one that has been seen.
type key struct {
	prefix string      // the key and its equals sign
	slots  []namedSlot // the fields with its name in any letter case
	next   *key
}

func (s *splitter) Split(data string, at, end int, cells []cell.Cell) string {
	data = data[:end]
	clear(cells)
	last, paired := &s.start, false
	for at = skipBlanks(data, at); at < len(data); at = skipBlanks(data, at) {
		k := last.next
		if k == nil || !strings.HasPrefix(data[at:], k.prefix) {
			if k = s.lookUp(data[at:keyEnd(data, at)]); k == nil {
				return badKey
			}
			last.next = k
		}
		name := k.prefix[:len(k.prefix)-1]
		value, next, reason := readValue(data, at+len(name))
		if reason != "" {
			return reason
		}
		if s.closed && len(k.slots) == 0 {
			return "has the new key " + strconv.Quote(name)
		}
		for _, f := range k.slots {
			if value.Loose = f.name != name; !value.Loose || cells[f.slot].Loose || cells[f.slot].Form == cell.Absent {
				cells[f.slot] = value
			}
		}
		last, at, paired = k, next, paired || value.Form != flag
	}
	if !paired {
		return noPairs
	}
	return ""
}

// lookUp returns nil if name cannot be a key.
func (s *splitter) lookUp(name string) *key {
	if k := s.known[name]; k != nil || !isKey(name) {
		return k
	}
	if len(s.known) == format.MaxColumns { // the words of stray lines would pile up for ever
		clear(s.known)
		s.start.next = nil
	}
	k := &key{prefix: name + "=", slots: s.fields[format.Fold(name)]}
	s.known[k.prefix[:len(name)]] = k
	return k
}

func (*splitter) Convert(c *cell.Column, data string, at cell.Cell, v *column.Vector, i int) string {
	return logline.Set(c, v, i, textOf(data, at, &v.Arena))
}
