package timeline

import (
	"container/heap"
	"slices"
	"sort"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/order"
)

// A run is rows in time order: in batches, or in a file of which one batch is at hand.
type run struct {
	age     int // of two rows of one instant, the one in the older run goes first
	batches []*column.Batch
	at      int // the first row of the first batch that has not been given
	file    *runFile
}

func (r *run) head() column.Time { return r.batches[0].Time[r.at] }

func (r *run) last() column.Time {
	b := r.batches[len(r.batches)-1]
	return b.Time[b.Len()-1]
}

// each shows the rows that are left, without taking them.
func (r *run) each(types []column.Type, show func(*column.Batch)) error {
	show(r.batches[0].Slice(new(column.Batch), r.at, r.batches[0].Len()))
	for _, b := range r.batches[1:] {
		show(b)
	}
	if r.file == nil {
		return nil
	}
	rest, b := runFile{file: r.file.file, read: r.file.read, size: r.file.size}, column.NewBatch(types)
	for rest.read < rest.size {
		if err := rest.readBatch(b); err != nil {
			return err
		}
		show(b)
	}
	return nil
}

func byAge(runs []*run) []*run {
	slices.SortFunc(runs, func(a, b *run) int { return a.age - b.age })
	return runs
}

type runHeap []*run

func (h runHeap) Len() int           { return len(h) }
func (h runHeap) Less(i, j int) bool { return h[i].head() < h[j].head() }
func (h runHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(r any)        { *h = append(*h, r.(*run)) }

func (h *runHeap) Pop() any {
	r := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return r
}

// A runQueue merges runs in rounds. A round picks a bound such that every row up to it is in some run's first batch,
// takes those rows from each run at once, and sorts them if they came from several.
type runQueue struct {
	runs   runHeap
	lent   []*run // out of the heap, because the last round's rows point into them
	limit  int
	width  int // runs in the last round
	free   func(*column.Batch)
	unused []*run
	merger *order.Merger
	round  *column.Batch // the last round's rows
	given  int           // of them
	single column.Batch
	view   column.Batch
}

func (q *runQueue) newRun(age int, b *column.Batch) *run {
	if len(q.unused) == 0 {
		return &run{age: age, batches: []*column.Batch{b}}
	}
	r := q.unused[len(q.unused)-1]
	q.unused = q.unused[:len(q.unused)-1]
	*r = run{age: age, batches: append(r.batches, b)}
	return r
}

func (q *runQueue) merging() bool { return q.round != nil && q.given < q.round.Len() }

func (q *runQueue) next(through column.Time) (*column.Batch, error) {
	if !q.merging() {
		if err := q.reclaim(); err != nil || len(q.runs) == 0 || q.runs[0].head() > through {
			return nil, err
		}
		q.round, q.given = q.take(q.lend(through)), 0
	}
	from := q.given
	q.given = min(from+q.limit, q.round.Len())
	return q.round.Slice(&q.view, from, q.given), nil
}

// lend moves the runs of the next round to lent, and returns its bound.
func (q *runQueue) lend(bound column.Time) column.Time {
	// With fewer rows from each run, fetching them would cost more than sorting them.
	const leastShare = 32
	share := max(leastShare, 2*q.limit/max(1, q.width))
	for len(q.runs) > 0 && q.runs[0].head() <= bound {
		r := heap.Pop(&q.runs).(*run)
		q.lent = append(q.lent, r)
		if b := r.batches[0]; len(q.runs) > 0 || len(q.lent) > 1 {
			bound = min(bound, b.Time[min(r.at+share, b.Len()-1)])
		}
	}
	q.width = len(q.lent)
	return bound
}

func (q *runQueue) take(bound column.Time) *column.Batch {
	ties := true
	for _, r := range byAge(q.lent) {
		b, from := r.batches[0], r.at
		r.at = max(from, b.Before(bound))
		if ties {
			r.at += sort.Search(b.Len()-r.at, func(i int) bool { return b.Time[r.at+i] > bound })
		}
		// The run's next batch may go on with the same instant, and then younger runs must wait for it.
		ties = ties && (r.at < b.Len() || len(r.batches) == 1 && r.file == nil)
		if len(q.lent) == 1 {
			return b.Slice(&q.single, from, r.at)
		}
		q.merger.Add(b, from, r.at)
	}
	return q.merger.Merged()
}

// reclaim puts the lent runs back, less the batches that are used up.
func (q *runQueue) reclaim() error {
	q.round = nil
	q.merger.Reset()
	for _, r := range q.lent {
		if r.at == r.batches[0].Len() {
			if err := q.dropBatch(r); err != nil {
				return err
			}
		}
		if len(r.batches) > 0 {
			heap.Push(&q.runs, r)
		} else {
			q.unused = append(q.unused, r)
		}
	}
	q.lent = q.lent[:0]
	return nil
}

func (q *runQueue) dropBatch(r *run) (err error) {
	switch r.at = 0; {
	case r.file == nil:
		q.free(r.batches[0])
	case r.file.read < r.file.size:
		return r.file.readBatch(r.batches[0])
	default:
		err = r.file.close()
	}
	r.batches = slices.Delete(r.batches, 0, 1)
	return err
}
