//go:build !amd64 || purego

package cell

const hasVectors = false

func markVectors(_ string, at int, _ *[3]byte, _ *int32, _ int) (n, others, next int) {
	return 0, 0, at
}
