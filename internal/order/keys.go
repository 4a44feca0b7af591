// Package order sorts and merges rows, by time or by value. It moves row numbers, and each column only once.
package order

import (
	"math/bits"
	"math/rand/v2"

	"github.com/weir-dsms/weir/internal/column"
)

const (
	// insertionLimit is the most keys for which clearing a radix table costs more than inserting them.
	insertionLimit = 48
	radixBits      = 11
)

// A KeySorter sorts row numbers by an integer key. It is stable, and keeps its scratch space between calls.
type KeySorter struct {
	keys [2][]uint64
	rows []int32
}

// Sort reorders rows, and with them keys, so that keys never decrease. keys[i] is the key of rows[i].
func (s *KeySorter) Sort(keys []int64, rows []int32) {
	if len(keys) <= insertionLimit {
		insertionSort(keys, rows)
		return
	}
	least, most := keys[0], keys[0]
	for _, k := range keys {
		least, most = min(least, k), max(most, k)
	}
	src, dst := column.Sized(s.keys[0], len(keys)), column.Sized(s.keys[1], len(keys))
	s.keys, s.rows = [2][]uint64{src, dst}, column.Sized(s.rows, len(keys))
	var varying uint64
	for i, k := range keys {
		src[i] = uint64(k - least)
		varying |= src[i]
	}
	width := min(radixBits, bits.Len(uint(len(keys))))
	from, to := rows, s.rows
	for shift := bits.TrailingZeros64(varying); shift < 64 && varying>>shift != 0; shift += width {
		radixPass(dst, src, to, from, shift, width)
		src, dst, from, to = dst, src, to, from
	}
	copy(rows, from)
	for i, k := range src {
		keys[i] = int64(k) + least
	}
}

func radixPass(dst, src []uint64, to, from []int32, shift, width int) {
	const tableMask = 1<<radixBits - 1
	var next [1 << radixBits]int32
	mask := uint64(1<<width-1) & tableMask
	shift &= 63
	for _, k := range src {
		next[k>>shift&mask]++
	}
	var total int32
	for digit, n := range next[:mask+1] {
		next[digit], total = total, total+n
	}
	for i, k := range src {
		at := &next[k>>shift&mask]
		dst[*at], to[*at] = k, from[i]
		*at++
	}
}

func insertionSort(keys []int64, rows []int32) {
	for i := 1; i < len(keys); i++ {
		key, row, j := keys[i], rows[i], i
		for ; j > 0 && keys[j-1] > key; j-- {
			keys[j], rows[j] = keys[j-1], rows[j-1]
		}
		keys[j], rows[j] = key, row
	}
}

// Identity returns rows holding 0 to n-1.
func Identity(rows []int32, n int) []int32 {
	rows = column.Sized(rows, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// Select returns the key that would have n before it if keys were sorted. It reorders them.
func Select(keys []int64, n int) int64 {
	for len(keys) > 1 {
		// Which pivot is drawn changes only the time taken, and no order of the keys makes that long.
		pivot, below, atMost := keys[rand.IntN(len(keys))], 0, 0
		for i, k := range keys {
			keys[i], keys[atMost] = keys[atMost], k
			atMost += column.Bit(k <= pivot)
		}
		if n >= atMost {
			keys, n = keys[atMost:], n-atMost
			continue
		}
		for i, k := range keys[:atMost] {
			keys[i], keys[below] = keys[below], k
			below += column.Bit(k < pivot)
		}
		if n >= below {
			return pivot
		}
		keys = keys[:below]
	}
	return keys[0]
}
