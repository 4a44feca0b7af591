// Command bench measures the weir binary against its performance targets, and fails if it misses one.
//
//	go run ./bench core|sql|inputs|library|nexmark [flags]
//
// It runs on Linux, with taskset and two cores. See README.md in this folder for the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A suite is a list of trials, and the input size that its targets are stated for.
type suite struct {
	rows   int
	trials func(*bench) []trial
}

var suites = map[string]suite{
	"core":    {10_000_000, coreTrials},
	"sql":     {5_000_000, sqlTrials},
	"nexmark": {5_000_000, nexmarkTrials},
	"inputs":  {5_000_000, inputTrials},
	"library": {10_000_000, libraryTrials},
}

// A bench is the settings of one run, and what it has found or built.
type bench struct {
	seed       uint64
	rows, runs int
	dir        string
	only       string
	queries    string
	verbose    bool
	log        io.Writer

	root    string // of the module
	scratch string // removed at the end
	cores   []string
}

const (
	exitMissed = 1
	exitUsage  = 2
)

func main() {
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(args []string, stdout, stderr io.Writer) int {
	b := &bench{log: stderr}
	trials, err := b.configure(args)
	if err != nil {
		if !errors.Is(err, flag.ErrHelp) {
			b.tell("bench: %v", err)
		}
		return exitUsage
	}
	defer func() { _ = os.RemoveAll(b.scratch) }()
	if err := b.prepare(); err != nil {
		b.tell("bench: %v", err)
		return exitMissed
	}
	return judge(stdout, trials)
}

// configure reads the command line, and returns the trials that it asks for.
func (b *bench) configure(args []string) ([]trial, error) {
	if len(args) == 0 || suites[args[0]].trials == nil {
		return nil, errors.New("usage: go run ./bench core|sql|inputs|library|nexmark [flags]; -h after the name lists the flags")
	}
	chosen := suites[args[0]]
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	flags := flag.NewFlagSet("bench "+args[0], flag.ContinueOnError)
	flags.SetOutput(b.log)
	flags.Uint64Var(&b.seed, "seed", 1, "seed of the generated data")
	flags.IntVar(&b.rows, "rows", chosen.rows, "input rows; the targets are stated for the default")
	flags.IntVar(&b.runs, "runs", 3, "timed runs of each command, of which the best counts")
	flags.StringVar(&b.dir, "dir", filepath.Join(cache, "weir-bench"), "`folder` that keeps generated data between runs")
	flags.StringVar(&b.only, "only", "", "run the trials whose name contains this `text`")
	flags.StringVar(&b.queries, "queries", "", "for nexmark, a `list` such as q0,q5 (default all)")
	flags.BoolVar(&b.verbose, "v", false, "print each command before it runs")
	switch err := flags.Parse(args[1:]); {
	case err != nil:
		return nil, err
	case flags.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case b.rows < 1000 || b.runs < 1:
		return nil, errors.New("-rows is at least 1000, and -runs at least 1")
	}
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return nil, err
	}
	return selectTrials(chosen.trials(b), b.only)
}

// prepare finds the cores and builds weir as it is shipped.
func (b *bench) prepare() (err error) {
	if b.cores, err = allowedCores(); err != nil {
		return err
	}
	root, err := b.output(b.goCommand("list", "-m", "-f", "{{.Dir}}"))
	if err != nil {
		return err
	}
	b.root = strings.TrimSpace(string(root))
	if b.scratch, err = os.MkdirTemp("", "weir-bench-"); err != nil {
		return err
	}
	_, err = b.execute(b.goCommand("build", "-o", b.binary(), "./cmd/weir"))
	return err
}

func (b *bench) binary() string { return filepath.Join(b.scratch, "weir") }

func (b *bench) goCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = b.root, append(os.Environ(), "CGO_ENABLED=0")
	return cmd
}

func (b *bench) tell(format string, args ...any) {
	_, _ = fmt.Fprintf(b.log, format+"\n", args...)
}
