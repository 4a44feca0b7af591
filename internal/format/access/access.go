// Package access reads the access logs of web servers, in the common and combined formats or a custom one.
package access

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/format/logline"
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

var columns = [width]column.Field{
	{Name: "ts", Type: column.Timestamp},
	{Name: "client", Type: column.Text},
	{Name: "remote_user", Type: column.Text},
	{Name: "request", Type: column.Text},
	{Name: "method", Type: column.Text},
	{Name: "path", Type: column.Text},
	{Name: "protocol", Type: column.Text},
	{Name: "status", Type: column.Int},
	{Name: "bytes", Type: column.Int},
	{Name: "referer", Type: column.Text},
	{Name: "agent", Type: column.Text},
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

func open(head []byte, whole bool, options format.Options) (format.Dialect, error) {
	if options.LogFormat != "" {
		t, err := parseTemplate(options.LogFormat)
		if err != nil {
			return nil, err
		}
		return logline.Open(head, whole, options, logline.Layout{Columns: t.columns, NewSplitter: t.newSplitter})
	}
	return logline.Open(head, whole, options, logline.Layout{Columns: columns[:], NewSplitter: newSyntax})
}

// syntax splits the common and combined formats. It leaves out the parts of a line that are not requested and cannot
// be at fault.
type syntax struct {
	logline.Plain
	requestParts, headers bool
}

func newSyntax(reads func(from, to int) bool) logline.Splitter {
	return &syntax{requestParts: reads(method, protocol), headers: reads(referer, agent)}
}

func (s *syntax) Split(data string, at, end int, cells []cell.Cell) string {
	return s.split(data, at, end, (*[width]cell.Cell)(cells))
}
