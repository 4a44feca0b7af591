package source

import (
	"bytes"
	"fmt"
	"io"

	"github.com/weir-dsms/weir/internal/format"
)

// A Position is a place between two rows of a source.
type Position struct {
	File int64
	// Offset counts bytes after decompression. It is 0 before the file's preamble.
	Offset int64
	// Lines is how many come before it.
	Lines int64
}

// A Chunk is whole rows of one file.
type Chunk struct {
	Data       []byte
	Start, End Position
}

// A Reader cuts a source into chunks, file after file.
type Reader struct {
	files []*File
	size  int
	at    Position
	input io.Reader // nil between files
	done  func()
	ended bool   // input has no more
	rest  []byte // read from it, but not yet given
}

// NewReader returns a reader of chunks of about the given size. A live source can have only one, from its start.
func (s *Source) NewReader(from Position, size int) *Reader {
	return &Reader{files: s.Files, size: size, at: from}
}

// Next fills c, whose Data it reuses, or returns io.EOF. On a live input it returns as soon as it has a row.
func (r *Reader) Next(c *Chunk) error {
	for r.at.File < int64(len(r.files)) {
		f := r.files[r.at.File]
		if err := r.fill(f, c); err != nil {
			return fmt.Errorf("%s, line %d: %w", f.Name, r.at.Lines+1, err)
		}
		if len(c.Data) > 0 {
			c.Start = r.at
			r.pass(c.Data)
			c.End = r.at
			return nil
		}
		r.Close()
		r.at = Position{File: r.at.File + 1}
	}
	return io.EOF
}

func (r *Reader) pass(data []byte) {
	r.at.Offset += int64(len(data))
	r.at.Lines += CountLines(data)
}

// CountLines returns the number of line ends in data.
func CountLines(data []byte) int64 { return int64(bytes.Count(data, []byte{'\n'})) }

func (r *Reader) fill(f *File, c *Chunk) (err error) {
	if r.input == nil {
		if err := r.begin(f); err != nil {
			return err
		}
	}
	data, cut := append(c.Data[:0], r.rest...), 0
	if f.live != nil && !r.ended {
		cut = f.Dialect.Cut(data)
	}
	for cut == 0 && !r.ended {
		if len(data) > format.MaxRowBytes {
			return errLongRow
		}
		had, most := len(data), max(r.size, len(data))
		least := most
		if f.live != nil {
			least = 1
		}
		if data, r.ended, err = readMore(r.input, data, least, most); err != nil {
			return err
		}
		if bytes.ContainsAny(data[had:], "\r\n") {
			cut = f.Dialect.Cut(data)
		}
	}
	if r.ended {
		cut = len(data)
	}
	c.Data, r.rest = data[:cut], append(r.rest[:0], data[cut:]...)
	return nil
}

// begin opens f and passes its preamble.
func (r *Reader) begin(f *File) (err error) {
	preamble := f.Dialect.Preamble()
	if r.ended, r.rest = false, r.rest[:0]; f.live != nil {
		r.pass(f.head[:preamble])
		r.input, r.rest = f.live, f.head[preamble:]
		return nil
	}
	if r.input, r.done, err = f.open(r.at.Offset); err != nil || r.at.Offset > 0 {
		return err
	}
	skipped, _, err := readMore(r.input, nil, preamble, preamble)
	r.pass(skipped)
	return err
}

// Close closes the file being read.
func (r *Reader) Close() {
	if r.input != nil && r.done != nil {
		r.done()
	}
	r.input, r.done = nil, nil
}
