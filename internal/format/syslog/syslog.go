// Package syslog reads system logs: RFC 3164, RFC 5424, and the files that syslog daemons and journalctl write.
package syslog

import (
	"strconv"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/format/logline"
	"github.com/weir-dsms/weir/internal/value"
)

// The columns, which are also the cells of a row.
const (
	ts = iota
	host
	app
	pid
	facility
	severity
	message
	width
)

var columns = [width]column.Field{
	{Name: "ts", Type: column.Timestamp},
	{Name: "host", Type: column.Text},
	{Name: "app", Type: column.Text},
	{Name: "pid", Type: column.Int},
	{Name: "facility", Type: column.Int},
	{Name: "severity", Type: column.Int},
	{Name: "message", Type: column.Text},
}

// derived is the form of a cell whose bytes are not the value itself: a priority, or a time with no year.
const derived = cell.Escaped

func init() {
	format.RegisterInput(format.Input{Name: "syslog", Extensions: []string{".syslog"}, Recognize: recognize, Open: open})
}

// recognize asks more of a line that opens with a full time and no priority, since many other logs do so too.
func recognize(head []byte) int {
	var parser value.Parser
	return cell.Score(column.View(head), func(line string) bool {
		var cells [width]cell.Cell
		if split(line, 0, &cells) != "" {
			return false
		}
		if cells[facility].Form != cell.Absent || cells[ts].Form == derived {
			return true
		}
		_, isTime := parser.Timestamp(cells[ts].In(line))
		sender := cells[host].In(line)
		return isTime && cells[app].Form != cell.Absent && sender != "" && !logline.IsLevel(sender) && !strings.ContainsAny(sender, "=[,")
	})
}

func open(head []byte, whole bool, options format.Options) (format.Dialect, error) {
	c := calendar{year: options.Year, written: options.Written, zone: options.Zone}
	for line := range cell.Lines(column.View(head)) {
		var cells [width]cell.Cell
		if split(line, 0, &cells) == "" && cells[ts].Form == derived {
			c.firstMonth = monthOf(cells[ts].In(line))
			break
		}
	}
	return logline.Open(head, whole, options, logline.Layout{
		Columns:     columns[:],
		NewSplitter: func(func(int, int) bool) logline.Splitter { return &splitter{calendar: c} },
	})
}

type splitter struct{ calendar }

func (*splitter) Split(data string, at, end int, cells []cell.Cell) string {
	return split(data[:end], at, (*[width]cell.Cell)(cells))
}

func (s *splitter) Convert(c *cell.Column, data string, at cell.Cell, v *column.Vector, i int) (reason string) {
	text := at.In(data)
	switch {
	case c.Slot == ts && at.Form == derived && c.Type != column.Text:
		micros, reason := s.instant(text)
		if reason != "" || c.Type == column.Timestamp {
			return setWord(v, i, micros, reason)
		}
		text = v.Arena.Keep(value.AppendTimestamp(nil, micros))
	case c.Slot == facility || c.Slot == severity:
		priority, _ := value.ParseInt(text)
		code := priority % 8
		if c.Slot == facility {
			code = priority / 8
		}
		if c.Type == column.Int {
			return setWord(v, i, code, "")
		}
		text = strconv.FormatInt(code, 10)
	case c.Slot == pid && c.Type == column.Int:
		// RFC 5424 lets it be any word.
		if _, ok := value.ParseInt(text); !ok {
			v.SetNull(i)
			return ""
		}
	}
	return logline.Set(c, v, i, text)
}

func setWord(v *column.Vector, i int, word int64, reason string) string {
	if reason == "" {
		v.Words[i] = word
	}
	return reason
}
