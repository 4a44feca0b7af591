// Package format is the contract between the engine and the formats, which turn bytes into batches and back.
// Each format is a subpackage that registers itself, so a program links only those that it imports.
package format

import (
	"errors"
	"time"

	"github.com/weir-dsms/weir/internal/column"
)

// Limits on input, set above real use.
const (
	MaxRowBytes  = 64 << 20
	MaxColumns   = 10_000
	MaxJSONDepth = 1000
)

// ErrShortHead is Input.Open's answer when it must see more of the input first.
var ErrShortHead = errors.New("too little input to tell its layout")

// An Input is a format that can be read.
type Input struct {
	Name string
	// Extensions are the file name endings that settle the format, in lower case and with their dot.
	Extensions []string
	// Recognize rates, from 0 (not this format) to 100 (certainly), the first bytes of an input whose name says nothing.
	// It is nil for a format that must be asked for.
	Recognize func(head []byte) int
	// Open works out one input's dialect from its first bytes, which may end within a row unless whole is set.
	// It does not keep head.
	Open func(head []byte, whole bool, options Options) (Dialect, error)

	// A binary format has these in place of Recognize and Open. Its inputs start with one of the Magics.
	Magics        []string
	OpenContainer func(from Bytes, options Options) (Container, error)
}

// Options are what the user said about an input.
type Options struct {
	// Declared holds the column names of a CREATE STREAM, if it had any.
	Declared []string
	// Delimiter separates CSV fields. Zero means that the header decides.
	Delimiter byte
	// Header says whether a CSV input has a header row. Nil means that the first rows decide.
	Header *bool
	// Zone is the zone of times that name none. Nil means UTC.
	Zone *time.Location
	// DateOrder is that of dates such as 01/02/2026. Zero means that the first rows decide.
	DateOrder DateOrder
	// Pattern is the regular expression of the format regex.
	Pattern string
	// LogFormat is the nginx or Apache format string of an access log.
	LogFormat string
	// Year is that of the first row, where times name none. Zero means that Written decides.
	Year int
	// Written is when a regular file was last changed. It is zero for a live input.
	Written time.Time
}

// A DateOrder is a set of the orders in which a day and a month may be written.
type DateOrder uint8

// The orders.
const (
	DayFirst DateOrder = 1 << iota
	MonthFirst
	EitherOrder = DayFirst | MonthFirst
)

// A Dialect is the layout of one input. It is immutable, so all cores share it.
type Dialect interface {
	// Preamble returns the number of bytes before the first row: a byte order mark, titles, the header.
	Preamble() int
	// Columns returns the columns that the layout itself names, in order. Those whose type is left to
	// inference have column.Null. Open reports whether rows may also bring columns of their own.
	Columns() (columns []column.Field, open bool)
	// Cut returns the length of the longest prefix of data that is whole rows. Data starts at a row.
	// It runs on one core for the whole input, so it must be far quicker than decoding.
	Cut(data []byte) int
	// Infer widens shape to fit every readable row in data, which is whole rows.
	Infer(data []byte, shape *Shape)
	// NewDecoder returns a decoder for one goroutine's use.
	NewDecoder(request Request) (Decoder, error)
}

// A Request says what to decode.
type Request struct {
	Fields []Field
	// Closed makes a row unreadable if it has a top-level key that no field names. Inference uses it to find new keys.
	Closed bool
}

// A Field is a column to decode.
type Field struct {
	// Path is the column's name, then the keys that lead to a nested value. A name matches exactly or,
	// if the row or header has no such name, in any letter case.
	Path []string
	Type column.Type
	// Inferred means that Type is what Infer gave for other rows. Then exactly the values that would not make
	// Infer widen it are readable: 007 is a declared BIGINT but not an inferred one, and column.Null takes only NULLs.
	Inferred bool
	// Vacant is the Shape's, for an Inferred field: only NULLs and words like NA are readable.
	Vacant bool
}

// A Decoder turns bytes into columns.
type Decoder interface {
	// Decode replaces the contents of out with the rows that start at data[from:], stopping after limit rows,
	// good and bad together, and returns where it stopped. Data is whole rows, though the last may lack its
	// line end. Blank rows are passed over. Data is not changed; texts may point into it.
	Decode(data []byte, from, limit int, out *Rows) (next int)
}

// Rows is what one call of Decode found.
type Rows struct {
	// Cols has a vector for each requested field. The caller makes them, with their types set.
	Cols []column.Vector
	// Starts is the offset in the data of each good row. Its length is the number of good rows.
	Starts []int32
	// Bad lists the unreadable rows, in order.
	Bad []BadRow
}

// A BadRow is a row that could not be read.
type BadRow struct {
	Start int // its offset in the data
	// Field is the index of the requested field whose value did not fit, or -1 if the row as a whole is at fault.
	Field int
	// Value is the text that did not fit.
	Value string
	// Reason is a clause such as "is not a BIGINT" for a value, or "has 3 fields, but the header has 4" for a row.
	Reason string
	// Lost is how many rows after it are unreadable for the same reason, and are not listed.
	Lost int
}

// A Shape is what inference has learnt of a value: a row, a column, or a field nested in one.
type Shape struct {
	Name string
	// Type is column.Null until a value is seen, and column.JSON for objects and arrays.
	Type column.Type
	// Vacant marks a TEXT that has held only words that stand for a missing value, such as NA.
	// It gives way to the type of the first real value.
	Vacant bool
	// Large means that an integer was seen which a DOUBLE cannot hold exactly: one beyond 2^53.
	Large bool
	// Fields holds the columns of a row, or the keys of an object, in the order first seen.
	Fields []*Shape
}

// An Output is a format that can be written.
type Output struct {
	Name       string
	Extensions []string
	// Binary says that it is not text, and so not for a terminal.
	Binary bool
	// NewEncoder returns an encoder for rows with the given columns.
	NewEncoder func(columns []column.Field) Encoder
}

// An Encoder turns columns into bytes. Each method appends to dst and returns the result.
type Encoder interface {
	// Encode takes n rows, which it may not keep. It may hold back their text until Flush.
	Encode(dst []byte, cols []column.Vector, n int) []byte
	// Flush gives all that was held back, because no more rows are at hand.
	Flush(dst []byte) []byte
	// Close ends the output. If there were no rows, it gives the header.
	Close(dst []byte) []byte
}
