package csv

import "github.com/weir-dsms/weir/internal/format/cell"

// syntax is one decoder's cell.Syntax. A row has a cell for each column, and one for what follows a trailing separator.
type syntax struct {
	*dialect
	reader
	marker cell.Marker // of separators, line feeds and quotes
	// suspect holds the bytes with which an empty row or a repeated header can start.
	suspect [256]bool
}

func newSyntax(d *dialect) *syntax {
	s := &syntax{dialect: d, reader: reader{decimalComma: d.decimalComma()}, marker: cell.NewMarker(d.separator, '\n', '"')}
	for _, b := range []byte(" \t\r\n" + string(d.separator) + cell.BOM[:1] + d.header[:min(1, len(d.header))]) {
		s.suspect[b] = true
	}
	return s
}

// Split finds the marks of a block's rows in one pass. Most rows can be read off those; readRow takes the others.
func (s *syntax) Split(data string, at int, b *cell.Block) int {
	for at < len(data) && !b.Full() {
		marks := s.marker.Find(data, at, b.Room()*len(s.names))
		for more := true; more; more = len(marks) >= len(s.names) && at < len(data) && !b.Full() {
			if at, marks = s.plainRows(data, at, marks, b); at == len(data) || b.Full() {
				break
			}
			next, skip, reason := s.readRow(data, at, b.Row())
			b.Add(at, skip, reason)
			for at = next; len(marks) > 0 && int(marks[0]) < at; {
				marks = marks[1:]
			}
		}
	}
	return at
}

// plainRows adds rows for as long as they hold data in the right number of fields, and no quote.
// It returns where it stopped, and the marks from there on.
func (s *syntax) plainRows(data string, at int, marks []int32, b *cell.Block) (int, []int32) {
	last, separator := len(s.names)-1, s.separator
	for last >= 0 && !s.padded && len(marks) > last && !b.Full() {
		row, from, odd := b.Row()[:last+1], int32(at), byte(0)
		for i, to := range marks[:last] {
			odd |= cell.Byte(data, int(to)) ^ separator
			row[i], from = bare(int(from), int(to)), to+1
		}
		end := int(marks[last])
		if odd|(cell.Byte(data, end)^'\n') != 0 {
			break
		}
		if line := data[at : end+1]; s.suspect[line[0]] && (s.vacant(line) || s.repeatsHeader(line)) {
			break
		}
		row[last] = bare(int(from), cell.TrimCR(data, int(from), end))
		b.Keep(at)
		at, marks = end+1, marks[last+1:]
	}
	return at, marks
}
