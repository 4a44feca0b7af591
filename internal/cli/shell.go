package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/reeflective/readline"

	"github.com/weir-dsms/weir/internal/engine"
	"github.com/weir-dsms/weir/internal/syntax"
)

const shellHelp = `End a statement with a semicolon. Streams, tables and views last until you leave.

  DESCRIBE 'access.log';
  SELECT status, count(*)
    FROM 'access.log' [RANGE 1 MINUTE SLIDE 1 MINUTE] GROUP BY status;
  CREATE STREAM orders WITH (path = 'orders.csv', time = 'ts');
  CREATE VIEW large AS SELECT * FROM orders WHERE amount > 100;
  EXPLAIN SELECT count(*) FROM large [RANGE 1 HOUR];

Tab         completes a keyword, function, name, file or column
Up, Ctrl-R  find earlier statements
Ctrl-C      stops a query, or clears the line
Ctrl-D      leaves, as does exit
`

// A shell runs the statements that a person types, on one engine.
type shell struct {
	Streams
	engine engine.Engine
}

// shellCommand returns "help" or "exit" if text is a way to ask for that, and otherwise nothing.
func shellCommand(text string) string {
	switch strings.ToLower(strings.Trim(text, "; \t\n")) {
	case "help", "?", `\?`, `\h`, ".help":
		return "help"
	case "exit", "quit", `\q`, ".exit", ".quit":
		return "exit"
	}
	return ""
}

func runShell(ctx context.Context, streams Streams) error {
	s := &shell{Streams: streams}
	// A Ctrl-C that comes just as a query ends must not end the shell.
	stray := make(chan os.Signal, 1)
	signal.Notify(stray, os.Interrupt)
	defer signal.Stop(stray)
	editor := s.newEditor(ctx)
	_, err := fmt.Fprintf(s.Out, "weir %s. End a statement with a semicolon; help has more.\n", version())
	for err == nil {
		var text string
		switch text, err = editor.Readline(); {
		case errors.Is(err, readline.ErrInterrupt):
			err = nil
		case errors.Is(err, io.EOF) || shellCommand(text) == "exit":
			return nil
		case err != nil:
		case shellCommand(text) == "help":
			_, err = io.WriteString(s.Out, shellHelp)
		default:
			if err := s.run(ctx, text); err != nil {
				s.tell(err.Error())
			}
		}
	}
	return failure{err}
}

func (s *shell) newEditor(ctx context.Context) *readline.Shell {
	editor := readline.NewShell()
	editor.Prompt.Primary(func() string { return "weir> " })
	// The first Tab lists the choices, as in bash, and SQL does not mind letter case.
	for _, option := range []string{"menu-complete-display-prefix", "completion-ignore-case"} {
		_ = editor.Config.Set(option, true) // it never fails
	}
	editor.AcceptMultiline = func(text []rune) bool { return syntax.Finished(string(text)) || shellCommand(string(text)) != "" }
	editor.Completer = func(text []rune, cursor int) readline.Completions {
		typed, candidates := s.complete(ctx, string(text[:cursor]), string(text[cursor:]))
		completions := readline.CompleteValues(candidates...)
		completions.PREFIX = typed
		return completions
	}
	if history, err := openHistory(); err != nil {
		s.tell(fmt.Sprintf("statements will not be remembered: %v", err))
	} else {
		editor.History.Add("history", history)
	}
	return editor
}

// openHistory returns the statements of earlier shells, in a file that only its owner can read.
func openHistory() (readline.History, error) {
	path := os.Getenv("WEIR_HISTORY")
	if path == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		path = filepath.Join(home, ".weir_history")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	_ = file.Close() // it was only made
	return readline.NewHistoryFromFile(path)
}

// run runs a script with no stdin, since that is the keyboard.
func (s *shell) run(ctx context.Context, script string) error {
	var config engine.Config
	d := newDisplay(s.Streams, &config)
	defer d.close()
	ctx, stop := endOnSignals(ctx, &config, d, true)
	defer stop()
	err := s.engine.Run(ctx, config, "", script)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
