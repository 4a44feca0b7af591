//go:build !purego

package cell

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

// markVectors is Marker.markWords for whole strides. It returns the number of marks, the number of others, and where it stopped.
//
//go:noescape
func markVectors(data string, at int, bytes *[3]byte, marks *int32, want int) (n, others, next int)
