package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
)

// A File is one of a source's inputs.
type File struct {
	Name    string
	Dialect format.Dialect

	// A regular file is read as far as it went when it was found, however often. It is opened by name,
	// unless it was given to us open, at some start.
	found fs.FileInfo
	given *os.File
	start int64
	read  atomic.Int64 // bytes, as they are stored
	// A live input can be read once. Its head has been taken out of it, and is nil once a reader has that.
	live  io.Reader
	head  []byte
	owned io.Closer // the pipe, if it was opened by name

	reached atomic.Int64 // the newest time so far, if it is a partition

	carriageReturns bool // end its lines

	// marks has the least time in each chunk and all that follow it in the source, and latest the file's greatest.
	marks  []mark
	latest column.Time
}

// errChanged is what rotating a log does to a run that reads it: rows that were counted on are gone.
var errChanged = errors.New("the file was replaced or cut short while it was being read; run the query again")

// A span of a regular file ends where the file did when it was found.
type span struct {
	*io.SectionReader
	file *os.File
	size int64
	read *atomic.Int64
}

func (s span) Read(p []byte) (int, error) {
	n, err := s.SectionReader.Read(p)
	s.read.Add(int64(n))
	if errors.Is(err, io.EOF) {
		if info, statErr := s.file.Stat(); statErr == nil && info.Size() < s.size {
			err = errChanged
		}
	}
	return n, err
}

// open returns a regular file's bytes, decompressed, from the given offset on, and a function that closes it.
func (f *File) open(offset int64) (_ io.Reader, done func(), err error) {
	file, done := f.given, func() {}
	if file == nil {
		if file, err = os.Open(f.Name); err != nil {
			return nil, nil, err
		}
		done = func() { _ = file.Close() } // it was only read
	}
	r, err := f.seek(file, offset)
	if err != nil {
		done()
		return nil, nil, err
	}
	if f.carriageReturns {
		r = lineEnder{r}
	}
	return r, done, nil
}

func (f *File) seek(file *os.File, offset int64) (io.Reader, error) {
	if info, err := file.Stat(); err == nil && !os.SameFile(info, f.found) {
		return nil, errChanged
	}
	from := func(offset int64) io.Reader {
		return span{io.NewSectionReader(file, f.start+offset, max(0, f.found.Size()-f.start-offset)), file, f.found.Size(), &f.read}
	}
	c := compressionOf(peeker(from(0)))
	if c == nil {
		return from(offset), nil
	}
	r, err := c.unpack(from(0))
	if err == nil {
		_, err = io.CopyN(io.Discard, r, offset)
	}
	return r, err
}

// sampleBytes is how much of an input is looked at to tell its layout and guess its types.
const sampleBytes = 64 << 10

// examine works out f's dialect, and returns the whole rows at its start and whether they are all it has.
// It waits for a live input to bring a row if needRow is set.
func (f *File) examine(o Options, needRow bool) (rows []byte, whole bool, err error) {
	if f.live == nil {
		o.Layout.Written = f.found.ModTime()
		r, done, err := f.open(0)
		if err != nil {
			return nil, false, err
		}
		defer done()
		return f.identify(peeker(r), o, true)
	}
	buffered := peeker(f.live)
	f.live = buffered
	if c := compressionOf(buffered); c != nil {
		if f.live, err = c.unpack(buffered); err != nil {
			return nil, false, err
		}
	}
	buffered = peeker(f.live)
	f.live = buffered
	if rows, whole, err = f.identify(buffered, o, needRow); whole {
		f.live = strings.NewReader("") // a terminal would wait for a second end
	}
	return rows, whole, err
}

// identify is examine for the decompressed bytes.
func (f *File) identify(r *bufio.Reader, o Options, needRow bool) (rows []byte, whole bool, err error) {
	if input, ok := containerFormat(f.Name, r, o); ok {
		return f.sampleContainer(input, r, o.Layout)
	}
	var seen bytes.Buffer
	if rows, whole, err = f.sample(io.TeeReader(r, &seen), o, needRow); !errors.Is(err, cell.ErrCarriageReturns) {
		return rows, whole, err
	}
	again := lineEnder{io.MultiReader(&seen, r)}
	if f.carriageReturns = true; f.live != nil {
		f.live = again
	}
	return f.sample(again, o, needRow)
}

func (f *File) sample(r io.Reader, o Options, needRow bool) (rows []byte, whole bool, err error) {
	var head []byte
	for len(head) <= format.MaxRowBytes {
		var readErr error
		head, readErr = readOn(r, head, sampleBytes, f.live != nil)
		whole = errors.Is(readErr, io.EOF)
		// The reader will come to the same damage, and report it after the rows before it.
		damaged := errors.Is(readErr, ErrDamaged)
		if readErr != nil && !whole && !damaged {
			return nil, false, readErr
		}
		if err = f.findDialect(head, whole, o); err != nil && damaged {
			return nil, false, readErr
		} else if errors.Is(err, format.ErrShortHead) {
			continue
		} else if err != nil {
			return nil, false, err
		}
		if rows = head[f.Dialect.Preamble():]; !whole {
			rows = rows[:f.Dialect.Cut(rows)]
		}
		if readErr != nil || !needRow || len(bytes.TrimSpace(rows)) > 0 || len(head) > format.MaxRowBytes {
			if f.live != nil {
				f.head = head
			}
			return rows, whole, nil
		}
	}
	return nil, false, errLongRow
}

var errLongRow = fmt.Errorf("the row is longer than %d MB, which is the most; is a quote left open, or is this another format?", format.MaxRowBytes>>20)

func (f *File) findDialect(head []byte, whole bool, o Options) (err error) {
	// A whole line tells a format best, but a JSON array may have no line ends at all.
	const enough = 1 << 20
	if !whole && len(head) < enough && !bytes.ContainsAny(head, "\r\n") {
		return format.ErrShortHead
	}
	input, ok := format.InputNamed(o.formatName())
	if !ok {
		if input, ok = format.Detect(f.Name, head); !ok {
			return fmt.Errorf("its format is none that weir knows; say which with --input-format (%s)", strings.Join(format.InputNames(), ", "))
		}
	}
	f.Dialect, err = input.Open(head, whole, o.Layout)
	return err
}

// readOn appends size bytes to data, or doubles it if that is more, so that looking for the end of a long row after
// each call takes linear time. It stops early at an error, at a line end if prompt is set, and one byte past the longest
// row, so that whether a row is too long does not depend on size.
func readOn(r io.Reader, data []byte, size int, prompt bool) (_ []byte, err error) {
	end := min(len(data)+max(size, len(data)), format.MaxRowBytes+1)
	data = slices.Grow(data, max(0, end-len(data)))
	for lineEnded := false; len(data) < end && err == nil && !lineEnded; {
		var n int
		room := data[len(data):end]
		n, err = r.Read(room)
		data, lineEnded = data[:len(data)+n], prompt && bytes.IndexByte(room[:n], '\n') >= 0
	}
	return data, err
}
