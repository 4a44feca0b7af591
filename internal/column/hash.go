package column

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// nullHash stands in for the value of a NULL.
const nullHash = 0x6e756c6c6b657921

// Hash sets dst[i] to the hash of row i of cols. Rows that Compare finds equal hash alike, in every process,
// and all 64 bits are usable.
func Hash(dst []uint64, cols []Vector, seed uint64) {
	Fill(dst, seed)
	for c := range cols {
		switch v := &cols[c]; {
		case v.Type.Storage() == Varying:
			hashTexts(dst, v, seed)
		case v.Type.Storage() == Word && v.Type.Kind != KindFloat && !v.HasNulls():
			for i, x := range v.Words[:len(dst)] {
				dst[i] = Mix(dst[i], uint64(x))
			}
		default:
			hashNumbers(dst, v)
		}
	}
}

func hashNumbers(dst []uint64, v *Vector) {
	for i, h := range dst {
		switch {
		case v.IsNull(i):
			dst[i] = Mix(h, nullHash)
		case len(v.Wides) > 0:
			dst[i] = Mix(Mix(h, v.Wides[i].Lo), uint64(v.Wides[i].Hi))
		case v.Type.Kind == KindFloat:
			dst[i] = Mix(h, uint64(FloatRank(v.Floats()[i])))
		default:
			dst[i] = Mix(h, uint64(v.Words[i]))
		}
	}
}

func hashTexts(dst []uint64, v *Vector, seed uint64) {
	var last string
	var hash uint64
	known := false
	for i, s := range v.Texts[:len(dst)] {
		switch {
		case v.IsNull(i):
			hash, known = nullHash, false
		case known && SameView(s, last):
		case len(s) <= ShortText:
			low, high := PackShort(s)
			hash, last, known = Mix(seed, low)^high, s, true
		default:
			hash, last, known = xxh3.HashStringSeed(s, seed), s, true
		}
		dst[i] = Mix(dst[i], hash)
	}
}

// ShortText is the most bytes that PackShort takes.
const ShortText = 15

// PackShort returns a short text as two little-endian words: its bytes, then zeros, and last its length.
func PackShort(s string) (low, high uint64) {
	b, n := ViewBytes(s), uint(len(s))
	switch {
	case n >= 8:
		low, high = binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[n-8:])>>8>>(8*(15-n)&63)
	case n >= 4:
		low = uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<(8*(n-4)&63)
	case n > 0:
		low = uint64(b[0]) | uint64(b[n/2])<<(8*(n/2)&63) | uint64(b[n-1])<<(8*(n-1)&63)
	}
	return low, high | uint64(n)<<56
}

// Mix folds x into h. With one round, keys in arithmetic progression would cluster in a linear probe.
func Mix(h, x uint64) uint64 {
	hi, lo := bits.Mul64(h^x, 0x9e3779b97f4a7c15)
	hi, lo = bits.Mul64(hi^lo, 0xd6e8feb86659fd93)
	return hi ^ lo
}
