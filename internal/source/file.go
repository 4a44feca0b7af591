package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/suggest"
)

// Stdin is the path of standard input.
const Stdin = "-"

// A File is one of a source's inputs.
type File struct {
	Name    string
	Dialect format.Dialect

	// A regular file is read as far as it went when it was found, however often. Its bytes are opened by name,
	// unless it was handed to us open.
	size    int64
	section *io.SectionReader
	// A live input can be read once. Its head has been taken out of it.
	live io.Reader
	head []byte

	// marks has the least time in each chunk and all that follow it in the source, and latest the file's greatest.
	marks  []mark
	latest column.Time
}

// findFiles returns the inputs that a path or glob names.
func findFiles(path string, stdin io.Reader) ([]*File, error) {
	if path == Stdin {
		return []*File{openFile("stdin", stdin)}, nil
	}
	names := []string{path}
	if _, err := os.Stat(path); err != nil && strings.ContainsAny(path, "*?[") {
		if names, err = filepath.Glob(path); err != nil || len(names) == 0 {
			return nil, fmt.Errorf("no file matches %s", path)
		}
	}
	var files []*File
	for _, name := range names {
		info, err := os.Stat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, missingFile(name)
		case err != nil:
			return nil, err
		case info.Mode().IsRegular():
			files = append(files, &File{Name: name, size: info.Size()})
		case name != path: // a glob passes over folders and pipes
		case info.IsDir():
			return nil, fmt.Errorf("%s is a folder; name its files, as in '%s'", name, filepath.Join(name, "*.csv"))
		default:
			pipe, err := os.Open(name)
			return []*File{{Name: name, live: pipe}}, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no regular file matches %s", path)
	}
	return files, nil
}

func missingFile(name string) error {
	neighbours, _ := filepath.Glob(filepath.Join(filepath.Dir(name), "*"))
	if near, ok := suggest.Nearest(filepath.Clean(name), neighbours); ok {
		return fmt.Errorf("there is no file %s; did you mean '%s'?", name, near)
	}
	return fmt.Errorf("there is no file %s", name)
}

// openFile treats r as a regular file if it is one.
func openFile(name string, r io.Reader) *File {
	if f, ok := r.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			at, _ := f.Seek(0, io.SeekCurrent)
			return &File{Name: name, section: io.NewSectionReader(f, at, info.Size()-at)}
		}
	}
	return &File{Name: name, live: r}
}

// open returns a regular file's bytes, decompressed, from the given offset on, and a function that closes it.
func (f *File) open(offset int64) (io.Reader, func(), error) {
	var raw *io.SectionReader
	done := func() {}
	if f.section != nil {
		raw = io.NewSectionReader(f.section, 0, f.section.Size())
	} else {
		file, err := os.Open(f.Name)
		if err != nil {
			return nil, nil, err
		}
		raw, done = io.NewSectionReader(file, 0, f.size), func() { _ = file.Close() } // it was only read
	}
	magic := make([]byte, magicBytes)
	n, _ := raw.ReadAt(magic, 0)
	r, err := decompress(raw, magic[:n])
	if err == nil && r == raw {
		_, err = raw.Seek(offset, io.SeekStart)
	} else if err == nil {
		_, err = io.CopyN(io.Discard, r, offset)
	}
	if err != nil {
		done()
	}
	return r, done, err
}

const magicBytes = 2

func decompress(r io.Reader, magic []byte) (io.Reader, error) {
	switch string(magic) {
	case "\x1f\x8b":
		return gzip.NewReader(bufio.NewReaderSize(r, 64<<10))
	case "\x28\xb5":
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	}
	return r, nil
}

// sampleBytes is how much of an input is looked at to tell its layout and guess its types.
const sampleBytes = 64 << 10

// examine works out f's dialect, and returns the whole rows at its start and whether they are all it has.
// It waits for a live input to bring a row if needRow is set.
func (f *File) examine(o Options, needRow bool) (rows []byte, whole bool, err error) {
	r, least := f.live, 1
	if r == nil {
		var done func()
		if r, done, err = f.open(0); err != nil {
			return nil, false, err
		}
		defer done()
		least = sampleBytes
	} else {
		buffered := bufio.NewReaderSize(r, 16)
		magic, _ := buffered.Peek(magicBytes)
		if r, err = decompress(buffered, magic); err != nil {
			return nil, false, err
		}
		f.live = r
	}
	var head []byte
	for len(head) <= format.MaxRowBytes {
		if head, whole, err = readMore(r, head, least, max(sampleBytes, len(head))); err != nil {
			return nil, false, err
		}
		if err = f.findDialect(head, whole, o); errors.Is(err, format.ErrShortHead) {
			continue
		} else if err != nil {
			return nil, false, err
		}
		if rows = head[f.Dialect.Preamble():]; !whole {
			rows = rows[:f.Dialect.Cut(rows)]
		}
		if whole || !needRow && f.live != nil || len(bytes.TrimSpace(rows)) > 0 {
			if f.live != nil {
				f.head = head
			}
			return rows, whole, nil
		}
	}
	return nil, false, errLongRow
}

var errLongRow = fmt.Errorf("a row is longer than %d MB, which is the most; is a quote left open, or is this another format?", format.MaxRowBytes>>20)

func (f *File) findDialect(head []byte, whole bool, o Options) (err error) {
	if !whole && !bytes.ContainsAny(head, "\r\n") {
		return format.ErrShortHead
	}
	input, ok := format.InputNamed(o.Format)
	if !ok {
		if input, ok = format.Detect(strings.TrimSuffix(f.Name, ".zst"), head); !ok {
			return fmt.Errorf("its format is none that weir knows; say which with --input-format (%s)", strings.Join(format.InputNames(), ", "))
		}
	}
	f.Dialect, err = input.Open(head, whole, o.Layout)
	return err
}

// readMore appends from least to most bytes to data, or fewer if the input ends.
func readMore(r io.Reader, data []byte, least, most int) (_ []byte, ended bool, err error) {
	data = slices.Grow(data, most)
	for room := data[len(data):][:most]; least > 0 && err == nil; {
		var n int
		n, err = r.Read(room)
		data, room, least = data[:len(data)+n], room[n:], least-n
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return data, false, errors.New("the compressed data is cut off")
	} else if errors.Is(err, io.EOF) {
		return data, true, nil
	}
	return data, false, err
}
