package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weir-dsms/weir/internal/bind"
	"github.com/weir-dsms/weir/internal/engine"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/syntax"
)

func runCommand(streams Streams) *cobra.Command {
	config := engine.Config{Stdin: streams.In}
	var profile string
	command := &cobra.Command{
		Use:   "run [flags] FILE.sql | 'SQL'",
		Short: "Run a script, and print its last query",
		Example: `  # What is in a file?
  weir run "DESCRIBE 'access.log'"

  # Each minute's requests, by status
  weir run "SELECT status, count(*) FROM 'access.log' [RANGE 1 MINUTE SLIDE 1 MINUTE] GROUP BY status"

  # A live table of the last 30 seconds
  tail -F app.jsonl | weir run "SELECT route, quantile(ms, 0.99) FROM stdin [RANGE 30 SECONDS] GROUP BY route"

  # The same from a log that grows and is rotated
  weir run --follow "SELECT route, quantile(ms, 0.99) FROM 'app.jsonl' [RANGE 30 SECONDS] GROUP BY route"

  # A script's changes, for another program
  weir run --emit changes --format jsonl alerts.sql > alerts.jsonl`,
		ValidArgsFunction: cobra.FixedCompletions([]string{"sql"}, cobra.ShellCompDirectiveFilterFileExt),
		Args: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("run takes one script, but was given %d: a .sql file, or SQL in quotes", len(args))
			}
			if written, _ := format.OutputNamed(config.Format); written.Binary && isTerminal(streams.Out) {
				return fmt.Errorf("%s is not text; send it to a file or a pipe, as in > out.%[1]s", config.Format)
			}
			return checkFlags(config, command.Flags().Changed("workers"))
		},
		RunE: func(command *cobra.Command, args []string) error {
			if err := profiled(profile, func() error { return run(command.Context(), streams, config, args[0]) }); err != nil {
				return failure{err}
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Func("emit", "print every change, or the result at the end: `changes|final`", checked(&config.Emit, engine.CheckEmit))
	flags.Func("format", "how to print: `table|csv|jsonl|parquet|arrow|arrows|null` (default table on a terminal, else csv)", checked(&config.Format, engine.CheckFormat))
	flags.BoolVar(&config.Source.Follow, "follow", false, "keep reading files as they grow, rotate or appear")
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
	completeFlags(command)
	return command
}

// completeFlags tells a shell's completion the values of each flag: those that its help lists, a format, or a file.
func completeFlags(command *cobra.Command) {
	known := map[string][]string{"format": format.OutputNames(), "input-format": format.InputNames(), "time-unit": {"s", "ms", "us", "ns"}}
	command.Flags().VisitAll(func(f *pflag.Flag) {
		value, _ := pflag.UnquoteUsage(f)
		choices := known[f.Name]
		if choices == nil && strings.Contains(value, "|") {
			choices = strings.Split(value, "|")
		}
		if value != "file" {
			// It only fails for a flag that is missing or has been registered.
			_ = command.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		}
	})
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

func run(ctx context.Context, streams Streams, config engine.Config, argument string) error {
	name, script, err := load(argument)
	if err != nil {
		return err
	}
	d := newDisplay(streams, &config)
	defer d.close()
	ctx, stop := endOnSignals(ctx, &config, d, false)
	defer stop()
	return engine.Run(ctx, config, name, script)
}
