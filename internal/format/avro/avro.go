// Package avro reads Apache Avro's object container files.
//
// The library reads schemas and unpacks blocks. Rows are decoded here, since it would make a Go value of every field.
package avro

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/twmb/avro/ocf"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/typed"
)

// A file is
//
//	magic  metadata  marker(16)  blocks, each: rows  length  bytes  marker(16)
const magic = "Obj\x01"

// Limits on a block, which is unpacked whole. Writers aim at some tens of kilobytes.
const (
	maxBlockBytes = 1 << 30
	maxBlockRows  = 1 << 26
)

func init() {
	format.RegisterInput(format.Input{Name: "avro", Extensions: []string{".avro"}, Magics: []string{magic}, OpenContainer: open})
}

// A layout is what a file's header says. It does not change.
type layout struct {
	fields []field
	unpack func(packed []byte) ([]byte, error)
}

type blocks struct {
	*layout
	from   *bufio.Reader
	marker [16]byte
	// prompt says that to look for a second block might mean waiting.
	prompt bool
	err    error // what comes after the parts so far
}

func open(from format.Bytes, options format.Options) (format.Container, error) {
	b := &blocks{layout: &layout{}, from: bufio.NewReaderSize(from.Stream, 64<<10), prompt: from.File == nil}
	if head, err := typed.ReadBytes(b.from, nil, int64(len(magic)), maxBlockBytes); err != nil {
		return nil, err
	} else if string(head) != magic {
		return nil, errors.New("it does not start as an Avro container file does; if it is in another format, say which with --input-format")
	}
	metadata, err := b.readMetadata()
	if err != nil {
		return nil, err
	}
	if _, err = io.ReadFull(b.from, b.marker[:]); err != nil {
		return nil, err
	}
	if b.fields, err = readSchema(metadata["avro.schema"], options.Zone); err != nil {
		return nil, err
	}
	b.unpack, err = codecNamed(metadata["avro.codec"])
	return b, err
}

func (b *blocks) readMetadata() (map[string]string, error) {
	metadata := map[string]string{}
	for {
		count, err := binary.ReadVarint(b.from)
		if count < 0 && err == nil {
			count = -count
			_, err = binary.ReadVarint(b.from) // their length in bytes
		}
		if count == 0 || err != nil {
			return metadata, err
		}
		for range count {
			key, err := b.readSized(nil)
			if err != nil {
				return nil, err
			}
			text, err := b.readSized(nil)
			if err != nil {
				return nil, err
			}
			metadata[string(key)] = string(text)
		}
	}
}

// readSized appends some bytes that follow their length.
func (b *blocks) readSized(dst []byte) ([]byte, error) {
	n, err := binary.ReadVarint(b.from)
	if errors.Is(err, io.EOF) {
		return dst, io.ErrUnexpectedEOF
	} else if err != nil {
		return dst, err
	}
	return typed.ReadBytes(b.from, dst, n, maxBlockBytes)
}

var zstandard = sync.OnceValue(func() ocf.Codec { return ocf.MustZstdCodec(nil, nil) })

func codecNamed(name string) (func([]byte) ([]byte, error), error) {
	var codec ocf.Codec
	switch name {
	case "", "null":
		return func(packed []byte) ([]byte, error) { return packed, nil }, nil
	case "bzip2":
		return func(packed []byte) ([]byte, error) {
			return io.ReadAll(io.LimitReader(bzip2.NewReader(bytes.NewReader(packed)), maxBlockBytes))
		}, nil
	case "deflate":
		codec = ocf.DeflateCodec(0)
	case "snappy":
		codec = ocf.SnappyCodec()
	case "zstandard":
		codec = zstandard()
	default:
		return nil, fmt.Errorf("its blocks are packed with %q, and weir unpacks only deflate, snappy, zstandard and bzip2; write the file with one of those", name)
	}
	return func(packed []byte) ([]byte, error) {
		return codec.(ocf.BoundedDecompressor).DecompressBounded(packed, maxBlockBytes)
	}, nil
}

func (l *layout) Columns() []column.Field {
	columns := make([]column.Field, len(l.fields))
	for i, f := range l.fields {
		columns[i] = column.Field{Name: f.name, Type: f.columnType()}
	}
	return columns
}

// A part is some blocks, still packed.
type part struct {
	*layout
	data   []byte
	blocks []blockEnd
}

// A blockEnd counts the rows and bytes in a part up to the end of a block.
type blockEnd struct{ rows, bytes int }

func (p *part) Rows() int { return p.end(len(p.blocks)).rows }

// end returns the end of the first n blocks.
func (p *part) end(n int) blockEnd {
	if n == 0 {
		return blockEnd{}
	}
	return p.blocks[n-1]
}

func (b *blocks) Next(_ format.Part, size int) (format.Part, error) {
	const bytesForRow = 16
	p := &part{layout: b.layout}
	for b.err == nil && (p.Rows() == 0 || !b.prompt && max(len(p.data), p.Rows()*bytesForRow) < size) {
		b.err = b.readBlock(p)
	}
	if p.Rows() == 0 {
		return nil, b.err
	}
	return p, nil
}

func (b *blocks) readBlock(p *part) error {
	rows, err := binary.ReadVarint(b.from)
	if err != nil {
		return err
	}
	data, err := b.readSized(p.data)
	if err != nil {
		return err
	}
	marker, err := typed.ReadBytes(b.from, nil, int64(len(b.marker)), maxBlockBytes)
	switch {
	case err != nil:
		return err
	case [16]byte(marker) != b.marker || rows < 0 || rows > maxBlockRows:
		return typed.Malformed("block")
	case rows > 0:
		p.data, p.blocks = data, append(p.blocks, blockEnd{p.Rows() + int(rows), len(data)})
	}
	return nil
}
