package dataflow

import "slices"

// A Queue carries items from one task, or goroutine, to one task.
type Queue[T any] struct {
	s              *Scheduler
	items          []T
	capacity       int
	stretch        func()
	reader, writer *Task
}

// NewQueue returns a queue that holds up to capacity items.
func NewQueue[T any](s *Scheduler, capacity int) *Queue[T] {
	return &Queue[T]{s: s, capacity: capacity}
}

// newElasticQueue returns a queue that grows if the graph would otherwise be stuck.
func newElasticQueue[T any](s *Scheduler, capacity int) *Queue[T] {
	q := NewQueue[T](s, capacity)
	q.stretch = func() { q.capacity++ }
	return q
}

// Put waits for room and adds an item. A goroutine that is not a task passes nil for t.
func (q *Queue[T]) Put(t *Task, item T) error {
	s := q.s
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(q.items) >= q.capacity && s.err == nil {
		if t == nil {
			s.room.Wait()
			continue
		}
		q.writer, t.stretch = t, q.stretch
		if err := t.park(); err != nil {
			return err
		}
	}
	if s.err != nil {
		return ErrStopped
	}
	q.items = append(q.items, item)
	s.wake(q.reader)
	q.reader = nil
	return nil
}

// Take waits for an item and removes it.
func (q *Queue[T]) Take(t *Task) (T, error) {
	_, item, err := TakeAny(t, []*Queue[T]{q})
	return item, err
}

// TakeAny waits until one of the queues has an item, and removes it. It prefers the earlier queues.
func TakeAny[T any](t *Task, queues []*Queue[T]) (from int, item T, err error) {
	s := t.s
	s.mu.Lock()
	defer s.mu.Unlock()
	for err == nil {
		for i, q := range queues {
			if len(q.items) > 0 {
				item = q.items[0]
				q.items = slices.Delete(q.items, 0, 1)
				s.wake(q.writer)
				s.room.Broadcast()
				q.writer = nil
				return i, item, nil
			}
			q.reader = t
		}
		err = t.park()
	}
	return 0, item, err
}
