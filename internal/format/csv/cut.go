package csv

import (
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format/cell"
)

// Cut finds the last line end outside quotes. That would take a walk from the start, were it not that most closing
// quotes can be told for what they are wherever they stand. So it looks for one in an ever longer tail of the data,
// and walks only from there.
func (d *dialect) Cut(bytes []byte) int {
	data := column.View(bytes)
	if strings.IndexByte(data, '"') < 0 {
		return cell.CutLines(bytes)
	}
	for tail := 256; tail < len(data); tail *= 4 {
		if cut := d.lastRowEnd(data, d.surelyOutside(data, len(data)-tail)); cut > 0 {
			return cut
		}
	}
	return d.lastRowEnd(data, 0)
}

// surelyOutside returns an offset after at, which must be above 0, that is outside quotes; or len(data).
// A lone quote that does not start a field either closes one or is a stray in an unquoted one.
func (d *dialect) surelyOutside(data string, at int) int {
	for ; ; at++ {
		at = cell.Index(data, at, len(data), '"')
		if at+1 >= len(data) {
			return len(data)
		}
		if !d.startsField(data, at) && data[at-1] != '"' && data[at+1] != '"' {
			return at + 1
		}
	}
}

func (d *dialect) startsField(data string, at int) bool {
	for d.padded && at > 0 && data[at-1] == ' ' {
		at--
	}
	return at == 0 || data[at-1] == d.separator || data[at-1] == '\n'
}

// lastRowEnd returns the offset after the last row that ends in data[at:], or 0. At must be outside quotes.
func (d *dialect) lastRowEnd(data string, at int) (end int) {
	for at < len(data) {
		quote := cell.Index(data, at, len(data), '"')
		if i := strings.LastIndexByte(data[at:quote], '\n'); i >= 0 {
			end = at + i + 1
		}
		if quote < len(data) && d.startsField(data, quote) {
			quote, _ = closingQuote(data, quote+1)
		}
		at = quote + 1
	}
	return end
}
