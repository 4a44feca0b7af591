// Package logline is what the formats of logs share, whose rows are lines: a format only says where a line's values lie.
package logline

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/value"
)

// A Layout is a format whose lines all have the same columns.
type Layout struct {
	// Columns whose type is column.Null have it inferred.
	Columns []column.Field
	// NewSplitter returns a splitter for one goroutine. Reads tells it whether any of a range of columns is in use.
	NewSplitter func(reads func(first, last int) bool) Splitter
	// KeepBlank makes a blank line a row like any other.
	KeepBlank bool
}

// A Splitter finds and converts the values of lines.
type Splitter interface {
	// Split sets a cell for each column from the line data[at:end], or returns the reason why it is unreadable.
	Split(data string, at, end int, cells []cell.Cell) (reason string)
	// Convert is cell.Syntax's.
	Convert(c *cell.Column, data string, at cell.Cell, v *column.Vector, i int) (reason string)
}

// Lines is the part of a format.Dialect that cuts an input into lines.
type Lines struct{ preamble int }

// OpenLines checks that head starts lines of UTF-8.
func OpenLines(head []byte, whole bool) (Lines, error) {
	if !whole && len(head) < len(cell.BOM) && cell.CutLines(head) == 0 {
		return Lines{}, format.ErrShortHead
	}
	preamble, err := cell.Start(column.View(head))
	return Lines{preamble}, err
}

// Preamble implements format.Dialect.
func (l Lines) Preamble() int { return l.preamble }

// Cut implements format.Dialect.
func (Lines) Cut(data []byte) int { return cell.CutLines(data) }

type dialect struct {
	Lines
	layout Layout
	locale cell.Locale
}

// Open is format.Input.Open for a layout.
func Open(head []byte, whole bool, options format.Options, layout Layout) (format.Dialect, error) {
	lines, err := OpenLines(head, whole)
	if err != nil {
		return nil, err
	}
	return &dialect{Lines: lines, layout: layout, locale: cell.LocaleOf(column.View(head), options)}, nil
}

func (d *dialect) Columns() ([]column.Field, bool) { return d.layout.Columns, false }

func (d *dialect) Infer(bytes []byte, shape *format.Shape) {
	seen, open := format.ShapeOf(d.layout.Columns), []int(nil)
	for i, c := range d.layout.Columns {
		if c.Type == column.Null {
			open = append(open, i)
		}
	}
	data, cells, parser := column.View(bytes), make([]cell.Cell, len(seen.Fields)), value.Parser{Zone: d.locale.Zone}
	splitter := d.layout.NewSplitter(func(int, int) bool { return true })
	for at, end := 0, 0; at < len(data) && open != nil; at = end + 1 {
		end = cell.Index(data, at, len(data), '\n')
		if cell.Blank(data[at:end]) || splitter.Split(data, at, cell.TrimCR(data, at, end), cells) != "" {
			continue
		}
		for _, i := range open {
			if field := seen.Fields[i]; cells[i].Form != cell.Absent && field.Type != column.Text {
				one := ShapeOf(cells[i].In(data), &parser)
				field.Widen(&one)
			}
		}
	}
	shape.Merge(seen)
}

func (d *dialect) NewDecoder(r format.Request) (format.Decoder, error) {
	columns, err := cell.Columns(format.ShapeOf(d.layout.Columns).Names(), r.Fields, cell.Bare, d.locale)
	if err != nil {
		return nil, err
	}
	splitter := d.layout.NewSplitter(func(first, last int) bool {
		return slices.ContainsFunc(columns, func(c cell.Column) bool { return first <= c.Slot && c.Slot <= last })
	})
	return cell.NewDecoder(Syntax(splitter, d.layout.KeepBlank), columns, len(d.layout.Columns)), nil
}

// Syntax returns the cell.Syntax that gives each line to s.
func Syntax(s Splitter, keepBlank bool) cell.Syntax { return &syntax{s, keepBlank} }

type syntax struct {
	Splitter
	keepBlank bool
}

func (s *syntax) Split(data string, at int, b *cell.Block) int {
	for at < len(data) && !b.Full() {
		end := cell.Index(data, at, len(data), '\n')
		if data[at] > ' ' || s.keepBlank || !cell.Blank(data[at:end]) {
			b.Add(at, false, s.Splitter.Split(data, at, cell.TrimCR(data, at, end), b.Row()))
		}
		at = min(end+1, len(data))
	}
	return at
}
