package format

import (
	"io"

	"github.com/weir-dsms/weir/internal/column"
)

// A Container is one pass over an input of a binary format, whose rows cannot be found by cutting its bytes.
// It hands out parts, and leaves as much of the work as it can to their loaders, which run on all cores.
// A place in a container is a number of rows.
type Container interface {
	// Columns returns the input's columns, with their types.
	Columns() []column.Field
	// Next returns the next rows, as many as take about as long to load as size bytes of text, or io.EOF. It waits
	// for no more input than the first of them needs. Spare is nil or a part, of any format, that is no longer in use.
	// An input that is cut off gives io.ErrUnexpectedEOF.
	Next(spare Part, size int) (Part, error)
}

// Bytes are what a container is read from.
type Bytes struct {
	// Stream gives them in order, for as long as the container is in use.
	Stream io.Reader
	// File gives them at any place and time, to any goroutine. It is nil for a pipe or a compressed file.
	File *io.SectionReader
}

// A Part is a run of a container's rows. It does not change, and outlives its container.
type Part interface {
	Rows() int
	// NewLoader returns a loader of the columns with the given indexes, from any part of any pass over the same input.
	NewLoader(columns []int) Loader
}

// A Share is a Part that is read from Bytes.File, so that a progress bar cannot go by how far the stream has come.
type Share interface {
	// FileBytes returns about how much of the file the part stands for.
	FileBytes() int64
}

// A Loader turns parts into columns. It serves one goroutine, and is quickest when it is asked for rows in order.
type Loader interface {
	// Load sets out, which has n rows of each column's type and no NULLs, to the rows of p that begin with the given one.
	// Texts last until the next call. The values need not be valid: the caller checks ranges, UTF-8 and JSON.
	Load(p Part, from, n int, out []column.Vector) error
}

// A TextChecker is a Loader that has a quicker way to check UTF-8 than a row at a time, such as a dictionary.
type TextChecker interface {
	// ValidTexts reports whether all that it has loaded into its i-th column is known to be UTF-8.
	ValidTexts(i int) bool
}
