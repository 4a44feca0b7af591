// Package dataflow runs a graph of operators on a fixed number of threads.
//
// The graph is cut into stages at each point where rows change shard. Each shard of a stage is a task: a coroutine
// that merges its inputs by time and pushes them through a chain of operators. Tasks are joined by bounded queues,
// and give up their thread only when a queue is empty or full, so a slow reader slows the input and loses nothing.
package dataflow

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
)

// ErrStopped is what a queue answers once the run has failed or been cancelled.
var ErrStopped = errors.New("the query was stopped")

// A Scheduler shares its workers among tasks. Of the tasks that can run it picks the one furthest downstream, which
// keeps queues short and rows in the cache.
type Scheduler struct {
	mu         sync.Mutex
	work       sync.Cond // idle workers wait here
	room       sync.Cond // goroutines outside wait here for a queue to have room
	tasks      []*Task
	ready      []*Task
	running    int
	unfinished int
	err        error
	changes    atomic.Int64 // to what is ready or running
}

// A Task is a coroutine under a scheduler.
type Task struct {
	s      *Scheduler
	rank   int
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	err    error
	parked bool
	// stretch, while the task waits for room in a queue that may grow, makes that room.
	stretch func()
}

// NewScheduler returns a scheduler with no tasks.
func NewScheduler() *Scheduler {
	s := &Scheduler{}
	s.work.L, s.room.L = &s.mu, &s.mu
	return s
}

// Go adds a task, downstream of all that were added before it.
func (s *Scheduler) Go(body func(*Task) error) {
	s.unfinished++
	s.Serve(func(t *Task) error {
		err := body(t)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.unfinished--
		return err
	})
}

// Serve is like Go for a task that only serves others. Run does not wait for it, but stops it.
func (s *Scheduler) Serve(body func(*Task) error) {
	t := &Task{s: s, rank: len(s.tasks)}
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		// A bug in one query must not take down a process that runs others.
		defer func() {
			if cause := recover(); cause != nil {
				t.err = fmt.Errorf("weir has a bug; please report it: %v\n%s", cause, debug.Stack())
			}
		}()
		t.yield = yield
		t.err = body(t)
	})
	s.tasks, s.ready = append(s.tasks, t), append(s.ready, t)
}

// Run returns when every task added by Go has returned, or one has failed, or ctx is done.
func (s *Scheduler) Run(ctx context.Context, workers int) error {
	defer context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.fail(context.Cause(ctx))
	})()
	var group sync.WaitGroup
	for range workers {
		group.Go(s.serve)
	}
	group.Wait()
	defer s.Stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Stop ends every task. Run does that when it returns, so this is for a scheduler that may never be run.
func (s *Scheduler) Stop() {
	s.mu.Lock()
	s.fail(ErrStopped)
	s.mu.Unlock()
	for _, t := range s.tasks {
		t.stop()
	}
}

func (s *Scheduler) fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.work.Broadcast()
	s.room.Broadcast()
}

func (s *Scheduler) serve() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.err == nil && s.unfinished > 0 {
		if len(s.ready) == 0 {
			if s.running > 0 && s.linger() {
				continue
			}
			if s.running > 0 || !s.breakDeadlock() {
				s.work.Wait()
			}
			continue
		}
		t := s.ready[len(s.ready)-1]
		s.ready = s.ready[:len(s.ready)-1]
		s.running++
		s.mu.Unlock()
		// A task that parks comes back holding the lock, so that nobody resumes it before it has left.
		if _, parked := t.resume(); !parked {
			s.mu.Lock()
			if t.err != nil {
				s.fail(t.err)
			}
		}
		s.running--
		s.changes.Add(1)
	}
	s.work.Broadcast()
}

// linger waits a moment for a running task to wake another, and reports whether anything has changed. Being put to
// sleep and woken again takes about as long as decoding a chunk.
func (s *Scheduler) linger() bool {
	const spins = 100_000
	seen := s.changes.Load()
	s.mu.Unlock()
	for i := 0; i < spins && s.changes.Load() == seen; i++ {
	}
	s.mu.Lock()
	return s.changes.Load() != seen || s.err != nil
}

// breakDeadlock lets a queue grow when nothing can run. That happens when a stage waits for one input to catch up
// while the others, which share a source with it, are full.
func (s *Scheduler) breakDeadlock() bool {
	for _, t := range s.tasks {
		if t.parked && t.stretch != nil {
			t.stretch()
			s.wake(t)
			return true
		}
	}
	return false
}

// wake makes t, which may be nil, ready if it is parked.
func (s *Scheduler) wake(t *Task) {
	if t == nil || !t.parked {
		return
	}
	t.parked, t.stretch = false, nil
	at, _ := slices.BinarySearchFunc(s.ready, t, func(a, b *Task) int { return a.rank - b.rank })
	s.ready = slices.Insert(s.ready, at, t)
	s.changes.Add(1)
	s.work.Signal()
}

// park gives up the thread until the task is woken. The scheduler's lock is held before and after.
func (t *Task) park() error {
	if t.s.err != nil {
		return ErrStopped
	}
	t.parked = true
	resumed := t.yield(struct{}{})
	if t.s.mu.Lock(); !resumed {
		return ErrStopped
	}
	return nil
}
