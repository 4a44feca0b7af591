//go:build !purego

package jsonl

import "github.com/weir-dsms/weir/internal/format/cell"

// run is runWords with vectors, and so with far fewer instructions. It needs only SSE2, which every amd64 processor has.
//
//go:noescape
func run(data string, at int, l *link, cells []cell.Cell) (last *link, next int)
