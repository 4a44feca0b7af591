// Package typed is what the binary formats share, whose inputs state their own types. A format only loads columns as
// they are stored. This package checks the values, reads nested fields, and converts to the types that were asked for.
package typed

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/value"
)

// ErrMalformed marks bytes that break their format's rules.
var ErrMalformed = errors.New("malformed")

// Malformed returns an ErrMalformed that says what is.
func Malformed(what string, args ...any) error {
	return fmt.Errorf("%w %s", ErrMalformed, fmt.Sprintf(what, args...))
}

// Guard runs code that reads binary data. The formats' libraries trust the offsets in it, and panic if those are wrong.
func Guard(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = Malformed("contents: %v", cause)
		}
	}()
	return read()
}

// A stock loads some of an input's columns.
type stock struct {
	indexes []int
	cols    []column.Vector
	loader  format.Loader
}

// add returns the place in the stock of the column with the given index and type.
func (s *stock) add(index int, t column.Type) int {
	if at := slices.Index(s.indexes, index); at >= 0 {
		return at
	}
	s.indexes, s.cols = append(s.indexes, index), append(s.cols, column.Vector{Type: t})
	return len(s.cols) - 1
}

func (s *stock) load(p format.Part, from, n int) error {
	for i := range s.cols {
		s.cols[i].Reset(n)
	}
	if s.loader == nil {
		s.loader = p.NewLoader(s.indexes)
	}
	err := Guard(func() error { return s.loader.Load(p, from, n, s.cols) })
	if err != nil {
		s.loader = nil // it has stopped halfway through something
	}
	return err
}

// A Decoder is format.Decoder for parts.
type Decoder struct {
	columns []column.Field
	fields  []field
	stock   stock
	all     stock  // every column, for Describe
	misfit  []bool // for each of the rows at hand
	out     *format.Rows
	first   int // the number of the first of them
}

type field struct {
	cell.Column // whose Slot is in the stock
	nested      *nested
	converted   column.Vector
}

// NewDecoder returns a decoder for an input with the given columns.
func NewDecoder(columns []column.Field, options format.Options, request format.Request) (*Decoder, error) {
	tops := slices.Clone(request.Fields)
	for i := range tops {
		tops[i].Path = tops[i].Path[:1]
	}
	found, err := cell.Columns(format.ShapeOf(columns).Names(), tops, cell.Bare, cell.LocaleOf("", options))
	if err != nil {
		return nil, err
	}
	d := &Decoder{columns: columns, fields: make([]field, len(found))}
	for i, c := range found {
		f, stored, path := &d.fields[i], columns[c.Slot], request.Fields[i].Path
		f.Column, f.converted.Type = c, c.Type
		if f.Slot = d.stock.add(c.Slot, stored.Type); len(path) == 1 {
			continue
		}
		if stored.Type != column.JSON {
			return nil, fmt.Errorf("the column %s is stored as %s, so there is no %s; cast it to JSON and use ->>", stored.Name, stored.Type, strings.Join(path, "."))
		}
		if f.nested, err = newNested(request.Fields[i], options); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// Decode replaces the contents of out with at most limit of the rows from up to end, and returns where it stopped.
// Rows are numbered from the one that is skip rows into p.
func (d *Decoder) Decode(p format.Part, skip, from, end, limit int, out *format.Rows) (next int) {
	n := min(limit, end-from)
	out.Starts, out.Bad = out.Starts[:0], out.Bad[:0]
	for i := range d.fields {
		out.Cols[i].Reset(0)
	}
	if err := d.stock.load(p, skip+from, n); err != nil {
		reason := fmt.Sprintf("starts a run of %d that cannot be read (%v); if the file is damaged, fetch it again", end-from, err)
		out.Bad = append(out.Bad, format.BadRow{Start: from, Field: -1, Reason: reason, Lost: end - from - 1})
		return end
	}
	d.misfit, d.out, d.first = column.Sized(d.misfit, n), out, from
	clear(d.misfit)
	for i := range d.fields {
		out.Cols[i].Append(d.read(i))
	}
	out.Starts = column.Sized(out.Starts, n)
	for row := range out.Starts {
		out.Starts[row] = int32(from + row)
	}
	if len(out.Bad) > 0 {
		d.dropMisfits()
	}
	return from + n
}

// read returns a field's values in the rows at hand.
func (d *Decoder) read(i int) *column.Vector {
	f := &d.fields[i]
	v := &d.stock.cols[f.Slot]
	reject := func(row int, text, reason string) {
		if !d.misfit[row] {
			d.misfit[row] = true
			d.out.Bad = append(d.out.Bad, format.BadRow{Start: d.first + row, Field: i, Value: strings.Clone(text), Reason: reason})
		}
	}
	checker, _ := d.stock.loader.(format.TextChecker)
	if v.Type != column.Text || f.Type != column.Bytes && (checker == nil || !checker.ValidTexts(f.Slot)) {
		check(v, reject)
	}
	switch {
	case f.nested != nil:
		return f.nested.read(v, reject)
	case f.Type != v.Type:
		f.convert(v, reject)
		return &f.converted
	}
	return v
}

func (d *Decoder) dropMisfits() {
	out := d.out
	var kept []int32
	out.Starts = out.Starts[:0]
	for row, misfit := range d.misfit {
		if !misfit {
			kept, out.Starts = append(kept, int32(row)), append(out.Starts, int32(d.first+row))
		}
	}
	for i := range d.fields {
		all := out.Cols[i]
		out.Cols[i] = column.Vector{Type: all.Type}
		out.Cols[i].AppendRows(&all, kept)
	}
	slices.SortFunc(out.Bad, func(a, b format.BadRow) int { return cmp.Compare(a.Start, b.Start) })
}

// Describe returns a row of p as a JSON object with all its columns, or nil if it cannot be loaded.
func (d *Decoder) Describe(p format.Part, row int) []byte {
	for i := len(d.all.cols); i < len(d.columns); i++ {
		d.all.add(i, d.columns[i].Type)
	}
	if len(d.columns) == 0 || d.all.load(p, row, 1) != nil {
		return nil
	}
	var text []byte
	for i, c := range d.columns {
		check(&d.all.cols[i], func(int, string, string) {})
		text = value.AppendJSON(AppendKey(text, i, c.Name), &d.all.cols[i], 0)
	}
	return append(text, '}')
}

// AppendKey appends what comes before the i-th value of a JSON object.
func AppendKey(dst []byte, i int, key string) []byte {
	return append(value.AppendJSONString(append(dst, "{,"[min(i, 1)]), key), ':')
}
