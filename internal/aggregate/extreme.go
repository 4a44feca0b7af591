package aggregate

import (
	"math"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// An end says which extreme is wanted.
type end int

const (
	least    end = -1
	greatest end = 1
)

func newExtreme(b base, wanted end) accumulator {
	if b.removal == Anytime {
		return ranked(func(a *rankedValues, t *state.Tree, out *column.Vector, i int) error {
			key, _ := a.Nth(t, (t.Size-1)*int64(column.Bit(wanted == greatest)))
			a.decode(key, out, i)
			return nil
		})(b)
	}
	contest := contest{keyCodec: newKeyCodec(b), wanted: wanted}
	if wanted == least {
		contest.flip = -1
	}
	if b.removal == Never {
		b.reserve(state.WordsOf[best]())
		return &runningExtreme{contest, b.offset}
	}
	b.reserve(state.WordsOf[candidates]())
	return &slidingExtreme{contest: contest, offset: b.offset}
}

// A contest compares keys so that the wanted one wins. Words are flipped as needed, so the greater always does.
type contest struct {
	keyCodec
	wanted end
}

// beats reports whether a cell is strictly better than key.
func (k *contest) beats(cell int64, key state.Key) bool {
	if k.Texts {
		return k.Compare(cell, key) == int(k.wanted)
	}
	return cell > key.Word
}

// unrank turns words that are keys, and not flipped, back into values.
func (k *contest) unrank(v *column.Vector) {
	if v.Type == column.Float {
		for i, rank := range v.Words {
			v.Words[i] = int64(math.Float64bits(column.FloatOfRank(rank)))
		}
	}
}

// A runningExtreme serves rows that never leave, with one value.
type runningExtreme struct {
	contest
	offset state.Addr
}

type best struct {
	cell int64
	seen int64 // all ones once there is a value
}

func (a *runningExtreme) update(c *changes) {
	a.encode(c)
	h, offset, diff := a.Heap, a.offset, c.diff[:len(c.records)]
	if !a.Texts && !slices.Contains(diff, 0) {
		a.updateWords(c)
		return
	}
	for i, r := range c.records {
		s := state.At[best](h, r+offset)
		switch {
		case diff[i] == 0:
		case !a.Texts:
			s.raise(a.words[i])
		case s.seen == 0 || a.Compare(s.cell, a.key(i)) == -int(a.wanted):
			a.Free(s.cell)
			s.cell, s.seen = a.Store(a.key(i)), -1
		}
		if c.wants(i) {
			c.check(a.result(r, c.out, i))
		}
	}
}

func (s *best) raise(x int64) { s.cell, s.seen = max(x, s.cell&s.seen|x&^s.seen), -1 }

// updateWords skips no row. It gives every row's result, since to ask which are wanted would cost more.
func (a *runningExtreme) updateWords(c *changes) {
	pages, offset, words, flip := a.Heap.Pages(), a.offset, a.words[:len(c.records)], a.flip
	if c.want == nil {
		for i, r := range c.records {
			state.In[best](pages, r+offset).raise(words[i])
		}
		return
	}
	running := c.out.Words[:len(words)]
	for i, r := range c.records {
		s := state.In[best](pages, r+offset)
		s.raise(words[i])
		running[i] = s.cell ^ flip
	}
	a.unrank(c.out)
}

func (a *runningExtreme) result(record state.Addr, out *column.Vector, i int) error {
	if s := state.At[best](a.Heap, record+a.offset); s.seen == 0 {
		out.SetNull(i)
	} else {
		a.decode(a.Load(s.cell), out, i)
	}
	return nil
}

func (a *runningExtreme) release(record state.Addr) {
	a.Free(state.At[best](a.Heap, record+a.offset).cell)
}

// A slidingExtreme serves rows that leave in order. It keeps only those that can still win: the ones better than
// every row that outlasts them. They get worse from oldest to newest, so the oldest is the result.
// Of 3 1 4 1 5 9 2 6 5, a max keeps 9 6 5.
type slidingExtreme struct {
	contest
	offset state.Addr
	lifted []candidate
}

type candidate struct {
	cell int64
	born column.Time
}

// candidates is a ring whose size is a power of two, or 0.
type candidates struct {
	ring           state.Addr
	first, n, size uint32
	// oldest is a copy of the first, which is all that most changes need to see.
	oldest candidate
}

func (a *slidingExtreme) at(s *candidates, i uint32) *candidate {
	return state.At[candidate](a.Heap, s.ring+state.Addr(2*((s.first+i)&(s.size-1))))
}

func (a *slidingExtreme) update(c *changes) {
	a.encode(c)
	h, offset, diff, born := a.Heap, a.offset, c.diff[:len(c.records)], c.born[:len(c.records)]
	for i, r := range c.records {
		s := state.At[candidates](h, r+offset)
		switch {
		case diff[i] < 0:
			if s.n > 0 && s.oldest.born <= born[i] {
				a.expire(s, born[i])
			}
		case diff[i] == 0:
		case !a.Texts && s.n < s.size && a.pushWord(s, a.words[i], born[i]):
		case s.n > 0 && born[i] < a.at(s, s.n-1).born:
			a.insertLate(s, a.key(i), born[i])
		default:
			a.push(s, a.key(i), born[i])
		}
		switch {
		case !c.wants(i):
		case a.Texts || s.n == 0:
			c.check(a.result(r, c.out, i))
		default:
			c.out.Words[i] = s.oldest.cell ^ a.flip
		}
	}
	if !a.Texts && c.want != nil {
		a.unrank(c.out)
	}
}

// pushWord is push for the usual case: a word, room in the ring, and a row that is not late. It reports whether that is so.
func (a *slidingExtreme) pushWord(s *candidates, word int64, born column.Time) bool {
	ring, first, n, mask := column.Recast[candidate](a.Heap.Words(s.ring, 2*int(s.size))), s.first, s.n, s.size-1
	if born < ring[(first+n-1)&mask].born {
		return false
	}
	for n > 0 && ring[(first+n-1)&mask].cell <= word {
		n--
	}
	if ring[(first+n)&mask], s.n = (candidate{word, born}), n+1; n == 0 {
		s.oldest = candidate{word, born}
	}
	return true
}

func (a *slidingExtreme) push(s *candidates, key state.Key, born column.Time) {
	cell := key.Word
	if a.Texts {
		for ; s.n > 0 && !a.beats(a.at(s, s.n-1).cell, key); s.n-- {
			a.Free(a.at(s, s.n-1).cell)
		}
		cell = a.Store(key)
	} else {
		for s.n > 0 && a.at(s, s.n-1).cell <= cell {
			s.n--
		}
	}
	if s.n == s.size {
		a.resize(s, max(2, 2*s.n))
	}
	if *a.at(s, s.n) = (candidate{cell, born}); s.n == 0 {
		s.oldest = candidate{cell, born}
	}
	s.n++
}

// insertLate places a row that leaves before some that came earlier, by pushing those again after it.
func (a *slidingExtreme) insertLate(s *candidates, key state.Key, born column.Time) {
	a.lifted = a.lifted[:0]
	for ; s.n > 0 && a.at(s, s.n-1).born > born; s.n-- {
		a.lifted = append(a.lifted, *a.at(s, s.n-1))
	}
	a.push(s, key, born)
	for i := len(a.lifted) - 1; i >= 0; i-- {
		a.push(s, a.Load(a.lifted[i].cell), a.lifted[i].born)
		a.Free(a.lifted[i].cell)
	}
}

func (a *slidingExtreme) expire(s *candidates, born column.Time) {
	for ; s.n > 0 && a.at(s, 0).born <= born; s.first, s.n = s.first+1, s.n-1 {
		a.Free(a.at(s, 0).cell)
	}
	if s.n == 0 {
		a.resize(s, 0)
	} else if s.oldest = *a.at(s, 0); s.size > 32 && s.n < s.size/4 {
		a.resize(s, s.size/2)
	}
}

func (a *slidingExtreme) resize(s *candidates, capacity uint32) {
	next := candidates{n: s.n, size: capacity, oldest: s.oldest}
	if capacity > 0 {
		next.ring = a.Heap.Alloc(2 * int(capacity))
	}
	for i := range s.n {
		*a.at(&next, i) = *a.at(s, i)
	}
	if s.ring != 0 {
		a.Heap.Free(s.ring, 2*int(s.size))
	}
	*s = next
}

func (a *slidingExtreme) result(record state.Addr, out *column.Vector, i int) error {
	if s := state.At[candidates](a.Heap, record+a.offset); s.n == 0 {
		out.SetNull(i)
	} else {
		a.decode(a.Load(s.oldest.cell), out, i)
	}
	return nil
}
