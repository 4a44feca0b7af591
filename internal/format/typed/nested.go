package typed

import (
	"bytes"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	_ "github.com/weir-dsms/weir/internal/format/jsonl" // reads the nested values
	"github.com/weir-dsms/weir/internal/value"
)

// A nested value is JSON, and its fields are read by writing the column out as JSON Lines. So they have the same types
// in every format.

func jsonLines(options format.Options) (format.Dialect, error) {
	input, _ := format.InputNamed("jsonl")
	return input.Open([]byte("{}\n"), true, options)
}

// appendLines appends an object with one key for each row of v.
func appendLines(dst []byte, key string, v *column.Vector) []byte {
	for row := range v.Len() {
		dst = append(value.AppendJSON(AppendKey(dst, 0, key), v, row), "}\n"...)
	}
	return dst
}

// A nested reads one field of a JSON column.
type nested struct {
	key     string
	decoder format.Decoder
	lines   []byte
	rows    format.Rows
}

func newNested(f format.Field, options format.Options) (*nested, error) {
	dialect, err := jsonLines(options)
	if err != nil {
		return nil, err
	}
	decoder, err := dialect.NewDecoder(format.Request{Fields: []format.Field{f}})
	return &nested{key: f.Path[0], decoder: decoder, rows: format.Rows{Cols: []column.Vector{{Type: f.Type}}}}, err
}

// read returns a value for each row of v.
func (n *nested) read(v *column.Vector, reject rejecter) *column.Vector {
	n.lines = appendLines(n.lines[:0], n.key, v)
	if n.decoder.Decode(n.lines, 0, v.Len(), &n.rows); len(n.rows.Bad) == 0 {
		return &n.rows.Cols[0]
	}
	// The decoder leaves out the rows that do not fit. With NULL in their place, the others keep their numbers.
	rest, row, counted := column.Vector{Type: v.Type}, 0, 0
	rest.Append(v)
	for _, bad := range n.rows.Bad {
		row, counted = row+bytes.Count(n.lines[counted:bad.Start], []byte{'\n'}), bad.Start
		reject(row, bad.Value, bad.Reason)
		rest.SetNull(row)
	}
	return n.read(&rest, reject)
}

// Infer widens shape to fit the nested fields in the first so many rows of p. It passes over what cannot be read.
func Infer(columns []column.Field, options format.Options, p format.Part, rows int, shape *format.Shape) {
	const rowsAtOnce = 1024
	var s stock
	for i, c := range columns {
		if c.Type == column.JSON {
			s.add(i, c.Type)
		}
	}
	dialect, err := jsonLines(options)
	var lines []byte
	for from := 0; err == nil && from < rows && s.load(p, from, min(rowsAtOnce, rows-from)) == nil; from += rowsAtOnce {
		for i, index := range s.indexes {
			check(&s.cols[i], func(int, string, string) {})
			lines = appendLines(lines[:0], columns[index].Name, &s.cols[i])
			dialect.Infer(lines, shape)
		}
	}
}
