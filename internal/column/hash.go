package column

import (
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
		v := &cols[c]
		if v.Type.Storage() == Word && v.Type.Kind != KindFloat && !v.HasNulls() {
			for i, x := range v.Words[:len(dst)] {
				dst[i] = mix(dst[i], uint64(x))
			}
			continue
		}
		for i, h := range dst {
			switch {
			case v.IsNull(i):
				dst[i] = mix(h, nullHash)
			case len(v.Texts) > 0:
				dst[i] = mix(h, xxh3.HashString(v.Texts[i]))
			case len(v.Wides) > 0:
				dst[i] = mix(mix(h, v.Wides[i].Lo), uint64(v.Wides[i].Hi))
			case v.Type.Kind == KindFloat:
				dst[i] = mix(h, uint64(FloatRank(v.Floats()[i])))
			default:
				dst[i] = mix(h, uint64(v.Words[i]))
			}
		}
	}
}

// mix folds x into h. With one round, keys in arithmetic progression would cluster in a linear probe.
func mix(h, x uint64) uint64 {
	hi, lo := bits.Mul64(h^x, 0x9e3779b97f4a7c15)
	hi, lo = bits.Mul64(hi^lo, 0xd6e8feb86659fd93)
	return hi ^ lo
}
