//go:build !unix

package tail

import (
	"io/fs"
	"os"
)

// On Windows a file cannot be renamed or removed while we have it open, so its name will do.
type identity string

func identify(name string, _ fs.FileInfo) identity { return identity(name) }

func removed(*os.File) bool { return false }
