package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/tail"
)

// A Position is a place between two rows of a source.
type Position struct {
	File int64
	// Offset counts bytes after decompression. It is 0 before the file's preamble. In a container it counts rows.
	Offset int64
	// Lines is how many come before it.
	Lines int64
}

// A Chunk is whole rows of one file.
type Chunk struct {
	File       *File
	Data       []byte
	Start, End Position
	// Fault, if not nil, says why what lies between those could not be cut into rows. Data is then its beginning.
	Fault error
	// Part, unless it is nil, holds the rows, after the first Skip of its own. Data then stands in for them, with
	// a line end for each, so that places in all chunks are counted alike.
	Part format.Part
	Skip int

	// Behind, unless it is nil, lists the partitions that are known to have more, by the File of their positions.
	// A chunk may come only to say that.
	Behind []int64

	ahead Forecast // what has been read into Data's buffer
}

// A Reader cuts a source into chunks, file after file.
type Reader struct {
	follower *follower // in place of the rest, for files that are followed
	files    []*File
	size     int
	at       Position
	input    io.Reader // nil between files
	done     func()
	end      error  // why input has no more: io.EOF, or damage that has yet to be reported
	rest     []byte // read from it, but not yet given

	parts  format.Container // in place of input, for a binary format
	passed int64            // the rows that it has given
}

// NewReader returns a reader of chunks of about the given size. A live source can have only one, from its start.
func (s *Source) NewReader(from Position, size int) *Reader {
	return &Reader{follower: s.follower, files: s.Files, size: size, at: from}
}

// Next fills c, whose Data it reuses, or returns io.EOF. On a live input it returns as soon as it has a row.
func (r *Reader) Next(c *Chunk) error {
	if r.follower != nil {
		return r.follower.next(c, r.size)
	}
	for r.at.File < int64(len(r.files)) {
		f := r.files[r.at.File]
		if err := r.fill(f, c); err != nil {
			return fmt.Errorf("%s, line %d: %w", f.Name, r.at.Lines+1, err)
		}
		if c.File, c.End = f, r.at; len(c.Data) > 0 || c.Fault != nil {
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

// fill leaves c empty at the end of f.
func (r *Reader) fill(f *File, c *Chunk) error {
	if container, ok := f.Dialect.(*container); ok {
		return r.fillPart(container, c)
	}
	if c.Part = nil; r.input == nil {
		if err := r.begin(f); err != nil {
			return err
		}
	}
	data, cut := r.resume(c), 0
	if f.live != nil || r.end != nil || len(data) > len(r.rest) {
		cut = f.Dialect.Cut(data)
	}
	for cut == 0 && r.end == nil && len(data) <= format.MaxRowBytes {
		data, r.end = readOn(r.input, data, r.size, f.live != nil)
		cut = f.Dialect.Cut(data)
	}
	switch c.Start, c.Fault = r.at, nil; {
	case errors.Is(r.end, io.EOF):
		cut = len(data)
	case cut > 0 || errors.Is(r.end, tail.ErrCaughtUp): // the rows before a fault come first
	case errors.Is(r.end, ErrDamaged):
		cut, c.Fault, r.end = len(data), r.end, io.EOF
	case r.end != nil:
		return r.end
	default:
		r.passLongRow(data, c)
		return nil
	}
	c.Data, r.rest = data[:cut], append(r.rest[:0], data[cut:]...)
	r.pass(c.Data)
	return nil
}

// passLongRow gives up on the row that data starts with, and goes on after its first line. If the cause was a quote
// left open, the lines that it swallowed are rows again.
func (r *Reader) passLongRow(data []byte, c *Chunk) {
	const keptBytes = 1 << 10
	line, _, _ := bytes.Cut(data[:keptBytes], []byte{'\n'})
	c.Data, c.Fault = bytes.Clone(line), errLongRow
	for bytes.IndexByte(data, '\n') < 0 && r.end == nil {
		r.pass(data)
		data, r.end = readOn(r.input, data[:0], sampleBytes, true)
	}
	_, r.rest, _ = bytes.Cut(data, []byte{'\n'})
	r.pass(data[:len(data)-len(r.rest)])
}

var errReadOnce = errors.New("it has been read already, and a live input can only be read once")

// begin opens f and passes its preamble.
func (r *Reader) begin(f *File) (err error) {
	preamble := f.Dialect.Preamble()
	if r.end, r.rest = nil, r.rest[:0]; f.live != nil {
		if f.head == nil {
			return errReadOnce
		}
		r.pass(f.head[:preamble])
		r.input, r.rest, f.head = f.live, bytes.Clone(f.head[preamble:]), nil
		return nil
	}
	if r.input, r.done, err = f.open(r.at.Offset); err != nil || r.at.Offset > 0 {
		return err
	}
	skipped, err := readOn(r.input, nil, preamble, false)
	if r.pass(skipped); len(skipped) < preamble {
		return err
	}
	return nil
}

// Close closes the file being read.
func (r *Reader) Close() {
	if r.done != nil {
		r.done()
	}
	r.input, r.done, r.parts = nil, nil, nil
}

// fillPart is fill for a container. To start within one, it passes over the parts before, which are never loaded.
func (r *Reader) fillPart(from *container, c *Chunk) error {
	if r.parts == nil {
		if err := r.beginParts(from); err != nil {
			return err
		}
	}
	c.Data, c.Start, c.Fault = c.Data[:0], r.at, nil
	for r.end == nil && r.passed <= r.at.Offset {
		if c.Part, r.end = from.next(r.parts, c.Part, r.size); r.end == nil {
			r.passed += int64(c.Part.Rows())
			if share, ok := c.Part.(format.Share); ok {
				from.file.read.Add(share.FileBytes())
			}
		}
	}
	switch {
	case r.end == nil:
		c.Data = standIns(c.Data, int(r.passed-r.at.Offset))
		c.Skip, r.at.Offset, r.at.Lines = c.Part.Rows()-len(c.Data), r.passed, r.passed
	case errors.Is(r.end, ErrDamaged):
		c.Fault, r.end = r.end, io.EOF
	case !errors.Is(r.end, io.EOF):
		return r.end
	}
	return nil
}

func (r *Reader) beginParts(from *container) (err error) {
	r.end, r.passed = nil, 0
	switch f := from.file; {
	case from.live != nil:
		r.parts, from.live = from.live, nil
	case f.live != nil:
		err = errReadOnce
	default:
		var input io.Reader
		if input, r.done, err = f.open(0); err == nil {
			r.parts, err = from.open(input)
		}
	}
	return err
}
