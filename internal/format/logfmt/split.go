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
	name string
	// Its name and equals sign are these words, under these masks. A longer one matches nothing.
	words, masks [2]uint64
	slots        []slot // the fields with its name in any letter case
	next         *key
}

type slot struct {
	index int
	loose bool // the field's name is in another letter case
}

func newKey(name string, fields []namedSlot) *key {
	k := &key{name: strings.Clone(name)}
	for i, b := range []byte(name + "=") {
		if i == 8*len(k.words) {
			k.masks = [2]uint64{}
			break
		}
		k.words[i/8] |= uint64(b) << (i % 8 * 8)
		k.masks[i/8] |= 0xff << (i % 8 * 8)
	}
	for _, f := range fields {
		k.slots = append(k.slots, slot{f.slot, f.name != name})
	}
	return k
}

// isAt may look past the line's end, since a key holds none.
func (k *key) isAt(data string, at int) bool {
	return at+16 <= len(data) && (cell.Word(data, at)&k.masks[0]^k.words[0])|(cell.Word(data, at+8)&k.masks[1]^k.words[1]) == 0
}

func (s *splitter) Split(data string, at, end int, cells []cell.Cell) string {
	clear(cells)
	line, last, paired := data[:end], &s.start, false
	for ; at < end; at++ {
		k := last.next
		if k == nil || !k.isAt(data, at) {
			if line[at] <= ' ' {
				continue
			}
			if k = s.lookUp(line[at:keyEnd(line, at)]); k == nil {
				return badKey
			}
			last.next = k
		}
		from, to, form, reason := readValue(data, at+len(k.name), end)
		if reason != "" {
			return reason
		}
		if s.closed && len(k.slots) == 0 {
			return "has the new key " + strconv.Quote(k.name)
		}
		for _, f := range k.slots {
			if c := &cells[f.index]; !f.loose || c.Loose || c.Form == cell.Absent {
				*c = cell.Cell{From: int32(from), To: int32(to), Form: form, Loose: f.loose}
			}
		}
		last, at, paired = k, pairEnd(to, form), paired || form != flag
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
	k := newKey(name, s.fields[format.Fold(name)])
	s.known[k.name] = k
	return k
}

func (*splitter) Convert(c *cell.Column, data string, at cell.Cell, v *column.Vector, i int) string {
	return logline.Set(c, v, i, textOf(data, at, &v.Arena))
}
