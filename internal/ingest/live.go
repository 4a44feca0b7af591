package ingest

import (
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/dataflow"
	"github.com/weir-dsms/weir/internal/source"
)

const (
	// idleTick is how often a quiet input tells the time, and so how late a window may close on one.
	idleTick = 10 * time.Millisecond
	// A tick that comes this long after the last means that the process was paused.
	pause = time.Second
	// catchUp is how long an input must be quiet after weir itself has been held up. Rows have piled up meanwhile,
	// and to tell the time before they are read would make them late.
	catchUp = 10 * idleTick
)

// stampArrival returns the wall clock, but never the same time twice: each job's instant is complete with it.
func (in *input) stampArrival() column.Time {
	in.arrived = max(in.arrived+1, time.Now().UnixMicro())
	return in.arrived
}

// follow reads a live input until the scheduler stops t. A read may block for ever, so that is done outside the
// scheduler. Closing the source ends such a read, except on standard input, where it lasts until the next byte.
func (in *input) follow(t *dataflow.Task, s *dataflow.Scheduler, reader *source.Reader, finish <-chan struct{}) error {
	jobs, stopped := make(chan *job), make(chan struct{})
	defer in.source.Close()
	defer close(stopped)
	next := func() *job { return in.next(reader) }
	if in.source.Appended != nil {
		next = in.appendedJobs()
	}
	go func() {
		for ended := false; !ended; {
			j := next()
			ended = j.ended
			select {
			case jobs <- j:
			case <-stopped:
				return
			}
		}
	}()
	go in.relay(jobs, finish, stopped)
	_, err := dataflow.NewQueue[struct{}](s, 0).Take(t) // nothing is ever put there
	return err
}

// relay stamps and deals the jobs of a live input, and an empty one whenever it has waited a while for them.
// It does one at a time, so arrival times only grow, and no time is told while rows wait for room.
func (in *input) relay(jobs <-chan *job, finish, stopped <-chan struct{}) {
	timer := time.NewTimer(idleTick)
	defer timer.Stop()
	for wait, ended := idleTick, false; !ended; timer.Reset(wait) {
		var j *job
		began := time.Now()
		select {
		case j = <-jobs:
		case <-timer.C:
			if time.Since(began) > pause {
				wait = catchUp
				continue
			}
		case <-finish:
			ended = true
		case <-stopped:
			return
		}
		if j == nil {
			// Rows that have been read come before the time, and before the end.
			select {
			case j = <-jobs:
			default:
				j = in.newJob()
			}
		}
		began, ended = time.Now(), ended || j.ended
		if j.arrival, j.ended = in.stampArrival(), ended; in.deal(nil, j) != nil {
			return
		}
		if time.Since(began) > idleTick {
			wait = catchUp
		} else {
			wait = max(idleTick, wait-idleTick)
		}
	}
}
