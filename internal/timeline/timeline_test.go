package timeline

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/column/columntest"
	"github.com/weir-dsms/weir/internal/state"
)

type row struct {
	time column.Time
	text string
}

// A pair is a timeline and the list of rows that it should hold, in the order they were added.
type pair struct {
	*Timeline
	t    *testing.T
	want []row
}

func newPair(t *testing.T, types []column.Type, limit, budget int) *pair {
	p := &pair{Timeline: New(types, limit), t: t}
	p.Budget = budget
	t.Cleanup(func() { p.must(p.Close()) })
	return p
}

func (p *pair) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func rowsOf(b *column.Batch) (rows []row) {
	for i, text := range columntest.Changes(b) {
		rows = append(rows, row{b.Time[i], text})
	}
	return rows
}

func (p *pair) add(b *column.Batch, swap bool) {
	p.want = append(p.want, rowsOf(b)...)
	if !swap {
		p.must(p.Add(b))
		column.Fill(b.Time, -1) // it must have been copied
		return
	}
	b.Own(0)
	spare, err := p.Swap(b)
	if p.must(err); spare.Len() != 0 {
		p.t.Fatal("Swap gave back rows")
	}
}

// take checks up to the given number of batches against a stable sort.
func (p *pair) take(through column.Time, batches int) {
	slices.SortStableFunc(p.want, func(a, b row) int { return cmp.Compare(a.time, b.time) })
	for range batches {
		b, err := p.Next(through)
		if p.must(err); b == nil {
			if len(p.want) > 0 && p.want[0].time <= through {
				p.t.Fatalf("a row at %d was held back at %d", p.want[0].time, through)
			}
			return
		}
		if b.Len() == 0 || b.Len() > p.limit || slices.Max(b.Time) > through {
			p.t.Fatalf("through %d with a limit of %d gave times %v", through, p.limit, b.Time)
		}
		columntest.Equal(p.t, "batch", rowsOf(b), p.want[:min(b.Len(), len(p.want))])
		p.want = p.want[b.Len():]
	}
}

// saveAndRestore goes on with the copy if asked to, and otherwise shows that saving took nothing.
func (p *pair) saveAndRestore(useCopy bool) {
	data, err := state.Save(p.Timeline)
	if p.must(err); useCopy {
		p.must(p.Close())
		budget := p.Budget
		p.Timeline = New(p.types, p.limit)
		p.Budget = budget
		p.must(state.Restore(p.Timeline, data))
	}
}

func (p *pair) openFiles() (n int) {
	for _, f := range p.files {
		if _, err := f.file.Stat(); !errors.Is(err, os.ErrClosed) {
			n++
		}
	}
	return n
}

const all = 1 << 30

func (p *pair) drain() {
	if p.take(column.Never, all); !p.Empty() || p.bytes != 0 || p.openFiles() != 0 {
		p.t.Fatalf("in the end empty is %v, with %d bytes and %d files", p.Empty(), p.bytes, p.openFiles())
	}
}

func TestAgainstAStableSort(t *testing.T) {
	columntest.Seeds(t, 60, func(t *testing.T, r *columntest.Rand) {
		types := append(r.Types(r.IntN(3)), column.Int)
		p := newPair(t, types, columntest.Pick(r, 1, 7, 300, 2048), columntest.Pick(r, 1, 20_000, DefaultBudget))
		var now, serial column.Time
		spread := columntest.Pick[int64](r, 1, 5, 100, 1<<40)
		for range 30 {
			b := r.Batch(types, columntest.Pick(r, 0, 1, 20, 260, 400))
			for i := range b.Time {
				serial++
				b.Time[i], b.Cols[len(types)-1].Words[i] = now+r.Int64N(spread), serial
			}
			if r.OneIn(3) {
				slices.Sort(b.Time)
			}
			if p.add(b, r.OneIn(2)); r.OneIn(3) {
				now += r.Int64N(spread/2 + 2)
				p.take(now, columntest.Pick(r, 1, 3, all))
			}
			if r.OneIn(10) {
				p.saveAndRestore(r.OneIn(2))
			}
		}
		p.drain()
	})
}

// spilled returns a timeline that has been given runs of a few instants each, every one of which went to disk.
func spilled(t *testing.T, runs int) *pair {
	r, types := columntest.NewRand(3), []column.Type{column.Int}
	p := newPair(t, types, 100, 1)
	for range runs {
		p.add(r.Batch(types, 3), false)
		p.must(p.seal())
	}
	return p
}

func TestLevelsBoundTheOpenFiles(t *testing.T) {
	p := spilled(t, fanIn*fanIn+2*fanIn+3)
	var levels []int
	for _, r := range byAge(slices.Clone(p.queue.runs)) {
		levels = append(levels, r.level())
	}
	if columntest.Equal(t, "levels", levels, []int{3, 2, 2, 1, 1, 1}); p.openFiles() != len(levels) {
		t.Fatalf("%d files are open", p.openFiles())
	}
	p.drain()
}

func TestCloseLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	p := spilled(t, 5)
	p.take(0, 1)
	files := slices.Clone(p.files)
	p.must(p.Close())
	p.files = files
	if left, _ := os.ReadDir(folder); len(files) != 5 || p.openFiles() > 0 || len(left) > 0 {
		t.Fatalf("of %d files, %d are open and %d are on disk", len(files), p.openFiles(), len(left))
	}
}

func TestAFailedSpillSaysWhere(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	types := []column.Type{column.Int}
	err := newPair(t, types, 1, 1).Add(columntest.NewRand(0).Batch(types, leastRun))
	if err == nil || !strings.Contains(err.Error(), "missing") || !strings.Contains(err.Error(), "TMPDIR") {
		t.Fatalf("got %v", err)
	}
}
