package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/weir-dsms/weir/internal/engine"
)

var (
	errInterrupted = errors.New("interrupted")
	errUnread      = errors.New("nothing reads the output any more")
)

// endOnSignals makes the first interrupt the end of a run's live inputs, so that open windows are still printed.
// Any other cancels the context that it returns, or kills the process as it would have without us; only the screen
// is cleared first. A shell survives every Ctrl-C.
func endOnSignals(ctx context.Context, config *engine.Config, d *display, shell bool) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	signals, finish := make(chan os.Signal, 2), make(chan struct{})
	var live atomic.Bool
	listen := sync.OnceFunc(func() { signal.Notify(signals, os.Interrupt, syscall.SIGTERM) })
	config.Finish, config.Running = finish, func(isLive bool) {
		if isLive {
			live.Store(true)
			listen()
		}
	}
	if shell || d.screen != nil {
		listen()
	}
	var listener sync.WaitGroup
	listener.Go(func() {
		for finished := false; ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case received := <-signals:
				if d.screen != nil {
					d.screen.hideEcho()
				}
				switch {
				case shell && received != os.Interrupt, !shell && !live.Load():
					d.close()
					die(received, cancel)
				case live.Load() && !finished:
					finished = true
					close(finish)
				default:
					cancel(errInterrupted)
				}
			}
		}
	})
	return ctx, func() {
		cancel(nil)
		listener.Wait()
		signal.Stop(signals)
	}
}

// die lets a signal have its usual effect, which tells a calling script to stop too. Windows cannot send one.
func die(received os.Signal, cancel context.CancelCauseFunc) {
	signal.Reset(received)
	self, err := os.FindProcess(os.Getpid())
	if err != nil || self.Signal(received) != nil {
		cancel(errInterrupted)
	}
}

// A pipeWriter tells a reader that has gone, as head does, from a failure to write.
type pipeWriter struct{ io.Writer }

func (w pipeWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		err = errUnread
	}
	return n, err
}
