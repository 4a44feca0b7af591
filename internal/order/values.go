package order

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
)

// A Key is one column of an ORDER BY.
type Key struct {
	Column     int
	Descending bool
	NullsFirst bool
}

// Compare orders rows i and j of cols by keys.
func Compare(cols []column.Vector, keys []Key, i, j int32) int {
	for _, k := range keys {
		v := &cols[k.Column]
		c := column.Compare(v, int(i), v, int(j))
		if c == 0 {
			continue
		}
		flip := k.Descending
		if v.IsNull(int(i)) || v.IsNull(int(j)) {
			flip = k.NullsFirst
		}
		if flip {
			return -c
		}
		return c
	}
	return 0
}

// A RowSorter sorts rows by their values, stably. It sorts on one word of the first key, then sorts each run of
// ties on the next word, so long common prefixes cost a pass each and not a comparison per pair.
type RowSorter struct {
	words  []int64
	sorter KeySorter
}

// Sort reorders rows by keys.
func (s *RowSorter) Sort(cols []column.Vector, keys []Key, rows []int32) {
	s.words = column.Sized(s.words, len(rows))
	s.refine(cols, keys, rows, s.words, -1)
}

// refine sorts rows, which agree on the words of keys[0] before the given one. Word -1 tells NULL from not NULL.
func (s *RowSorter) refine(cols []column.Vector, keys []Key, rows []int32, words []int64, word int) {
	// Rows that still tie after some words of a text are likely to be equal, which comparing finds out sooner.
	const few, deepestWord = 16, 64
	switch {
	case len(keys) == 0:
		return
	case len(rows) == 2:
		if Compare(cols, keys, rows[0], rows[1]) > 0 {
			rows[0], rows[1] = rows[1], rows[0]
		}
		return
	case len(rows) <= few && word > 1 || word > deepestWord:
		slices.SortStableFunc(rows, func(i, j int32) int { return Compare(cols, keys, i, j) })
		return
	}
	key := keys[0]
	v := &cols[key.Column]
	if word < 0 && !v.HasNulls() {
		word = 0
	}
	if word == 0 && v.Type.Storage() == column.Word && v.Type != column.Float && !key.Descending {
		column.Gather(words, v.Words, rows)
	} else {
		for i, row := range rows {
			words[i] = sortWord(v, int(row), key, word)
		}
	}
	s.sorter.Sort(words, rows)
	for from, to := 0, 0; from < len(rows); from = to {
		for to < len(rows) && words[to] == words[from] {
			to++
		}
		switch {
		case to-from == 1:
		case hasWordAfter(v, int(rows[from]), word):
			s.refine(cols, keys, rows[from:to], words[from:to], word+1)
		default:
			s.refine(cols, keys[1:], rows[from:to], words[from:to], -1)
		}
	}
}

// textWordBytes is how much of a text one word holds. Its last byte says how much text is left, up to 8.
const textWordBytes = 7

func sortWord(v *column.Vector, row int, key Key, word int) int64 {
	var w int64
	switch {
	case word < 0:
		return int64(column.Bit(v.Nulls[row] != key.NullsFirst))
	case v.Type.Kind == column.KindFloat:
		w = column.FloatRank(v.Floats()[row])
	case v.Type.Storage() == column.Word:
		w = v.Words[row]
	case v.Type.Storage() == column.Varying:
		var b [8]byte
		rest := v.Texts[row][word*textWordBytes:]
		copy(b[:], rest)
		b[textWordBytes] = byte(min(len(rest), 8))
		w = int64(binary.BigEndian.Uint64(b[:])) ^ math.MinInt64
	case word == 0:
		w = v.Wides[row].Hi
	default:
		w = int64(v.Wides[row].Lo) ^ math.MinInt64
	}
	if key.Descending {
		return ^w
	}
	return w
}

// Prefix returns a word such that of two rows the one with the lesser word sorts first by key. Equal words say nothing.
// For a number, date or time that ascends it is the value itself, or a DOUBLE's rank.
func Prefix(v *column.Vector, row int, key Key) int64 {
	switch {
	case v.IsNull(row) && key.NullsFirst:
		return math.MinInt64
	case v.IsNull(row):
		return math.MaxInt64
	case v.Type.Storage() != column.Wide:
		return sortWord(v, row, key, 0)
	}
	w, fits := v.Wides[row].Int64()
	if !fits {
		w = math.MaxInt64 ^ v.Wides[row].Hi>>63
	}
	return w ^ -int64(column.Bit(key.Descending))
}

func hasWordAfter(v *column.Vector, row, word int) bool {
	switch {
	case word < 0:
		return !v.Nulls[row]
	case v.Type.Storage() == column.Varying:
		return len(v.Texts[row]) > (word+1)*textWordBytes
	default:
		return v.Type.Storage() == column.Wide && word == 0
	}
}
