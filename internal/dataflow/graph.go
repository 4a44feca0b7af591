package dataflow

import (
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/operator"
)

// A Graph is the stages of some queries, each after those that feed it. It runs once.
type Graph struct {
	Stages []*Stage
	Settings
}

// Settings are the same for the whole of a graph.
type Settings struct {
	BatchRows int
	// Seed perturbs every hash. A snapshot only fits a graph with the same seed and shards.
	Seed uint64
	// SortBudget is the memory in which each edge of each shard puts rows in order before it turns to disk.
	SortBudget int
	// Fault is told of each row on which an expression fails, with its instant.
	Fault func(at column.Time, err error) error
	// Analyze turns on each step's Stats.
	Analyze bool
}

// A Stage is a chain of steps that rows pass through without changing shard.
type Stage struct {
	Chain
	Inputs []*Edge
	Shards int
	// SideFirst holds back each instant's main rows until the side input has given all of its own.
	SideFirst bool
	// Output is where the rows go, unless Sink is set. All the shards share a sink.
	Output *Edge
	Sink   operator.Operator
}

// A Chain is steps that run one after another on one thread.
type Chain struct {
	// Input and Side are the types of the columns that the first step takes.
	Input, Side []column.Type
	Steps       []*Step
}

// A Step is an operator in a plan.
type Step struct {
	Spec   operator.Spec
	Output []column.Type
	Stats  Stats
}

// Types returns the types of the columns that leave the chain.
func (c *Chain) Types() []column.Type {
	if len(c.Steps) == 0 {
		return c.Input
	}
	return c.Steps[len(c.Steps)-1].Output
}

// Start returns the way into a new instance of the chain that leads to out, and its operators.
func (c *Chain) Start(s Settings, fault func(column.Time, error) error, out operator.Receiver) (operator.Receiver, []operator.Operator) {
	operators := make([]operator.Operator, len(c.Steps))
	spent := new(time.Duration)
	if s.Analyze {
		out = &probe{next: out, spent: spent, stats: new(Stats)}
	}
	for i := len(c.Steps) - 1; i >= 0; i-- {
		step := c.Steps[i]
		env := operator.Env{Input: c.Input, Side: c.Side, Output: step.Output, BatchRows: s.BatchRows, Seed: s.Seed, Fault: fault}
		if i > 0 {
			env.Input, env.Side = c.Steps[i-1].Output, nil
		}
		if s.Analyze {
			out = counter{out, &step.Stats}
		}
		operators[i] = step.Spec.Start(env, out)
		if out = operators[i]; s.Analyze {
			out = &probe{next: out, holder: operators[i], spent: spent, stats: &step.Stats}
		}
	}
	return out, operators
}

// Start adds a task to s for each shard of each stage. If from is not nil they go on from where it was taken.
func (g *Graph) Start(s *Scheduler, from *Snapshot) error {
	for i, stage := range g.Stages {
		for shard := range stage.Shards {
			t := g.newShard(stage, partName(i, shard), shard)
			if from != nil {
				if err := from.Restore(t.name, t); err != nil {
					return err
				}
			}
			s.Go(t.run)
		}
	}
	return nil
}

// Connect makes the queues of every edge. It comes before anything is sent.
func (g *Graph) Connect(s *Scheduler) {
	for _, stage := range g.Stages {
		for _, e := range stage.Inputs {
			e.connect(s, stage.Shards, g.Seed)
		}
	}
}
