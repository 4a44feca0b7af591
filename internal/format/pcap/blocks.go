package pcap

import (
	"math"
	"math/bits"

	"github.com/weir-dsms/weir/internal/format/typed"
	"github.com/weir-dsms/weir/internal/value"
)

// A pcapng file is blocks, each
//
//	type(4) length(4) body length(4)
//
// A section block sets the byte order of those after it, and starts the numbering of interfaces afresh.
const (
	sectionMagic = "\x0a\x0d\x0d\x0a"
	frameBytes   = 12

	interfaceBlock = 1
	obsoleteBlock  = 2
	simpleBlock    = 3
	packetBlock    = 6
	sectionBlock   = 0x0a0d0d0a
)

type blocks struct {
	order      swapped
	interfaces []captureInterface
}

type captureInterface struct {
	link       uint16
	snapLength uint32
	perSecond  uint64 // ticks
	offset     int64  // seconds
}

func (b *blocks) scan(p *part) (at, need int, err error) {
	for len(p.data)-at >= frameBytes {
		block := p.data[at:]
		kind := b.order.uint32(block)
		if kind == sectionBlock {
			b.order, b.interfaces = block[8] == 0x1a, b.interfaces[:0]
		}
		size := int(b.order.uint32(block[4:]))
		switch {
		case size < frameBytes || size > maxRecordBytes || size%4 != 0:
			return at, 0, typed.Malformed("block length")
		case size > len(block):
			return at, size, nil
		case int(b.order.uint32(block[size-4:])) != size:
			return at, 0, typed.Malformed("block end")
		}
		switch body := block[8 : size-4]; kind {
		case interfaceBlock:
			err = b.addInterface(body)
		case packetBlock, obsoleteBlock:
			err = b.addPacket(p, at+8, body, kind)
		case simpleBlock:
			err = b.addSimplePacket(p, at+8, body)
		}
		if err != nil {
			return at, 0, err
		}
		at += size
	}
	return at, frameBytes, nil
}

// addInterface reads: link type(2) unused(2) snap length(4) options, each code(2) length(2) value.
func (b *blocks) addInterface(body []byte) error {
	const resolutionOption, offsetOption = 9, 14
	if len(body) < 8 {
		return typed.Malformed("interface block")
	}
	added := captureInterface{link: b.order.uint16(body), snapLength: b.order.uint32(body[4:]), perSecond: value.MicrosPerSecond}
	for options := body[8:]; len(options) >= 4; {
		code, size := b.order.uint16(options), int(b.order.uint16(options[2:]))
		if options = options[4:]; size > len(options) {
			return typed.Malformed("interface option")
		}
		switch {
		case code == resolutionOption && size == 1 && options[0] >= 0x80:
			added.perSecond = 1 << (options[0] - 0x80)
		case code == resolutionOption && size == 1:
			if added.perSecond = 0; options[0] < 20 {
				added.perSecond = uint64(math.Pow10(int(options[0])))
			}
		case code == offsetOption && size == 8:
			low, high := b.order.uint32(options), b.order.uint32(options[4:])
			if b.order {
				low, high = high, low
			}
			added.offset = int64(high)<<32 | int64(low)
		}
		options = options[(size+3)&^3:]
	}
	if added.perSecond == 0 || added.offset > math.MaxUint32 || added.offset < -math.MaxUint32 {
		return typed.Malformed("interface clock")
	}
	b.interfaces = append(b.interfaces, added)
	return nil
}

// addPacket reads: interface(4) ticks(8) captured length(4) length(4) bytes. The body is at the given offset.
func (b *blocks) addPacket(p *part, at int, body []byte, kind uint32) error {
	const headerBytes = 20
	if len(body) < headerBytes {
		return typed.Malformed("packet block")
	}
	number, captured := int(b.order.uint32(body)), int(b.order.uint32(body[12:]))
	if kind == obsoleteBlock {
		number = int(b.order.uint16(body))
	}
	if number >= len(b.interfaces) || captured > len(body)-headerBytes {
		return typed.Malformed("packet block")
	}
	on := &b.interfaces[number]
	p.packets = append(p.packets, packet{
		time: on.instant(uint64(b.order.uint32(body[4:]))<<32 | uint64(b.order.uint32(body[8:]))),
		from: int32(at + headerBytes), to: int32(at + headerBytes + captured), length: b.order.uint32(body[16:]), link: on.link,
	})
	return nil
}

// addSimplePacket reads: length(4) bytes.
func (b *blocks) addSimplePacket(p *part, at int, body []byte) error {
	if len(body) < 4 || len(b.interfaces) == 0 {
		return typed.Malformed("packet block")
	}
	on, length := b.interfaces[0], b.order.uint32(body)
	captured := min(length, uint32(len(body)-4))
	if on.snapLength > 0 {
		captured = min(captured, on.snapLength)
	}
	p.packets = append(p.packets, packet{untimed: true, from: int32(at + 4), to: int32(at+4) + int32(captured), length: length, link: on.link})
	return nil
}

func (c *captureInterface) instant(ticks uint64) int64 {
	high, low := bits.Mul64(ticks, value.MicrosPerSecond)
	if high >= c.perSecond {
		return typed.OutOfRange
	}
	micros, _ := bits.Div64(high, low, c.perSecond)
	return int64(min(micros, math.MaxInt64/2)) + c.offset*value.MicrosPerSecond
}
