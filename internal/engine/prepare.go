package engine

import (
	"errors"

	"github.com/weir-dsms/weir/internal/bind"
	"github.com/weir-dsms/weir/internal/compile"
	"github.com/weir-dsms/weir/internal/dataflow"
	"github.com/weir-dsms/weir/internal/ingest"
	"github.com/weir-dsms/weir/internal/syntax"
)

// A program is some outputs, ready to run in one pass.
type program struct {
	outputs []*output
	graph   *dataflow.Graph
	queries []ingest.Query
}

// retry makes attempts until one learns nothing new about the sources. Each only widens a type, adds a column or
// settles a choice, so that is soon.
func (s *session) retry(attempt func() error) error {
	for {
		s.binder.Reset()
		if err := attempt(); !errors.Is(err, bind.ErrRebind) {
			return err
		}
	}
}

// check binds a query that is not going to run.
func (s *session) check(q *syntax.Query, c *catalog) error {
	return s.retry(func() error {
		_, err := s.binder.Bind(q, c)
		return err
	})
}

// prepare plans outputs. Unless that is only to show the plan, it makes sure of every type that they rely on.
func (s *session) prepare(outputs []*output, onlyToShow bool) (p *program, err error) {
	err = s.retry(func() error {
		p = &program{outputs: outputs, graph: &dataflow.Graph{}}
		for _, o := range outputs {
			if err := s.plan(o, p.graph, len(outputs) == 1); err != nil {
				return err
			}
			p.queries = append(p.queries, o.compiled.Taps)
		}
		if onlyToShow {
			return nil
		}
		changed, err := ingest.Survey(p.queries, s.binder.Surveying)
		if changed {
			return bind.ErrRebind
		}
		return err
	})
	return p, err
}

func (s *session) plan(o *output, g *dataflow.Graph, alone bool) (err error) {
	if o.bound, err = s.binder.Bind(o.query, o.catalog); err != nil {
		return err
	}
	target := s.target(o)
	target.Alone, target.TimeType = alone, o.bound.TimeType
	if o.format == "null" {
		target.Sink = nil
	}
	o.compiled, err = compile.Compile(g, s.binder.Analysis, target, s.shards)
	if errors.Is(err, compile.ErrClockInRelation) {
		return syntax.Errorf(o.bound.Now, "%v", err).
			WithHint("compare it with a time, as in ts > now() - INTERVAL '5 minutes', or say when to look, as in EMIT EVERY 1 SECOND")
	}
	for _, tap := range o.compiled.Taps {
		if err == nil && tap.Needs > ingest.NoTime {
			err = s.binder.NeedTime(tap.Source)
		}
	}
	return err
}
