// Package parquet reads and writes Apache Parquet.
//
// The library does all the encoding and compression. Reading walks the pages itself, so that several cores can share a
// row group: each passes over the others' pages by their headers, which the library does only if the file has an index.
package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/typed"
)

var extensions = []string{".parquet"}

const magic = "PAR1"

func init() {
	// The last byte, which opens a page header or the footer, tells the file from text that starts with PAR1.
	format.RegisterInput(format.Input{Name: "parquet", Extensions: extensions, Magics: []string{magic + "\x15"}, OpenContainer: open})
}

// A file is what the footer says. It does not change.
type file struct {
	bytes  *io.SectionReader
	groups []meta.RowGroup
	root   *node
	rows   int64
}

// A pass is a place in a file.
type pass struct {
	*file
	group int
	row   int64 // in the group
}

func open(from format.Bytes, options format.Options) (format.Container, error) {
	if from.File == nil {
		return nil, errors.New("a Parquet file has its index at the end, so it cannot be read from a pipe or through gzip or zstd; save it as a plain file first")
	}
	footer, err := readFooter(from.File)
	if err != nil {
		return nil, err
	}
	root, err := readSchema(footer.Schema, options.Zone)
	if err != nil {
		return nil, err
	}
	rows := int64(0)
	for _, g := range footer.RowGroups {
		if rows += g.NumRows; g.NumRows < 0 || len(g.Columns) != len(root.leaves) {
			return nil, typed.Malformed("row group")
		}
	}
	if rows != footer.NumRows && footer.NumRows != 0 { // an old writer left the total out
		return nil, typed.Malformed("footer: it counts %d rows, and its row groups %d", footer.NumRows, rows)
	}
	return &pass{file: &file{bytes: from.File, groups: footer.RowGroups, root: root, rows: rows}}, nil
}

// readFooter reads the end of a file: footer, its length(4), magic.
func readFooter(f *io.SectionReader) (*meta.FileMetaData, error) {
	var head [len(magic)]byte
	var tail [4 + len(magic)]byte
	if _, err := f.ReadAt(head[:], 0); err != nil {
		return nil, err
	}
	if string(head[:]) == "PARE" {
		return nil, errors.New("the file is encrypted, and weir has no way to take its key; decrypt it first")
	} else if string(head[:]) != magic {
		return nil, errors.New("it does not start as a Parquet file does; if it is in another format, say which with --input-format")
	}
	if _, err := f.ReadAt(tail[:], f.Size()-int64(len(tail))); err != nil {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	if string(tail[4:]) != magic || size > f.Size()-int64(len(head)+len(tail)) {
		return nil, io.ErrUnexpectedEOF
	}
	bytes, footer := make([]byte, size), new(meta.FileMetaData)
	if _, err := f.ReadAt(bytes, f.Size()-int64(len(tail))-size); err != nil {
		return nil, err
	}
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(bytes)).Decode(footer); err != nil {
		return nil, typed.Malformed("footer")
	}
	return footer, nil
}

func (f *file) Columns() []column.Field {
	columns := make([]column.Field, len(f.root.children))
	for i, n := range f.root.children {
		columns[i] = column.Field{Name: n.name, Type: column.JSON}
		if n.isFlat() {
			columns[i].Type = n.scalar.Type
		}
	}
	return columns
}

// A part is a run of rows in one row group. Nothing of it has been read.
type part struct {
	pass
	rows int
}

func (p *part) Rows() int { return p.rows }

func (p *part) FileBytes() int64 {
	return int64(float64(p.bytes.Size()) * float64(p.rows) / float64(p.file.rows))
}

// Next cuts each row group into equal parts. Short ones stay in the cache, but each core has to decode for itself the pages
// that they share. So a group of the size that DuckDB writes, which has one page for a column, is left whole. The bound
// on a part's bytes is for the memory that its rows take on the way.
func (p *pass) Next(_ format.Part, size int) (format.Part, error) {
	const bytesForRow, usualRows, wholeRows, mostBytes = 2, 48 << 10, 128 << 10, 12 << 20
	for p.group < len(p.groups) && p.row == p.groups[p.group].NumRows {
		p.group, p.row = p.group+1, 0
	}
	if p.group == len(p.groups) {
		return nil, io.EOF
	}
	g := &p.groups[p.group]
	most := int64(wholeRows)
	if g.NumRows > most {
		most = usualRows
	}
	most = max(1, min(most, int64(size/bytesForRow), mostBytes/max(1, g.TotalByteSize/g.NumRows)))
	left := g.NumRows - p.row
	next := &part{pass: *p, rows: int(left / ((left-1)/most + 1))}
	p.row += int64(next.rows)
	return next, nil
}

type loader struct {
	columns []*node
	cursors []*cursor // for each leaf of the schema, if it is in use
	text    []byte
}

func (p *part) NewLoader(columns []int) format.Loader {
	l := &loader{columns: column.Select(p.root.children, columns), cursors: make([]*cursor, len(p.root.leaves))}
	for _, n := range l.columns {
		for _, leaf := range n.leaves {
			l.cursors[leaf.index] = newCursor(leaf)
		}
	}
	return l
}

func (l *loader) Load(from format.Part, first, _ int, out []column.Vector) error {
	p := from.(*part)
	for i, n := range l.columns {
		for _, leaf := range n.leaves {
			l.cursors[leaf.index].seek(p.file, p.group, p.row+int64(first))
		}
		if n.isFlat() {
			l.cursors[n.index].readFlat(&out[i])
		} else {
			l.readNested(n, &out[i])
		}
		for _, leaf := range n.leaves {
			if err := l.cursors[leaf.index].err; err != nil {
				return fmt.Errorf("column %s: %w", n.name, err)
			}
		}
	}
	return nil
}

func (l *loader) ValidTexts(i int) bool { return !l.cursors[l.columns[i].index].invalidText }
