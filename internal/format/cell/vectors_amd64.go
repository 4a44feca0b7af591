//go:build !purego

package cell

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

// markVectors is Marker.markWords for whole strides. It returns the number of marks, the number of others, where it
// stopped, and whether all that it passed is ASCII.
//
//go:noescape
func markVectors(data string, at int, bytes *[3]byte, marks *int32, want int) (n, others, next int, ascii bool)

// intVectors sets rows, four at a time, for as long as they are plain numbers of up to sixteen digits. It returns how many.
//
//go:noescape
func intVectors(data string, p *places, out []int64) int

// timeVectors is timeMould.fill for places.
//
//go:noescape
func timeVectors(data string, p *places, m *timeMould, start int64, out []int64) int
