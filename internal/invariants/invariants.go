// Package invariants holds the costly self-checks that the build tag of the same name turns on.
package invariants

import "fmt"

// Check panics unless ok. Guard calls with Enabled, so that other builds do not compute the arguments.
func Check(ok bool, format string, args ...any) {
	if !ok {
		panic("broken invariant: " + fmt.Sprintf(format, args...))
	}
}

// Scribble overwrites a buffer whose contents have expired, so that a view that outlived it shows.
func Scribble(b []byte) {
	if Enabled {
		for i := range b {
			b[i] = '~'
		}
	}
}
