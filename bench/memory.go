package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"time"

	"github.com/weir-dsms/weir/internal/engine"
	_ "github.com/weir-dsms/weir/internal/format/csv" // registers the format
)

// flat is how much peak memory may grow with ten times the input. The collector's timing alone moves it a little.
const flat = 1.2

const stdinOptions = "path = 'stdin', format = 'csv'"

// memory compares the peaks of a query with small state over the rows and over ten times as many.
func (b *bench) memory(name, query string) trial {
	return trial{name, func() ([]figure, error) {
		j := changes(declareEvents(stdinOptions) + query)
		peaks, err := best(1, b.peak(j, 10*b.rows), b.peak(j, b.rows))
		return []figure{
			{"memory at 10x the input", peaks[0] / peaks[1], atMost(flat, "x"), fmt.Sprintf("%.1f MB / %.1f MB", peaks[0], peaks[1])},
			{"peak memory", max(peaks[0], peaks[1]), atMost(100, " MB"), fmt.Sprintf("%d rows", 10*b.rows)},
		}, err
	}}
}

// peak measures the resident megabytes of a job that is fed events through a pipe.
func (b *bench) peak(j job, rows int) sample {
	return func() (megabytes float64, err error) {
		cmd := b.weir(j, "null")
		stdin, err := cmd.StdinPipe()
		if err != nil {
			return 0, err
		}
		_, err = b.supervise(cmd, func() error {
			fed := make(chan error, 1)
			go func() { fed <- errors.Join(csvLayout.write(stdin, b.seed, rows), stdin.Close()) }()
			if megabytes = watchPeak(cmd.Process.Pid); megabytes == 0 {
				return errors.Join(<-fed, errors.New("/proc does not show weir's memory"))
			}
			return <-fed
		})
		return megabytes, err
	}
}

// watchPeak follows a process's high-water mark until it exits. The figure that wait reports will not do: a child
// inherits that from its parent, and this program's own can be far larger.
func watchPeak(pid int) (megabytes float64) {
	for {
		var kibibytes float64
		if _, err := fmt.Sscan(processStatus(strconv.Itoa(pid), "VmHWM"), &kibibytes); err != nil {
			return megabytes
		}
		megabytes = kibibytes * 1024 / 1e6
		time.Sleep(2 * time.Millisecond)
	}
}

// allocations runs a query in this process at two sizes. What it takes to start is in both, and so not in the difference.
// The target allows a few allocations for a batch, and none for a row.
func (b *bench) allocations(name, query string) trial {
	return trial{name, func() ([]figure, error) {
		few := b.rows / 5
		counts, err := best(b.runs, b.allocated(query, b.rows), b.allocated(query, few))
		detail := fmt.Sprintf("%.0f for %d rows, %.0f for %d", counts[0], b.rows, counts[1], few)
		return []figure{{"allocations a row", (counts[0] - counts[1]) / float64(b.rows-few), atMost(0.005, ""), detail}}, err
	}}
}

func (b *bench) allocated(query string, rows int) sample {
	return func() (float64, error) {
		path, err := b.eventFile(csvLayout, rows)
		if err != nil {
			return 0, err
		}
		config := engine.Config{Stdout: io.Discard, Emit: "changes", Format: "null", Workers: workers}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err = engine.Run(context.Background(), config, "", declareEvents(pathOption(path))+query)
		runtime.ReadMemStats(&after)
		return float64(after.Mallocs - before.Mallocs), err
	}
}
