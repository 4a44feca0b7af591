package csv

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/value"
)

// sampleRows is how many rows the guesses about an input's layout rest on.
const sampleRows = 64

// A table is the first rows of an input as one separator splits them, less blank rows and the titles above them.
type table struct {
	layout
	rows []sample
}

// A sample is one row of a table.
type sample struct {
	line       string
	next       int // the offset of the row after it
	fields     []string
	types      []column.Type // Null where the value is missing
	fault      string
	afterBlank bool
}

// bestTable splits the head by the separator that explains it best. Of equals it takes the first.
func bestTable(head string, start int, separators string) *table {
	var tables []*table
	for _, separator := range []byte(separators) {
		t := readTable(head, start, layout{separator: separator})
		if len(t.rows) > 0 && t.rows[0].spaced(separator) {
			t = readTable(head, start, layout{separator: separator, padded: true})
		}
		tables = append(tables, t)
	}
	return slices.MaxFunc(tables, func(a, b *table) int { return slices.Compare(a.merit(), b.merit()) })
}

func readTable(head string, start int, l layout) *table {
	t := &table{layout: l, rows: l.readSamples(head, start)}
	t.rows = t.rows[t.titles():]
	return t
}

func (l layout) readSamples(head string, at int) (rows []sample) {
	var cells []cell.Cell
	var parser value.Parser
	r, afterBlank := reader{decimalComma: l.decimalComma()}, false
	for at < len(head) && len(rows) < sampleRows {
		n, next, fault := l.split(head, at, nil)
		cells = column.Sized(cells, n)
		clear(cells)
		l.split(head, at, cells)
		row := sample{line: head[at:next], next: next, fault: fault, afterBlank: afterBlank}
		for _, c := range cells {
			text := c.In(head)
			if c.Form == cell.Escaped {
				text = string(appendUnquoted(nil, text))
			}
			shape := r.shape(text, &parser)
			if shape.Vacant {
				shape.Type = column.Null
			}
			row.fields = append(row.fields, strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD"))
			row.types = append(row.types, shape.Type)
		}
		if afterBlank = cell.Blank(strings.ReplaceAll(row.line, string(l.separator), "")); !afterBlank {
			rows = append(rows, row)
		}
		at = next
	}
	return rows
}

// merit ranks a table: by whether it has columns at all, how many rows agree with the first, how many fields
// are more than text, and last by width.
func (t *table) merit() []int {
	if len(t.rows) == 0 || len(t.rows[0].fields) == 1 {
		return nil
	}
	width, agreement, typed := len(t.rows[0].fields), 0, 0
	for _, row := range t.rows {
		agreement += 2*column.Bit(row.fits(width)) - 1
		typed += row.typed()
	}
	return []int{agreement, typed, width}
}

// begun reports whether the table has a whole row that is not a comment.
func (t *table) begun() bool {
	return len(t.rows) > 0 && t.rows[0].fault != unclosedQuote &&
		slices.ContainsFunc(t.rows, func(row sample) bool { return !row.comment() })
}

// titles returns the number of rows above the table proper. Passing over a header or data would lose it silently,
// so in doubt there are none.
func (t *table) titles() int {
	comments := slices.IndexFunc(t.rows, func(row sample) bool { return !row.comment() })
	if comments < 0 {
		return 0
	}
	width := commonWidth(t.rows[comments:])
	first := comments + slices.IndexFunc(t.rows[comments:], func(row sample) bool {
		return len(row.fields) == width && !row.lone()
	})
	if first >= comments && t.groupsColumns(first) {
		return first + 1
	}
	if first > comments && t.headsTable(first, comments) {
		return first
	}
	// A comment that fits the data right below it is their header: "# time,value".
	if comments > 0 && t.isData(comments) && t.rows[comments-1].fits(len(t.rows[comments].fields)) && width > 1 {
		return comments - 1
	}
	return comments
}

// headsTable reports whether row i is a header, and the rows from top down to it are titles.
func (t *table) headsTable(i, top int) bool {
	header, below := t.rows[i], t.rows[i+1:]
	fitting := 0
	for _, row := range below {
		fitting += column.Bit(row.fits(len(header.fields)))
	}
	switch {
	case t.isData(i) || 2*fitting < len(below) || header.trails(len(t.rows[top].fields)) && !t.rows[top].lone():
		return false
	case header.afterBlank || t.overValues(i):
		return true
	default:
		return len(below) > 0 && !slices.ContainsFunc(t.rows[top:i], func(row sample) bool { return !row.lone() })
	}
}

// groupsColumns reports whether row i only names groups of columns, each in a merged cell above the real header.
func (t *table) groupsColumns(i int) bool {
	if i+1 == len(t.rows) {
		return false
	}
	groups, header := t.rows[i], t.rows[i+1]
	named := len(slices.DeleteFunc(slices.Clone(groups.fields), func(field string) bool { return field == "" }))
	return groups.typed() == 0 && named+2 <= len(groups.fields) && len(header.fields) == len(groups.fields) &&
		!slices.ContainsFunc(header.types, func(t column.Type) bool { return t != column.Text }) && t.overValues(i+1)
}

// commonWidth returns the most frequent number of fields above one, the earliest of equals; or 1 if there is none.
func commonWidth(rows []sample) int {
	votes := map[int]int{}
	for _, row := range rows {
		votes[len(row.fields)] += column.Bit(len(row.fields) > 1)
	}
	return len(slices.MaxFunc(rows, func(a, b sample) int {
		return cmp.Compare(votes[len(a.fields)], votes[len(b.fields)])
	}).fields)
}

// overValues reports whether row i has text in a column where the rows below it have only numbers or the like.
func (t *table) overValues(i int) bool {
	for j, typ := range t.rows[i].types {
		if typ != column.Text {
			continue
		}
		values, texts := 0, 0
		for _, row := range t.rows[i+1:] {
			if j < len(row.types) {
				values += column.Bit(isValue(row.types[j]))
				texts += column.Bit(row.types[j] == column.Text)
			}
		}
		if values > 0 && texts == 0 {
			return true
		}
	}
	return false
}

// isData reports whether row i plainly holds values, as the rows below it do.
func (t *table) isData(i int) bool {
	row := t.rows[i]
	if row.typed() == 0 || row.countsYears() || t.overValues(i) {
		return false
	}
	return i+1 == len(t.rows) || slices.ContainsFunc(t.rows[i+1:], func(below sample) bool {
		for j := range min(len(row.types), len(below.types)) {
			if isValue(row.types[j]) && isValue(below.types[j]) {
				return true
			}
		}
		return false
	})
}

// endsWithSeparator reports whether the first row's last field is empty and no row below has anything there.
func (t *table) endsWithSeparator() bool {
	width := len(t.rows[0].fields)
	return width > 1 && !slices.ContainsFunc(t.rows, func(row sample) bool {
		return len(row.fields) == width && !row.trails(width-1)
	})
}

func isValue(t column.Type) bool { return t != column.Null && t != column.Text }

// typed returns the number of fields that are numbers, times or booleans.
func (s sample) typed() (n int) {
	for _, t := range s.types {
		n += column.Bit(isValue(t))
	}
	return n
}

func (s sample) fits(width int) bool {
	return s.fault == "" && (len(s.fields) == width || s.trails(width))
}

// trails reports whether the row is so many fields and then a separator.
func (s sample) trails(width int) bool { return len(s.fields) == width+1 && s.fields[width] == "" }

// spaced reports whether a space follows each of the row's separators, as when a person has typed them.
func (s sample) spaced(separator byte) bool {
	return separator != ' ' && len(s.fields) > 1 && strings.Count(s.line, string(separator)+" ") == strings.Count(s.line, string(separator))
}

// lone reports whether only the first field is filled, as in a title that a spreadsheet padded with separators.
func (s sample) lone() bool { return strings.Join(s.fields[1:], "") == "" }

// comment reports whether the row starts with a hash that is not a column's name, as it is in "#,name" and "#id,name".
func (s sample) comment() bool {
	return s.line[0] == '#' && (len(s.fields) == 1 && !s.named() || strings.HasPrefix(s.line, "# ") || strings.HasPrefix(s.line, "##"))
}

// named reports whether the row is one word, such as #ff0000 or #tag.
func (s sample) named() bool { return len(s.fields[0]) > 1 && !strings.ContainsAny(s.fields[0], " :=") }

// countsYears reports whether the row's values are all successive years, as in "country,2019,2020".
func (s sample) countsYears() bool {
	years, last := 0, 0
	for i, field := range s.fields {
		if !isValue(s.types[i]) {
			continue
		}
		year, _ := strconv.Atoi(field)
		if year < 1900 || year > 2100 || years > 0 && year != last+1 {
			return false
		}
		years, last = years+1, year
	}
	return years > 1
}
