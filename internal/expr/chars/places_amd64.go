//go:build !purego

package chars

// places has a bit for each c among the first 64 bytes of s.
func places(s string, c byte) uint64 {
	if len(s) < 16 {
		return placesByWord(s, c)
	}
	return placesByVector(s, c)
}

// placesByVector needs sixteen bytes, and only SSE2, which every amd64 processor has.
//
//go:noescape
func placesByVector(s string, c byte) uint64
