package typed

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/value"
)

// An Outlet is what a library writes to on behalf of a format.Encoder. It never fails.
type Outlet struct{ written []byte }

func (o *Outlet) Write(p []byte) (int, error) {
	o.written = append(o.written, p...)
	return len(p), nil
}

// Drain moves what has been written to the end of dst.
func (o *Outlet) Drain(dst []byte) []byte {
	dst, o.written = append(dst, o.written...), o.written[:0]
	return dst
}

// Must takes the result of writing valid values to an Outlet, which only a bug can make an error.
func Must(err error) {
	if err != nil {
		panic(err)
	}
}

// TextOf returns the bytes of a TEXT, BYTEA or JSON, and the text form of any other value.
func TextOf(v *column.Vector, i int, arena *column.Arena) string {
	if v.Type.Storage() == column.Varying && v.Type != column.Inet {
		return v.Texts[i]
	}
	return arena.Keep(value.Append(arena.Room(0), v, i))
}
