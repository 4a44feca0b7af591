package avro

import (
	"sort"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/typed"
)

// A loader is a place in a part. It has to pass every field of a row, but converts only those in use.
type loader struct {
	reader
	places []int // for each field, its vector or -1
	part   *part
	block  int // how many of the part's have been begun
	row    int
}

func (p *part) NewLoader(columns []int) format.Loader {
	l := &loader{places: make([]int, len(p.fields))}
	column.Fill(l.places, -1)
	for place, c := range columns {
		l.places[c] = place
	}
	return l
}

func (l *loader) Load(from format.Part, first, n int, out []column.Vector) error {
	p := from.(*part)
	if p != l.part || first < l.row || first > p.end(l.block).rows {
		l.part, l.block = p, sort.Search(len(p.blocks), func(i int) bool { return p.blocks[i].rows > first })
		l.row = p.end(l.block).rows
	}
	for ; l.row < first+n && l.err == nil; l.row++ {
		if begun := p.end(l.block); l.row == begun.rows {
			l.block++
			if l.data, l.err = p.unpack(p.data[begun.bytes:p.end(l.block).bytes]); l.err != nil {
				break
			}
		}
		for i, f := range p.fields {
			if place := l.places[i]; place >= 0 && l.row >= first {
				l.set(f.node, &out[place], l.row-first)
			} else {
				l.skip(f.node)
			}
		}
		if l.row+1 == p.end(l.block).rows && len(l.data) > 0 {
			return typed.Malformed("block: it is longer than its rows")
		}
	}
	return l.err
}
