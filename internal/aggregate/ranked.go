package aggregate

import (
	"fmt"
	"math"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/state"
	"github.com/weir-dsms/weir/internal/value"
)

// rankedValues keeps each group's values in order, for the functions that need them all.
type rankedValues struct {
	keyCodec
	offset state.Addr
	answer answer
	values column.Vector // two decoded keys
	text   []byte
}

// An answer sets row i of out from a tree that is not empty.
type answer func(a *rankedValues, t *state.Tree, out *column.Vector, i int) error

func ranked(f answer) func(base) accumulator {
	return func(b base) accumulator { return newRankedValues(b, f) }
}

func newRankedValues(b base, f answer) *rankedValues {
	b.reserve(state.WordsOf[state.Tree]())
	return &rankedValues{keyCodec: newKeyCodec(b), offset: b.offset, answer: f, values: column.Vector{Type: b.types[0]}}
}

func (a *rankedValues) tree(record state.Addr) *state.Tree {
	return state.At[state.Tree](a.Heap, record+a.offset)
}

func (a *rankedValues) update(c *changes) {
	a.encode(c)
	for i, r := range c.records {
		if c.diff[i] != 0 {
			a.Add(a.tree(r), a.key(i), c.diff[i])
		}
		if c.wants(i) {
			c.check(a.result(r, c.out, i))
		}
	}
}

func (a *rankedValues) result(record state.Addr, out *column.Vector, i int) error {
	t := a.tree(record)
	if t.Size == 0 {
		out.SetNull(i)
		return nil
	}
	a.values.Reset(2)
	return a.answer(a, t, out, i)
}

// nth is the key with the given rank, from the end that the call counts from.
func (a *rankedValues) nth(t *state.Tree, rank int64) state.Key {
	if a.call.fromTop {
		rank = t.Size - 1 - rank
	}
	key, _ := a.Nth(t, rank)
	return key
}

// float returns row i of a.values, a word, as a DOUBLE.
func (a *rankedValues) float(i int) float64 {
	if a.values.Type == column.Float {
		return a.values.Floats()[i]
	}
	return float64(a.values.Words[i])
}

func discrete(a *rankedValues, t *state.Tree, out *column.Vector, i int) error {
	a.decode(a.nth(t, max(1, int64(math.Ceil(a.call.fraction*float64(t.Size))))-1), out, i)
	return nil
}

func interpolated(a *rankedValues, t *state.Tree, out *column.Vector, i int) error {
	rank, beyond := math.Modf(a.call.fraction * float64(t.Size-1))
	a.decode(a.nth(t, int64(rank)), &a.values, 0)
	step := 0.0
	if beyond > 0 {
		a.decode(a.nth(t, int64(rank)+1), &a.values, 1)
		if a.values.Words[0] != a.values.Words[1] {
			step = beyond * (a.float(1) - a.float(0))
		}
	}
	if out.Type == column.Float {
		out.Floats()[i] = a.float(0) + step
	} else {
		out.Words[i] = a.values.Words[0] + int64(math.RoundToEven(step))
	}
	return nil
}

func mostFrequent(a *rankedValues, t *state.Tree, out *column.Vector, i int) error {
	var winner state.Key
	for rank, most := int64(0), int64(0); rank < t.Size; {
		key, copies := a.Nth(t, rank)
		if rank += copies; copies > most || copies == most && a.call.fromTop {
			winner, most = key, copies
		}
	}
	a.decode(winner, out, i)
	return nil
}

func joined(a *rankedValues, t *state.Tree, out *column.Vector, i int) error {
	err := a.list(t, "", a.call.separator, "", value.Append)
	out.Texts[i] = out.Arena.Keep(a.text)
	return err
}

func jsonArray(a *rankedValues, t *state.Tree, out *column.Vector, i int) error {
	err := a.list(t, "[", ",", "]", value.AppendJSON)
	out.Texts[i] = out.Arena.Keep(a.text)
	return err
}

// list writes all the values to a.text.
func (a *rankedValues) list(t *state.Tree, opening, separator, closing string, write func([]byte, *column.Vector, int) []byte) error {
	a.text = append(a.text[:0], opening...)
	for rank := int64(0); rank < t.Size; {
		key, copies := a.Nth(t, rank)
		a.values.Reset(1)
		a.decode(key, &a.values, 0)
		for end := rank + copies; rank < end; rank++ {
			if rank > 0 {
				a.text = append(a.text, separator...)
			}
			if a.text = write(a.text, &a.values, 0); len(a.text) > format.MaxRowBytes {
				return fmt.Errorf("%s: the result is longer than the limit of %d MB", a.call.function.Name, format.MaxRowBytes>>20)
			}
		}
	}
	a.text = append(a.text, closing...)
	return nil
}
