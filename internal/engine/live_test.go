package engine_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weir-dsms/weir/internal/engine"
)

// A liveRun is a query on a pipe, in simulated time that starts at 2000-01-01 00:00:00. Its test fails if the run
// leaves a goroutine behind.
type liveRun struct {
	t       *testing.T
	start   time.Time
	input   *io.PipeWriter
	finish  chan struct{}
	cancel  context.CancelFunc
	ended   chan error
	rejects string

	mu               sync.Mutex
	printed, notices strings.Builder
	blocked          chan struct{} // while it is open, the output takes nothing
}

func live(t *testing.T, options, script string, test func(*liveRun)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		stdin, input := io.Pipe()
		defer func() { must(t, input.Close()) }()
		r := &liveRun{
			t: t, start: time.Now(), input: input, finish: make(chan struct{}), cancel: cancel, ended: make(chan error, 1),
			rejects: filepath.Join(t.TempDir(), "rejects"),
		}
		config := configure(t, strings.Fields(options))
		config.Stdin, config.Stdout, config.Finish, config.Rejects, config.Workers = stdin, r, r.finish, r.rejects, 2
		config.Notice = func(message string) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.notices.WriteString(message + "\n")
		}
		go func() {
			err := engine.Run(ctx, config, "", script)
			r.ended <- errors.Join(err, stdin.CloseWithError(err)) // so a test that goes on sending learns why
		}()
		test(r)
	})
}

func (r *liveRun) Write(p []byte) (int, error) {
	r.mu.Lock()
	blocked := r.blocked
	r.mu.Unlock()
	if blocked != nil {
		<-blocked
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.printed.Write(p)
}

// block stops the output until the function that it returns is called.
func (r *liveRun) block() func() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.blocked = make(chan struct{})
	return sync.OnceFunc(func() { close(r.blocked) })
}

func (r *liveRun) instant(seconds float64) time.Time {
	return r.start.Add(time.Duration(seconds * float64(time.Second))).Round(time.Millisecond)
}

// at lets time pass until the given number of seconds after the start.
func (r *liveRun) at(seconds float64) *liveRun {
	time.Sleep(time.Until(r.instant(seconds)))
	synctest.Wait()
	return r
}

// row returns a line with a time, in seconds after the start, and a value.
func (r *liveRun) row(seconds float64, v string) string {
	return `{"ts": "` + r.instant(seconds).UTC().Format(time.RFC3339Nano) + `", "v": ` + v + "}"
}

// send writes lines all at once.
func (r *liveRun) send(lines ...string) {
	_, err := io.WriteString(r.input, strings.Join(lines, "\n")+"\n")
	must(r.t, err)
	synctest.Wait()
}

func (r *liveRun) take(from *strings.Builder) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer from.Reset()
	return from.String()
}

// prints checks the rows printed since the last check, less the header and with times cut down to their minutes and seconds.
func (r *liveRun) prints(want ...string) {
	r.t.Helper()
	var got []string
	for line := range strings.Lines(r.take(&r.printed)) {
		if !strings.HasPrefix(line, "_time") && line != "v\n" {
			got = append(got, strings.TrimSpace(strings.ReplaceAll(line, "2000-01-01 00:", "")))
		}
	}
	if strings.Join(got, " ") != strings.Join(want, " ") {
		r.t.Fatalf("after %v printed %q, want %q", time.Since(r.start), got, want)
	}
}

// tells checks that the notices since the last check have a text in them or, if that is empty, that there are none.
func (r *liveRun) tells(want string) {
	r.t.Helper()
	if got := r.take(&r.notices); !strings.Contains(got, want) || want == "" && got != "" {
		r.t.Fatalf("told %q, want %q", got, want)
	}
}

// ends closes the input, and checks the run's error as tells checks notices.
func (r *liveRun) ends(want string) {
	r.t.Helper()
	must(r.t, r.input.Close())
	if err := <-r.ended; (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		r.t.Fatalf("ended with %v, want %q", err, want)
	}
}

const tumblingSum = "SELECT sum(v) FROM stdin [RANGE 10 SECONDS SLIDE 10 SECONDS]"

func TestRowsWithNoTimeAreStampedOnArrival(t *testing.T) {
	live(t, "", "SELECT v FROM stdin [RANGE 2 SECONDS]", func(r *liveRun) {
		r.at(1.005).send(`{"v": 1}`)
		r.prints("00:01.005,1,1")
		r.at(2.507).send(`{"v": 2}`)
		r.at(3).prints("00:02.507,1,2")
		r.at(3.1).prints("00:03.005,-1,1")
		r.ends("")
		r.prints()
	})
}

func TestAFilterWaitsForNothing(t *testing.T) {
	live(t, "", "SELECT v FROM stdin WHERE v > 1", func(r *liveRun) {
		r.send(r.row(0, "1"), r.row(0, "2"))
		r.prints("2")
		r.send(r.row(-3600, "3"), r.row(1e9, "4"))
		r.prints("3", "4")
		r.ends("")
	})
}

func TestWindowsCloseOnAQuietCurrentInput(t *testing.T) {
	live(t, "", tumblingSum, func(r *liveRun) {
		r.at(1).send(r.row(1, "3"))
		r.at(14.9).prints()
		r.at(15.1).prints("00:10,3")
		r.at(25.1).prints("00:20,")
		r.send(r.row(20.2, "4"))
		r.ends("")
		r.prints("00:30,4")
	})
}

func TestTheWallClockClosesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		options string
		sentAt  float64
	}{"on a replay": {"", 66}, "if told not to": {"idle=never", 0}} {
		t.Run(name, func(t *testing.T) {
			live(t, c.options, tumblingSum, func(r *liveRun) {
				r.at(c.sentAt).send(r.row(0, "1"))
				r.at(c.sentAt + 30).prints()
				r.send(r.row(1, "2"))
				r.ends("")
				r.prints("00:10,3")
			})
		})
	}
}

func TestAReplayBecomesCurrentWhenItCatchesUp(t *testing.T) {
	live(t, "", "SELECT sum(v) FROM stdin [RANGE 1 MINUTE SLIDE 1 MINUTE]", func(r *liveRun) {
		r.at(110).send(r.row(1, "1"), r.row(109, "2"), r.row(1e9, "4"))
		r.tells("line 3: column ts: 2031-09-09 01:46:40 is far in the future")
		r.at(125.1).prints("01:00,1", "02:00,2")
		r.ends("1 row was left out")
	})
}

func TestBackpressureMakesNoRowLate(t *testing.T) {
	live(t, "lateness=1s", "ISTREAM(SELECT count(*) FROM stdin [RANGE 1 HOUR])", func(r *liveRun) {
		const rows = 200
		r.send(r.row(0, "1"))
		time.AfterFunc(40*time.Second, r.block())
		// The sender is held up too, and then sends what it had logged meanwhile.
		for i := 1; i < rows; i++ {
			time.Sleep(time.Until(r.instant(float64(i) / 10)))
			_, err := io.WriteString(r.input, r.row(float64(i)/10, "1")+"\n")
			must(r.t, err)
		}
		if time.Since(r.start) < 40*time.Second {
			r.t.Fatal("the input was not slowed")
		}
		r.ends("")
		if got := r.take(&r.printed); !strings.HasSuffix(got, "00:00:19.9,200\n") {
			r.t.Fatalf("printed %s", got)
		}
	})
}

func TestALateRowEntersNowAndLeavesOnTime(t *testing.T) {
	live(t, "lateness=1s idle=never", "SELECT v FROM stdin [RANGE 10 SECONDS]", func(r *liveRun) {
		r.at(20).send(r.row(20, "1"))
		r.send(r.row(15, "2"))
		r.tells("stdin, line 2: the row is late: it is 5s behind, and the lateness is 1s\n  hint: --lateness 5s")
		r.send(r.row(2, "3")) // it would have left already
		r.tells("line 3")
		r.at(28).send(r.row(28, "4"))
		r.prints("00:19,1,2", "00:20,1,1", "00:25,-1,2")
		r.ends("2 rows were too late for some results")
	})
}

func TestALateRowCountsInATumblingWindowThatIsOpen(t *testing.T) {
	live(t, "lateness=1s", tumblingSum, func(r *liveRun) {
		r.at(1).send(r.row(1, "1"))
		r.at(9).send(r.row(2, "2"))
		r.tells("")
		r.at(12).prints("00:10,3")
		r.send(r.row(3, "4"), r.row(10, "8"))
		r.tells("line 3: the row is late")
		r.at(22).prints("00:20,8")
		r.ends("1 row was too late")
	})
}

func TestALateRowCountsInTheSlidesThatAreLeft(t *testing.T) {
	live(t, "lateness=1s", "SELECT sum(v) FROM stdin [RANGE 30 SECONDS SLIDE 10 SECONDS]", func(r *liveRun) {
		r.at(1).send(r.row(1, "1"))
		r.at(15).send(r.row(2, "2"), r.row(11, "4"))
		r.tells("line 2: the row is late")
		r.at(52).prints("00:10,1", "00:20,7", "00:30,7", "00:40,4", "00:50,")
		r.ends("1 row was too late")
	})
}

func TestOneVeryLateRowDoesNotMakeAReplay(t *testing.T) {
	live(t, "", "SELECT sum(v) FROM stdin [RANGE 2 MINUTES SLIDE 2 MINUTES]", func(r *liveRun) {
		r.send(r.row(0, "1"))
		r.at(100).send(r.row(10, "2"))
		r.at(126).prints("02:00,3")
		r.ends("")
	})
}

func TestOnLateOverrides(t *testing.T) {
	for policy, c := range map[string]struct{ printed, failure string }{
		"skip": {"00:10,1", ""}, "admit": {"00:10,3", ""}, "fail": {"", "line 2: the row is late"},
	} {
		t.Run(policy, func(t *testing.T) {
			live(t, "lateness=1s on_late="+policy, tumblingSum, func(r *liveRun) {
				r.at(8).send(r.row(8, "1"), r.row(2, "2"))
				r.ends(c.failure)
				r.prints(c.printed)
			})
		})
	}
}

func TestAWildRowMakesNoOtherLate(t *testing.T) {
	live(t, "", tumblingSum, func(r *liveRun) {
		r.at(1).send(r.row(86400, "1"), r.row(1, "2"))
		r.tells("line 1: column ts: 2000-01-02 00:00:00 is far in the future")
		r.send(r.row(86400, "4"))
		r.tells("line 3")
		r.send(r.row(45, "8")) // a clock that is only fast
		r.at(2).send(r.row(2, "16"))
		r.tells("")
		r.ends("2 rows were left out")
		r.prints("00:10,18", "00:20,", "00:30,", "00:40,", "00:50,8")
	})
}

func TestAnInputThatStartsInTheFutureIsAReplay(t *testing.T) {
	live(t, "", tumblingSum, func(r *liveRun) {
		r.send(r.row(3600, "1"))
		r.send(r.row(0, "2"))
		r.ends("line 2: the row is late: it is 1h0m0s behind")
	})
}

func TestAMisfitIsKeptAndReportedAtOnce(t *testing.T) {
	live(t, "", "SELECT v FROM stdin", func(r *liveRun) {
		r.send(`{"v": 1}`)
		r.send(`{"v": 0.5}`, `{"v": "x7"}`, `{"v": 2}`)
		r.prints("1", "0.5", "2")
		r.tells("stdin, line 3: column v: \"x7\" is not a DOUBLE\n  hint: --type v=TEXT")
		kept, err := os.ReadFile(r.rejects)
		if must(r.t, err); !strings.Contains(string(kept), `"row":"{\"v\": \"x7\"}"`) {
			r.t.Fatalf("kept %s", kept)
		}
		r.ends("1 row was left out")
	})
}

func TestAKeyCanBeNamedBeforeItIsSeen(t *testing.T) {
	live(t, "", "SELECT req.ms * 2 AS v FROM stdin WHERE level = 'warn'", func(r *liveRun) {
		r.send(`{"msg": "starting"}`)
		r.send(`{"level": "warn", "req": {"ms": 1.5}}`)
		r.prints("3")
		r.ends("")
	})
}

func TestUnboundedStateIsAnnounced(t *testing.T) {
	live(t, "emit=changes", "SELECT v, count(*) FROM stdin GROUP BY v", func(r *liveRun) {
		r.send(`{"v": 1}`)
		r.tells("memory has no bound")
		r.ends("")
	})
}

func TestFinishClosesOpenWindows(t *testing.T) {
	live(t, "", tumblingSum, func(r *liveRun) {
		r.at(1).send(r.row(1, "3"))
		close(r.finish)
		must(r.t, <-r.ended)
		r.prints("00:10,3")
	})
}

func TestCancellingClosesNoWindow(t *testing.T) {
	live(t, "", tumblingSum, func(r *liveRun) {
		r.at(1).send(r.row(1, "3"))
		r.cancel()
		if err := <-r.ended; !errors.Is(err, context.Canceled) {
			r.t.Fatalf("ended with %v", err)
		}
		r.prints()
	})
}

func TestALimitEndsTheRunWhileTheInputIsOpen(t *testing.T) {
	for _, script := range []string{
		"SELECT v FROM stdin LIMIT 2",
		"SELECT abs(v) AS v FROM (SELECT v FROM stdin LIMIT 3) WHERE v < 3",
	} {
		live(t, "", script, func(r *liveRun) {
			r.send(`{"v": 1}`, `{"v": 2}`, `{"v": 3}`, `{"v": 4}`)
			r.at(1).prints("1", "2")
			select {
			case err := <-r.ended:
				must(r.t, err)
			default:
				r.t.Errorf("%s is still running", script)
				r.cancel()
			}
		})
	}
}

func TestASlidingWindowDoesNotHoldBackWhatItIsJoinedTo(t *testing.T) {
	live(t, "", "ISTREAM(SELECT v FROM stdin [NOW] a, (SELECT max(v) AS m FROM stdin [RANGE 1 HOUR SLIDE 1 HOUR]) b)", func(r *liveRun) {
		r.at(1).send(r.row(1, "3"))
		r.at(6.1).prints("00:01,3")
		r.ends("")
	})
}
