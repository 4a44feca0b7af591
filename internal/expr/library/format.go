package library

import (
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/chars"
	"github.com/weir-dsms/weir/internal/expr/kernel"
	"github.com/weir-dsms/weir/internal/value"
)

const badPlaceholder kernel.Fault = "$1 has a placeholder other than %s, %L, %I and %%; to_char and round format numbers"

// format fills in placeholders of the form %[position$][-][width]verb.
func format(dst []byte, args []*column.Vector, i int) ([]byte, kernel.Fault) {
	if args[0].IsNull(i) {
		return nil, kernel.Null
	}
	for template, next := args[0].Texts[i], 1; len(dst) <= kernel.MaxText; {
		text, spec, found := strings.Cut(template, "%")
		if dst = append(dst, text...); !found {
			break
		}
		if template, found = strings.CutPrefix(spec, "%"); found {
			dst = append(dst, '%')
			continue
		}
		if n, rest := leadingNumber(spec); strings.HasPrefix(rest, "$") {
			next, spec = n, rest[1:]
		}
		spec, flushLeft := strings.CutPrefix(spec, "-")
		width, spec := leadingNumber(spec)
		if spec == "" {
			return nil, badPlaceholder
		}
		if next < 1 || next >= len(args) {
			return nil, "$1 asks for a value that the call does not give"
		}
		start := len(dst)
		var fault kernel.Fault
		if dst, fault = appendFormatted(dst, spec[0], args[next], i); fault != kernel.OK {
			return nil, fault
		}
		dst, template, next = justify(dst, start, width, flushLeft), spec[1:], next+1
	}
	return dst, kernel.OK
}

// leadingNumber reads the digits at the start of s. It stops counting above kernel.MaxText.
func leadingNumber(s string) (n int, rest string) {
	for ; s != "" && s[0]-'0' < 10; s = s[1:] {
		n = min(10*n+int(s[0]-'0'), kernel.MaxText+1)
	}
	return n, s
}

// justify pads dst[start:] with blanks to a width.
func justify(dst []byte, start, width int, flushLeft bool) []byte {
	end := len(dst)
	for range int64(width) - chars.Count(column.View(dst[start:])) {
		dst = append(dst, ' ')
	}
	if blanks := len(dst) - end; !flushLeft {
		copy(dst[start+blanks:], dst[start:end])
		column.Fill(dst[start:start+blanks], ' ')
	}
	return dst
}

func appendFormatted(dst []byte, verb byte, v *column.Vector, i int) ([]byte, kernel.Fault) {
	switch {
	case verb != 's' && verb != 'L' && verb != 'I':
		return nil, badPlaceholder
	case v.IsNull(i) && verb == 'L':
		return append(dst, "NULL"...), kernel.OK
	case v.IsNull(i):
		return dst, unless(verb == 's', "NULL cannot be a name")
	}
	start := len(dst)
	dst = value.Append(dst, v, i)
	switch {
	case verb == 'L':
		dst = quote(dst, start, '\'')
	case verb == 'I' && !isPlainName(column.View(dst[start:])):
		dst = quote(dst, start, '"')
	}
	return dst, kernel.OK
}

func isPlainName(s string) bool {
	return s != "" && s[0] > '9' && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz_0123456789") == ""
}

// quote puts dst[start:] between marks, doubling the marks in it.
func quote(dst []byte, start int, mark byte) []byte {
	end := len(dst)
	dst = append(dst, mark)
	for _, c := range dst[start:end] {
		if dst = append(dst, c); c == mark {
			dst = append(dst, c)
		}
	}
	return slices.Delete(append(dst, mark), start, end)
}
