//go:build !amd64 || purego

package cell

const hasVectors = false

func markVectors(_ string, at int, _ *[3]byte, _ *int32, _ int) (n, others, next int) {
	return 0, 0, at
}

// SkipPlain returns the offset of the first byte from at on that Unplain would mark. It checks no bounds: the caller
// must know that there is one, with PlainSlack bytes after it.
func SkipPlain(data string, at int) int {
	for ; ; at += 8 {
		if marks := Unplain(Word(data, at)); marks != 0 {
			return at + First(marks)
		}
	}
}
