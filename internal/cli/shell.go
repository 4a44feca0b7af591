package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/weir-dsms/weir/internal/engine"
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
	editor *editor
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
	// A Ctrl-C that comes just as a query ends must not end the shell.
	stray := make(chan os.Signal, 1)
	signal.Notify(stray, os.Interrupt)
	defer signal.Stop(stray)
	s := &shell{Streams: streams, editor: newEditor(streams.tell)}
	defer s.editor.close()
	s.editor.complete = func(before, after string) (string, []string) { return s.complete(ctx, before, after) }
	_, err := fmt.Fprintf(s.Out, "weir %s. End a statement with a semicolon; help has more.\n", version())
	for err == nil {
		var text string
		switch text, err = s.editor.read(); {
		case errors.Is(err, io.EOF):
			_, _ = fmt.Fprintln(s.Out) // only to end the prompt's line
			return nil
		case err != nil:
		case shellCommand(text) == "exit":
			return nil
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
