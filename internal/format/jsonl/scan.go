package jsonl

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
)

// A scanner checks rows in full and finds the cells of the requested values. It alone says which rows are readable,
// for inference too, so a row never is readable for one query and malformed for another.
type scanner struct {
	root   *node
	closed bool
	// document means that rows are not lines.
	document bool
	// foreign says that the row at hand has a top-level key that may be a new one.
	foreign bool
	padded  []byte
	library jx.Decoder
}

// roomyEnd returns the offset before which rows may be scanned where they lie.
func (s *scanner) roomyEnd(data string) int {
	if s.document || len(data) < slack {
		return 0
	}
	return strings.LastIndexByte(data[:len(data)-slack], '\n')
}

// row sets cells to those of the row at data[at:], and returns where the next one starts. It says to skip what holds
// no row, and gives a reason for a row that is unreadable.
//
// It takes any row at all, by scanning a copy that is one line with slack after it.
func (s *scanner) row(data string, at int, cells []cell.Cell) (next int, skip bool, reason string) {
	if s.document {
		if start := skipGap(data, at); start > at {
			return start, true, ""
		}
		next, _ = elementEnd(data, at)
	} else {
		next = min(cell.Index(data, at, len(data), '\n')+1, len(data))
	}
	text := strings.TrimPrefix(data[at:next], cell.BOM) // where files were joined
	if cell.Blank(text) {
		return next, true, ""
	}
	s.padded = append(s.padded[:0], strings.TrimRight(text, "\r\n")...)
	for i := 0; s.document && i < len(s.padded); i++ {
		if s.padded[i] == '\n' {
			s.padded[i] = ' '
		}
	}
	s.padded = append(append(s.padded, '\n'), make([]byte, slack)...)
	line := column.View(s.padded)
	if end := s.line(line, skipBlanks(line, 0), cells); end < 0 {
		return next, false, explain(line[:len(line)-slack-1], end)
	}
	for i := range cells {
		cells[i].From += int32(next - len(text))
		cells[i].To += int32(next - len(text))
	}
	if s.foreign {
		reason = s.newKey(text)
	}
	return next, false, reason
}

// line sets cells to those of the row at data[at:], and returns the offset after its line feed, or a fault.
func (s *scanner) line(data string, at int, cells []cell.Cell) int {
	if cell.Byte(data, at) != '{' {
		return ^at
	}
	clear(cells)
	s.foreign = false
	if at = s.object(s.root, data, at, cells, 0); at < 0 {
		return at
	}
	if at = skipBlanks(data, at); cell.Byte(data, at) != '\n' {
		return ^at
	}
	return at + 1
}

// object passes over the object at data[at:], which lies within depth others, and sets the cells of n's children.
func (s *scanner) object(n *node, data string, at int, cells []cell.Cell, depth int) int {
	for l := &n.start; ; {
		if l, at = run(data, at, l, cells); l.closes {
			return at
		}
		var fault int
		if l, fault = s.follow(n, l, data, at); l == nil {
			return fault
		}
		switch at += len(l.text); {
		case l.closes:
			return at
		case l.slot < 0:
			at = s.member(l, data, skipBlanks(data, at), cells, depth+1)
		default:
			at = anyValue(data, skipBlanks(data, at), depth+1, &cells[l.slot])
		}
		if at < 0 {
			return at
		}
	}
}

// anyValue passes over a value and sets its cell.
func anyValue(data string, at, depth int, c *cell.Cell) int {
	end, form := skipValue(data, at, depth)
	quote := column.Bit(form&(cell.Quoted|cell.Escaped) != 0)
	*c = cell.At(at+quote, end-quote, form)
	return end
}

// member passes over the value after l and gives it to the nodes that read it. Of several values for one node the
// last wins, with all that is below it, except that a key in another letter case never displaces the exact one.
func (s *scanner) member(l *link, data string, at int, cells []cell.Cell, depth int) int {
	s.foreign = s.foreign || s.closed && depth == 1 && l.foreign
	end := 0
	for _, n := range l.readers {
		c, loose := &cells[n.slot], n.name != l.key
		if loose && c.Form != cell.Absent && !c.Loose {
			continue
		}
		clear(cells[n.slot+1 : n.end])
		if len(n.children) > 0 && cell.Byte(data, at) == '{' && depth < format.MaxJSONDepth {
			end = s.object(n, data, at, cells, depth)
			*c = cell.At(at, end, cell.Nested)
		} else {
			end = anyValue(data, at, depth, c)
		}
		c.Loose = loose
	}
	if end == 0 {
		end, _ = skipValue(data, at, depth)
	}
	return end
}

// newKey returns the reason why a closed request cannot take a well-formed row, if one of its keys has no reader.
func (s *scanner) newKey(row string) string {
	var keys []string
	s.library.ResetBytes(column.ViewBytes(row))
	_ = s.library.Obj(func(d *jx.Decoder, key string) error { // the row has been checked
		keys = append(keys, key)
		return d.Skip()
	})
	latest := slices.Clone(keys)
	slices.Reverse(latest)
	read := map[string]bool{}
	for _, c := range s.root.children {
		if i := format.IndexName(latest, c.name); i >= 0 {
			read[latest[i]] = true
		}
	}
	for _, key := range keys {
		if !read[key] {
			return fmt.Sprintf("has the key %q, which no earlier row had", key)
		}
	}
	return ""
}

// unquote appends the text of a string that has been checked. Half of a surrogate pair becomes U+FFFD.
func (s *scanner) unquote(dst []byte, data string, c cell.Cell) []byte {
	s.library.ResetBytes(column.ViewBytes(data[c.From-1 : c.To+1]))
	dst, _ = s.library.StrAppend(dst)
	return dst
}

// explain returns the reason for a fault in a line.
func explain(line string, fault int) string {
	const excerpt = 20
	at := ^fault
	switch {
	case fault == tooDeep:
		return fmt.Sprintf("has arrays and objects nested more than %d deep", format.MaxJSONDepth)
	case !cell.ValidUTF8(line):
		return cell.NotUTF8
	case at == len(line):
		return "is cut off: it ends before its JSON object does"
	case cell.Blank(line[:at]):
		return "is not a JSON object; each row must be one, from { to }"
	default:
		return fmt.Sprintf("is not valid JSON at its character %d: %.*q", utf8.RuneCountInString(line[:at])+1, excerpt, line[at:])
	}
}
