package oracle

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// A trial is all that a problem is made from, and a way to check it.
type trial struct {
	choices  []int
	data     dataset
	portable bool
	check    func(*problem) error
}

// A failure is a trial that went wrong.
type failure struct {
	trial
	problem *problem
	err     error
}

// symptom is how a message starts. Shrinking keeps it, so as not to stray to another fault.
func symptom(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	letters := strings.Join(strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) }), " ")
	return letters[:min(len(letters), 20)]
}

func (f *failure) size() int {
	size := len(f.problem.script("", f.problem.query))
	for _, used := range f.problem.used {
		size += len(used.rows)
	}
	return size
}

// attempt adopts a trial if it is smaller and fails in the same way.
func (f *failure) attempt(t trial) bool {
	other := failure{trial: t, problem: pose(&generator{tape: &tape{choices: t.choices}, dataset: t.data, portable: t.portable})}
	if other.problem == nil || other.size() >= f.size() {
		return false
	}
	if other.err = t.check(other.problem); other.err == nil || symptom(other.err) != symptom(f.err) {
		return false
	}
	*f = other
	return true
}

// shrink drops rows and choices while the trial still fails, for no longer than limit.
func (f *failure) shrink(limit time.Duration) {
	deadline := time.Now().Add(limit)
	// sweep tries an edit of each run of a list, from long runs to short.
	sweep := func(length func() int, edit func(t *trial, from, to int)) {
		for width := 32; width > 0; width = width * 3 / 4 {
			for from := 0; from < length() && time.Now().Before(deadline); {
				t := f.trial
				if edit(&t, from, min(from+width, length())); !f.attempt(t) {
					from += 1 + width/8
				}
			}
		}
	}
	for before := 0; before != f.size(); {
		before = f.size()
		for i := range f.data.files {
			used := func(u *file) bool { return u.name == f.data.files[i].name }
			sweep(func() int { return when(slices.ContainsFunc(f.problem.used, used), len(f.data.files[i].rows)) }, func(t *trial, from, to int) {
				t.data.files = slices.Clone(t.data.files)
				t.data.files[i].rows = slices.Delete(slices.Clone(t.data.files[i].rows), from, to)
			})
		}
		read := func() int { return f.problem.read }
		sweep(read, func(t *trial, from, to int) { t.choices = slices.Delete(slices.Clone(t.choices), from, to) })
		sweep(read, func(t *trial, from, to int) {
			t.choices = slices.Clone(t.choices)
			clear(t.choices[from:to])
		})
	}
}
