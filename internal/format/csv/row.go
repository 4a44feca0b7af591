package csv

import (
	"fmt"
	"strings"

	"github.com/weir-dsms/weir/internal/format/cell"
)

// A quote opens a quoted field only as the field's first byte. Inside, a doubled quote stands for one and a lone
// quote closes it. Everywhere else a quote is text. Both split and Cut follow exactly these rules.

// A layout is how fields are set apart.
type layout struct {
	separator byte
	// padded means that the spaces round a field are not part of it, as in "a, b". A quote may then follow them.
	padded bool
}

func (l layout) decimalComma() bool { return l.separator == ';' }

// The ways in which quoting can make a row unreadable.
const (
	unclosedQuote  = "has a quote that is never closed"
	textAfterQuote = `has text after a closing quote; a quote inside a quoted field is written ""`
)

// readRow sets row to the cells of the row at data[at:], and returns where the next one starts.
// It says to skip a row that holds no data, and gives a reason for one that is unreadable.
func (d *dialect) readRow(data string, at int, row []cell.Cell) (next int, skip bool, reason string) {
	fields, next, reason := d.split(data, at, row)
	width := len(d.names)
	switch {
	case d.passedOver(data[at:next]):
		return next, true, ""
	case reason != "":
		return next, false, reason
	case fields == width:
		return next, false, ""
	case fields == width+1 && d.trailing && row[width].Form == cell.Null:
		return next, false, ""
	case fields == 1:
		return next, false, fmt.Sprintf("has 1 field, but %s %d", d.standard, width)
	default:
		return next, false, fmt.Sprintf("has %d fields, but %s %d", fields, d.standard, width)
	}
}

func (d *dialect) passedOver(line string) bool { return d.vacant(line) || d.repeatsHeader(line) }

// vacant reports whether a line holds only separators and blanks, as a spreadsheet's empty rows do.
func (d *dialect) vacant(line string) bool {
	for i := range len(line) {
		if b := line[i]; b != d.separator && b != ' ' && b != '\t' && b != '\r' && b != '\n' {
			return false
		}
	}
	return true
}

// repeatsHeader reports whether a line, with or without its end, is the header of a file that was joined on.
func (d *dialect) repeatsHeader(line string) bool {
	const slack = len(cell.BOM + "\r\n")
	return uint(len(line)-len(d.header)) <= uint(slack) && d.header != "" &&
		(line[0] == d.header[0] || line[0] == cell.BOM[0]) && trimLine(line) == d.header
}

func trimLine(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(line, cell.BOM), "\n"), "\r")
}

// split finds the fields of the row at data[at:] and puts them in row, as far as it has room.
// It returns their number, where the next row starts, and the fault in the row's quoting if there is one.
func (l layout) split(data string, at int, row []cell.Cell) (fields, next int, fault string) {
	lineEnd := cell.Index(data, at, len(data), '\n')
	for {
		var c cell.Cell
		for l.padded && at < lineEnd && data[at] == ' ' {
			at++
		}
		rest := at
		if at < lineEnd && data[at] == '"' {
			closing, form := closingQuote(data, at+1)
			if closing == len(data) {
				// Cut leaves this only at the end of the input. The lines after it are more likely rows than text.
				return fields + 1, min(lineEnd+1, len(data)), unclosedQuote
			}
			if c, rest = cell.At(at+1, closing, form), closing+1; rest > lineEnd {
				lineEnd = cell.Index(data, rest, len(data), '\n')
			}
		}
		end := cell.Near(data, rest, lineEnd, l.separator)
		to := end
		if end == lineEnd {
			to = cell.TrimCR(data, rest, end)
		}
		for l.padded && to > rest && data[to-1] == ' ' {
			to--
		}
		if rest == at {
			c = bare(at, to)
		} else if to > rest && !cell.Blank(data[rest:to]) {
			fault = textAfterQuote
		}
		if fields < len(row) {
			row[fields] = c
		}
		if fields++; end == lineEnd {
			return fields, min(end+1, len(data)), fault
		}
		at = end + 1
	}
}

func bare(from, to int) cell.Cell {
	if from == to {
		return cell.At(from, to, cell.Null)
	}
	return cell.At(from, to, cell.Bare)
}

// closingQuote returns the offset of the quote that ends the field whose contents start at data[at:], or len(data).
func closingQuote(data string, at int) (int, cell.Form) {
	for form := cell.Quoted; ; at, form = at+2, cell.Escaped {
		at = cell.Near(data, at, len(data), '"')
		if at+1 >= len(data) || data[at+1] != '"' {
			return at, form
		}
	}
}
