package typed

import (
	"errors"
	"io"

	"github.com/weir-dsms/weir/internal/column"
)

// ReadBytes appends n bytes, where n is a length that the input states. Beyond a few megabytes it takes memory only as
// they come, since a damaged length may be anything.
func ReadBytes(r io.Reader, dst []byte, n, most int64) (_ []byte, err error) {
	const onTrust = 16 << 20
	if n < 0 || n > most {
		return dst, Malformed("length, or one beyond the limit of %d MiB", most>>20)
	}
	for end := len(dst) + int(n); len(dst) < end && err == nil; {
		had := len(dst)
		dst = column.Sized(dst, min(end, max(4*had, had+onTrust)))
		_, err = io.ReadFull(r, dst[had:])
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return dst, err
}
