package table

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/value"
)

// A cell is text that a terminal will show and not obey, with the number of columns that it takes there.
type cell struct {
	text  string
	width int
}

func appendValue(dst []byte, v *column.Vector, i int) []byte {
	if v.IsNull(i) {
		return append(dst, "NULL"...)
	}
	return value.Append(dst, v, i)
}

func textCell(s string) cell {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			s = Escape(s)
			return cell{s, uniseg.StringWidth(s)}
		}
	}
	return cell{s, len(s)}
}

// Escape spells out bytes that are not UTF-8, and characters that could start an escape sequence, move the cursor
// or reorder the line.
func Escape(s string) string {
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case size == 1 && (r < ' ' || r > '~'):
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case size > 1 && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}
