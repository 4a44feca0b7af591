package pcap

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/weir-dsms/weir/internal/format/typed"
	"github.com/weir-dsms/weir/internal/value"
)

// A pcap file is a header and then records, in the byte order of the machine that wrote it:
//
//	header  magic(4) version(4) unused(8) snap length(4) link type(4)
//	record  seconds(4) fraction(4) captured length(4) length(4) bytes
const (
	fileHeaderBytes   = 24
	recordHeaderBytes = 16
)

// swapped is a byte order, by whether the highest byte comes first.
type swapped bool

func (s swapped) uint32(b []byte) uint32 {
	x := binary.LittleEndian.Uint32(b)
	if s {
		return bits.ReverseBytes32(x)
	}
	return x
}

func (s swapped) uint16(b []byte) uint16 {
	if s {
		return binary.BigEndian.Uint16(b)
	}
	return binary.LittleEndian.Uint16(b)
}

type records struct {
	order swapped
	nanos bool
	link  uint16
}

func readFileHeader(header []byte) (framing, error) {
	const micros, nanos = 0xa1b2c3d4, 0xa1b23c4d
	order := swapped(header[0] == 0xa1)
	magic := order.uint32(header)
	if magic != micros && magic != nanos {
		return nil, errors.New("it does not start as a pcap or pcapng file does; if it is in another format, say which with --input-format")
	}
	return &records{order: order, nanos: magic == nanos, link: uint16(order.uint32(header[20:]))}, nil
}

func (r *records) scan(p *part) (at, need int, err error) {
	for len(p.data)-at >= recordHeaderBytes {
		header := p.data[at : at+recordHeaderBytes]
		captured, fraction := r.order.uint32(header[8:]), r.order.uint32(header[4:])
		if r.nanos {
			fraction /= 1000
		}
		if captured > maxRecordBytes || fraction > value.MicrosPerSecond {
			return at, 0, typed.Malformed("packet header")
		}
		end := at + recordHeaderBytes + int(captured)
		if end > len(p.data) {
			return at, end - at, nil
		}
		p.packets = append(p.packets, packet{
			time: int64(r.order.uint32(header))*value.MicrosPerSecond + int64(fraction),
			from: int32(at + recordHeaderBytes), to: int32(end), length: r.order.uint32(header[12:]), link: r.link,
		})
		at = end
	}
	return at, recordHeaderBytes, nil
}
