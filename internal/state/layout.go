package state

import (
	"cmp"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
)

// A Layout places a row of columns within records, and moves rows between vectors and records.
//
//	tag (32 bits) | a bit for each NULL, padded to a word | a word for each value, two for a DECIMAL or a text
//
// The tag is for the record's owner: a table keeps a hash there, and a list a link.
type Layout struct {
	heap   *Heap
	start  Addr
	words  int
	fields []field
}

type field struct {
	column.Type
	value    Addr // offsets within a record
	nullWord Addr
	nullBit  uint8
}

// NewLayout lays out a row that begins start words into a record.
func NewLayout(h *Heap, types []column.Type, start int) *Layout {
	const tagBits = 32
	l := &Layout{heap: h, start: Addr(start), words: (tagBits + len(types) + 63) / 64}
	for i, t := range types {
		bit := tagBits + i
		l.fields = append(l.fields, field{Type: t, value: Addr(start + l.words), nullWord: Addr(start + bit/64), nullBit: uint8(bit % 64)})
		l.words += 1 + column.Bit(t.Storage() != column.Word)
	}
	return l
}

// Words returns the size of the row.
func (l *Layout) Words() int { return l.words }

// Tag returns the record's spare 32 bits.
func (l *Layout) Tag(record Addr) *uint32 { return At[uint32](l.heap, record+l.start) }

func (f *field) isNull(h *Heap, record Addr) bool {
	return *h.Word(record + f.nullWord)>>(f.nullBit&63)&1 != 0
}

func (f *field) setNull(h *Heap, record Addr, null bool) {
	w := h.Word(record + f.nullWord)
	h.HasNulls = h.HasNulls || null
	*w = *w&^(1<<(f.nullBit&63)) | int64(column.Bit(null))<<(f.nullBit&63)
}

// Store copies a row of cols into a zeroed record.
func (l *Layout) Store(record Addr, cols []column.Vector, row int) {
	for c := range l.fields {
		l.fields[c].store(l.heap, record, &cols[c], row)
	}
}

func (f *field) store(h *Heap, record Addr, v *column.Vector, row int) {
	switch {
	case v.IsNull(row):
		f.setNull(h, record, true)
	case f.Storage() == column.Word:
		*h.Word(record + f.value) = v.Words[row]
	case f.Storage() == column.Wide:
		*At[column.Int128](h, record+f.value) = v.Wides[row]
	default:
		At[textCell](h, record+f.value).set(h, v.Texts[row])
	}
}

// Replace is like Store for a record that may hold a row already.
func (l *Layout) Replace(record Addr, cols []column.Vector, row int) {
	l.Release(record)
	for c := range l.fields {
		l.fields[c].setNull(l.heap, record, false)
	}
	l.Store(record, cols, row)
}

// StoreAll is Store of rows[i] into records[i], a column at a time.
func (l *Layout) StoreAll(records []Addr, cols []column.Vector, rows []int32) {
	h := l.heap
	if rows = rows[:len(records)]; len(rows) == 0 {
		return
	}
	for c := range l.fields {
		switch f, v := &l.fields[c], &cols[c]; {
		case f.Storage() == column.Word && !v.HasNulls():
			pages, value, words := h.pages, f.value, v.Words
			for i, r := range records {
				*pages.Word(r + value) = words[rows[i]]
			}
		case f.Storage() == column.Varying && !v.HasNulls():
			v.Warm(rows)
			for i, r := range records {
				At[textCell](h, r+f.value).set(h, v.Texts[rows[i]])
			}
		default:
			for i, r := range records {
				f.store(h, r, v, int(rows[i]))
			}
		}
	}
}

// StoreNulls makes every value of a zeroed record NULL.
func (l *Layout) StoreNulls(record Addr) {
	for c := range l.fields {
		l.fields[c].setNull(l.heap, record, true)
	}
}

// Load appends the rows of records to cols. Texts are views that last until their record is released.
func (l *Layout) Load(records []Addr, cols []column.Vector) {
	var nulls int64
	for c := range l.fields {
		if f := &l.fields[c]; c == 0 || f.nullBit == 0 {
			nulls = l.anyNulls(records, f.nullWord)
		}
		l.fields[c].load(l.heap, records, &cols[c], nulls)
	}
}

// LoadColumn is like Load for one column.
func (l *Layout) LoadColumn(c int, records []Addr, v *column.Vector) {
	l.fields[c].load(l.heap, records, v, l.anyNulls(records, l.fields[c].nullWord))
}

// load takes the union of the records' words of NULL bits.
func (f *field) load(h *Heap, records []Addr, v *column.Vector, nulls int64) {
	at, value := v.Len(), f.value
	v.Resize(at + len(records))
	switch f.Storage() {
	case column.Word:
		words, pages := v.Words[at:][:len(records)], h.pages
		for i, r := range records {
			words[i] = *pages.Word(r + value)
		}
	case column.Wide:
		for i, r := range records {
			v.Wides[at+i] = *At[column.Int128](h, r+value)
		}
	case column.Varying:
		texts, pages := v.Texts[at:][:len(records)], h.pages
		for i, r := range records {
			texts[i] = In[textCell](pages, r+value).text(h)
		}
	}
	if nulls>>f.nullBit&1 != 0 {
		mask := v.NullMask()[at:]
		for i, r := range records {
			mask[i] = f.isNull(h, r)
		}
	}
}

// IsNull reports whether a record's value in column c is NULL.
func (l *Layout) IsNull(c int, record Addr) bool { return l.fields[c].isNull(l.heap, record) }

// Compare orders two records by column c, in which neither is NULL.
func (l *Layout) Compare(c int, a, b Addr) int {
	h, f := l.heap, &l.fields[c]
	switch a, b = a+f.value, b+f.value; {
	case f.Storage() == column.Varying:
		return strings.Compare(At[textCell](h, a).text(h), At[textCell](h, b).text(h))
	case f.Storage() == column.Wide:
		return At[column.Int128](h, a).Compare(*At[column.Int128](h, b))
	case f.Kind == column.KindFloat:
		return cmp.Compare(column.FloatRank(*At[float64](h, a)), column.FloatRank(*At[float64](h, b)))
	}
	return cmp.Compare(*h.Word(a), *h.Word(b))
}

func (l *Layout) anyNulls(records []Addr, word Addr) (bits int64) {
	for _, r := range records[:len(records)*column.Bit(l.heap.HasNulls)] {
		bits |= *l.heap.Word(r + word)
	}
	return bits
}

// Release frees the texts of a record's row.
func (l *Layout) Release(record Addr) {
	for c := range l.fields {
		if f := &l.fields[c]; f.Storage() == column.Varying {
			At[textCell](l.heap, record+f.value).release(l.heap)
		}
	}
}

// equal reports whether a record holds a row of cols.
func (l *Layout) equal(record Addr, cols []column.Vector, row int) bool {
	for c := range l.fields {
		if !l.fields[c].equal(l.heap, record, &cols[c], row) {
			return false
		}
	}
	return true
}

func (f *field) equal(h *Heap, record Addr, v *column.Vector, row int) bool {
	if null := f.isNull(h, record); null || v.IsNull(row) {
		return null == v.IsNull(row)
	}
	switch {
	case f.Storage() == column.Varying:
		return At[textCell](h, record+f.value).text(h) == v.Texts[row]
	case f.Storage() == column.Wide:
		return *At[column.Int128](h, record+f.value) == v.Wides[row]
	case f.Kind == column.KindFloat:
		return column.FloatRank(*At[float64](h, record+f.value)) == column.FloatRank(v.Floats()[row])
	default:
		return *h.Word(record + f.value) == v.Words[row]
	}
}

// dropUnequal sets records[i] to nil unless it holds row i of cols, and reports whether any that was not nil now is.
func (l *Layout) dropUnequal(records []Addr, cols []column.Vector) (dropped bool) {
	h := l.heap
	for c := range l.fields {
		f, v := &l.fields[c], &cols[c]
		if !v.HasNulls() && l.anyNulls(records, f.nullWord)>>f.nullBit&1 == 0 && f.allEqual(h, records, v) {
			continue
		}
		for i, r := range records {
			if r != 0 && !f.equal(h, r, v, i) {
				records[i], dropped = 0, true
			}
		}
	}
	return dropped
}

// allEqual reports whether each record that is not nil surely holds its row of v. Neither has NULLs.
func (f *field) allEqual(h *Heap, records []Addr, v *column.Vector) bool {
	pages, value := h.pages, f.value
	switch f.Storage() {
	case column.Word:
		// No branch depends on a record, so their cache misses overlap. A nil reads a word at the start of the heap.
		var differences int64
		for i, x := range v.Words[:len(records)] {
			r := records[i]
			differences |= (*pages.Word(r + value) ^ x) & (-int64(r) >> 63)
		}
		return differences == 0
	case column.Varying:
		h.Touch(records, value)
		last, low, high := "", uint64(0), uint64(0)
		for i, s := range v.Texts[:len(records)] {
			cell := In[textCell](pages, records[i]+value)
			if len(s) <= column.ShortText && !column.SameView(s, last) {
				low, high = column.PackShort(s)
				last = s
			}
			if records[i] != 0 && (len(s) <= column.ShortText && !cell.holdsShort(low, high) || len(s) > column.ShortText && cell.text(h) != s) {
				return false
			}
		}
		return true
	}
	return false
}

// Exchange stores row i of v in column c of records[i]. It makes row 2i of pairs what the record held before, and row
// 2i+1 what it holds now, and sets changed[i] where the two differ. A record may appear many times.
func (l *Layout) Exchange(c int, records []Addr, v, pairs *column.Vector, changed []bool) {
	h, f, n := l.heap, &l.fields[c], len(records)
	pairs.Reset(2 * n)
	changed = changed[:n]
	if f.Storage() == column.Word && !v.HasNulls() && l.anyNulls(records, f.nullWord)>>f.nullBit&1 == 0 {
		pages, both, value := h.pages, column.Recast[[2]int64](pairs.Words)[:n], f.value
		for i, now := range v.Words[:n] {
			cell := pages.Word(records[i] + value)
			before := *cell
			both[i], *cell = [2]int64{before, now}, now
			if !changed[i] && before != now {
				changed[i] = f.Kind != column.KindFloat || column.FloatRank(pairs.Floats()[2*i]) != column.FloatRank(pairs.Floats()[2*i+1])
			}
		}
		return
	}
	nulls := pairs.NullMask()
	for i, r := range records {
		same, null := f.equal(h, r, v, i), v.IsNull(i)
		changed[i], nulls[2*i], nulls[2*i+1] = changed[i] || !same, f.isNull(h, r), null
		f.setNull(h, r, null)
		switch f.Storage() {
		case column.Word:
			cell := h.Word(r + f.value)
			pairs.Words[2*i], pairs.Words[2*i+1], *cell = *cell, v.Words[i], v.Words[i]
		case column.Wide:
			cell := At[column.Int128](h, r+f.value)
			pairs.Wides[2*i], pairs.Wides[2*i+1], *cell = *cell, v.Wides[i], v.Wides[i]
		case column.Varying:
			if pairs.Texts[2*i], pairs.Texts[2*i+1] = v.Texts[i], v.Texts[i]; !same {
				cell := At[textCell](h, r+f.value)
				pairs.Texts[2*i] = pairs.Arena.Copy(cell.text(h))
				if cell.release(h); !null {
					cell.set(h, v.Texts[i])
				}
			}
		}
	}
}
