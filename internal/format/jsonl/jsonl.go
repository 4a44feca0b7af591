// Package jsonl reads and writes JSON Lines: one JSON object a line. It also reads an array of objects, and objects
// that are spread over lines.
package jsonl

import (
	"strings"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/value"
)

var extensions = []string{".jsonl", ".ndjson", ".json"}

const blanks = " \t\r\n"

func init() {
	format.RegisterInput(format.Input{Name: "jsonl", Extensions: extensions, Recognize: recognize, Open: open})
}

// recognize goes by how rows begin, because the head may end within the first.
func recognize(head []byte) int {
	opensObject := func(text string) bool {
		rest, ok := strings.CutPrefix(text, "{")
		rest = strings.TrimLeft(rest, blanks)
		return ok && (strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "}"))
	}
	text := column.View(head)
	if opensObject(strings.TrimLeft(strings.TrimPrefix(text, cell.BOM), blanks+"[")) {
		return 100
	}
	return cell.Score(text, func(line string) bool { return opensObject(line) && wellFormed(line, false) })
}

type dialect struct {
	preamble int
	document bool
	zone     *time.Location
}

func open(bytes []byte, whole bool, options format.Options) (format.Dialect, error) {
	head := column.View(bytes)
	start, err := cell.Start(head)
	if err != nil {
		return nil, err
	}
	text := strings.TrimLeft(head[start:], blanks)
	document := isDocument(text)
	// An array may be one endless line, and shows what it is at its first element.
	settled := strings.Contains(text, "\n") || document && text[0] == '['
	if !whole && (!settled || strings.TrimLeft(text, blanks+"[") == "") {
		return nil, format.ErrShortHead
	}
	return &dialect{preamble: start, document: document, zone: options.Zone}, nil
}

func (d *dialect) Preamble() int                 { return d.preamble }
func (*dialect) Columns() ([]column.Field, bool) { return nil, true }

func (d *dialect) Cut(data []byte) int {
	if d.document {
		return cutDocument(column.View(data))
	}
	return cell.CutLines(data)
}

func (d *dialect) NewDecoder(request format.Request) (format.Decoder, error) {
	root, slots := newTree(request.Fields)
	columns := make([]cell.Column, len(request.Fields))
	for i, f := range request.Fields {
		columns[i] = cell.Column{Field: f, Slot: slots[i], Usual: cell.Bare, Parser: value.Parser{Zone: d.zone}}
		switch f.Type {
		case column.Text:
			columns[i].Usual = cell.Bare | cell.Quoted
		case column.Timestamp, column.Date:
			columns[i].Usual = cell.Quoted
		}
	}
	return cell.NewDecoder(&scanner{root: root, closed: request.Closed, document: d.document}, columns, root.end), nil
}

func (s *scanner) Split(data string, at int, b *cell.Block) int {
	b.ValidUTF8 = true // or a row is not JSON
	for roomy := s.roomyEnd(data); at < len(data) && !b.Full(); {
		if at < roomy {
			if next := s.line(data, at, b.Row()); next >= 0 && !s.foreign {
				b.Keep(at)
				at = next
				continue
			}
		}
		next, skip, reason := s.row(data, at, b.Row())
		b.Add(at, skip, reason)
		at = next
	}
	return at
}

func (s *scanner) Convert(c *cell.Column, data string, at cell.Cell, v *column.Vector, i int) string {
	text, quoted := at.In(data), at.Form&(cell.Quoted|cell.Escaped) != 0
	switch {
	case c.Type == column.JSON:
		if quoted {
			text = data[at.From-1 : at.To+1]
		}
		if at.Form != cell.Nested || compact(text) {
			v.Texts[i] = text
			return ""
		}
		return c.Set(v, i, text)
	case at.Form == cell.Escaped:
		text = v.Arena.Keep(s.unquote(v.Arena.Room(len(text)), data, at))
	}
	if c.Inferred && (c.Type != column.Text || c.Vacant || at.Form == cell.Nested) {
		if shape := shapeOf(text, at.Form, &c.Parser); c.Widens(&shape) {
			if quoted && (c.Type.Numeric() || c.Type == column.Bool) {
				return "is a JSON string, so it " + c.Misfit()
			}
			return c.Misfit()
		}
	}
	return c.Set(v, i, text)
}

// compact reports whether text surely has no space between its tokens.
func compact(text string) bool {
	for i := range len(blanks) {
		if strings.IndexByte(text, blanks[i]) >= 0 {
			return false
		}
	}
	return true
}
