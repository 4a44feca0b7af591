package cell

import (
	"bytes"
	"errors"
	"iter"
	"strings"
	"unicode/utf8"
)

// BOM is the byte order mark that may open a UTF-8 file.
const BOM = "\xef\xbb\xbf"

// NotUTF8 is the reason given for a value in another encoding.
const NotUTF8 = "is not valid UTF-8; convert the file to UTF-8, for example with iconv -f latin1 -t utf-8"

// The kinds of text that no format reads.
var (
	ErrUTF16           = errors.New("the input is UTF-16; convert it to UTF-8, for example with iconv -f utf-16 -t utf-8")
	ErrCarriageReturns = errors.New(`the lines end with a carriage return alone; convert them, for example with tr '\r' '\n'`)
)

// Start returns the length of the byte order mark that opens head, or an error if head is not lines of UTF-8.
func Start(head string) (int, error) {
	if strings.HasPrefix(head, "\xff\xfe") || strings.HasPrefix(head, "\xfe\xff") {
		return 0, ErrUTF16
	}
	if !strings.Contains(head, "\n") && strings.Contains(strings.TrimRight(head, "\r"), "\r") {
		return 0, ErrCarriageReturns
	}
	return len(head) - len(strings.TrimPrefix(head, BOM)), nil
}

// ValidUTF8 reports whether s is valid UTF-8.
func ValidUTF8(s string) bool { return utf8.ValidString(s) }

// Index returns the offset of the first b in data[from:to], or to if there is none.
func Index(data string, from, to int, b byte) int {
	if i := strings.IndexByte(data[from:to], b); i >= 0 {
		return from + i
	}
	return to
}

// Near is Index for a byte that is likely to be among the first few.
func Near(data string, from, to int, b byte) int {
	for stop := min(from+16, len(data)-7, to); from < stop; from += 8 {
		if marks := Equal(Word(data, from), Repeat(b)); marks != 0 {
			return min(from+First(marks), to)
		}
	}
	return Index(data, min(from, to), to, b)
}

// TrimCR returns the end of the line data[from:to] without its carriage return.
func TrimCR(data string, from, to int) int {
	if to > from && data[to-1] == '\r' {
		return to - 1
	}
	return to
}

// Blank reports whether s holds only blanks and line ends.
func Blank(s string) bool { return strings.TrimLeft(s, " \t\r\n") == "" }

// CutLines is Dialect.Cut for a format whose rows are lines.
func CutLines(data []byte) int { return bytes.LastIndexByte(data, '\n') + 1 }

// Lines yields the lines of data that are not blank, without the blanks round them.
func Lines(data string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(strings.TrimPrefix(data, BOM)) {
			if line = strings.Trim(line, " \t\r\n"); line != "" && !yield(line) {
				return
			}
		}
	}
}

// Score is Input.Recognize for a format whose rows are lines. One line that fits in every few makes it high,
// since logs often open with a banner or a stack trace.
func Score(head string, fits func(line string) bool) int {
	const sample, junkPerRow = 100, 20
	lines, good := 0, 0
	for line := range Lines(head) {
		if fits(line) {
			good++
		}
		if lines++; lines == sample {
			break
		}
	}
	if good == 0 || lines-good > good*junkPerRow {
		return 0
	}
	return 50 + 50*good/lines
}
