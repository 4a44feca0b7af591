package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/weir-dsms/weir/internal/engine"
)

const (
	// frameTime is the least time between two drawings, and before the first: a quick run shows none.
	frameTime = 200 * time.Millisecond
	// restPerDrawing keeps the drawing of a large result from taking more than a tenth of a core.
	restPerDrawing = 10
)

// A display is what a person at a terminal sees of one run. Without a terminal it does nothing.
type display struct {
	screen *screen // or nil
	close  func()
}

// newDisplay gives config its outputs, and starts drawing if there is a terminal to draw on.
func newDisplay(streams Streams, config *engine.Config) *display {
	d := &display{screen: screenFor(streams), close: func() {}}
	toTerminal, tellsTerminal := isTerminal(streams.Out), isTerminal(streams.Err)
	typed := isTerminal(config.Stdin)
	if config.Format == "" && toTerminal {
		config.Format = "table"
	}
	if d.screen != nil && tellsTerminal {
		streams.Err = above{screen: d.screen, to: streams.Err, restores: true}
	}
	if d.screen != nil && toTerminal {
		streams.Out = above{screen: d.screen, to: streams.Out}
	}
	if config.Stdout, config.Notice = (pipeWriter{streams.Out}), streams.tell; toTerminal {
		config.Stdout = disarmed{streams.Out}
	}
	if tellsTerminal {
		config.Remark = streams.tell
	}
	if d.screen == nil {
		return d
	}
	config.Monitor = &engine.Monitor{Redraws: toTerminal && config.Format == "table"}
	w := &watcher{screen: d.screen, monitor: config.Monitor, talks: tellsTerminal, scrolls: toTerminal}
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() { w.watch(done, typed, config.Remark) })
	d.close = sync.OnceFunc(func() {
		close(done)
		drawing.Wait()
		d.screen.show(nil)
		w.sumUp(streams.Out)
	})
	return d
}

// screenFor returns the screen to draw on, or nil. Where results go to a pipe, the program that reads it may be using
// the terminal itself.
func screenFor(streams Streams) *screen {
	out, isFile := streams.Out.(*os.File)
	if !isFile || os.Getenv("TERM") == "dumb" {
		return nil
	}
	if isTerminal(out) {
		return newScreen(out)
	}
	if info, err := out.Stat(); err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 || !isTerminal(streams.Err) {
		return nil
	}
	return newScreen(streams.Err.(*os.File))
}

func (w *watcher) watch(done <-chan struct{}, typed bool, remark func(string)) {
	for rest := frameTime; ; {
		select {
		case <-done:
			return
		case <-time.After(rest):
		}
		began, status := time.Now(), w.monitor.Status()
		if typed && status.Stdin {
			if remark != nil {
				remark("reading rows from the keyboard; Ctrl-D ends them")
			}
			return // a drawing would run into what is typed
		}
		width, height := w.screen.size()
		w.screen.show(w.frame(status, began, width, height))
		rest = max(frameTime, restPerDrawing*time.Since(began))
	}
}

// sumUp follows a board's last rows, which the run has printed in full, with its trends and instant.
func (w *watcher) sumUp(out io.Writer) {
	board := w.monitor.Printed()
	if board == nil {
		return
	}
	width, _ := w.screen.size()
	view := board.View(0)
	for _, l := range append(trendLines(view, width), instantLines(board, view, "")...) {
		_, _ = fmt.Fprintln(out, w.screen.style(l)) // the rows themselves have been written, or failed to be
	}
}
