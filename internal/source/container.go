package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/typed"
)

// containerFormat returns the binary format that the options, r's first bytes or the name say that an input has.
func containerFormat(name string, r *bufio.Reader, o Options) (format.Input, bool) {
	if input, ok := format.InputNamed(o.formatName()); ok {
		return input, input.OpenContainer != nil
	}
	for _, name := range format.InputNames() {
		if input, _ := format.InputNamed(name); hasMagic(r, input) {
			return input, true
		}
	}
	input, _ := format.InputOfFile(name)
	return input, input.OpenContainer != nil
}

func hasMagic(r *bufio.Reader, input format.Input) bool {
	return slices.ContainsFunc(input.Magics, func(magic string) bool { return startsWith(r, magic) })
}

// A container is the dialect of a file in a binary format. Its data is the line ends that stand in for rows, which
// are the file's first unless a chunk says otherwise.
type container struct {
	file    *File
	input   format.Input
	options format.Options
	columns []column.Field
	live    *lookahead // the one pass over a live input, until a reader has it
}

// sampleRows is how many of a container's rows are looked at to guess the types of nested fields.
const sampleRows = 256

// sampleContainer is File.sample for a binary format.
func (f *File) sampleContainer(input format.Input, r *bufio.Reader, options format.Options) (rows []byte, whole bool, err error) {
	c := &container{file: f, input: input, options: options}
	if _, err := r.Peek(1); errors.Is(err, io.EOF) {
		return nil, false, fmt.Errorf("it is empty, which no %s file is; is it still being written?", input.Name)
	} else if err != nil {
		return nil, false, err
	}
	parts, err := c.open(r)
	if err != nil {
		return nil, false, err
	}
	if c.columns = parts.Columns(); len(c.columns) > format.MaxColumns {
		return nil, false, fmt.Errorf("the input has %d columns, but the most is %d", len(c.columns), format.MaxColumns)
	}
	c.columns = slices.Clone(c.columns)
	for i := range c.columns {
		c.columns[i].Name = strings.ToValidUTF8(c.columns[i].Name, "\uFFFD")
	}
	for i, name := range format.DistinctNames(c.columns) {
		c.columns[i].Name = name
	}
	if f.Dialect = c; f.live != nil {
		c.live = &lookahead{Container: parts}
	}
	return standIns(nil, sampleRows), false, nil
}

func standIns(data []byte, rows int) []byte {
	data = column.Sized(data, rows)
	column.Fill(data, '\n')
	return data
}

// open starts a pass over the file's decompressed bytes.
func (c *container) open(r io.Reader) (parts format.Container, err error) {
	from := format.Bytes{Stream: r}
	if f := c.file; f.live == nil {
		plain, _ := r.(span)
		whole := io.NewSectionReader(reopener{f, plain.file}, f.start, f.found.Size()-f.start)
		if compressionOf(peeker(io.NewSectionReader(whole, 0, whole.Size()))) == nil {
			from.File = whole
		}
	}
	err = typed.Guard(func() (err error) {
		parts, err = c.input.OpenContainer(from, c.options)
		return err
	})
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, typed.ErrMalformed) {
		err = asDamage(c.input.Name, unexpected(err))
	}
	return parts, err
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// A reopener reads through its reader's descriptor, if it has one. The last parts are loaded after the reader has closed
// that, and open the file for each read.
type reopener struct {
	*File
	borrowed *os.File
}

func (f reopener) ReadAt(p []byte, offset int64) (n int, err error) {
	if f.borrowed != nil {
		if n, err = f.borrowed.ReadAt(p, offset); err == nil {
			return n, nil
		}
	}
	file := f.given
	if file == nil {
		if file, err = os.Open(f.Name); err != nil {
			return 0, err
		}
		defer func() { _ = file.Close() }() // it was only read
	}
	if info, err := file.Stat(); err == nil && (!os.SameFile(info, f.found) || info.Size() < f.found.Size()) {
		return 0, errChanged
	}
	return file.ReadAt(p, offset)
}

func (c *container) next(parts format.Container, spare format.Part, size int) (part format.Part, err error) {
	err = typed.Guard(func() (err error) {
		part, err = parts.Next(spare, size)
		return err
	})
	return part, asDamage(c.input.Name, err)
}

// firstPart returns nil if there is none to be had. The reader will come to the same fault, and report it.
func (c *container) firstPart() format.Part {
	if c.live != nil {
		if !c.live.held {
			c.live.part, c.live.err = c.next(c.live.Container, nil, sampleBytes)
			c.live.held = true
		}
		return c.live.part
	}
	var r Reader
	defer r.Close()
	if r.beginParts(c) != nil {
		return nil
	}
	part, _ := c.next(r.parts, nil, sampleBytes)
	return part
}

// A lookahead gives again the part that was taken out of a container as a sample.
type lookahead struct {
	format.Container
	held bool
	part format.Part
	err  error
}

func (l *lookahead) Next(spare format.Part, size int) (format.Part, error) {
	if l.held {
		l.held = false
		return l.part, l.err
	}
	return l.Container.Next(spare, size)
}

func (*container) Preamble() int                     { return 0 }
func (*container) Cut(data []byte) int               { return len(data) }
func (c *container) Columns() ([]column.Field, bool) { return c.columns, false }

func (c *container) Infer(data []byte, shape *format.Shape) {
	if !slices.Contains(column.Types(c.columns), column.JSON) {
		return
	}
	if part := c.firstPart(); part != nil {
		typed.Infer(c.columns, c.options, part, min(len(data), part.Rows()), shape)
	}
}

func (c *container) NewDecoder(request format.Request) (format.Decoder, error) {
	rows, err := typed.NewDecoder(c.columns, c.options, request)
	return &partDecoder{Decoder: rows, container: c}, err
}

// A partDecoder decodes the rows that a chunk's data stands in for.
type partDecoder struct {
	*typed.Decoder
	container *container
	part      format.Part
	skip      int
}

func (d *partDecoder) Decode(data []byte, from, limit int, out *format.Rows) int {
	if d.part == nil {
		if d.part = d.container.firstPart(); d.part == nil {
			return len(data)
		}
	}
	end := min(len(data), d.part.Rows()-d.skip)
	if next := d.Decoder.Decode(d.part, d.skip, from, end, limit, out); next < end {
		return next
	}
	return len(data)
}

// ForChunk returns the decoder for a chunk of f.
func (d *Decoders) ForChunk(f *File, c *Chunk) (format.Decoder, error) {
	decoder, err := d.For(f)
	if parts, ok := decoder.(*partDecoder); ok {
		parts.part, parts.skip = c.Part, c.Skip
	}
	return decoder, err
}

// infer widens shape to fit the rows of a chunk of f.
func (f *File) infer(c *Chunk, shape *format.Shape) {
	if container, ok := f.Dialect.(*container); ok {
		typed.Infer(container.columns, container.options, c.Part, c.Part.Rows(), shape)
	} else {
		f.Dialect.Infer(c.Data, shape)
	}
}

// RowAt returns the text of the row that starts at the given offset. It takes the chunk's decoder, and room for it.
func (c *Chunk) RowAt(start int, decoder format.Decoder, scratch *format.Rows) []byte {
	if parts, ok := decoder.(*partDecoder); ok {
		return parts.Describe(c.Part, c.Skip+start)
	}
	return bytes.TrimRight(c.Data[start:decoder.Decode(c.Data, start, 1, scratch)], "\r\n")
}
