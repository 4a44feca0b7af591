package pcap

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/value"
)

// The columns.
const (
	ts = iota
	length
	src
	dst
	proto
	srcPort
	dstPort
	ipID
	ttl
	seq
	syn
	ack
	fin
	rst
)

var columns = [...]column.Field{
	{Name: "ts", Type: column.Timestamp},
	{Name: "length", Type: column.Int},
	{Name: "src", Type: column.Inet},
	{Name: "dst", Type: column.Inet},
	{Name: "proto", Type: column.Int},
	{Name: "src_port", Type: column.Int},
	{Name: "dst_port", Type: column.Int},
	{Name: "ip_id", Type: column.Int},
	{Name: "ttl", Type: column.Int},
	{Name: "seq", Type: column.Int},
	{Name: "syn", Type: column.Bool},
	{Name: "ack", Type: column.Bool},
	{Name: "fin", Type: column.Bool},
	{Name: "rst", Type: column.Bool},
}

// flagBits has the place of each flag in TCP's byte of them.
var flagBits = [...]uint8{fin: 0, syn: 1, rst: 2, ack: 4}

type loader struct {
	columns []int
	headers []headers
}

func (*part) NewLoader(columns []int) format.Loader { return &loader{columns: columns} }

func (l *loader) Load(from format.Part, first, n int, out []column.Vector) error {
	p := from.(*part)
	packets := p.packets[first : first+n]
	if slices.ContainsFunc(l.columns, func(c int) bool { return c > length }) {
		l.headers = column.Sized(l.headers, n)
		for i := range packets {
			l.headers[i].dissect(packets[i].link, p.data[packets[i].from:packets[i].to])
		}
	}
	for i, c := range l.columns {
		switch v := &out[i]; c {
		case ts:
			for row := range packets {
				if v.Words[row] = packets[row].time; packets[row].untimed {
					v.SetNull(row)
				}
			}
		case length:
			for row := range packets {
				v.Words[row] = int64(packets[row].length)
			}
		case src, dst:
			l.loadAddresses(v, c-src)
		default:
			for row := range l.headers {
				if v.Words[row] = l.headers[row].number(c); v.Words[row] < 0 {
					v.SetNull(row)
				}
			}
		}
	}
	return nil
}

// loadAddresses takes the first or the second address of each header.
func (l *loader) loadAddresses(v *column.Vector, which int) {
	const mostBytes = 1 + 16 + 1
	room := v.Arena.Room(len(l.headers) * mostBytes)
	for row := range l.headers {
		var address netip.Addr
		switch ip := l.headers[row].ip; len(ip) {
		case ipv4Bytes:
			address = netip.AddrFrom4([4]byte(ip[12+4*which:]))
		case ipv6Bytes:
			address = netip.AddrFrom16([16]byte(ip[8+16*which:]))
		default:
			v.SetNull(row)
			continue
		}
		had := len(room)
		room = value.AppendInet(room, netip.PrefixFrom(address, address.BitLen()))
		v.Texts[row] = column.View(room[had:])
	}
	v.Arena.Keep(room)
}

// number returns the value of a column, or -1 if the packet has none.
func (h *headers) number(c int) int64 {
	switch {
	case c == proto:
		return int64(h.proto)
	case (c == srcPort || c == dstPort) && h.hasPorts():
		return int64(binary.BigEndian.Uint16(h.transport[2*(c-srcPort):]))
	case c == ipID && len(h.ip) == ipv4Bytes:
		return int64(binary.BigEndian.Uint16(h.ip[4:]))
	case c == ttl && len(h.ip) == ipv4Bytes:
		return int64(h.ip[8])
	case c == ttl && len(h.ip) == ipv6Bytes:
		return int64(h.ip[7])
	case c == seq && h.hasTCP(8):
		return int64(binary.BigEndian.Uint32(h.transport[4:]))
	case c >= syn && h.hasTCP(14):
		return int64(h.transport[13] >> flagBits[c] & 1)
	}
	return -1
}
