package library

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"hash/crc32"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/kernel"
)

func byteFunctions() []*Function {
	ofBytes := func(result string, b kernel.Binder) []*Overload {
		return []*Overload{form("(s TEXT) "+result, b), form("(s BYTEA) "+result, b)}
	}
	sha := func(bits string, start func() hash.Hash) *Function {
		return define("sha"+bits, "The SHA-"+bits+" hash. `encode(sha"+bits+"(s), 'hex')` gives it as text.", ofBytes("BYTEA", digest(start))...)
	}
	inBase := func(base int) *Overload {
		return form("(x BIGINT) TEXT", rewriting(func(dst []byte, x int64) []byte { return strconv.AppendUint(dst, uint64(x), base) }))
	}
	return []*Function{
		define("md5", "The MD5 hash, in hexadecimal.", ofBytes("TEXT", rewriting(func(dst []byte, s string) []byte {
			sum := md5.Sum(column.ViewBytes(s))
			return hex.AppendEncode(dst, sum[:])
		}))...),
		sha("1", sha1.New), sha("224", sha256.New224), sha("256", sha256.New), sha("384", sha512.New384), sha("512", sha512.New),
		define("crc32", "The CRC-32 checksum, as gzip computes it.",
			ofBytes("BIGINT", kernel.Map1(func(s string) int64 { return int64(crc32.ChecksumIEEE(column.ViewBytes(s))) }))...),
		define("hash", "A number from 0 up that depends on the values alone, for sampling. It may differ between releases.",
			form("(first ANY, more ANY...) BIGINT", kernel.Choose(hashOfRow)).lenient()),
		define("encode", "Bytes as text on one line, in `hex`, `base64` or `base64url`.",
			form("(s BYTEA, encoding TEXT) TEXT", withCodec(codec.encoder))),
		define("decode", "The inverse of `encode`. Padding is optional.",
			form("(s TEXT, encoding TEXT) BYTEA", withCodec(codec.decoder))),
		define("convert_to", "A text's bytes.",
			form("(s TEXT, encoding TEXT = 'UTF8') BYTEA", inUTF8(kernel.Map1(func(s string) string { return s })))),
		define("convert_from", "Bytes as the text that they spell.",
			form("(s BYTEA, encoding TEXT = 'UTF8') TEXT", inUTF8(kernel.Try1(func(s string) (string, kernel.Fault) {
				return s, unless(utf8.ValidString(s), "$1 is not UTF-8")
			})))),
		define("get_byte", "Byte `n`, counting from 0.", form("(s BYTEA, n BIGINT) BIGINT", kernel.Try2(byteAt))),
		define("to_hex", "In hexadecimal. A negative number is in 64-bit two's complement.", inBase(16)),
		define("to_oct", "In octal.", inBase(8)),
		define("to_bin", "In binary.", inBase(2)),
		define("url_decode", "With `%20` and the like decoded, and `+` as a blank. A text that does not decode to UTF-8 stays as it is.",
			form("(s TEXT) TEXT", rewriting(decodeURL))),
	}
}

func digest(start func() hash.Hash) kernel.Binder {
	return kernel.Choose(func(kernel.Site) kernel.Kernel {
		h := start()
		return rewriting(func(dst []byte, s string) []byte {
			h.Reset()
			h.Write(column.ViewBytes(s))
			return h.Sum(dst)
		})
	})
}

type codec struct {
	encode func(dst, src []byte) []byte
	decode func(dst, src []byte) ([]byte, error)
}

func withCodec(build func(codec) kernel.Kernel) kernel.Binder {
	return kernel.Specialize(func(settings []string) (kernel.Kernel, error) {
		switch strings.ToLower(settings[0]) {
		case "hex":
			return build(codec{hex.AppendEncode, hex.AppendDecode}), nil
		case "base64":
			return build(codec{base64.StdEncoding.AppendEncode, base64.RawStdEncoding.AppendDecode}), nil
		case "base64url":
			return build(codec{base64.RawURLEncoding.AppendEncode, base64.RawURLEncoding.AppendDecode}), nil
		}
		return kernel.Kernel{}, fmt.Errorf("%q is not an encoding; they are hex, base64 and base64url", settings[0])
	}, 1)
}

func (c codec) encoder() kernel.Kernel {
	return rewriting(func(dst []byte, s string) []byte { return c.encode(dst, column.ViewBytes(s)) })
}

func (c codec) decoder() kernel.Kernel {
	return kernel.Build1(func(dst []byte, s string) ([]byte, kernel.Fault) {
		dst, err := c.decode(dst, column.ViewBytes(strings.TrimRight(s, "=\r\n")))
		return dst, unless(err == nil, "$1 is not in the encoding $2")
	})
}

func inUTF8(k kernel.Kernel) kernel.Binder {
	return kernel.Specialize(func(settings []string) (kernel.Kernel, error) {
		if !strings.EqualFold(strings.ReplaceAll(settings[0], "-", ""), "utf8") {
			return k, fmt.Errorf("%q is not supported; the only encoding is UTF8", settings[0])
		}
		return k, nil
	}, 1)
}

func byteAt(s string, n int64) (int64, kernel.Fault) {
	if n < 0 || n >= int64(len(s)) {
		return 0, "$1 has no byte $2; the first is 0"
	}
	return int64(s[n]), kernel.OK
}

func decodeURL(dst []byte, s string) []byte {
	for i := 0; i < len(s); i++ {
		c := [1]byte{s[i]}
		if s[i] == '+' {
			c[0] = ' '
		} else if s[i] == '%' && i+2 < len(s) {
			n, _ := hex.Decode(c[:], column.ViewBytes(s[i+1:i+3])) // none, unless both are digits
			i += 2 * n
		}
		dst = append(dst, c[0])
	}
	if !utf8.Valid(dst) {
		return append(dst[:0], s...)
	}
	return dst
}

func hashOfRow(kernel.Site) kernel.Kernel {
	var cols []column.Vector
	return kernel.Loop(func(f *kernel.Frame) {
		cols = cols[:0]
		for _, arg := range f.Args {
			cols = append(cols, *arg)
		}
		hashes := column.Recast[uint64](f.Out.Words)
		column.Hash(hashes, cols, 0)
		for i := range hashes {
			hashes[i] >>= 1
		}
	})
}
