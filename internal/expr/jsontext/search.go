package jsontext

import (
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/value"
)

// Step follows one step of a path: an index into an array, or a key into an object.
func Step(from, step string) (string, bool) {
	if Kind(from) != Array {
		return Member(from, step)
	}
	if index, ok := value.ParseInt(step); ok {
		return Element(from, index)
	}
	return "", false
}

// QuotedMember is Member for a key that is still in quotes.
func QuotedMember(object, quoted string) (string, bool) {
	var room [64]byte
	return Member(object, column.View(AppendText(room[:0], quoted)))
}

// Has reports whether text is a key of an object, an element of an array, or the value itself.
func Has(in, text string) bool {
	switch Kind(in) {
	case Object:
		_, found := Member(in, text)
		return found
	case Array:
		return anyElement(in, func(element string) bool { return Kind(element) == String && Spells(element, text) })
	}
	return Kind(in) == String && Spells(strings.TrimSpace(in), text)
}

func anyElement(array string, test func(string) bool) bool {
	for c := Open(array, Array); c.Next(); {
		if test(c.Value) {
			return true
		}
	}
	return false
}

// Contains reports whether whole has every member or element of part, at every level and in any order.
// At the top only, an array also contains a bare scalar that is one of its elements.
func Contains(whole, part string) bool {
	if kind := Kind(part); kind != Array && kind != Object && Kind(whole) == Array {
		return hasElement(whole, part)
	}
	return contains(whole, part)
}

func hasElement(array, part string) bool {
	return anyElement(array, func(element string) bool { return contains(element, part) })
}

func contains(whole, part string) bool {
	kind := Kind(part)
	switch {
	case kind != Kind(whole):
		return false
	case kind != Object && kind != Array:
		return sameScalar(strings.TrimSpace(whole), strings.TrimSpace(part), kind)
	}
	for c := Open(part, kind); c.Next(); {
		if kind == Array {
			if !hasElement(whole, c.Value) {
				return false
			}
		} else if member, found := QuotedMember(whole, c.Key); !found || !contains(member, c.Value) {
			return false
		}
	}
	return true
}

func sameScalar(a, b, kind string) bool {
	switch {
	case a == b:
		return true
	case kind == String:
		var room [64]byte
		return Spells(a, column.View(AppendText(room[:0], b)))
	case kind != Number:
		return false
	}
	// Two integers are compared exactly, because identifiers are often too long for a DOUBLE.
	x, _ := value.ParseFloat(a)
	y, ok := value.ParseFloat(b)
	return ok && x == y && (x == 0 || strings.ContainsAny(a, ".eE") || strings.ContainsAny(b, ".eE"))
}
