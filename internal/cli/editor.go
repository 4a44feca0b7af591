package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"

	"github.com/weir-dsms/weir/internal/syntax"
)

// An editor reads whole statements from the keyboard, and remembers them for later shells.
type editor struct {
	*liner.State
	// complete returns the end of before that it would replace, and the choices for that.
	complete func(before, after string) (typed string, choices []string)
	earlier  string   // the statement's lines before the one being typed
	history  *os.File // or nil
}

func newEditor(warn func(string)) *editor {
	e := &editor{State: liner.NewLiner()}
	e.SetCtrlCAborts(true)
	e.SetMultiLineMode(true)
	e.SetTabCompletionStyle(liner.TabPrints)
	e.SetWordCompleter(func(line string, cursor int) (head string, choices []string, tail string) {
		head = string([]rune(line)[:cursor])
		if tail = line[len(head):]; strings.TrimSpace(head) == "" {
			return head, nil, tail // a tab that indents pasted SQL
		}
		typed, choices := e.complete(e.earlier+head, tail)
		return strings.TrimSuffix(head, typed), choices, tail
	})
	if err := e.openHistory(); err != nil {
		warn(fmt.Sprintf("statements will not be remembered: %v", err))
	}
	return e
}

// openHistory reads a file with a statement on each line, and keeps it open to add to. Only its owner can read it.
func (e *editor) openHistory() (err error) {
	path := os.Getenv("WEIR_HISTORY")
	if path == "" {
		if path, err = os.UserHomeDir(); err != nil {
			return err
		}
		path = filepath.Join(path, ".weir_history")
	}
	if e.history, err = os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
		return err
	}
	text, err := io.ReadAll(e.history)
	for line := range strings.Lines(string(text)) {
		e.AppendHistory(strings.TrimSuffix(line, "\n"))
	}
	return err
}

// read returns the next finished statement or shell command. Ctrl-C starts it afresh.
func (e *editor) read() (string, error) {
	for e.earlier = ""; ; {
		prompt := "weir> "
		if e.earlier != "" {
			prompt = "  ... "
		}
		line, err := e.Prompt(prompt)
		switch text := e.earlier + line; {
		case errors.Is(err, liner.ErrPromptAborted):
			e.earlier = ""
		case err != nil:
			return "", err
		case syntax.Finished(text) || shellCommand(text) != "":
			e.remember(syntax.OneLine(text))
			return text, nil
		default:
			e.earlier = text + "\n"
		}
	}
}

// remember passes over a statement with a line end in a quote, which could not be edited as it was.
func (e *editor) remember(statement string) {
	if statement == "" || strings.Contains(statement, "\n") {
		return
	}
	if e.AppendHistory(statement); e.history != nil {
		_, _ = fmt.Fprintln(e.history, statement) // the statement matters more than its record
	}
}

func (e *editor) close() {
	_ = e.Close() // it never fails
	if e.history != nil {
		_ = e.history.Close() // each line was written as it came
	}
}
