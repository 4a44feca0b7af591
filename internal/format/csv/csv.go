// Package csv reads and writes comma-separated values: RFC 4180, and what spreadsheets and scripts make of it.
package csv

import (
	"fmt"
	"strings"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/suggest"
	"github.com/weir-dsms/weir/internal/value"
)

func init() {
	format.RegisterInput(format.Input{Name: "csv", Extensions: []string{".csv", ".tsv"}, Recognize: recognize, Open: open})
}

// recognize gives a low score to any text, which at worst is one column. UTF-16 counts, so that open can explain it.
func recognize(head []byte) int {
	text := column.View(head)
	if _, err := cell.SkipBOM(text); err == nil && strings.IndexByte(text, 0) >= 0 {
		return 0
	}
	return 10
}

type dialect struct {
	separator byte
	preamble  int
	names     []string
	// standard is what sets the number of fields, as the subject of a clause: "the header has".
	standard string
	// trailing lets a row end with a separator, and so have one more field, which is empty.
	trailing bool
	// header is the line to pass over where files were joined, or empty if data could look the same.
	header string
	zone   *time.Location
}

func (d *dialect) Preamble() int { return d.preamble }

func (d *dialect) Columns() ([]column.Field, bool) {
	columns := make([]column.Field, len(d.names))
	for i, name := range d.names {
		columns[i].Name = name
	}
	return columns, false
}

func (d *dialect) decimalComma() bool { return d.separator == ';' }

func (d *dialect) Infer(bytes []byte, shape *format.Shape) {
	data := column.View(bytes)
	seen := &format.Shape{Fields: make([]*format.Shape, len(d.names))}
	for i, name := range d.names {
		seen.Fields[i] = &format.Shape{Name: name}
	}
	row, cells := make([]cell.Cell, len(d.names)+1), reader{decimalComma: d.decimalComma()}
	parser := value.Parser{Zone: d.zone}
	for at := 0; at < len(data); {
		next, skip, reason := d.readRow(data, at, row)
		if at = next; skip || reason != "" {
			continue
		}
		for i, field := range seen.Fields {
			if row[i].Form != cell.Null && (field.Type != column.Text || field.Vacant) {
				one := cells.shape(row[i].In(data), &parser)
				field.Widen(&one)
			}
		}
	}
	shape.Merge(seen)
}

func (d *dialect) NewDecoder(request format.Request) (format.Decoder, error) {
	columns := make([]cell.Column, len(request.Fields))
	for i, f := range request.Fields {
		slot := format.IndexName(d.names, f.Path[0])
		switch {
		case slot < 0 && len(d.names) == 0:
			return nil, fmt.Errorf("the input is empty, so it has no column %q", f.Path[0])
		case slot < 0:
			return nil, fmt.Errorf("the input has no column %q; %s", f.Path[0], suggest.Hint(f.Path[0], d.names))
		case len(f.Path) > 1:
			return nil, fmt.Errorf("CSV has no nested fields, so there is no %s", strings.Join(f.Path, "."))
		}
		columns[i] = cell.Column{
			Field: f, Slot: slot, Usual: cell.Bare | cell.Quoted, DecimalComma: d.decimalComma(), Parser: value.Parser{Zone: d.zone},
		}
	}
	return cell.NewDecoder(&syntax{dialect: d, reader: reader{decimalComma: d.decimalComma()}}, columns, len(d.names)+1), nil
}

// syntax is one decoder's cell.Syntax. A row has a cell for each column, and one for what follows a trailing separator.
type syntax struct {
	*dialect
	reader
}

func (s *syntax) Split(data string, at int, b *cell.Block) int {
	for at < len(data) && !b.Full() {
		next, skip, reason := s.readRow(data, at, b.Row())
		switch {
		case skip:
		case reason != "":
			b.Reject(at, reason)
		default:
			b.Keep(at)
		}
		at = next
	}
	return at
}
