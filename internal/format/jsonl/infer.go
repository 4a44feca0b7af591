package jsonl

import (
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/value"
)

// shapeOf returns the narrowest shape that fits a value, leaving out its fields. A string comes without its escapes.
func shapeOf(text string, form cell.Form, p *value.Parser) format.Shape {
	switch {
	case form == cell.Nested:
		return format.Shape{Type: column.JSON}
	case form != cell.Bare:
		return format.Shape{Type: cell.Time(text, p)}
	case text == "null":
		return format.Shape{}
	case text == "true" || text == "false":
		return format.Shape{Type: column.Bool}
	default:
		return cell.Number(text)
	}
}

func (d *dialect) Infer(bytes []byte, shape *format.Shape) {
	root, _ := newTree(nil)
	data, cells, s := column.View(bytes), make([]cell.Cell, root.end), scanner{root: root, document: d.document}
	w := walker{parser: value.Parser{Zone: d.locale.Zone}, names: map[string]*name{}}
	var merger format.Merger
	for at := 0; at < len(data); {
		next, skip, reason := s.row(data, at, cells)
		if !skip && reason == "" {
			w.used = 0
			s.library.ResetBytes(column.ViewBytes(strings.TrimPrefix(data[at:next], cell.BOM)))
			row := w.walk(&s.library)
			row.Type = column.Null
			merger.Merge(shape, row)
		}
		at = next
	}
}

// A walker finds the shapes of rows that have been checked, so it meets no errors.
type walker struct {
	parser value.Parser
	shapes []*format.Shape // the first so many are used by the row at hand
	used   int
	// names holds a copy of each key, since shapes outlive the data.
	names   map[string]*name
	objects int
}

// A name is a key, and the number of the last object that had it.
type name struct {
	text   string
	object int
}

func (w *walker) walk(d *jx.Decoder) *format.Shape {
	if w.used == len(w.shapes) {
		w.shapes = append(w.shapes, new(format.Shape))
	}
	shape := w.shapes[w.used]
	w.used++
	fields := shape.Fields[:0]
	switch d.Next() {
	case jx.Object:
		*shape, fields = format.Shape{Type: column.JSON}, w.members(d, fields)
	case jx.Array:
		_ = d.Skip()
		*shape = format.Shape{Type: column.JSON}
	case jx.String:
		text, _ := d.StrBytes()
		*shape = shapeOf(column.View(text), cell.Quoted, &w.parser)
	default:
		text, _ := d.Raw()
		*shape = shapeOf(strings.TrimLeft(column.View(text), blanks), cell.Bare, &w.parser)
	}
	shape.Fields = fields
	return shape
}

// members appends the shapes of an object's values. Of a key that is repeated, only the last counts.
func (w *walker) members(d *jx.Decoder, fields []*format.Shape) []*format.Shape {
	_ = d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		n := w.names[string(key)]
		if n == nil {
			n = &name{text: string(key)}
			w.names[n.text] = n
		}
		field := w.walk(d)
		field.Name, fields = n.text, append(fields, field)
		return nil
	})
	w.objects++
	slices.Reverse(fields)
	fields = slices.DeleteFunc(fields, func(f *format.Shape) bool {
		n := w.names[f.Name]
		repeated := n.object == w.objects
		n.object = w.objects
		return repeated
	})
	slices.Reverse(fields)
	return fields
}
