//go:build !amd64 || purego

package jsonl

import "github.com/weir-dsms/weir/internal/format/cell"

func run(data string, at int, l *link, cells []cell.Cell) (last *link, next int) {
	return runWords(data, at, l, cells)
}
