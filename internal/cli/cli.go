// Package cli is the weir command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// The exit statuses.
const (
	exitOK          = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
	exitUnread      = 141 // as for SIGPIPE
)

// Streams are a process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// A failure is an error of a command that was used rightly. Any other is one of usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// Main runs the command with the given arguments, and returns its exit status.
func Main(ctx context.Context, args []string, streams Streams) int {
	root := &cobra.Command{
		Use: "weir", Short: "Continuous SQL over logs, pipes and files", Version: version(),
		Long: "weir runs continuous SQL over logs, pipes and files. With no command, on a terminal, it opens a shell.",
		Example: `  weir
  weir run "DESCRIBE 'access.log'"
  weir run "SELECT status, count(*) FROM 'access.log' [RANGE 1 MINUTE SLIDE 1 MINUTE] GROUP BY status"
  source <(weir completion bash)`,
		SilenceUsage: true, SilenceErrors: true,
		RunE: func(command *cobra.Command, _ []string) error {
			if !isTerminal(streams.In) || !isTerminal(streams.Out) {
				return command.Help()
			}
			return runShell(command.Context(), streams)
		},
	}
	root.AddCommand(runCommand(streams))
	root.SetArgs(protectScripts(args))
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errInterrupted):
		return exitInterrupted
	case errors.Is(err, errUnread):
		return exitUnread
	case errors.As(err, new(failure)):
		streams.tell(err.Error())
		return exitFailed
	}
	message := strings.TrimSpace(err.Error())
	if command == root && slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, " ") || strings.HasSuffix(arg, ".sql") }) {
		message += "\n  hint: SQL goes after weir run"
	}
	streams.tell(fmt.Sprintf("%s\n  see %s --help", message, command.CommandPath()))
	return exitUsage
}

// protectScripts keeps SQL that opens with a comment from being taken for a flag. A flag's name has no line end.
func protectScripts(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if flag, _, _ := strings.Cut(arg, " "); strings.HasPrefix(arg, "--") && strings.Contains(arg, "\n") && !strings.Contains(flag, "=") {
			args[i] = " " + arg
		}
	}
	return args
}

func (s Streams) tell(message string) {
	_, _ = fmt.Fprintln(s.Err, "weir: "+disarm(message)) // there is nowhere else to say it
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "unknown"
}
