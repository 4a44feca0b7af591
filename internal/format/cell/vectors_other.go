//go:build !amd64 || purego

package cell

const hasVectors = false

func markVectors(_ string, at int, _ *[3]byte, _ *int32, _ int) (n, others, next int, ascii bool) {
	return 0, 0, at, false
}

func intVectors(string, *places, []int64) int                     { return 0 }
func timeVectors(string, *places, *timeMould, int64, []int64) int { return 0 }
