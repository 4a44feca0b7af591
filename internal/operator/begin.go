package operator

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
	"github.com/weir-dsms/weir/internal/timeline"
)

// Begin brings a table, whose rows have no time, into time: they all come at the start.
type Begin struct{ At Start }

// Genesis is before the instant of every row of a stream.
const Genesis = -column.MaxTime - 2

type begin struct {
	Begin
	*timeline.Timeline
	out  Receiver
	view column.Batch
}

// Start implements Spec.
func (s Begin) Start(env Env, out Receiver) Operator {
	return &begin{Begin: s, Timeline: timeline.New(env.Input, env.BatchRows), out: out}
}

func (g *begin) Push(b *column.Batch) error { return g.Add(b) }

func (g *begin) Discard() { _ = g.Close() } // nothing in them is wanted

func (g *begin) Advance(h Heartbeat) error {
	start := g.At.at(h)
	switch {
	case h.Frontier != column.Never || start == column.Never && !h.Ended:
		h.Frontier = column.Dawn
	case start != column.Never:
		if err := g.out.Advance(Heartbeat{Frontier: column.Dawn, First: h.First, Last: column.Dawn}); err != nil {
			return err
		}
		err := g.Release(column.Never, func(b *column.Batch) error {
			g.view = column.Batch{Cols: b.Cols, Time: appendCopies(g.view.Time[:0], start, b.Len()), Diff: b.Diff}
			return g.out.Push(&g.view)
		})
		if err != nil {
			return err
		}
	}
	return g.out.Advance(h)
}

// Constants gives its rows once, when the input, which has none, is complete.
type Constants struct{ Rows *column.Batch }

type constants struct {
	Constants
	out   Receiver
	limit int
	given bool
}

// Start implements Spec.
func (s Constants) Start(env Env, out Receiver) Operator {
	return &constants{Constants: s, out: out, limit: env.BatchRows}
}

func (c *constants) Push(*column.Batch) error { return nil }

func (c *constants) Advance(h Heartbeat) error {
	if !c.given && h.Frontier == column.Never {
		c.given = true
		rows := &column.Batch{Cols: c.Rows.Cols, Time: appendCopies(nil, Finale, c.Rows.Len())}
		if err := PushAll(c.out, rows, new(column.Batch), c.limit); err != nil {
			return err
		}
	}
	return c.out.Advance(h)
}

func (c *constants) Visit(v *state.Visitor) { state.Value(v, &c.given) }
