package engine_test

import (
	"bytes"
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/bind"
	"github.com/weir-dsms/weir/internal/engine"
	_ "github.com/weir-dsms/weir/internal/format/access"
	_ "github.com/weir-dsms/weir/internal/format/csv"
	_ "github.com/weir-dsms/weir/internal/format/jsonl"
	_ "github.com/weir-dsms/weir/internal/format/table"
	"github.com/weir-dsms/weir/internal/syntax"
)

var update = flag.Bool("update", false, "rewrite the expectations in testdata")

// A variation is a way to run a case that must not change its outcome.
type variation struct {
	workers, batchRows, chunkBytes, sortBudget int
	// suspendAt, unless it is 0, is the percentage of the rows after which the run is suspended, and then resumed.
	suspendAt int64
}

var variations = []variation{
	{workers: 1},
	{workers: 2, batchRows: 1, chunkBytes: 1},
	{workers: 3, batchRows: 2, chunkBytes: 40, sortBudget: 1},
	{workers: 4, batchRows: 3, chunkBytes: 4096},
	{workers: 1, chunkBytes: 1, suspendAt: 30},
	{workers: 2, batchRows: 2, chunkBytes: 1, sortBudget: 1, suspendAt: 60},
}

// TestCases runs the files in testdata, whose form is described in casefile_test.go.
func TestCases(t *testing.T) {
	folder, err := filepath.Abs("testdata")
	must(t, err)
	paths, err := filepath.Glob(filepath.Join(folder, "*.txt"))
	must(t, err)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			text, err := os.ReadFile(path)
			must(t, err)
			cases := parseCases(string(text))
			for _, c := range cases[1:] {
				t.Run(c.name, func(t *testing.T) { c.check(t, cases[0].inputs()) })
			}
			if *update {
				writeFile(t, path, []byte(formatCases(cases)))
			}
		})
	}
}

func (c *testCase) check(t *testing.T, shared []section) {
	t.Chdir(t.TempDir())
	options, script := c.optionsAndScript()
	r := &trial{t: t, script: script, config: configure(t, options)}
	for _, input := range slices.Concat(shared, c.inputs()) {
		if input.kind == "stdin" {
			r.stdin = input.content(t)
		} else {
			writeFile(t, input.name, input.content(t))
			r.inputs = append(r.inputs, input.name)
		}
	}
	for i, v := range variations {
		got := r.run(v)
		if i == 0 && *update {
			c.sections = append(c.inputs(), got...)
		}
		if got, want := formatSections(got), formatSections(c.expected()); got != want {
			t.Fatalf("%s\nwith %+v gave\n%s\nbut should give\n%s", script, v, got, want)
		}
		if slices.Contains(options, "once") {
			break
		}
	}
}

func configure(t *testing.T, options []string) engine.Config {
	config := engine.Config{Rejects: "rejects.jsonl"}
	for _, option := range options {
		switch name, text, _ := strings.Cut(option, "="); name {
		case "once":
		case "emit":
			config.Emit = text
		case "format":
			config.Format = text
		case "input_format":
			must(t, config.Source.Set("format", text))
		case "type":
			column, typeName, _ := strings.Cut(text, "=")
			parsed, err := syntax.ParseType(typeName)
			must(t, err)
			of, err := bind.Type(parsed)
			must(t, err)
			config.Source.SetType(column, of)
		default:
			must(t, config.Source.Set(name, text))
		}
	}
	return config
}

// A trial runs one case in the current folder.
type trial struct {
	t      *testing.T
	script string
	config engine.Config
	inputs []string
	stdin  []byte
	// What the last whole run did: the rows that it read, and whether all that it gave was rows on stdout.
	rows  int64
	plain bool
}

func (r *trial) run(v variation) []section {
	config := r.config
	config.Workers, config.BatchRows, config.ChunkBytes, config.SortBudget = v.workers, v.batchRows, v.chunkBytes, v.sortBudget
	var checkpoint *engine.Checkpoint
	suspends := v.suspendAt > 0 && r.plain && r.stdin == nil && config.Format != "table"
	config.Suspend = func(rows int64) *engine.Checkpoint {
		if !suspends {
			r.rows = rows
		} else if rows*100 >= r.rows*v.suspendAt {
			checkpoint = &engine.Checkpoint{}
		}
		return checkpoint
	}
	got := r.outcome(config)
	if checkpoint == nil {
		r.plain = len(got) == 1 && got[0].kind == "want"
		return got
	}
	config.Suspend, config.Resume = nil, checkpoint
	rest := r.outcome(config)
	if len(got) == 0 || len(rest) == 0 {
		return append(got, rest...)
	}
	if cmp.Or(config.Format, "csv") == "csv" {
		_, rest[0].text, _ = strings.Cut(rest[0].text, "\n") // the header again
	}
	got[0].text += rest[0].text
	return append(got, rest[1:]...)
}

// outcome runs the script, and returns the sections that are not empty. It removes the files that the run made.
func (r *trial) outcome(config engine.Config) []section {
	var printed, notices strings.Builder
	config.Stdin, config.Stdout = bytes.NewReader(r.stdin), &printed
	config.Notice = func(message string) { notices.WriteString(message + "\n") }
	var failure string
	if err := engine.Run(r.t.Context(), config, "", r.script); err != nil {
		failure = err.Error()
	}
	got := []section{{"want", "", printed.String()}, {"notices", "", notices.String()}, {"error", "", failure}}
	got = slices.DeleteFunc(got, func(s section) bool { return s.text == "" })
	entries, err := os.ReadDir(".")
	must(r.t, err)
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && !slices.Contains(r.inputs, name) {
			text, err := os.ReadFile(name)
			must(r.t, err)
			must(r.t, os.Remove(name))
			got = append(got, section{"wrote", name, string(text)})
		}
	}
	return got
}
