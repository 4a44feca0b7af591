package syntax

import (
	"strings"
	"unicode/utf8"
)

type source struct {
	name, text string
}

// A Pos is a span of SQL text. The zero Pos is nowhere: it has no text, and an error at it shows no place.
type Pos struct {
	src        *source
	start, end int // byte offsets, half-open
}

// Span returns p, which makes every struct that embeds a Pos a [Node].
func (p Pos) Span() Pos { return p }

// Text returns the SQL that p covers.
func (p Pos) Text() string {
	if p.src == nil {
		return ""
	}
	return p.src.text[p.start:p.end]
}

// Offsets returns the half-open range of bytes that p covers.
func (p Pos) Offsets() (start, end int) { return p.start, p.end }

// LineColumn returns where p starts. Both count from 1, the column in characters; the zero Pos gives 0, 0.
func (p Pos) LineColumn() (line, column int) {
	if p.src == nil {
		return 0, 0
	}
	before := p.src.text[:p.start]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[p.lineStart():]) + 1
}

func (p Pos) lineStart() int {
	return strings.LastIndexByte(p.src.text[:p.start], '\n') + 1
}

// through returns the span from the start of p to the end of last.
func (p Pos) through(last Pos) Pos {
	p.end = max(p.end, last.end)
	return p
}
