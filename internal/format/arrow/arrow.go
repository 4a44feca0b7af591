// Package arrow reads and writes Apache Arrow's IPC formats: the file, also known as Feather 2, and the stream.
package arrow

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/typed"
)

const fileMagic, streamMagic = "ARROW1\x00\x00", "\xff\xff\xff\xff"

func init() {
	format.RegisterInput(format.Input{
		Name: "arrow", Extensions: []string{".arrow", ".arrows", ".feather"}, Magics: []string{fileMagic, streamMagic}, OpenContainer: open,
	})
}

// maxBatchBytes bounds a record batch, which is read whole.
const maxBatchBytes = 2 << 30

// bounded keeps a damaged length from taking all the memory. The library turns its panic into an error.
type bounded struct{ memory.GoAllocator }

func (b *bounded) Allocate(size int) []byte {
	if size > maxBatchBytes {
		panic(fmt.Errorf("a batch is larger than %d GB, which is the most", maxBatchBytes>>30))
	}
	return b.GoAllocator.Allocate(size)
}

type batches struct {
	// read returns a batch that is the caller's to keep, or io.EOF.
	read    func() (arrow.RecordBatch, error)
	fields  []arrow.Field
	columns []column.Field
	zone    *time.Location
	batch   arrow.RecordBatch
	at      int64 // the first of its rows that is in no part yet
	share   int64 // of a file, for each batch
}

func open(from format.Bytes, options format.Options) (format.Container, error) {
	b, r := &batches{zone: options.Zone}, bufio.NewReader(from.Stream)
	head, err := r.Peek(len(fileMagic))
	switch isFile := string(head) == fileMagic; {
	case err != nil:
		return nil, err
	case isFile && from.File != nil:
		err = b.openFile(from.File)
	case isFile:
		// A file is a stream between its magic, which zeros pad, and an index.
		for word := head; err == nil && (string(word) == fileMagic || string(word) == "\x00\x00\x00\x00\x00\x00\x00\x00"); {
			_, _ = r.Discard(len(word)) // it has been seen
			word, err = r.Peek(len(word))
		}
		err = b.openStream(r)
	case string(head[:len(streamMagic)]) == streamMagic:
		err = b.openStream(r)
	default:
		return nil, errors.New("it does not start as an Arrow file or stream does; if it is in another format, say which with --input-format")
	}
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, typed.ErrMalformed) {
		err = typed.Malformed("schema: %v", err)
	}
	if err != nil {
		return nil, err
	}
	converters, err := newConverters(b.fields, b.zone)
	for i, c := range converters {
		b.columns = append(b.columns, column.Field{Name: b.fields[i].Name, Type: c.Type})
	}
	return b, err
}

var limits = []ipc.Option{ipc.WithAllocator(&bounded{}), ipc.WithBodySizeLimit(maxBatchBytes)}

func (b *batches) openFile(f *io.SectionReader) error {
	if err := checkFile(f); err != nil {
		return err
	}
	r, err := ipc.NewFileReader(f, limits...)
	if err != nil {
		return err
	}
	next := 0
	b.share = f.Size() / int64(max(1, r.NumRecords()))
	b.fields, b.read = r.Schema().Fields(), func() (arrow.RecordBatch, error) {
		if next++; next > r.NumRecords() {
			return nil, io.EOF
		}
		return r.RecordBatchAt(next - 1)
	}
	return nil
}

func (b *batches) openStream(from io.Reader) error {
	r, err := ipc.NewReaderFromMessageReader(messages{from}, limits...)
	if err != nil {
		return err
	}
	b.fields, b.read = r.Schema().Fields(), func() (arrow.RecordBatch, error) {
		if !r.Next() {
			return nil, cmp.Or(r.Err(), io.EOF)
		}
		r.RecordBatch().Retain() // for good: the collector frees it
		return r.RecordBatch(), nil
	}
	return nil
}

func (b *batches) Columns() []column.Field { return b.columns }

// A part is a run of one batch's rows.
type part struct {
	batch      arrow.RecordBatch
	zone       *time.Location
	from, rows int
	share      int64 // the batch's
}

func (p *part) Rows() int { return p.rows }

func (p *part) FileBytes() int64 { return p.share * int64(p.rows) / p.batch.NumRows() }

func (b *batches) Next(_ format.Part, size int) (_ format.Part, err error) {
	const bytesForRow, mostRows = 16, 16 << 10
	for b.batch == nil || b.at >= b.batch.NumRows() {
		if b.batch, err = b.read(); err != nil {
			return nil, err
		}
		b.at = 0
	}
	p := &part{batch: b.batch, zone: b.zone, share: b.share, from: int(b.at), rows: int(min(b.batch.NumRows()-b.at, int64(size/bytesForRow+1), mostRows))}
	b.at += int64(p.rows)
	return p, nil
}

type loader struct {
	columns    []int
	converters []*converter
}

func (p *part) NewLoader(columns []int) format.Loader {
	converters, _ := newConverters(column.Select(p.batch.Schema().Fields(), columns), p.zone) // open has checked
	return &loader{columns, converters}
}

func (l *loader) Load(from format.Part, first, _ int, out []column.Vector) error {
	p := from.(*part)
	for i, c := range l.converters {
		c.convert(p.batch.Column(l.columns[i]), p.from+first, &out[i])
	}
	return nil
}
