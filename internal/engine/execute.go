package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/dataflow"
	"github.com/weir-dsms/weir/internal/ingest"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/sink"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/syntax"
	"github.com/weir-dsms/weir/internal/value"
)

// execute runs a program to the end of its inputs.
func (s *session) execute(ctx context.Context, p *program) (err error) {
	if len(p.outputs) == 0 {
		return nil
	}
	if err := s.protectInputs(p); err != nil {
		return err
	}
	live := s.announce(p)
	for _, o := range p.outputs {
		if o.sink.Prompt = live; o.path != "" {
			file, openErr := s.create(o.path)
			if openErr != nil {
				return syntax.Errorf(o.at, "%v", openErr)
			}
			defer func() { err = cmp.Or(err, file.Close()) }()
			o.sink.To = file
		}
	}
	rejects := &sink.Rejects{Path: s.Rejects, Notice: s.Notice}
	s.Monitor.runs(p)
	suspended, err := s.flow(ctx, p, rejects, live)
	s.Monitor.runs(nil)
	for _, o := range p.outputs {
		if o.board != nil {
			err = cmp.Or(err, o.board.PushTo(o.sink))
			s.Monitor.note(func() { s.Monitor.last = o.board })
		}
		if err != nil || suspended {
			err = cmp.Or(err, o.sink.Flush())
		} else {
			err = o.sink.Close()
		}
	}
	return errors.Join(err, rejects.Close())
}

// create opens a sink's file: afresh, unless the run goes on from a checkpoint.
func (s *session) create(path string) (*os.File, error) {
	mode := os.O_TRUNC
	if s.Resume != nil {
		mode = os.O_APPEND
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
}

func (s *session) flow(ctx context.Context, p *program, rejects *sink.Rejects, live bool) (suspended bool, err error) {
	g := p.graph
	g.BatchRows, g.Seed, g.SortBudget = s.BatchRows, s.seed, s.SortBudget
	g.Fault = s.faultPolicy(p, rejects, live)
	o := ingest.Options{Settings: g.Settings, Workers: s.Workers, ChunkBytes: s.ChunkBytes, Reject: rejects.Add, Finish: s.Finish}
	if o.Progress = s.Monitor.progress(); s.Resume != nil {
		o.Resume = &s.Resume.Snapshot
	}
	if s.Suspend != nil {
		o.Suspend = func(rows int64) *dataflow.Snapshot {
			c := s.Suspend(rows)
			if suspended = c != nil; !suspended {
				return nil
			}
			c.Shards, c.Seed = s.shards, s.seed
			return &c.Snapshot
		}
	}
	scheduler := dataflow.NewScheduler()
	defer scheduler.Stop()
	g.Connect(scheduler)
	reading, err := ingest.Start(scheduler, p.queries, o)
	if err == nil {
		defer reading.Close()
		err = g.Start(scheduler, o.Resume)
	}
	if err != nil {
		return false, err
	}
	if s.Running != nil {
		s.Running(live)
	}
	if err = scheduler.Run(ctx, s.Workers); errors.Is(err, operator.ErrEnough) {
		return false, nil
	}
	return suspended, cmp.Or(err, reading.Failure)
}

// announce says what was chosen for the user, and reports whether any input is live.
func (s *session) announce(p *program) (live bool) {
	var told []*source.Source
	for _, tap := range slices.Concat(p.queries...) {
		live = live || tap.Source != nil && lasts(tap.Source)
		if tap.Needs > ingest.NoTime && tap.Source.Time == "" && !slices.Contains(told, tap.Source) {
			told = append(told, tap.Source)
			s.Remark(fmt.Sprintf("the time of %s is %s; --time chooses another", tap.Source.Name, tap.Timing))
		}
	}
	for _, o := range p.outputs {
		if steps := o.compiled.Plan.Unlimited(); len(steps) > 0 && live {
			tell := s.Remark
			if slices.ContainsFunc(o.bound.Sources, endless) || !o.final && !o.hastened {
				tell = s.Notice
			}
			tell(fmt.Sprintf("memory has no bound while the input lasts: %q holds %s", steps[0].Title, steps[0].State))
		}
	}
	return live
}

// protectInputs refuses to write a file that is being read, or the same one twice.
func (s *session) protectInputs(p *program) error {
	var taken []string
	for _, opened := range s.sources {
		for _, f := range opened.Files {
			taken = append(taken, f.Name)
		}
	}
	paths := []string{s.Rejects}
	for _, o := range p.outputs {
		paths = append(paths, o.path)
	}
	for _, path := range paths {
		target, err := os.Stat(path)
		same := func(name string) bool {
			other, otherErr := os.Stat(name)
			return name == path && err != nil || err == nil && otherErr == nil && target.Mode().IsRegular() && os.SameFile(target, other)
		}
		if path != "" && slices.ContainsFunc(taken, same) {
			return fmt.Errorf("%s is already an input or an output of this run; write to another file", path)
		}
		for _, opened := range s.sources {
			if path != "" && opened.WouldFollow(path) {
				return fmt.Errorf("%s would be read as a part of %s; write to another file", path, opened.Name)
			}
		}
		taken = append(taken, path)
	}
	return nil
}

// faultPolicy returns what to do about a row that is no longer one of an input's when an expression fails on it.
// The run goes on only if it would for a row of any of its sources.
func (s *session) faultPolicy(p *program, rejects *sink.Rejects, live bool) func(column.Time, error) error {
	skips, fails := len(s.sources) > 0, false
	for d := range s.sources {
		skips, fails = skips && d.OnError == source.Skip, fails || d.OnError == source.Fail
	}
	return func(at column.Time, err error) error {
		if at != operator.Finale {
			instant := column.Vector{Type: p.outputs[0].bound.TimeType, Words: []int64{at}}
			err = fmt.Errorf("at time %s: %w", value.Append(nil, &instant, 0), err)
		}
		if skips || live && !fails {
			return rejects.Add(&ingest.Reject{Problem: err.Error(), Skipped: skips})
		}
		return err
	}
}
