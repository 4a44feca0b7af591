package ingest

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/dataflow"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/state"
)

// Options say how inputs are read.
type Options struct {
	dataflow.Settings
	Workers, ChunkBytes int
	// Reject is given each row that is left out without stopping the run. The row lasts until it returns.
	Reject func(*Reject) error
	// Finish, once closed, ends every live input.
	Finish <-chan struct{}
	// Progress, if not nil, is told after each chunk.
	Progress func(Progress)
	// Suspend, if not nil, is asked after each chunk, with the rows read so far. If it returns a snapshot,
	// the run fills that in and stops.
	Suspend func(rows int64) *dataflow.Snapshot
	// Resume is the snapshot to go on from, or nil.
	Resume *dataflow.Snapshot
}

// Ingest is the task that puts every input in order and keeps the queries' clocks.
type Ingest struct {
	Options
	inputs []*input
	clocks []*clock
	// Failure is what stopped the input, once the scheduler has returned. The rows before it have been processed.
	Failure error
	ready   []*input
	queues  []*dataflow.Queue[*job] // of ready
}

// A clock is one query's view of time.
type clock struct {
	taps      Query
	inputs    []*input           // of each tap
	empty     []*dataflow.Parcel // for each tap
	sent      []operator.Heartbeat
	heartbeat operator.Heartbeat
}

const snapshotPart = "ingest"

// Start adds to s the tasks that read the sources of queries. Their edges must be connected.
func Start(s *dataflow.Scheduler, queries []Query, o Options) (*Ingest, error) {
	g := &Ingest{Options: o, inputs: inputsOf(queries)}
	for _, in := range g.inputs {
		in.settings, in.First, in.Newest = o.Settings, column.Never, column.Dawn
		in.Mark = watermark{Newest: column.Dawn, Promised: column.Dawn, Least: column.Never, Latest: column.Dawn, Arrival: column.Dawn}
		if in.needs > NoTime {
			in.Mark.Lateness = in.timing.Lateness
		}
		if in.needs == Order && in.timing.Clock == source.ByColumn && in.source.Partitioned() {
			in.partitions = newPartitions()
		}
	}
	for _, q := range queries {
		c := &clock{taps: q, heartbeat: operator.Unstarted}
		for _, tap := range q {
			in := &input{progress: progress{Ended: true}}
			if tap.Source != nil {
				in = g.inputs[slices.IndexFunc(g.inputs, func(in *input) bool { return in.source == tap.Source })]
			}
			c.inputs = append(c.inputs, in)
			c.empty, c.sent = append(c.empty, tap.Edge.NewParcel()), append(c.sent, operator.Unstarted)
		}
		g.clocks = append(g.clocks, c)
	}
	if o.Resume != nil {
		if err := o.Resume.Restore(snapshotPart, g); err != nil {
			return nil, err
		}
	}
	for _, in := range g.inputs {
		if in.source.Appended != nil {
			in.source.Appended.Start()
		}
		in.start(s, o)
	}
	s.Go(g.run)
	return g, nil
}

// Close lets go of the regular files, once the scheduler has stopped.
func (g *Ingest) Close() {
	for _, in := range g.inputs {
		if in.shared != nil {
			in.shared.Close()
		}
	}
}

func (g *Ingest) run(t *dataflow.Task) error {
	var snapshot *dataflow.Snapshot
	for g.Failure == nil && snapshot == nil && g.chooseReady() {
		i, j, err := dataflow.TakeAny(t, g.queues)
		if err != nil {
			return err
		}
		in := g.ready[i]
		in.collected++
		g.Failure = g.accept(in, j)
		if err := g.send(t, in, j, dataflow.Signal{}); err != nil {
			return err
		}
		if g.Progress != nil {
			g.Progress(g.progress())
		}
		if in.jobs.Put(j); g.Suspend != nil && g.Failure == nil {
			snapshot = g.Suspend(g.rows())
		}
	}
	if err := g.send(t, nil, nil, dataflow.Signal{Barrier: snapshot, Closed: true}); err != nil || snapshot == nil {
		return err
	}
	return snapshot.Save(snapshotPart, g)
}

func (g *Ingest) rows() (n int64) {
	for _, in := range g.inputs {
		n += in.Rows
	}
	return n
}

// chooseReady picks the inputs to take a job from, and reports whether there are any: tables first, and then every
// live input and the files that are furthest behind. Reading a file that is ahead would only fill memory.
func (g *Ingest) chooseReady() bool {
	tables, least := false, column.Never
	for _, in := range g.inputs {
		tables = tables || in.timing == nil && !in.Ended
		if in.needs == Order || !in.source.Live {
			least = min(least, in.frontier())
		}
	}
	g.ready, g.queues = g.ready[:0], g.queues[:0]
	for _, in := range g.inputs {
		if !in.Ended && (in.timing == nil) == tables && (in.source.Live || in.frontier() == least) {
			g.ready, g.queues = append(g.ready, in), append(g.queues, in.decoded[in.collected%len(in.decoded)])
		}
	}
	return len(g.ready) > 0
}

// accept settles which of a job's rows count, and how far the input has come. If a row is fatal, the job is left
// with those before it.
func (g *Ingest) accept(in *input, j *job) (failure error) {
	if j.err != nil {
		return j.err
	}
	if in.partitions != nil && j.Behind != nil {
		in.partitions.behind = j.Behind
	}
	if in.Ended = j.ended; len(j.Data) == 0 && j.Fault == nil {
		g.idle(in, j.arrival)
		return nil
	}
	if in.partitions != nil {
		in.Mark.Newest = in.partitions.newestOf(j.Start.File)
	} else if j.Start.File != in.At.File {
		in.Mark.Newest = column.Dawn // each file has a lateness of its own
	}
	before := in.Mark
	if err := in.admit(j); err != nil {
		return err
	}
	if i := slices.IndexFunc(j.rejects, func(r reject) bool { return r.fatal }); i >= 0 {
		fatal := j.rejects[i].Reject
		failure, j.Data, j.Fault, in.Mark = &fatal, j.Data[:j.rejects[i].start], nil, before
		if err := in.redo(j); err != nil {
			return err
		}
	}
	for i := range j.rejects {
		if j.appended != nil {
			j.rejects[i].Row = in.spellOut(j, j.rejects[i].start)
		}
		if err := g.Reject(&j.rejects[i].Reject); err != nil {
			return err
		}
	}
	in.finishStamps(j)
	if in.Rows += j.rows; failure == nil {
		in.At = j.End
	}
	in.promise(j)
	return failure
}

func (in *input) numbered() bool { return in.needs > NoTime && in.timing.Clock == source.ByRowNumber }

// finishStamps does what needs to know the rows of the chunks before.
func (in *input) finishStamps(j *job) {
	var numberedBefore column.Time
	if in.numbered() {
		numberedBefore = in.Rows
	}
	for i, p := range j.parcels {
		if numberedBefore > 0 {
			p.Restamp(numberedBefore, column.Dawn)
		} else if in.taps[i].Needs == Recent {
			p.Restamp(0, in.Newest)
		}
	}
	if j.span != emptySpan {
		if in.Newest == column.Dawn {
			in.First = j.first
		}
		in.Newest = max(in.Newest, j.newest+numberedBefore)
	}
}

// admit checks a job's rows against the watermark: all at once if it can, and one by one if it must.
func (in *input) admit(j *job) error {
	s := j.span
	switch {
	case s == emptySpan:
	case in.numbered():
		in.Mark.admit(in.Rows+s.least, column.Dawn)
		in.Mark.admit(in.Rows+s.newest, column.Dawn)
	case in.needs < Order:
		in.Mark.admit(s.least, column.Dawn)
		in.Mark.admit(s.newest, column.Dawn)
	default:
		if in.source.Live && in.timing.Type == column.Timestamp {
			in.Mark.Arrival = j.arrival
		}
		if !in.Mark.clears(s) {
			return in.decodeAgain(j, &in.Mark)
		}
	}
	return nil
}

func (in *input) redo(j *job) error {
	if err := in.decodeAgain(j, nil); err != nil {
		return err
	}
	return in.admit(j)
}

func (in *input) decodeAgain(j *job, judge *watermark) error {
	if in.judge == nil {
		in.judge = newDecoder(in)
	}
	return in.judge.decode(j, judge)
}

// promise raises the input's frontier after some rows.
func (in *input) promise(j *job) {
	w := &in.Mark
	switch {
	case in.needs < Order || w.Latest == column.Dawn:
	case in.timing.Clock != source.ByColumn:
		w.Promised = max(w.Promised, w.Latest+1)
	case in.partitions != nil:
		in.partitions.note(j, w.Newest)
		in.promiseReached(j.arrival)
	case w.Lateness == source.Unbounded:
		w.Promised = max(w.Promised, min(w.Latest, in.source.LeastAfter(in.At)))
	case len(in.source.Files) > 1:
		w.Promised = max(w.Promised, min(w.now(), in.source.LeastAfter(source.Position{File: j.Start.File + 1})))
	default:
		w.Promised = w.now()
	}
}

// idle lets the wall clock stand in for the rows of a quiet input that is current, or that has had none yet while
// another is current.
func (g *Ingest) idle(in *input, now column.Time) {
	if in.Ended || in.needs < Order || in.source.Idle == "never" {
		return
	}
	if in.partitions != nil {
		if in.promiseReached(now); len(in.partitions.behind) > 0 {
			return
		}
	}
	othersCurrent := slices.ContainsFunc(g.inputs, func(other *input) bool { return other.Mark.Current })
	if w := &in.Mark; w.Current || w.Latest == column.Dawn && othersCurrent {
		w.Promised = max(w.Promised, now-w.Lateness)
	}
}

// send gives every tap the rows that j, which may be nil, has for it, and its query's heartbeat.
func (g *Ingest) send(t *dataflow.Task, from *input, j *job, signal dataflow.Signal) error {
	for _, c := range g.clocks {
		if g.Failure == nil || j != nil {
			c.advance()
		}
		for i, tap := range c.taps {
			parcel := c.empty[i]
			if j != nil && c.inputs[i] == from {
				parcel = j.parcels[slices.Index(from.taps, tap)]
				tap.Stats.Rows.Add(j.rows)
			}
			if signal.Heartbeat = c.heartbeat; tap.Timing == nil {
				signal.Frontier = c.inputs[i].frontier()
			}
			if parcel.Empty() && signal.Heartbeat == c.sent[i] && !signal.Closed {
				continue
			}
			c.sent[i] = signal.Heartbeat
			if err := parcel.Send(t, 0, signal); err != nil {
				return err
			}
		}
	}
	return nil
}

// advance brings the heartbeat up to date with the query's streams.
func (c *clock) advance() {
	h := &c.heartbeat
	if h.Frontier == column.Never {
		return
	}
	frontier, least, latest, ended := column.Never, column.Never, column.Dawn, true
	for i, in := range c.inputs {
		switch c.taps[i].Needs {
		case Recent:
			if least, latest = min(least, in.First), max(latest, in.Newest); !in.Ended {
				frontier = min(frontier, in.Newest)
			}
		case Order:
			frontier = min(frontier, in.frontier())
			fallthrough
		case Stamps:
			least, latest = min(least, in.Mark.Least), max(latest, in.Mark.Latest)
		}
		ended = ended && in.Ended
	}
	if h.Ended = ended; ended {
		// The wall clock may have taken the query past its last row.
		h.Last = max(latest, max(h.Frontier, column.Dawn+1)-1)
	}
	if ended || frontier != column.Never {
		h.Frontier = frontier
	}
	if least <= h.Frontier {
		h.First = min(h.First, least)
	}
}

// Visit shows v how far each input and clock has come.
func (g *Ingest) Visit(v *state.Visitor) {
	for _, in := range g.inputs {
		state.Value(v, &in.progress)
	}
	for _, c := range g.clocks {
		state.Value(v, &c.heartbeat)
	}
}
