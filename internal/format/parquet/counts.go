package parquet

import (
	"encoding/binary"

	meta "github.com/parquet-go/parquet-go/format"
)

// A few bytes can claim billions of values, and the library makes room for all that are claimed. So the claims are
// first held against the page's header.

// padding is more values than any writer adds to fill its last run.
const padding = 1 << 16

// runsOf returns the runs at the start of data that hold n values of so many bits, or none if they hold far more.
// A run is a number, whose lowest bit says whether the rest counts copies of one value or groups of eight values.
func runsOf(data []byte, width, n int) []byte {
	at := 0
	for n > 0 && at < len(data) {
		header, size := binary.Uvarint(data[at:])
		count, bytes := header>>1, uint64(width+7)/8
		if size <= 0 || count > uint64(n+padding) {
			return nil
		}
		if header&1 == 1 {
			count, bytes = 8*count, count*uint64(width)
		}
		at, n = at+size+int(bytes), n-int(count)
	}
	return data[:min(at, len(data))]
}

// claimsTooMany reports whether data is in one of the encodings by deltas, and opens with a count beyond n.
// The size of a block and the number of its parts come before that.
func claimsTooMany(code meta.Encoding, data []byte, n int) bool {
	if code != meta.DeltaBinaryPacked && code != meta.DeltaLengthByteArray && code != meta.DeltaByteArray {
		return false
	}
	for range 3 {
		number, size := binary.Uvarint(data)
		if size <= 0 || number > uint64(n+padding) {
			return true
		}
		data = data[size:]
	}
	return false
}
