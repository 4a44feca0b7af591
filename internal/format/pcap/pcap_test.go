package pcap

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/formattest"
	"github.com/weir-dsms/weir/internal/format/formattest/containertest"
)

const (
	macs      = "020000000001 020000000002 "
	ipv4TCP   = "45 00 0028 0007 4000 40 06 0000 0a000001 c0000202 "
	synAck    = "01bb c350 fffffffe 00000001 50 12 ffff 0000 0000"
	addresses = "20010db8000000000000000000000001 fe800000000000000000000000000002 "
	datagram  = "0035 d431 0008 0000"

	tcpRow = "10.0.0.1|192.0.2.2|6|443|50000|7|64|4294967294|true|true|false|false"
	udpRow = "2001:db8::1|fe80::2|17|53|54321|<null>|9|<null>|<null>|<null>|<null>|<null>"
)

var notIP = strings.Repeat("|<null>", 12)[1:]

var frames = []struct {
	link        uint16
	bytes, want string
}{
	{linkEthernet, macs + "0800" + ipv4TCP + synAck, tcpRow},
	{linkEthernet, macs + "88a8 0001 8100 0002 0800" + ipv4TCP + synAck, tcpRow},
	{linkCooked, "0000 0001 0006 0200000000010000 0800" + ipv4TCP + synAck, tcpRow},
	{linkCooked2, "86dd 0000 00000001 0001 00 06 0200000000010000 60000000 0008 11 09" + addresses + datagram, udpRow},
	{linkLoopback, "1e000000 60000000 0018 00 09" + addresses + "2c00000000000000 1100000100000001" + datagram, udpRow},
	{linkLoopOpenBSD, "00000002" + ipv4TCP + synAck, tcpRow},
	{linkRaw, "46 00 002c 0007 0000 40 06 0000 0a000001 c0000202 01010101" + strings.Replace(synAck, "50 12", "50 05", 1),
		"10.0.0.1|192.0.2.2|6|443|50000|7|64|4294967294|false|false|true|true"},
	// Cut off after the ports; a later fragment of each version; and padding where the ports would be.
	{linkRaw, ipv4TCP + "01bb c350 ff", "10.0.0.1|192.0.2.2|6|443|50000|7|64" + strings.Repeat("|<null>", 5)},
	{linkRaw, strings.Replace(ipv4TCP, "4000", "00b9", 1) + synAck, "10.0.0.1|192.0.2.2|6|<null>|<null>|7|64" + strings.Repeat("|<null>", 5)},
	{linkRaw, "60000000 0010 2c 09" + addresses + "110005a800000001" + datagram, strings.Replace(udpRow, "53|54321", "<null>|<null>", 1)},
	{linkRaw, strings.Replace(ipv4TCP, "0028", "0014", 1) + "00000000", "10.0.0.1|192.0.2.2|6|<null>|<null>|7|64" + strings.Repeat("|<null>", 5)},
	{linkEthernet, macs + "0806" + ipv4TCP, notIP},
	{linkEthernet, macs + "0800 4500", notIP},
	{127, ipv4TCP + synAck, notIP},
}

func unhex(s string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

func words(order binary.AppendByteOrder, values ...uint32) (b []byte) {
	for _, x := range values {
		b = order.AppendUint32(b, x)
	}
	return b
}

const second = 1767323045 // 2026-01-02 03:04:05

func pcapFile(order binary.AppendByteOrder, magic, fraction uint32, link uint16, frames ...[]byte) []byte {
	file := words(order, magic, 0, 0, 0, 65535, uint32(link))
	for _, frame := range frames {
		file = slices.Concat(file, words(order, second, fraction, uint32(len(frame)), 1500), frame)
	}
	return file
}

func block(order binary.AppendByteOrder, kind uint32, body ...[]byte) []byte {
	padded := slices.Concat(body...)
	padded = append(padded, make([]byte, -len(padded)&3)...)
	size := uint32(len(padded) + frameBytes)
	return slices.Concat(words(order, kind, size), padded, words(order, size))
}

// section has an interface for each frame, which counts nanoseconds from a start of its own.
func section(order binary.AppendByteOrder) []byte {
	short := func(x uint16) []byte { return order.AppendUint16(nil, x) }
	file := block(order, sectionBlock, words(order, 0x1a2b3c4d, 0, 0, 0))
	for i, f := range frames {
		frame := unhex(f.bytes)
		file = slices.Concat(file,
			block(order, interfaceBlock, short(f.link), short(0), words(order, 0), short(9), short(1), []byte{9, 0, 0, 0}, short(14), short(8), order.AppendUint64(nil, second)),
			block(order, 5, words(order, 1, 2, 3)),
			block(order, packetBlock, words(order, uint32(i), 0, 250_000_999, uint32(len(frame)), 1500), frame))
	}
	return file
}

func rows(t *testing.T, data []byte, fields ...format.Field) string {
	t.Helper()
	table := containertest.Binary{Format: "pcap", Data: data, Fields: fields}.Table(t)
	formattest.Equal(t, "piped", containertest.Binary{Format: "pcap", Data: data, Fields: fields, Piped: true}.Table(t), table)
	return table[strings.IndexByte(table, '\n')+1:]
}

const start = "2026-01-02 03:04:05.25|1500|"

func TestFrames(t *testing.T) {
	var all []string
	for _, f := range frames {
		formattest.Equal(t, f.bytes, rows(t, pcapFile(binary.LittleEndian, 0xa1b2c3d4, 250_000, f.link, unhex(f.bytes))), start+f.want)
		formattest.Equal(t, f.bytes, rows(t, pcapFile(binary.BigEndian, 0xa1b23c4d, 250_000_999, f.link, unhex(f.bytes))), start+f.want)
		all = append(all, start+f.want)
	}
	formattest.Equal(t, "pcapng", rows(t, append(section(binary.BigEndian), section(binary.LittleEndian)...)), strings.Join(append(all, all...), "\n"))
}

func TestASimplePacketHasNoTime(t *testing.T) {
	order := binary.LittleEndian
	got := rows(t, append(section(order), block(order, simpleBlock, words(order, 54), unhex(frames[0].bytes))...),
		formattest.Declared("ts", column.Timestamp), formattest.Declared("src", column.Text))
	formattest.Equal(t, "", got[strings.LastIndexByte(got, '\n')+1:], "<null>|10.0.0.1")
}

func TestDamage(t *testing.T) {
	order, frame := binary.LittleEndian, unhex(frames[0].bytes)
	file := pcapFile(order, 0xa1b2c3d4, 250_000, linkEthernet, frame, frame)
	containertest.Binary{Format: "pcap", Data: file}.CheckCuts(t, 2)
	containertest.Binary{Format: "pcap", Data: section(order)}.CheckCuts(t, 3*len(frames))
	formattest.Equal(t, "a wild length", rows(t, append(file, words(order, second, 0, 1<<31, 0)...)),
		start+tcpRow+"\n"+start+tcpRow+"\nerror: malformed packet header")
	if got := rows(t, append(section(order), block(order, packetBlock, words(order, 99, 0, 0, 0, 0))...)); !strings.HasSuffix(got, "malformed packet block") {
		t.Errorf("an unknown interface gave %s", got)
	}
}

func FuzzCapture(f *testing.F) {
	f.Add(pcapFile(binary.LittleEndian, 0xa1b2c3d4, 0, linkEthernet, unhex(frames[1].bytes)), uint16(0), byte(0))
	containertest.Binary{Format: "pcap", Data: section(binary.LittleEndian)}.Fuzz(f)
}
