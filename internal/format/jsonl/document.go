package jsonl

import (
	"strings"

	"github.com/weir-dsms/weir/internal/format/cell"
)

// In a document the rows are the elements of an array, or objects that span lines. They are told apart by counting
// brackets, and what lies between them is passed over.

// skipGap passes over blanks, and the commas and brackets of the array round the rows.
func skipGap(data string, at int) int {
	return len(data) - len(strings.TrimLeft(data[at:], " \t\r\n,[]"))
}

// elementEnd returns the offset after the row that starts at data[at], and whether the row ends within data.
// It checks no syntax. A string ends with its line at the latest, so that one lost quote spoils one row.
func elementEnd(data string, at int) (end int, whole bool) {
	for depth := 0; at < len(data); at++ {
		switch data[at] {
		case '"':
			for at++; at < len(data) && data[at] != '"'; at++ {
				if data[at] == '\n' {
					return at, true
				}
				if data[at] == '\\' && !strings.HasPrefix(data[at+1:], "\n") {
					at++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth <= 0 {
				return at + 1, true
			}
		case ',', '\n':
			if depth == 0 {
				return at, true
			}
		}
	}
	return len(data), false
}

func cutDocument(data string) (cut int) {
	for {
		cut = skipGap(data, cut)
		end, whole := elementEnd(data, cut)
		if !whole {
			return cut
		}
		cut = end
	}
}

// isDocument reports whether text, which starts with no blank, opens an array of objects or an object that spans lines.
// A first line that is merely cut off must not count, or all the lines after it would seem part of it.
func isDocument(text string) bool {
	if rest, ok := strings.CutPrefix(text, "["); ok {
		rest = strings.TrimLeft(rest, blanks)
		return rest == "" || rest[0] == '{' || rest[0] == ']'
	}
	line, _, _ := strings.Cut(text, "\n")
	if strings.TrimRight(line, blanks) == "{" {
		return true
	}
	if end, whole := elementEnd(text, 0); !whole || end <= len(line) {
		return false
	}
	return wellFormed(text, true)
}

// wellFormed reports whether the first row of text is readable.
func wellFormed(text string, document bool) bool {
	root, _ := newTree(nil)
	s := scanner{root: root, document: document}
	_, skip, reason := s.row(text, 0, make([]cell.Cell, root.end))
	return !skip && reason == ""
}
