// Package csv reads and writes comma-separated values: RFC 4180, and what spreadsheets and scripts make of it.
package csv

import (
	"errors"
	"strings"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/value"
)

func init() {
	format.RegisterInput(format.Input{Name: "csv", Extensions: []string{".csv", ".tsv"}, Recognize: recognize, Open: open})
}

// recognize gives a low score to any text, which at worst is one column. UTF-16 counts, so that open can explain it.
func recognize(head []byte) int {
	text := column.View(head)
	if _, err := cell.Start(text); !errors.Is(err, cell.ErrUTF16) && strings.IndexByte(text, 0) >= 0 {
		return 0
	}
	return 10
}

type dialect struct {
	layout
	preamble int
	names    []string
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
				if text := row[i].In(data); cell.ValidUTF8(text) {
					one := cells.shape(text, &parser)
					field.Widen(&one)
				}
			}
		}
	}
	shape.Merge(seen)
}

func (d *dialect) NewDecoder(request format.Request) (format.Decoder, error) {
	columns, err := cell.Columns(d.names, request.Fields, cell.Bare|cell.Quoted, d.zone)
	if err != nil {
		return nil, err
	}
	return cell.NewDecoder(newSyntax(d), columns, len(d.names)+1), nil
}
