// Package engine runs SQL scripts. It is what every front end calls.
//
// The life of a query: package syntax parses it, bind gives it a logical plan, plan rewrites that, and compile turns
// it into stages of operators. Then ingest reads its sources into them, dataflow runs them, and a sink writes the result.
package engine

import (
	"cmp"
	"context"
	"io"
	"math/rand/v2"
	"runtime"

	"github.com/weir-dsms/weir/internal/bind"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/dataflow"
	"github.com/weir-dsms/weir/internal/sink"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/timeline"
)

// Config is how a script is run. Its zero values are the defaults.
type Config struct {
	Stdin  io.Reader
	Stdout io.Writer
	// Receive, if not nil, is told the columns of each result that would go to Stdout, and returns what takes its rows.
	Receive func([]column.Field) (sink.Receiver, error)
	// Notice is told what the user should know, and Remark what they may like to.
	Notice, Remark func(string)

	// Source has the options of every source that does not set its own.
	Source source.Options
	// Emit and Format say how the last query is printed.
	Emit, Format string
	// Rejects is the file that keeps the rows that are left out.
	Rejects string

	// None of these changes a result.
	Workers, BatchRows, ChunkBytes, SortBudget int

	// Finish, once closed, ends every live input. Running is told, as the inputs start, whether any is live.
	Finish  <-chan struct{}
	Running func(live bool)
	// Monitor, if not nil, is kept up to date.
	Monitor *Monitor
	// Suspend, if not nil, is asked now and then, with the rows read so far. If it returns a checkpoint, the run fills
	// that in and stops. A run of the same script on the same files goes on from there if given it as Resume.
	Suspend func(rows int64) *Checkpoint
	Resume  *Checkpoint
}

// A Checkpoint is all that a run has in memory at one point of its input.
type Checkpoint struct {
	Shards int
	Seed   uint64
	dataflow.Snapshot
}

// Limits and defaults of a Config.
const (
	DefaultBatchRows = 2048
	MaxBatchRows     = 1 << 20
	MaxWorkers       = 256
	// A chunk of this many bytes for each row of a batch fits a core's cache, with all that is made of it.
	chunkBytesPerRow = 128
	maxChunkBytes    = 4 << 20
	// A chunk is split among the shards, so it grows with them, up to a point, to keep their batches long.
	mostChunkShares = 4
)

// A session is the state of one script.
type session struct {
	Config
	engine  *Engine
	used    map[*definition]bool
	ctx     context.Context
	binder  bind.Binder
	shards  int
	seed    uint64
	paths   map[string]*source.Declaration
	sources map[*source.Declaration]*source.Source
	// glancing says that only the names of columns are wanted.
	glancing bool
}

func (e *Engine) newSession(ctx context.Context, c Config) *session {
	c.Workers, c.BatchRows = cmp.Or(c.Workers, runtime.GOMAXPROCS(0)), cmp.Or(c.BatchRows, DefaultBatchRows)
	c.ChunkBytes = cmp.Or(c.ChunkBytes, min(c.BatchRows*chunkBytesPerRow*min(c.Workers, mostChunkShares), maxChunkBytes))
	c.SortBudget, c.Format = cmp.Or(c.SortBudget, timeline.DefaultBudget), cmp.Or(c.Format, "csv")
	for _, tell := range []*func(string){&c.Notice, &c.Remark} {
		if *tell == nil {
			*tell = func(string) {}
		}
	}
	// A seed that nobody can know keeps crafted keys from colliding.
	s := &session{Config: c, ctx: ctx, engine: e, used: map[*definition]bool{}, shards: c.Workers, seed: rand.Uint64()}
	s.paths, s.sources = map[string]*source.Declaration{}, map[*source.Declaration]*source.Source{}
	if c.Resume != nil {
		s.shards, s.seed = c.Resume.Shards, c.Resume.Seed
	}
	s.binder.Functions = e.Functions()
	told := map[string]bool{}
	s.binder.Surveying = source.Surveying{Context: ctx, Workers: c.Workers, ChunkBytes: c.ChunkBytes}
	s.binder.Notice = func(message string) {
		if !told[message] {
			told[message] = true
			c.Notice(message)
		}
	}
	return s
}
