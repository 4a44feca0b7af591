package csv

import (
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/value"
)

// A reader gives meaning to the text of fields.
type reader struct {
	decimalComma bool
	scratch      []byte
}

// missing reports whether a trimmed field stands for no value in a column that is not text.
func missing(s string) bool {
	switch s {
	case "", "NA", "N/A", "n/a", "#N/A", "NULL", "null", `\N`, "-":
		return true
	}
	return false
}

func trim(s string) string { return strings.Trim(s, " \t") }

// pointed returns a number's text with a point for its decimal comma. The result lasts until the next call.
func (r *reader) pointed(s string) string {
	comma := strings.IndexByte(s, ',')
	if !r.decimalComma || comma < 0 {
		return s
	}
	r.scratch = append(r.scratch[:0], s...)
	r.scratch[comma] = '.'
	return column.View(r.scratch)
}

// shape returns the narrowest shape that fits a field that is not NULL.
func (r *reader) shape(field string, p *value.Parser) format.Shape {
	s := trim(field)
	if missing(s) {
		return format.Shape{Type: column.Text, Vacant: true}
	}
	if len(s) <= len("false") && (strings.EqualFold(s, "true") || strings.EqualFold(s, "false")) {
		return format.Shape{Type: column.Bool}
	}
	if number := cell.Number(r.pointed(s)); number.Type != column.Text {
		return number
	}
	return format.Shape{Type: cell.Time(s, p)}
}

func (r *reader) Convert(c *cell.Column, data string, at cell.Cell, v *column.Vector, i int) string {
	raw := at.In(data)
	if c.Inferred && (c.Type != column.Text || c.Vacant) {
		if shape := r.shape(raw, &c.Parser); c.Widens(&shape) && cell.ValidUTF8(raw) {
			return c.Misfit()
		}
	}
	if at.Form == cell.Escaped {
		raw = v.Arena.Keep(appendUnquoted(v.Arena.Room(len(raw)), raw))
	}
	if c.Type != column.Text && c.Type != column.Bytes {
		if raw = trim(raw); missing(raw) {
			v.SetNull(i)
			return ""
		}
		if c.Type.Numeric() {
			raw = r.pointed(raw)
		}
	}
	return c.Set(v, i, raw)
}

// appendUnquoted appends the contents of a quoted field, in which every quote is doubled.
func appendUnquoted(dst []byte, s string) []byte {
	for {
		quote := strings.IndexByte(s, '"')
		if quote < 0 {
			return append(dst, s...)
		}
		dst, s = append(dst, s[:quote+1]...), s[quote+2:]
	}
}
