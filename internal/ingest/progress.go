package ingest

import "github.com/weir-dsms/weir/internal/column"

// Progress is how far the inputs have come.
type Progress struct {
	Rows int64
	// Slowest is the tap that holds the last query's clock back, or nil if that query waits for no order.
	Slowest *Tap
	// Frontier is that tap's, and Least the time of its earliest row, or column.Never if it has had none.
	Frontier, Least column.Time
}

func (g *Ingest) progress() Progress {
	p, c := Progress{Rows: g.rows(), Frontier: column.Never}, g.clocks[len(g.clocks)-1]
	for i, in := range c.inputs {
		if c.taps[i].Needs == Order && in.frontier() < p.Frontier {
			p.Slowest, p.Frontier, p.Least = c.taps[i], in.frontier(), in.Mark.Least
		}
	}
	return p
}
