//go:build linux

// Command preparsed times a script with its input already parsed and in memory, so that what is left is the engine.
//
//	preparsed -data DIR -work DIR -workers N -runs N script.sql
//
// For each NAME.csv in -data it writes NAME.parsed to -work, and the script reads those. An untimed run
// parses the columns that it uses. Each timed run prints its wall and CPU seconds.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/weir-dsms/weir/internal/engine"
)

func main() {
	data := flag.String("data", "", "the `folder` of CSV files")
	work := flag.String("work", ".", "the `folder` for parsed files")
	workers := flag.Int("workers", 0, "threads")
	runs := flag.Int("runs", 1, "timed runs")
	emit := flag.String("emit", engine.EmitChanges, "as for weir run")
	output := flag.String("format", "null", "as for weir run")
	flag.Parse()
	config := engine.Config{Emit: *emit, Format: *output, Workers: *workers, ChunkBytes: engine.DefaultBatchRows * ticketBytes}
	if err := run(config, *data, *work, flag.Arg(0), *runs); err != nil {
		log.Fatal(err)
	}
}

func run(config engine.Config, data, work, scriptPath string, runs int) error {
	script, err := os.ReadFile(scriptPath)
	if err != nil {
		return err
	}
	paths, err := filepath.Glob(filepath.Join(data, "*.csv"))
	if err != nil {
		return err
	}
	for _, path := range paths {
		tickets := filepath.Join(work, strings.TrimSuffix(filepath.Base(path), ".csv")+extension)
		if _, err = os.Stat(tickets); err != nil {
			err = writeTickets(tickets, path)
		}
		if err != nil {
			return err
		}
	}
	config.Stdout = os.Stdout
	for i := range 1 + runs {
		runtime.GC() // or each run's state would add to the last one's
		began, spent := time.Now(), cpuTime()
		if err := engine.Run(context.Background(), config, scriptPath, string(script)); err != nil {
			return err
		}
		if config.Stdout = io.Discard; i > 0 {
			fmt.Println(time.Since(began).Seconds(), (cpuTime() - spent).Seconds())
		}
	}
	return nil
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it only fails on a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
