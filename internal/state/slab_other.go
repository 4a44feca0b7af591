//go:build !linux

package state

func newSlab(words int) []int64 { return make([]int64, words) }
