// Package pcap reads packet captures in the pcap and pcapng formats: a row for each packet, with its IP, TCP and UDP headers.
package pcap

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
)

func init() {
	format.RegisterInput(format.Input{
		Name: "pcap", Extensions: []string{".pcap", ".pcapng"}, OpenContainer: open,
		Magics: []string{"\xa1\xb2\xc3\xd4", "\xd4\xc3\xb2\xa1", "\xa1\xb2\x3c\x4d", "\x4d\x3c\xb2\xa1", sectionMagic},
	})
}

// A framing is one of the two formats.
type framing interface {
	// scan adds to p the packets in the whole records at the start of p.data, and returns where they end.
	// If it stops at a record that is not whole, need is the least number of bytes that it has.
	scan(p *part) (end, need int, err error)
}

// maxRecordBytes is far beyond any real packet.
const maxRecordBytes = format.MaxRowBytes

type capture struct {
	from    io.Reader
	framing framing
	rest    []byte // read, but not yet a whole record
	err     error  // why no more can be read
}

func open(from format.Bytes, _ format.Options) (format.Container, error) {
	c := &capture{from: from.Stream, rest: make([]byte, fileHeaderBytes)}
	if _, err := io.ReadFull(c.from, c.rest); err != nil {
		return nil, err
	}
	if string(c.rest[:len(sectionMagic)]) == sectionMagic {
		c.framing = &blocks{}
		return c, nil
	}
	var err error
	c.framing, err = readFileHeader(c.rest)
	c.rest = c.rest[:0]
	return c, err
}

func (*capture) Columns() []column.Field { return columns[:] }

// A part is some packets, with the bytes that were read round them.
type part struct {
	data    []byte
	packets []packet
}

type packet struct {
	time     int64
	from, to int32 // what was captured of it
	length   uint32
	link     uint16
	untimed  bool
}

func (p *part) Rows() int { return len(p.packets) }

func (c *capture) Next(spare format.Part, size int) (format.Part, error) {
	p, ok := spare.(*part)
	if !ok {
		p = &part{}
	}
	p.data, p.packets = append(p.data[:0], c.rest...), p.packets[:0]
	for {
		end, need, err := c.framing.scan(p)
		if c.err = cmp.Or(err, c.err); len(p.packets) > 0 {
			c.rest = append(c.rest[:0], p.data[end:]...)
			return p, nil
		}
		if p.data = slices.Delete(p.data, 0, end); errors.Is(c.err, io.EOF) && len(p.data) > 0 {
			return nil, io.ErrUnexpectedEOF
		} else if c.err != nil {
			return nil, c.err
		}
		had := len(p.data)
		p.data = column.Sized(p.data, max(had+size, need))
		n, err := c.from.Read(p.data[had:])
		p.data, c.err = p.data[:had+n], err
	}
}
