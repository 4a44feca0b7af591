package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weir-dsms/weir/internal/bind"
	"github.com/weir-dsms/weir/internal/engine"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/syntax"
)

func runCommand(streams Streams) *cobra.Command {
	config := engine.Config{Stdin: streams.In, Stdout: streams.Out, Notice: streams.tell}
	var profile string
	command := &cobra.Command{
		Use:   "run [flags] FILE.sql | 'SQL'",
		Short: "Run a script, and print its last query",
		Example: `  weir run "SELECT status, count(*) FROM 'access.log' [RANGE 1 MINUTE SLIDE 1 MINUTE] GROUP BY status"
  tail -F app.jsonl | weir run "SELECT route, quantile(ms, 0.99) FROM stdin [RANGE 30 SECONDS] GROUP BY route"`,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("run takes one script, but was given %d: a .sql file, or SQL in quotes", len(args))
			}
			return checkFlags(config, command.Flags().Changed("workers"))
		},
		RunE: func(command *cobra.Command, args []string) error {
			if config.Format == "" && isTerminal(streams.Out) {
				config.Format = "table"
			}
			if isTerminal(streams.Err) {
				config.Remark = streams.tell
			}
			if err := profiled(profile, func() error { return run(command.Context(), config, args[0]) }); err != nil {
				return failure{err}
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Func("emit", "print every change, or the result at the end: `changes|final`", checked(&config.Emit, engine.CheckEmit))
	flags.Func("format", "how to print: `table|csv|jsonl|null` (default table on a terminal, else csv)", checked(&config.Format, engine.CheckFormat))
	for _, option := range source.AllOptions {
		if option.Flag != "" {
			flags.Func(option.Flag, option.Help, func(text string) error {
				return errors.Unwrap(config.Source.Set(option.Name, text)) // the flag and its value are named anyway
			})
		}
	}
	flags.Func("type", "read a column as `name=TYPE` in place of what is inferred; may be repeated", func(text string) error {
		return setType(&config.Source, text)
	})
	flags.StringVar(&config.Rejects, "rejects", "", "the `file` that keeps rows that are left out (default a temporary one)")
	flags.IntVar(&config.Workers, "workers", 0, "threads (default one for each core)")
	flags.IntVar(&config.BatchRows, "batch-rows", engine.DefaultBatchRows, "the most rows in a batch")
	flags.StringVar(&profile, "cpu-profile", "", "write a profile for go tool pprof to this `file`")
	return command
}

func checked(dst *string, check func(string) error) func(string) error {
	return func(text string) error {
		*dst = strings.ToLower(text)
		return check(*dst)
	}
}

func checkFlags(c engine.Config, workersGiven bool) error {
	switch {
	case workersGiven && (c.Workers < 1 || c.Workers > engine.MaxWorkers):
		return fmt.Errorf("--workers is from 1 to %d", engine.MaxWorkers)
	case c.BatchRows < 1 || c.BatchRows > engine.MaxBatchRows:
		return fmt.Errorf("--batch-rows is from 1 to %d", engine.MaxBatchRows)
	// The file is only made for the first bad row, which on a live input may be days away.
	case c.Rejects != "" && (isFolder(c.Rejects) || !isFolder(filepath.Dir(c.Rejects))):
		return fmt.Errorf("--rejects cannot be %s: name a file in a folder that exists", c.Rejects)
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func setType(o *source.Options, text string) error {
	at := strings.LastIndexByte(text, '=')
	if at < 1 {
		return errors.New("write a column and a type, as in id=TEXT")
	}
	name, err := syntax.ParseType(text[at+1:])
	if err != nil {
		return err
	}
	t, err := bind.Type(name)
	o.SetType(text[:at], t)
	return err
}

func profiled(path string, work func() error) error {
	if path == "" {
		return work()
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}

var errInterrupted = errors.New("interrupted")

// load returns the SQL that an argument is or names, and the name of its file if it has one.
func load(argument string) (name, script string, err error) {
	_, err = os.Stat(argument)
	isPath := strings.HasSuffix(strings.ToLower(argument), ".sql") && !strings.ContainsAny(argument, "\n(;'")
	switch {
	case isFolder(argument):
		return "", "", fmt.Errorf("%s is a folder; give a .sql file, or SQL in quotes", argument)
	case err != nil && (!isPath || strings.Contains(strings.ToLower(argument), "select ")):
		return "", argument, nil
	case errors.Is(err, fs.ErrNotExist):
		return "", "", fmt.Errorf("there is no script %s; give a .sql file, or SQL in quotes", argument)
	}
	text, err := os.ReadFile(argument)
	return argument, string(text), err
}

func run(ctx context.Context, config engine.Config, argument string) error {
	name, script, err := load(argument)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	finish := make(chan struct{})
	var started atomic.Bool
	config.Finish, config.Running = finish, func(live bool) {
		if live && !started.Swap(true) {
			signals := make(chan os.Signal, 2)
			signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
			go finishOnSignal(ctx, signals, finish, cancel)
		}
	}
	return engine.Run(ctx, config, name, script)
}

// finishOnSignal makes the first interrupt the end of the live inputs, so that open windows are still printed.
// A second one does not wait for that.
func finishOnSignal(ctx context.Context, signals chan os.Signal, finish chan<- struct{}, cancel context.CancelCauseFunc) {
	defer signal.Stop(signals)
	for _, act := range []func(){func() { close(finish) }, func() { cancel(errInterrupted) }} {
		select {
		case <-signals:
			act()
		case <-ctx.Done():
		}
	}
}
