//go:build unix

package tail

import (
	"io/fs"
	"os"
	"syscall"
)

// An identity tells a file from the others that exist at the same time.
type identity struct{ device, inode uint64 }

func identify(_ string, info fs.FileInfo) identity {
	s := info.Sys().(*syscall.Stat_t)
	return identity{uint64(s.Dev), s.Ino} //nolint:unconvert // Dev is narrower on some systems
}

// removed reports whether an open file has no name left.
func removed(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Sys().(*syscall.Stat_t).Nlink == 0
}
