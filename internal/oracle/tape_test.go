package oracle

import "math/rand/v2"

// A tape is a series of choices. Zero is always the simplest, so a shorter tape, or one with smaller numbers, makes a
// simpler query; that is how queries shrink.
type tape struct {
	choices []int
	read    int
	// random extends the tape at its end. If it is nil, zeros do.
	random *rand.Rand
}

func newTape(seed, purpose uint64) *tape { return &tape{random: rand.New(rand.NewPCG(seed, purpose))} }

// below chooses a number from 0 to n-1.
func (t *tape) below(n int) int {
	if t.read == len(t.choices) {
		if t.random == nil {
			return 0
		}
		t.choices = append(t.choices, t.random.IntN(n))
	}
	t.read++
	return t.choices[t.read-1] % n
}

func (t *tape) between(least, most int) int64 { return int64(least + t.below(most-least+1)) }

func (t *tape) chance(percent int) bool { return t.below(100) >= 100-percent }

// weighted chooses an index, each as often as its weight says.
func (t *tape) weighted(weights ...int) int {
	total := 0
	for _, w := range weights {
		total += w
	}
	i := 0
	for n := t.below(total); n >= weights[i]; i++ {
		n -= weights[i]
	}
	return i
}

func pick[T any](t *tape, options ...T) T { return options[t.below(len(options))] }

// when returns a weight, or zero for an option that is ruled out.
func when(possible bool, weight int) int {
	if possible {
		return weight
	}
	return 0
}
