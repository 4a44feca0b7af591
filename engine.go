package weir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/engine"
	"github.com/weir-dsms/weir/internal/sink"

	// The formats that need no large library register themselves.
	_ "github.com/weir-dsms/weir/internal/format/access"
	_ "github.com/weir-dsms/weir/internal/format/csv"
	_ "github.com/weir-dsms/weir/internal/format/jsonl"
	_ "github.com/weir-dsms/weir/internal/format/lines"
	_ "github.com/weir-dsms/weir/internal/format/logfmt"
	_ "github.com/weir-dsms/weir/internal/format/syslog"
)

// ErrClosed is the error, perhaps wrapped, of a call on an engine or a stream that has been closed.
var ErrClosed = errors.New("it is closed")

var errEngineClosed = fmt.Errorf("weir: the engine cannot be used: %w", ErrClosed)

// Options are the settings of an engine. The zero value has the defaults.
type Options struct {
	// Workers is how many threads each query has. It does not change a result. The default is one for each core.
	Workers int
	// Rejects is the file that keeps rows which a query goes on without, such as late ones, as JSON Lines.
	// The default is a temporary file, made for the first such row.
	Rejects string
	// Logger is warned of those rows, and of a query whose memory has no bound. The default is [slog.Default].
	Logger *slog.Logger
}

// An Engine has streams, tables, views and functions, and runs queries on them. It shares nothing with other engines,
// and is safe for concurrent use.
type Engine struct {
	options Options
	core    engine.Engine
	// life is done once the engine is closed, which ends every query and every append that waits.
	life context.Context
	end  context.CancelCauseFunc

	mu      sync.Mutex // orders the start of a query with Close
	running sync.WaitGroup
}

// Open returns an empty engine. It has goroutines only while a query runs.
func Open(options Options) (*Engine, error) {
	if options.Workers < 0 || options.Workers > engine.MaxWorkers {
		return nil, fmt.Errorf("weir: Workers is from 1 to %d, or 0 for the default", engine.MaxWorkers)
	}
	e := &Engine{options: options}
	e.core.Appendable = true
	e.life, e.end = context.WithCancelCause(context.Background())
	return e, nil
}

// Close stops every query, which then fails with [ErrClosed], and waits for them. To have their last results,
// close their streams and read them to the end first.
func (e *Engine) Close() error {
	e.mu.Lock()
	e.end(errEngineClosed)
	e.mu.Unlock()
	e.running.Wait()
	return nil
}

// Exec runs CREATE statements, which semicolons separate. If one is wrong, none takes effect.
//
// A stream or table with no path takes appended rows: see [Engine.Stream]. A sink writes its file here and now,
// so Exec returns when the sink's inputs have ended.
func (e *Engine) Exec(ctx context.Context, sql string) error {
	return e.run(ctx, sql, engine.Config{Receive: func([]column.Field) (sink.Receiver, error) {
		return nil, errors.New("weir: Exec gives no results; use Query or Subscribe")
	}})
}

// bound returns a context that is also done once the engine is closed.
func (e *Engine) bound(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(e.life, func() { cancel(errEngineClosed) })
	return ctx, func() { stop(); cancel(nil) }
}

// run runs a script to its end.
func (e *Engine) run(ctx context.Context, sql string, c engine.Config) error {
	e.mu.Lock()
	err := cmp.Or(context.Cause(e.life), context.Cause(ctx))
	if err == nil {
		e.running.Add(1)
		defer e.running.Done()
	}
	if e.mu.Unlock(); err != nil {
		return err
	}
	ctx, release := e.bound(ctx)
	defer release()
	c.Workers, c.Rejects = e.options.Workers, e.options.Rejects
	c.Notice = func(message string) { cmp.Or(e.options.Logger, slog.Default()).WarnContext(ctx, "weir: "+message) }
	if err = e.core.Run(ctx, c, "", sql); err != nil && ctx.Err() != nil && !errors.Is(err, context.Cause(ctx)) {
		return errors.Join(context.Cause(ctx), err) // an error with a place in the SQL keeps only its cause's text
	}
	return err
}
