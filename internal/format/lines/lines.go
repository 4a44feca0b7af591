// Package lines reads any text a line at a time: whole, or cut into columns by a regular expression.
package lines

import (
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/format/logline"
)

func init() {
	format.RegisterInput(format.Input{Name: "lines", Recognize: recognize, Open: open})
}

// recognize claims a program's log of no known format, which as CSV would lose its first line to the header.
// Such a log opens with a time and then a level: "2026-01-02 03:04:05,678 INFO starting".
func recognize(head []byte) int {
	const aboveCSV, earlyWords = 20, 6
	for line := range cell.Lines(column.View(head)) {
		words := strings.SplitN(line, " ", earlyWords+1)
		timed := (line[0] == '[' || line[0]-'0' <= 9) && strings.Count(line, ":") >= 2
		if timed && !strings.ContainsAny(line, "\t\x00") && slices.ContainsFunc(words[1:min(len(words), earlyWords)], logline.IsLevel) {
			return aboveCSV
		}
		break
	}
	return 0
}

func open(head []byte, whole bool, options format.Options) (format.Dialect, error) {
	return logline.Open(head, whole, options, logline.Layout{
		Columns:     []column.Field{{Name: "line", Type: column.Text}},
		NewSplitter: func(func(int, int) bool) logline.Splitter { return wholeLine{} },
		KeepBlank:   true,
	})
}

type wholeLine struct{ logline.Plain }

func (wholeLine) Split(_ string, at, end int, cells []cell.Cell) string {
	cells[0] = cell.At(at, end, cell.Bare)
	return ""
}
