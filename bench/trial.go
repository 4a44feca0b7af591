package main

import (
	"fmt"
	"io"
	"math"
	"strings"
)

// A trial is one experiment. It makes the data that it needs, so any of them can run alone.
type trial struct {
	name    string
	measure func() ([]figure, error)
}

// A figure is a measurement beside its target.
type figure struct {
	what   string
	value  float64
	target target
	detail string
}

// A target is a bound, in a unit, that a figure may equal.
type target struct {
	bound float64
	unit  string
	upper bool
}

func atLeast(bound float64, unit string) target { return target{bound, unit, false} }
func atMost(bound float64, unit string) target  { return target{bound, unit, true} }

// met is false for what a division by zero gives, so a measurement that went wrong does not pass.
func (f figure) met() bool {
	if f.target.upper {
		return f.value <= f.target.bound
	}
	return f.value >= f.target.bound && !math.IsInf(f.value, 1)
}

func (f figure) String() string {
	sign := ">="
	if f.target.upper {
		sign = "<="
	}
	value := fmt.Sprintf("%.4g%s", f.value, f.target.unit)
	bound := fmt.Sprintf("%s %.3g%s", sign, f.target.bound, f.target.unit)
	return fmt.Sprintf("%-26s %11s  target %-10s  %s", f.what, value, bound, f.detail)
}

func selectTrials(all []trial, only string) ([]trial, error) {
	var chosen []trial
	var names []string
	for _, t := range all {
		if names = append(names, t.name); strings.Contains(t.name, only) {
			chosen = append(chosen, t)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no trial's name contains %q; there are:\n  %s", only, strings.Join(names, "\n  "))
	}
	return chosen, nil
}

// judge runs every trial, also after one has failed, and returns the exit status.
func judge(out io.Writer, trials []trial) (status int) {
	line := func(verdict string, t trial, text any) {
		if _, err := fmt.Fprintf(out, "%-6s %-28s %v\n", verdict, t.name, text); err != nil || verdict != "ok" {
			status = exitMissed
		}
	}
	for _, t := range trials {
		figures, err := t.measure()
		if err != nil {
			line("FAILED", t, err)
			continue
		}
		for _, f := range figures {
			if f.met() {
				line("ok", t, f)
			} else {
				line("MISSED", t, f)
			}
		}
	}
	return status
}

// A sample measures something once. Less is better.
type sample func() (float64, error)

// best returns the least value of each sample. They take turns, so that a slow spell of the machine falls on all.
func best(runs int, samples ...sample) ([]float64, error) {
	least := make([]float64, len(samples))
	for run := range runs {
		for i, measure := range samples {
			value, err := measure()
			if err != nil {
				return least, err
			}
			if run == 0 || value < least[i] {
				least[i] = value
			}
		}
	}
	return least, nil
}

// ratio times two samples, and gives the first time over the second.
func (b *bench) ratio(what string, t target, over, under sample) ([]figure, error) {
	seconds, err := best(b.runs, over, under)
	return []figure{{what, seconds[0] / seconds[1], t, fmt.Sprintf("%.3f s / %.3f s", seconds[0], seconds[1])}}, err
}
