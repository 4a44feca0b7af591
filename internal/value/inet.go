package value

import (
	"net/netip"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
)

// An INET is stored as
//
//	| family: 4 or 6 | address: 4 or 16 bytes, host bits included | prefix length |
const maxInetBytes = 1 + 16 + 1

// Inet returns the address and prefix length of a stored INET. Anything else gives an invalid prefix.
func Inet(s string) netip.Prefix {
	if len(s) < 2 {
		return netip.Prefix{}
	}
	address, _ := netip.AddrFromSlice(column.ViewBytes(s[1 : len(s)-1]))
	return netip.PrefixFrom(address, int(s[len(s)-1]))
}

// AppendInet appends p as a stored INET. It is the inverse of Inet.
func AppendInet(dst []byte, p netip.Prefix) []byte {
	address := p.Addr().As16()
	if p.Addr().Is4() {
		dst = append(append(dst, 4), address[12:]...)
	} else {
		dst = append(append(dst, 6), address[:]...)
	}
	return append(dst, byte(p.Bits()))
}

func parseInet(arena *column.Arena, s string) (string, bool) {
	text, length, hasLength := strings.Cut(s, "/")
	address, err := netip.ParseAddr(text)
	if err != nil || address.Zone() != "" {
		return "", false
	}
	bits := address.BitLen()
	if hasLength {
		c := cursor{rest: length}
		if bits = c.number(1, 3); !c.done() || bits > address.BitLen() {
			return "", false
		}
	}
	return arena.Keep(AppendInet(arena.Room(maxInetBytes), netip.PrefixFrom(address, bits))), true
}

// appendInetText leaves out the prefix length of a single host.
func appendInetText(dst []byte, p netip.Prefix) []byte {
	if p.IsSingleIP() {
		return p.Addr().AppendTo(dst)
	}
	return p.AppendTo(dst)
}
