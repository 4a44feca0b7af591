package dataflow

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/weir-dsms/weir/internal/column/columntest"
)

// Tests run in a bubble, which fails them if they deadlock or leave a goroutine.

// count returns a task that puts the numbers below n in each of the queues.
func count(n int, put *atomic.Int64, queues ...*Queue[int]) func(*Task) error {
	return func(t *Task) error {
		for i := range n {
			for _, q := range queues {
				if err := q.Put(t, i); err != nil {
					return err
				}
			}
			put.Add(1)
		}
		return nil
	}
}

// expect takes the numbers below n from q, and puts them in each of the others.
func expect(t *Task, n int, q *Queue[int], others ...*Queue[int]) error {
	for want := range n {
		got, err := q.Take(t)
		if err == nil && got != want {
			err = errors.New("an item is out of order")
		}
		for _, other := range others {
			err = errors.Join(err, other.Put(t, got))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const endless = 1 << 62

func TestPipelinesKeepOrderWithinTheirWorkers(t *testing.T) {
	columntest.Seeds(t, 40, func(t *testing.T, r *columntest.Rand) {
		synctest.Test(t, func(t *testing.T) {
			s, workers, n := NewScheduler(), 1+r.IntN(4), r.IntN(200)
			var put atomic.Int64
			var ends []*Queue[int]
			for range 1 + r.IntN(3) {
				q := NewQueue[int](s, 1+r.IntN(3))
				s.Go(count(n, &put, q))
				for range r.IntN(4) {
					from, to := q, NewQueue[int](s, 1+r.IntN(3))
					s.Go(func(task *Task) error { return expect(task, n, from, to) })
					q = to
				}
				ends = append(ends, q)
			}
			next := make([]int, len(ends))
			s.Go(func(task *Task) error {
				for range n * len(ends) {
					from, got, err := TakeAny(task, ends)
					if err != nil {
						return err
					}
					s.mu.Lock()
					if got != next[from] || s.running > workers {
						t.Errorf("got %d for %d, with %d of %d workers", got, next[from], s.running, workers)
					}
					s.mu.Unlock()
					next[from]++
				}
				return nil
			})
			if err := s.Run(t.Context(), workers); err != nil || put.Load() != int64(n*len(ends)) {
				t.Fatalf("ended with %v after %d items", err, put.Load())
			}
		})
	})
}

func TestASlowReaderHoldsBackTheWriter(t *testing.T) {
	for name, outside := range map[string]bool{"a task": false, "a goroutine": true} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, gate := NewScheduler(), make(chan struct{})
				q := newElasticQueue[int](s, 3)
				var put atomic.Int64
				if write := count(100, &put, q); outside {
					go func() { _ = write(nil) }() // the reader checks what it wrote
				} else {
					s.Go(write)
				}
				s.Go(func(task *Task) error { <-gate; return expect(task, 100, q) })
				go func() {
					defer close(gate)
					if synctest.Wait(); put.Load() != 3 {
						t.Errorf("%d items went into a queue for 3", put.Load())
					}
				}()
				if err := s.Run(t.Context(), 2); err != nil {
					t.Fatal(err)
				}
			})
		})
	}
}

func TestOnlyTheQueueThatIsInTheWayGrows(t *testing.T) {
	for workers := 1; workers <= 3; workers++ {
		synctest.Test(t, func(t *testing.T) {
			const n = 50
			s := NewScheduler()
			first, second := newElasticQueue[int](s, 2), newElasticQueue[int](s, 2)
			s.Go(count(n, new(atomic.Int64), first, second))
			s.Go(func(task *Task) error { return errors.Join(expect(task, n, first), expect(task, n, second)) })
			if err := s.Run(t.Context(), workers); err != nil || first.capacity != 2 || second.capacity != n-1 {
				t.Fatalf("ended with %v, and room for %d and %d", err, first.capacity, second.capacity)
			}
		})
	}
}

func TestEveryTaskUnwindsWhenARunStops(t *testing.T) {
	cause := errors.New("the cause")
	for name, c := range map[string]struct {
		last func(cancel context.CancelCauseFunc) error
		want string
	}{
		"ends":   {func(context.CancelCauseFunc) error { return nil }, ""},
		"fails":  {func(context.CancelCauseFunc) error { return cause }, "the cause"},
		"panics": {func(context.CancelCauseFunc) error { panic(cause) }, "weir has a bug; please report it: the cause"},
		"is cancelled": {func(cancel context.CancelCauseFunc) error {
			cancel(cause)
			synctest.Wait()
			return nil
		}, "the cause"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancelCause(t.Context())
				defer cancel(nil)
				s, waited := NewScheduler(), make(chan error, 3)
				full, empty, fed := NewQueue[int](s, 1), NewQueue[int](s, 1), NewQueue[int](s, 1)
				s.Go(func(*Task) error { return c.last(cancel) })
				// With one worker these run first, being downstream, until they wait.
				s.Serve(func(task *Task) error { waited <- count(endless, new(atomic.Int64), full)(task); return nil })
				s.Serve(func(task *Task) error { waited <- expect(task, 1, empty); return nil })
				go func() { waited <- count(endless, new(atomic.Int64), fed)(nil) }()
				if err := s.Run(ctx, 1); (err == nil) != (c.want == "") || err != nil && !strings.HasPrefix(err.Error(), c.want) {
					t.Errorf("ended with %v", err)
				}
				for range cap(waited) {
					if err := <-waited; !errors.Is(err, ErrStopped) {
						t.Errorf("a wait ended with %v", err)
					}
				}
			})
		})
	}
}
