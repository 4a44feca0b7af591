package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// workers is how many threads and cores each engine has, unless a trial says otherwise.
const workers = 2

// processStatus returns a field of /proc/PROCESS/status, or "".
func processStatus(process, field string) string {
	text, _ := os.ReadFile("/proc/" + process + "/status") // the process may have ended
	_, rest, _ := strings.Cut(string(text), "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

func allowedCores() ([]string, error) {
	var cores []string
	for span := range strings.SplitSeq(processStatus("self", "Cpus_allowed_list"), ",") {
		var from, to int
		n, _ := fmt.Sscanf(span, "%d-%d", &from, &to) // a lone core has no second number
		for core := from; n > 0 && core <= max(from, to); core++ {
			cores = append(cores, strconv.Itoa(core))
		}
	}
	if len(cores) < workers {
		return nil, fmt.Errorf("the benchmarks need Linux and %d cores", workers)
	}
	return cores, nil
}

// pinned returns a command that may use only so many cores.
func (b *bench) pinned(cores int, command ...string) *exec.Cmd {
	return exec.Command("taskset", append([]string{"-c", strings.Join(b.cores[:cores], ",")}, command...)...)
}

// A job is a script for weir run, with one worker for each of its cores.
type job struct {
	script string
	flags  []string
	cores  int
}

func newJob(script string, flags ...string) job { return job{script, flags, workers} }

// changes is a job that computes the result at every instant.
func changes(script string) job { return newJob(script, "--emit", "changes") }

func (b *bench) weir(j job, format string) *exec.Cmd {
	command := []string{b.binary(), "run", "--workers", strconv.Itoa(j.cores), "--format", format}
	return b.pinned(j.cores, slices.Concat(command, j.flags, []string{j.script})...)
}

// timed measures the seconds of a whole weir process, which computes every column and discards it.
func (b *bench) timed(j job) sample {
	return func() (float64, error) { return b.execute(b.weir(j, "null")) }
}

// cost gives the time of one job over that of another.
func (b *bench) cost(what string, t target, over, under job) ([]figure, error) {
	return b.ratio(what, t, b.timed(over), b.timed(under))
}

// execute runs a command to its end, and returns the seconds that it took.
func (b *bench) execute(cmd *exec.Cmd) (float64, error) {
	return b.supervise(cmd, func() error { return nil })
}

// output runs a command to its end, and returns what it printed.
func (b *bench) output(cmd *exec.Cmd) ([]byte, error) {
	var printed bytes.Buffer
	cmd.Stdout = &printed
	_, err := b.execute(cmd)
	return printed.Bytes(), err
}

// supervise is execute that calls during once the command has started.
func (b *bench) supervise(cmd *exec.Cmd, during func() error) (float64, error) {
	if b.verbose {
		b.tell("+ %s", shellWords(cmd.Args))
	}
	var messages strings.Builder
	if cmd.Stderr == nil {
		cmd.Stderr = &messages
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	duringErr := during()
	if err := cmd.Wait(); err != nil {
		return 0, errors.New(strings.TrimSpace(fmt.Sprintf("%v\n%s", err, &messages)))
	}
	return time.Since(start).Seconds(), duringErr
}

func shellWords(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range quoted {
		if strings.ContainsAny(word, " \n'*();") {
			quoted[i] = `"` + word + `"`
		}
	}
	return strings.Join(quoted, " ")
}
