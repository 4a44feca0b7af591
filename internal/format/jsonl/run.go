package jsonl

import "github.com/weir-dsms/weir/internal/format/cell"

// These tell the vector kernel how cells are written.
const (
	formNull   = cell.Null
	formBare   = cell.Bare
	formQuoted = cell.Quoted
)

// runWords takes the members that follow l for as long as their links are the predicted ones and their values are
// plain, which in most inputs is to the end of the object. It returns the last link that it took, and the offset
// after that link's value. It may stop at any member, so it need only be right about those that it takes.
func runWords(data string, at int, l *link, cells []cell.Cell) (last *link, next int) {
	for {
		ahead := l.next
		from := at + len(ahead.text)
		switch {
		case ahead.differs(data, at) || len(ahead.text) > 16:
			return l, at
		case ahead.closes:
			return ahead, from
		case ahead.slot < 0:
			return l, at
		}
		var end int
		switch first := cell.Byte(data, from); {
		case first == '"':
			if end = skipPlain(data, from+1); cell.Byte(data, end) != '"' {
				return l, at
			}
			cells[ahead.slot] = cell.At(from+1, end, formQuoted)
			end++
		case first-'1' < 9:
			if end = skipDigits(data, from); cell.Byte(data, end) == '.' && cell.Byte(data, end+1)-'0' <= 9 {
				end = skipDigits(data, end+1)
			}
			if cell.Byte(data, end)|0x20 == 'e' {
				return l, at
			}
			cells[ahead.slot] = cell.At(from, end, formBare)
		case uint32(cell.Word(data, from)) == wordNull:
			end = from + len("null")
			cells[ahead.slot] = cell.At(from, end, formNull)
		default:
			return l, at
		}
		l, at = ahead, end
	}
}
