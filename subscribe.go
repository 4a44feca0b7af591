package weir

import (
	"context"
	"errors"
	"iter"
	"reflect"
	"sync"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/engine"
	"github.com/weir-dsms/weir/internal/sink"
)

// Change, when embedded in the row type of a subscription, asks for the changes to its result.
// They come in time order, and an instant's removals come before its additions.
//
// Where time is counted in ticks, write the same two fields with an integer for the time.
type Change struct {
	// At is the instant of the change.
	At time.Time `weir:"_time"`
	// Diff is 1 for a row that comes, and -1 for one that goes.
	Diff int `weir:"_diff"`
}

// A Column is one of a result's.
type Column struct {
	Name string
	// Type is the name of its SQL type, such as BIGINT.
	Type string
}

// A Subscription is a running query. It holds goroutines and memory until it has ended or is closed.
type Subscription[T any] struct {
	columns []Column
	batches chan []T // closed when the query has ended, after err is set
	err     error
	stop    context.CancelCauseFunc
}

// readyBatches is how far a query can get ahead of its reader.
const readyBatches = 4

var errUnsubscribed = errors.New("the subscription was closed")

// Subscribe starts a query, and returns once it is sure to see every row that is appended from then on.
// The query runs until its inputs end, it fails, ctx is done or the subscription is closed.
//
// If T embeds [Change], the rows are the changes to the result. Otherwise a stream gives its rows, and a result whose
// windows all slide in time is given whole at each boundary, whose instant a field with the tag `weir:"_time"` takes.
// Any other result of a live input takes rows back, and so needs a [Change].
func Subscribe[T any](ctx context.Context, e *Engine, sql string) (*Subscription[T], error) {
	if wantsChanges(reflect.TypeFor[T]()) {
		return start[T](ctx, e, sql, engine.EmitChanges)
	}
	return start[T](ctx, e, sql, "")
}

// Query runs a query to the end of its inputs, each time that it is ranged over, and gives its final result:
// the rows of a stream, or what a relation holds at the end. An error is the last thing that it gives.
func Query[T any](ctx context.Context, e *Engine, sql string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if s, err := start[T](ctx, e, sql, engine.EmitFinal); err != nil {
			yield(*new(T), err)
		} else {
			s.All()(yield)
		}
	}
}

func start[T any](ctx context.Context, e *Engine, sql, emit string) (*Subscription[T], error) {
	s := &Subscription[T]{batches: make(chan []T, readyBatches)}
	ctx, release := e.bound(ctx)
	ctx, s.stop = context.WithCancelCause(ctx)
	var columns []Column
	started := make(chan error, 1)
	var once sync.Once
	report := func(err error) {
		once.Do(func() { s.columns = columns; started <- err })
	}
	receive := func(fields []column.Field) (sink.Receiver, error) {
		read, err := newRowReader[T](fields)
		columns = describe(fields)
		return func(cols []column.Vector, n int) error {
			report(nil) // DESCRIBE and EXPLAIN answer without a run
			rows, err := read(cols, n)
			select {
			case s.batches <- rows:
				return err
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}, err
	}
	go func() {
		s.err = e.run(ctx, sql, engine.Config{Emit: emit, Receive: receive, Running: func(bool) { report(nil) }})
		if s.err == nil && columns == nil {
			s.err = errors.New("weir: the SQL has no query; use Exec")
		}
		release()
		close(s.batches)
		report(s.err)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return s, nil
}

func describe(fields []column.Field) []Column {
	columns := make([]Column, len(fields))
	for i, f := range fields {
		columns[i] = Column{Name: f.Name, Type: f.Type.String()}
	}
	return columns
}

// Columns returns the result's columns, with _time and _diff if it has them.
func (s *Subscription[T]) Columns() []Column { return s.columns }

// All gives each row as soon as it is known; the rows are the caller's to keep. If the query fails, or its context
// is done, the error is the last thing that it gives. Leaving the loop closes the subscription, so range over it once.
func (s *Subscription[T]) All() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		defer s.close()
		for rows := range s.batches {
			for _, row := range rows {
				if !yield(row, nil) {
					return
				}
			}
		}
		if err := withoutCause(s.err, errUnsubscribed); err != nil {
			yield(*new(T), err)
		}
	}
}

// Close stops the query and waits for it. Rows that have not been read are dropped, and a loop over [Subscription.All]
// ends. It returns the query's error if it had one, such as that rows were rejected. It may be called more than once.
func (s *Subscription[T]) Close() error {
	s.close()
	return withoutCause(s.err, errUnsubscribed)
}

func (s *Subscription[T]) close() {
	s.stop(errUnsubscribed)
	for range s.batches {
	}
}

// withoutCause returns err less the given one of the errors that were joined to make it.
func withoutCause(err, cause error) error {
	joined, ok := err.(interface{ Unwrap() []error })
	switch {
	case !errors.Is(err, cause):
		return err
	case !ok:
		return nil
	}
	var rest error
	for _, part := range joined.Unwrap() {
		rest = errors.Join(rest, withoutCause(part, cause))
	}
	return rest
}
