// Package suggest finds what a misspelt name was meant to be.
package suggest

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate most like name, if any is near enough to be a slip of the hand.
func Nearest(name string, candidates []string) (string, bool) {
	name = strings.ToLower(name)
	length := utf8.RuneCountInString(name)
	best, limit := "", min(length, max(2, length/3)+1)
	for _, c := range candidates {
		if d := levenshtein.ComputeDistance(name, strings.ToLower(c)); d < limit {
			best, limit = c, d
		}
	}
	return best, best != ""
}

// Hint returns advice for an unknown name: the nearest candidate or, failing that, the first few of them.
func Hint(name string, candidates []string) string {
	const listed = 20
	if near, ok := Nearest(name, candidates); ok {
		return fmt.Sprintf("did you mean %q?", near)
	}
	switch {
	case len(candidates) == 0:
		return ""
	case len(candidates) > listed:
		return fmt.Sprintf("the choices are %s and %d more", strings.Join(candidates[:listed], ", "), len(candidates)-listed)
	default:
		return "the choices are " + strings.Join(candidates, ", ")
	}
}
