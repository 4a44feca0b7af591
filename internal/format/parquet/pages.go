package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format/typed"
)

// Limits on a page, which is decoded whole. Writers aim at about a megabyte.
const (
	maxPageBytes   = 1 << 30
	maxPageEntries = 1 << 27
)

// pages reads a leaf's chunk of a row group, which is pages, each after its header. The first may be a dictionary.
type pages struct {
	leaf    *node
	file    *io.SectionReader
	codec   compress.Codec // nil if there is none
	at, end int64
	left    int64 // the entries in the pages to come

	// The data page at hand has its values, or else indexes into the dictionary.
	entries                  int
	repetitions, definitions []byte
	values, dictionary       column.Vector
	indexed                  bool
	indexes                  []int32

	stored, unpacked []byte
	scratch
}

func (p *pages) start(f *file, chunk *meta.ColumnChunk) error {
	m := &chunk.MetaData
	p.file, p.at, p.left, p.entries, p.codec = f.bytes, m.DataPageOffset, m.NumValues, 0, nil
	if m.DictionaryPageOffset > 0 && (m.DictionaryPageOffset < p.at || p.at == 0) {
		p.at = m.DictionaryPageOffset
	}
	if p.end = p.at + m.TotalCompressedSize; m.Codec != meta.Uncompressed {
		p.codec = parquet.LookupCompressionCodec(m.Codec)
	}
	p.dictionary.Reset(0)
	switch {
	case chunk.FilePath != "" || len(chunk.EncryptedColumnMetadata) > 0:
		return errors.New("it is encrypted or kept in another file")
	case p.at < 0 || p.end < p.at || p.end > f.bytes.Size() || m.Type != p.leaf.physical:
		return typed.Malformed("chunk")
	}
	return nil
}

func (p *pages) more() bool { return p.left > 0 }

// load makes the next data page the one at hand. If that is known to have no more than the unwanted number of rows,
// it is passed over instead, and load returns its rows.
func (p *pages) load(unwanted int64) (passed int64, err error) {
	p.entries = 0
	h, at, err := p.readHeader()
	if err != nil {
		return 0, err
	}
	entries, rows := h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumRows
	if h.Type == meta.DataPageV2 {
		entries = h.DataPageHeaderV2.V.NumValues
	}
	if p.leaf.repetition == 0 {
		rows = entries
	}
	if p.left -= int64(entries); entries < 0 || entries > maxPageEntries || p.left < 0 {
		return 0, typed.Malformed("page header")
	}
	if rows > 0 && int64(rows) <= unwanted {
		return int64(rows), nil
	}
	if err := p.read(at, int(h.CompressedPageSize)); err != nil {
		return 0, err
	}
	if h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(p.stored) {
		return 0, typed.Malformed("page: its checksum is wrong")
	}
	switch h.Type {
	case meta.DictionaryPage:
		err = p.decodeDictionary(h)
	case meta.DataPage:
		err = p.decodeFirstVersion(h)
	case meta.DataPageV2:
		err = p.decodeSecondVersion(h)
	}
	return 0, err
}

func (p *pages) read(at int64, n int) error {
	p.stored = column.Sized(p.stored, n)
	if read, err := p.file.ReadAt(p.stored, at); read < n {
		return err
	}
	return nil
}

// readHeader moves on to the page after, and returns the header and the offset of this one's body.
func (p *pages) readHeader() (h *meta.PageHeader, body int64, err error) {
	// Statistics in a header can be of any length.
	for size := int64(1 << 10); ; size *= 16 {
		if err := p.read(p.at, int(min(size, p.end-p.at))); err != nil {
			return nil, 0, err
		}
		r := new(thrift.CompactProtocol).NewReaderFromBytes(p.stored)
		h = new(meta.PageHeader)
		if err = thrift.NewDecoder(r).Decode(h); err == nil {
			body = p.at + int64(r.BytesRead())
			break
		} else if size >= min(p.end-p.at, maxPageBytes/16) {
			return nil, 0, typed.Malformed("page header")
		}
	}
	if p.at = body + int64(h.CompressedPageSize); p.at < body || p.at > p.end || h.UncompressedPageSize < 0 {
		return nil, 0, typed.Malformed("page header")
	}
	if max(h.UncompressedPageSize, h.CompressedPageSize) > maxPageBytes {
		return nil, 0, fmt.Errorf("a page is larger than %d MB, which is the most", maxPageBytes>>20)
	}
	return h, body, nil
}

var errSize = typed.Malformed("page: it does not unpack to its size")

func (p *pages) unpack(packed []byte, size int) (_ []byte, err error) {
	if p.codec == nil || size == 0 {
		return packed, nil
	}
	if claimed, _ := binary.Uvarint(packed); p.codec.CompressionCodec() == meta.Snappy && claimed != uint64(size) {
		return nil, errSize
	}
	if p.unpacked, err = p.codec.Decode(column.Sized(p.unpacked, size)[:0], packed); err == nil && len(p.unpacked) != size {
		err = errSize
	}
	return p.unpacked, err
}

func (p *pages) decodeDictionary(h *meta.PageHeader) error {
	data, err := p.unpack(p.stored, int(h.UncompressedPageSize))
	if err == nil {
		err = p.decode(p.leaf, &parquet.Plain, data, int(h.DictionaryPageHeader.V.NumValues), &p.dictionary)
		p.dictionary.Own(0)
	}
	return err
}

// decodeFirstVersion reads a page that is compressed whole, and has the length of each kind of levels before them.
func (p *pages) decodeFirstVersion(h *meta.PageHeader) error {
	data, err := p.unpack(p.stored, int(h.UncompressedPageSize))
	if err != nil {
		return err
	}
	header := &h.DataPageHeader.V
	var levels [2][]byte
	for i, most := range [2]byte{p.leaf.repetition, p.leaf.definition} {
		if most == 0 {
			continue
		}
		if [2]meta.Encoding{header.RepetitionLevelEncoding, header.DefinitionLevelEncoding}[i] != meta.RLE {
			return errors.New("its levels are in an encoding that Parquet has withdrawn")
		}
		if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
			return typed.Malformed("levels")
		}
		end := 4 + int(binary.LittleEndian.Uint32(data))
		levels[i], data = data[4:end], data[end:]
	}
	return p.decodeEntries(int(header.NumValues), levels[0], levels[1], header.Encoding, data)
}

// decodeSecondVersion reads a page whose levels are not compressed.
func (p *pages) decodeSecondVersion(h *meta.PageHeader) (err error) {
	header := &h.DataPageHeaderV2.V
	first, second := int(header.RepetitionLevelsByteLength), int(header.DefinitionLevelsByteLength)
	if first < 0 || second < 0 || first+second > min(len(p.stored), int(h.UncompressedPageSize)) {
		return typed.Malformed("levels")
	}
	data := p.stored[first+second:]
	if header.IsCompressed.V || !header.IsCompressed.Valid {
		if data, err = p.unpack(data, int(h.UncompressedPageSize)-first-second); err != nil {
			return err
		}
	}
	return p.decodeEntries(int(header.NumValues), p.stored[:first], p.stored[first:first+second], header.Encoding, data)
}

func (p *pages) decodeEntries(n int, repetitions, definitions []byte, encoding meta.Encoding, data []byte) (err error) {
	if p.repetitions, err = decodeLevels(p.repetitions, repetitions, p.leaf.repetition, n); err != nil {
		return err
	}
	if p.definitions, err = decodeLevels(p.definitions, definitions, p.leaf.definition, n); err != nil {
		return err
	}
	p.entries = n
	return p.decodeValues(encoding, data)
}

// decodeLevels returns n levels, unless the most that they can be is 0.
func decodeLevels(dst, data []byte, most byte, n int) ([]byte, error) {
	if most == 0 {
		return nil, nil
	}
	width := bits.Len8(most)
	dst, err := (&rle.Encoding{BitWidth: width}).DecodeLevels(dst[:0], runsOf(data, width, n))
	if err != nil || len(dst) < n {
		return nil, typed.Malformed("levels")
	}
	return dst[:n], nil
}
