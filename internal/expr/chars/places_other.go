//go:build !amd64 || purego

package chars

// places has a bit for each c among the first 64 bytes of s.
func places(s string, c byte) uint64 { return placesByWord(s, c) }
