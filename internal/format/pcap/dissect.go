package pcap

import "encoding/binary"

// The link types of tcpdump.org's list.
const (
	linkLoopback    = 0
	linkEthernet    = 1
	linkRawBSD      = 12
	linkRawOpenBSD  = 14
	linkRaw         = 101
	linkLoopOpenBSD = 108
	linkCooked      = 113
	linkIPv4        = 228
	linkIPv6        = 229
	linkCooked2     = 276
)

// The protocols whose headers start with two ports.
const (
	tcp     = 6
	udp     = 17
	dccp    = 33
	sctp    = 132
	udpLite = 136
)

// Headers are where a packet's layers lie, as far as they were captured.
type headers struct {
	// ip is a whole IPv4 or IPv6 header, without options, or empty.
	ip []byte
	// transport is what follows that and its extensions. It is empty in all fragments but the first.
	transport []byte
	proto     int // -1 if it is not known
}

const ipv4Bytes, ipv6Bytes = 20, 40

func (h *headers) dissect(link uint16, frame []byte) {
	h.ip, h.transport, h.proto = nil, nil, -1
	switch ip := network(link, frame); {
	case len(ip) >= ipv4Bytes && ip[0]>>4 == 4 && ip[0]&15 >= ipv4Bytes/4:
		h.ip, h.proto = ip[:ipv4Bytes], int(ip[9])
		// What follows the stated length is the link's padding. A card that cuts segments itself is given no length.
		if length := int(binary.BigEndian.Uint16(ip[2:])); length > 0 {
			ip = ip[:min(len(ip), length)]
		}
		if binary.BigEndian.Uint16(h.ip[6:])&0x1fff == 0 {
			h.transport = skip(ip, int(h.ip[0]&15)*4)
		}
	case len(ip) >= ipv6Bytes && ip[0]>>4 == 6:
		h.ip = ip[:ipv6Bytes]
		h.proto, h.transport = pastExtensions(ip[6], ip[ipv6Bytes:])
	}
}

func skip(b []byte, n int) []byte { return b[min(n, len(b)):] }

// network returns the IP packet in a frame, or nil.
func network(link uint16, frame []byte) []byte {
	switch link {
	case linkEthernet:
		return byEtherType(frame, 12, 14)
	case linkCooked:
		return byEtherType(frame, 14, 16)
	case linkCooked2:
		return byEtherType(frame, 0, 20)
	case linkLoopback, linkLoopOpenBSD:
		// The address family is in either byte order, and each system has its own number for IPv6.
		if len(frame) >= 4 {
			switch frame[0] | frame[3] {
			case 2, 10, 23, 24, 28, 30:
				return frame[4:]
			}
		}
	case linkRaw, linkRawBSD, linkRawOpenBSD, linkIPv4, linkIPv6:
		return frame
	}
	return nil
}

// byEtherType is network for a frame with its type and its payload at the given offsets.
func byEtherType(frame []byte, typeAt, payload int) []byte {
	const ipv4, ipv6, vlan, outerVLAN, oldOuterVLAN = 0x0800, 0x86dd, 0x8100, 0x88a8, 0x9100
	for ; payload <= len(frame); typeAt, payload = payload+2, payload+4 {
		switch binary.BigEndian.Uint16(frame[typeAt:]) {
		case ipv4, ipv6:
			return frame[payload:]
		case vlan, outerVLAN, oldOuterVLAN:
		default:
			return nil
		}
	}
	return nil
}

// pastExtensions follows the chain of IPv6 extension headers to the protocol at its end.
func pastExtensions(next byte, rest []byte) (proto int, transport []byte) {
	const hopByHop, routing, fragment, destination = 0, 43, 44, 60
	for next == hopByHop || next == routing || next == fragment || next == destination {
		switch {
		case len(rest) < 4:
			return -1, nil
		case next != fragment:
			next, rest = rest[0], skip(rest, 8+int(rest[1])*8)
		case binary.BigEndian.Uint16(rest[2:])>>3 != 0:
			return int(rest[0]), nil
		default:
			next, rest = rest[0], skip(rest, 8)
		}
	}
	return int(next), rest
}

func (h *headers) hasPorts() bool {
	return len(h.transport) >= 4 && (h.proto == tcp || h.proto == udp || h.proto == dccp || h.proto == sctp || h.proto == udpLite)
}

// hasTCP reports whether the first n bytes of a TCP header were captured.
func (h *headers) hasTCP(n int) bool { return h.proto == tcp && len(h.transport) >= n }
