//go:build unix

package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// inBackground reports whether a shell has given the terminal to another job.
func inBackground(terminal *os.File) bool {
	owner, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	own, ownErr := unix.Getpgid(0)
	return err == nil && ownErr == nil && owner != own
}
