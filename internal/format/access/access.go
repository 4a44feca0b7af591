// Package access reads the access logs of web servers, in the common and combined formats.
package access

import (
	"slices"
	"time"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/value"
)

// The columns, which are also the cells of a row.
const (
	ts = iota
	client
	remoteUser
	request
	method
	path
	protocol
	status
	bytes
	referer
	agent
	width
)

var names = [width]string{
	"ts", "client", "remote_user", "request", "method", "path", "protocol", "status", "bytes", "referer", "agent",
}

func init() {
	format.RegisterInput(format.Input{Name: "access", Recognize: recognize, Open: open})
}

func recognize(head []byte) int {
	var parser value.Parser
	return cell.Score(column.View(head), func(line string) bool {
		var cells [width]cell.Cell
		if line[0] == '{' || new(syntax).split(line, 0, len(line), &cells) != "" {
			return false
		}
		_, ok := parser.Timestamp(cells[ts].In(line))
		return ok
	})
}

type dialect struct {
	preamble int
	zone     *time.Location
}

func open(head []byte, whole bool, options format.Options) (format.Dialect, error) {
	if !whole && len(head) < len(cell.BOM) {
		return nil, format.ErrShortHead
	}
	preamble, err := cell.Start(column.View(head))
	if err != nil {
		return nil, err
	}
	return &dialect{preamble: preamble, zone: options.Zone}, nil
}

func (d *dialect) Preamble() int     { return d.preamble }
func (*dialect) Cut(data []byte) int { return cell.CutLines(data) }

func (*dialect) Columns() ([]column.Field, bool) {
	columns := make([]column.Field, width)
	for i, name := range names {
		columns[i] = column.Field{Name: name, Type: column.Text}
	}
	columns[ts].Type, columns[status].Type, columns[bytes].Type = column.Timestamp, column.Int, column.Int
	return columns, false
}

func (d *dialect) Infer(_ []byte, shape *format.Shape) {
	var fixed format.Shape
	columns, _ := d.Columns()
	for _, c := range columns {
		fixed.Fields = append(fixed.Fields, &format.Shape{Name: c.Name, Type: c.Type})
	}
	shape.Merge(&fixed)
}

func (d *dialect) NewDecoder(r format.Request) (format.Decoder, error) {
	columns, err := cell.Columns(names[:], r.Fields, cell.Bare, d.zone)
	if err != nil {
		return nil, err
	}
	reads := func(from, to int) bool {
		return slices.ContainsFunc(columns, func(c cell.Column) bool { return from <= c.Slot && c.Slot <= to })
	}
	return cell.NewDecoder(&syntax{requestParts: reads(method, protocol), headers: reads(referer, agent)}, columns, width), nil
}

// syntax is one decoder's cell.Syntax. It leaves out the parts of a line that are not requested and cannot be at fault.
type syntax struct {
	requestParts, headers bool
}

func (s *syntax) Split(data string, at int, b *cell.Block) int {
	for at < len(data) && !b.Full() {
		end := cell.Index(data, at, len(data), '\n')
		if reason := s.split(data, at, cell.TrimCR(data, at, end), (*[width]cell.Cell)(b.Row())); reason == "" {
			b.Keep(at)
		} else {
			b.Add(at, cell.Blank(data[at:end]), reason)
		}
		at = min(end+1, len(data))
	}
	return at
}

func (*syntax) Convert(c *cell.Column, data string, at cell.Cell, v *column.Vector, i int) string {
	text := at.In(data)
	if c.Type == column.Text && !cell.ValidUTF8(text) {
		text = v.Arena.Keep(appendEscaped(v.Arena.Room(len(text)*len(`\xff`)), text))
	}
	return c.Set(v, i, text)
}

// appendEscaped appends s with \xff for each byte that is not UTF-8, as most servers would have logged it.
// Anyone on the network can put such bytes in a log, so they must not make a row unreadable.
func appendEscaped(dst []byte, s string) []byte {
	const digits = "0123456789abcdef"
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			dst = append(dst, '\\', 'x', digits[s[0]>>4], digits[s[0]&15])
		} else {
			dst = append(dst, s[:size]...)
		}
		s = s[size:]
	}
	return dst
}
