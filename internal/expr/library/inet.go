package library

import (
	"net/netip"

	"github.com/weir-dsms/weir/internal/expr/kernel"
	"github.com/weir-dsms/weir/internal/value"
)

func addressFunctions() []*Function {
	return []*Function{
		define("<<=", "Is within or equal to the network, as in `client <<= '10.0.0.0/8'`.",
			form("(INET, INET) BOOLEAN", kernel.Test2(covers).Reading(1, 0))),
		define(">>=", "Contains or equals.",
			form("(INET, INET) BOOLEAN", kernel.Test2(covers))),
		define("&&", "Either contains or equals the other.",
			form("(INET, INET) BOOLEAN", kernel.Test2(func(a, b string) bool { return covers(a, b) || covers(b, a) }))),
		define("host", "The address without its prefix length.",
			form("(address INET) TEXT", kernel.Build1(host).Total())),
		define("family", "4 or 6.",
			form("(address INET) BIGINT", kernel.Map1(family))),
		define("masklen", "The prefix length.",
			form("(address INET) BIGINT", kernel.Map1(func(a string) int64 { return int64(value.Inet(a).Bits()) }))),
		define("network", "The address with the bits after its prefix cleared.",
			form("(address INET) INET", kernel.Build1(network).Total())),
		define("broadcast", "The address with the bits after its prefix set.",
			form("(address INET) INET", rewriting(broadcast))),
		define("netmask", "The address whose set bits are the prefix.",
			form("(address INET) INET", rewriting(mask(0xff)))),
		define("hostmask", "The address whose set bits are those after the prefix.",
			form("(address INET) INET", rewriting(mask(0)))),
		define("inet_same_family", "Whether both are IPv4 or both IPv6.",
			form("(a INET, b INET) BOOLEAN", kernel.Test2(func(a, b string) bool { return family(a) == family(b) }))),
		define("set_masklen", "The address with another prefix length; -1 means all of it.",
			form("(address INET, length BIGINT) INET", kernel.Build2(setMasklen))),
	}
}

func covers(outer, inner string) bool {
	a, b := value.Inet(outer), value.Inet(inner)
	return a.Bits() <= b.Bits() && a.Contains(b.Addr())
}

func strictlyCovers(outer, inner string) bool { return covers(outer, inner) && !covers(inner, outer) }

func host(dst []byte, address string) ([]byte, kernel.Fault) {
	return value.Inet(address).Addr().AppendTo(dst), kernel.OK
}

func family(address string) int64 {
	if value.Inet(address).Addr().Is4() {
		return 4
	}
	return 6
}

func network(dst []byte, address string) ([]byte, kernel.Fault) {
	return value.AppendInet(dst, value.Inet(address).Masked()), kernel.OK
}

// hostBits returns the bits of byte i of an address that come after a prefix.
func hostBits(i, prefix int) byte { return 0xff >> max(prefix-8*i, 0) }

// rewriteAddress appends an address with each byte changed, given the bits of it that are after the prefix.
func rewriteAddress(dst []byte, p netip.Prefix, length int, change func(b, host byte) byte) []byte {
	all := p.Addr().As16()
	own := all[len(all)-p.Addr().BitLen()/8:]
	for i, b := range own {
		own[i] = change(b, hostBits(i, p.Bits()))
	}
	addr, _ := netip.AddrFromSlice(own)
	return value.AppendInet(dst, netip.PrefixFrom(addr, length))
}

func broadcast(dst []byte, address string) []byte {
	p := value.Inet(address)
	return rewriteAddress(dst, p, p.Bits(), func(b, host byte) byte { return b | host })
}

func mask(flip byte) func(dst []byte, address string) []byte {
	return func(dst []byte, address string) []byte {
		p := value.Inet(address)
		return rewriteAddress(dst, p, p.Addr().BitLen(), func(_, host byte) byte { return host ^ flip })
	}
}

func setMasklen(dst []byte, address string, length int64) ([]byte, kernel.Fault) {
	addr := value.Inet(address).Addr()
	if length == -1 {
		length = int64(addr.BitLen())
	}
	if length < 0 || length > int64(addr.BitLen()) {
		return nil, "$2 is not a prefix length for $1; it is at most 32 for IPv4 and 128 for IPv6"
	}
	return value.AppendInet(dst, netip.PrefixFrom(addr, int(length))), kernel.OK
}
