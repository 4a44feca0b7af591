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

// Split finds the marks of a block's rows in one pass, and then takes the cheapest way that fits: the whole block
// at once if it is a plain grid, else a row at a time from the marks, and readRow for what is left.
func (s *syntax) Split(data string, at int, b *cell.Block) int {
	width := len(s.names)
	for at < len(data) && !b.Full() {
		var marks []int32
		if width > 0 && !s.padded {
			found := s.marker.Find(data, at, b.Room()*width)
			marks = found.Offsets[1:]
			if rows := min(b.Room(), len(marks)/width); rows > 0 && b.Empty() && s.isGrid(data, at, marks, rows, found.Others) {
				b.KeepGrid(found.Offsets[:1+rows*width], width)
				b.ValidUTF8 = found.ASCII
				return int(marks[rows*width-1]) + 1
			}
		}
		for first := true; at < len(data) && !b.Full() && (first || len(marks) >= 3*width); first = false {
			if used := s.markedRow(data, at, marks, b.Row()); used > 0 {
				b.Keep(at)
				at, marks = int(marks[used-1])+1, marks[used:]
				continue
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

// holdsData reports whether the line from data[at] to the line feed at data[end] is neither empty nor a header.
func (s *syntax) holdsData(data string, at, end int) bool {
	return !s.suspect[cell.Byte(data, at)] || !s.passedOver(data[at:end+1])
}

// isGrid reports whether the first rows hold data in the right number of fields, and no quote. Others is the number of
// marks that are not separators. If the line feeds that must end the rows account for them all, none need be looked at.
func (s *syntax) isGrid(data string, at int, marks []int32, rows, others int) bool {
	width := len(s.names)
	for _, mark := range marks[rows*width:] {
		if data[mark] != s.separator {
			others--
		}
	}
	if others != rows {
		return false
	}
	marks = marks[:rows*width]
	for i := width - 1; uint(i) < uint(len(marks)); i += width {
		end := int(marks[i])
		if cell.Byte(data, end) != '\n' || s.suspect[cell.Byte(data, at)] && !s.holdsData(data, at, end) {
			return false
		}
		at = end + 1
	}
	return true
}

// markedRow sets row to the cells of the row at data[at:] and returns how many marks it has, provided that it holds
// data in the right number of fields, with no quotes but those round a whole field. Otherwise it returns 0.
func (s *syntax) markedRow(data string, at int, marks []int32, row []cell.Cell) (used int) {
	from, last := at, len(s.names)-1
	for i := 0; used < len(marks); i++ {
		to := int(marks[used])
		end, quoted := to, cell.Byte(data, to) == '"'
		if quoted {
			for used++; used < len(marks) && cell.Byte(data, int(marks[used])) != '"'; {
				used++
			}
			if used++; to != from || used >= len(marks) {
				return 0
			}
			row[i] = cell.At(from+1, int(marks[used-1]), cell.Quoted)
			from, to = int(marks[used-1])+1, int(marks[used])
			end = to
		}
		used++
		if i == last {
			to = cell.TrimCR(data, from, to)
		}
		if !quoted {
			row[i] = bare(from, to)
		} else if to != from {
			return 0
		}
		switch b := cell.Byte(data, end); {
		case i < last && b == s.separator:
			from = end + 1
		case i == last && b == '\n' && s.holdsData(data, at, end):
			return used
		default:
			return 0
		}
	}
	return 0
}
