package jsonl

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/value"
)

func init() {
	format.RegisterOutput(format.Output{Name: "jsonl", Extensions: extensions, NewEncoder: encoderFor})
}

// An encoder writes an object a row, with a key for every column, NULL or not.
type encoder struct {
	// prefixes holds the text before each column's value: a comma, except for the first, the key and a colon.
	prefixes [][]byte
}

func encoderFor(columns []column.Field) format.Encoder {
	e := &encoder{}
	for i, key := range format.DistinctNames(columns) {
		var prefix []byte
		if i > 0 {
			prefix = append(prefix, ',')
		}
		e.prefixes = append(e.prefixes, append(value.AppendJSONString(prefix, key), ':'))
	}
	return e
}

func (e *encoder) Encode(dst []byte, cols []column.Vector, n int) []byte {
	for i := range n {
		dst = append(dst, '{')
		for c, prefix := range e.prefixes {
			dst = value.AppendJSON(append(dst, prefix...), &cols[c], i)
		}
		dst = append(dst, '}', '\n')
	}
	return dst
}

func (*encoder) Flush(dst []byte) []byte { return dst }
func (*encoder) Close(dst []byte) []byte { return dst }
