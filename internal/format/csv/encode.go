package csv

import (
	"strconv"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/value"
)

func init() {
	format.RegisterOutput(format.Output{Name: "csv", Extensions: []string{".csv"}, NewEncoder: encoderFor})
}

// An encoder writes CSV as PostgreSQL's COPY does: NULL is an empty field and empty text is "".
type encoder struct {
	header []byte // nil once it is written
	fields []encodeFunc
}

// An encodeFunc appends row i, which is not NULL, as a field.
type encodeFunc func(dst []byte, v *column.Vector, i int) []byte

func encoderFor(columns []column.Field) format.Encoder {
	e := &encoder{}
	for i, c := range columns {
		if i > 0 {
			e.header = append(e.header, ',')
		}
		e.header = encodeText(e.header, c.Name)
		e.fields = append(e.fields, encodeFuncFor(c.Type.Kind))
	}
	e.header = append(e.header, '\n')
	return e
}

func encodeFuncFor(kind column.Kind) encodeFunc {
	switch kind {
	case column.KindInt:
		return func(dst []byte, v *column.Vector, i int) []byte { return strconv.AppendInt(dst, v.Words[i], 10) }
	case column.KindText, column.KindJSON:
		return func(dst []byte, v *column.Vector, i int) []byte { return encodeText(dst, v.Texts[i]) }
	case column.KindTimestamp, column.KindFloat:
		// These are dear to format, and in a run of changes often the same as in the row before.
		var last int64
		var text []byte
		return func(dst []byte, v *column.Vector, i int) []byte {
			if text == nil || v.Words[i] != last {
				last, text = v.Words[i], value.Append(text[:0], v, i)
			}
			return append(dst, text...)
		}
	default:
		return value.Append // the text form of no other type needs quotes
	}
}

func (e *encoder) Encode(dst []byte, cols []column.Vector, n int) []byte {
	dst = e.Flush(dst)
	for i := range n {
		for c, encodeField := range e.fields {
			if c > 0 {
				dst = append(dst, ',')
			}
			if v := &cols[c]; !v.IsNull(i) {
				dst = encodeField(dst, v, i)
			}
		}
		dst = append(dst, '\n')
	}
	return dst
}

func (e *encoder) Flush(dst []byte) []byte {
	dst, e.header = append(dst, e.header...), nil
	return dst
}

func (e *encoder) Close(dst []byte) []byte { return e.Flush(dst) }

func encodeText(dst []byte, s string) []byte {
	if !encodeNeedsQuotes(s) {
		return append(dst, s...)
	}
	dst = append(dst, '"')
	for {
		end := strings.IndexByte(s, '"') + 1
		if end == 0 {
			return append(append(dst, s...), '"')
		}
		dst, s = append(append(dst, s[:end]...), '"'), s[end:]
	}
}

var encodeSpecial = [256]bool{',': true, '"': true, '\n': true, '\r': true}

// encodeNeedsQuotes counts a blank at either end, which many readers would trim.
func encodeNeedsQuotes(s string) bool {
	if s == "" || s[0] == ' ' || s[0] == '\t' || s[len(s)-1] == ' ' || s[len(s)-1] == '\t' {
		return true
	}
	// From about this length on, four vectorized searches are quicker than one pass of lookups.
	if len(s) >= 32 {
		return strings.Contains(s, ",") || strings.Contains(s, `"`) || strings.Contains(s, "\n") || strings.Contains(s, "\r")
	}
	for i := range len(s) {
		if encodeSpecial[s[i]] {
			return true
		}
	}
	return false
}
