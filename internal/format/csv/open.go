package csv

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
)

func open(bytes []byte, whole bool, options format.Options) (format.Dialect, error) {
	head := column.View(bytes)
	start, err := cell.Start(head)
	if err != nil {
		return nil, err
	}
	if s := options.Delimiter; s == '"' || s == '\r' || s == '\n' || s >= 0x80 {
		return nil, fmt.Errorf("%q cannot separate fields; choose an ASCII character that is no quote or line end", s)
	}
	if !whole {
		head = head[:max(start, cell.CutLines(bytes))]
	}
	separators, start := candidates(head, start, options.Delimiter)
	t := bestTable(head, start, separators)
	if !whole && !t.begun() {
		return nil, format.ErrShortHead
	}
	d := &dialect{layout: t.layout, preamble: len(head), names: options.Declared, locale: cell.LocaleOf(head, options)}
	if len(t.rows) == 0 {
		return d, nil
	}
	if hasHeader(t, options) {
		err = d.useHeader(t)
	} else {
		d.useNumbers(t, options.Declared)
	}
	if len(d.names) > format.MaxColumns {
		return nil, fmt.Errorf("the input has %d columns, but the most is %d", len(d.names), format.MaxColumns)
	}
	return d, err
}

// candidates returns the separators that the input may have, and where it goes on after Excel's "sep=;" line.
func candidates(head string, start int, given byte) (separators string, next int) {
	separators = ",\t;|"
	line, _, _ := strings.Cut(head[start:], "\n")
	if named, ok := strings.CutPrefix(strings.Trim(line, "\"\r"), "sep="); ok && len(named) == 1 && named[0] < 0x80 {
		separators, start = named, min(start+len(line)+1, len(head))
	}
	if given != 0 {
		separators = string(given)
	}
	return separators, start
}

func hasHeader(t *table, options format.Options) bool {
	if options.Header != nil {
		return *options.Header
	}
	declared := func(field string) bool { return format.IndexName(options.Declared, field) >= 0 }
	return !t.isData(0) || slices.ContainsFunc(t.rows[0].fields, declared)
}

func (d *dialect) useHeader(t *table) error {
	header, below := t.rows[0], t.rows[1:]
	if header.fault != "" {
		return fmt.Errorf("the header %s", header.fault)
	}
	names := header.fields
	if t.endsWithSeparator() {
		names, d.trailing = names[:len(names)-1], true
	} else {
		d.trailing = len(below) == 0 || below[0].trails(len(names))
	}
	d.names, d.preamble, d.standard = distinct(names), header.next, "the header has"
	if len(names) > 1 || len(below) > 0 && below[0].typed() > 0 {
		d.header = strings.Clone(trimLine(header.line))
	}
	return nil
}

// useNumbers names the columns by position.
func (d *dialect) useNumbers(t *table, declared []string) {
	width := len(t.rows[0].fields)
	if len(declared) < width && t.endsWithSeparator() {
		width, d.trailing = width-1, true
	}
	d.standard = "the first row has"
	if len(declared) > width {
		width, d.standard = len(declared), "the stream declares"
	}
	names := make([]string, width)
	copy(names, declared)
	d.names, d.preamble = distinct(names), t.rows[0].next-len(t.rows[0].line)
}

// distinct returns the names with a number for each that is empty or repeated. No name that is given changes owner.
func distinct(names []string) []string {
	owner := map[string]int{}
	for i, name := range slices.Backward(names) {
		owner[name] = i
	}
	result, repeats := make([]string, len(names)), map[string]int{}
	for i, base := range names {
		if base == "" {
			base = "column" + strconv.Itoa(i+1)
		}
		name := strings.Clone(base)
		for j, taken := owner[name]; taken && j != i; j, taken = owner[name] {
			repeats[base]++
			name = base + "_" + strconv.Itoa(repeats[base]+1)
		}
		result[i], owner[name] = name, i
	}
	return result
}
