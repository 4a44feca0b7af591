package ingest

import (
	"sync"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/source"
)

// idleTick is how often a quiet input tells the time, and so how late a window may close on one.
const idleTick = 10 * time.Millisecond

func wallClock() column.Time { return time.Now().UnixMicro() }

// A follower reads a live input. A read may block for ever, so it runs outside the scheduler.
type follower struct {
	*input
	// turn is held to deal a job, so arrival times only grow, and no time is told while rows wait for room.
	turn sync.Mutex
	last column.Time
	// quiet says that no row has come since the last tick, and over that the input has ended.
	quiet, over bool
}

func (in *input) follow(reader *source.Reader, o Options) {
	f := &follower{input: in}
	go func() {
		for f.offer(in.next(reader), false) {
		}
	}()
	go func() {
		ticker := time.NewTicker(idleTick)
		defer ticker.Stop()
		for more := true; more; {
			j := in.newJob()
			select {
			case <-ticker.C:
			case <-o.Finish:
				j.ended = true
			}
			more = f.offer(j, !j.ended)
		}
	}()
}

// offer stamps and deals a job, unless it is a tick and rows have come since the last. It reports whether to go on.
func (f *follower) offer(j *job, tick bool) bool {
	f.turn.Lock()
	defer f.turn.Unlock()
	wanted := !f.over && (!tick || f.quiet)
	if f.quiet = tick; !wanted {
		f.jobs.Put(j)
		return !f.over
	}
	f.last = max(f.last+1, wallClock())
	j.arrival, f.over = f.last, j.ended
	if f.deal(nil, j) != nil {
		f.over = true
	}
	return !f.over
}
