package dataflow

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/state"
)

// A shard is the task that merges the inputs of one shard of a stage by time, and runs its chain on them.
type shard struct {
	stage     *Stage
	name      string
	feeds     []*feed
	head      operator.Receiver
	operators []operator.Operator
	outlet    *outlet // nil before a sink
	mergers   [2]*order.Merger
	told      operator.Heartbeat // what the chain has been told
	turn      int                // the feed that is asked first, so that a busy one does not starve the rest
	waiting   []*feed
	queues    []*Queue[message] // of waiting
}

func (g *Graph) newShard(stage *Stage, name string, index int) *shard {
	s := &shard{stage: stage, name: name, told: operator.Unstarted}
	for _, e := range stage.Inputs {
		for _, queue := range e.queues[index] {
			s.feeds = append(s.feeds, newFeed(e, queue, g.Settings))
		}
	}
	s.mergers = [2]*order.Merger{order.NewMerger(stage.Input, g.BatchRows), order.NewMerger(stage.Side, g.BatchRows)}
	var out operator.Receiver = stage.Sink
	if stage.Sink == nil {
		s.outlet = &outlet{parcel: stage.Output.NewParcel(), sender: index, limit: g.BatchRows, sent: operator.Unstarted}
		out = s.outlet
	}
	s.head, s.operators = stage.Start(g.Settings, g.Fault, out)
	if stage.Sink != nil {
		s.operators = append(s.operators, stage.Sink)
	}
	return s
}

func (s *shard) run(t *Task) error {
	defer s.close()
	if s.outlet != nil {
		s.outlet.task = t
	}
	for {
		if err := s.receive(t); err != nil {
			return err
		}
		if err := s.deliver(); err != nil {
			return err
		}
		if slices.ContainsFunc(s.feeds, func(f *feed) bool { return !f.halted() }) {
			continue
		}
		signal := s.feeds[0].Signal
		if err := s.halt(t, signal); err != nil || signal.Closed {
			return err
		}
	}
}

// close lets go of the files of rows that will now never be pushed.
func (s *shard) close() {
	for _, f := range s.feeds {
		_ = f.waiting.Close() // nothing in them is wanted
	}
	for _, op := range s.operators {
		if spills, ok := op.(operator.Spiller); ok {
			spills.Discard()
		}
	}
}

// receive takes a message from an input that is holding the others back. Inputs that are ahead are left to fill
// their queues, which is the backpressure. Once one has halted, though, the rest are read up to the same point.
func (s *shard) receive(t *Task) error {
	aligning := slices.ContainsFunc(s.feeds, (*feed).halted)
	s.waiting, s.queues = s.waiting[:0], s.queues[:0]
	for i := range s.feeds {
		if f := s.feeds[(s.turn+i)%len(s.feeds)]; !f.halted() && (aligning || f.rows == nil) {
			s.waiting, s.queues = append(s.waiting, f), append(s.queues, f.queue)
		}
	}
	i, m, err := TakeAny(t, s.queues)
	if err != nil {
		return err
	}
	s.turn = slices.Index(s.feeds, s.waiting[i]) + 1
	return s.waiting[i].accept(m)
}

// halt acts on a barrier, or the end, that has come from every input, and passes it on.
func (s *shard) halt(t *Task, signal Signal) error {
	for _, f := range s.feeds {
		f.Barrier = nil
	}
	if s.outlet != nil {
		signal.Heartbeat = s.outlet.sent
		if err := s.outlet.parcel.Send(t, s.outlet.sender, signal); err != nil {
			return err
		}
	}
	if signal.Barrier == nil {
		return nil
	}
	return signal.Barrier.Save(s.name, s)
}

// deliver pushes every row that no input can still precede, and then a heartbeat.
func (s *shard) deliver() error {
	if first := s.heartbeat().First; first != s.told.First {
		s.told.First = first
		if err := s.head.Advance(s.told); err != nil {
			return err
		}
	}
	moved := false
	for more := true; more; moved = moved || more {
		var err error
		if more, err = s.step(); err != nil {
			return err
		}
	}
	if h := s.heartbeat(); moved || h != s.told {
		s.told = h
		return s.head.Advance(h)
	}
	return nil
}

func (s *shard) heartbeat() operator.Heartbeat {
	h := operator.Heartbeat{Frontier: column.Never, First: column.Never, Last: column.Dawn, Ended: true}
	for _, f := range s.feeds {
		h.Frontier, h.First, h.Last = min(h.Frontier, f.Frontier), min(h.First, f.First), max(h.Last, f.Last)
		if h.Ended = h.Ended && f.Ended; f.rows != nil {
			h.Frontier = min(h.Frontier, f.rows.Time[0])
		}
	}
	return h
}

// step pushes the rows at hand up to the time that every input has reached, and reports whether there were any.
func (s *shard) step() (moved bool, err error) {
	bounds := [2]column.Time{column.Never, column.Never} // for main rows, and for side rows
	for _, f := range s.feeds {
		if err := f.refill(); err != nil {
			return false, err
		}
		reach := f.reach()
		bounds[0], bounds[1] = min(bounds[0], reach), min(bounds[1], reach)
		if s.stage.SideFirst && f.edge.Side {
			bounds[0] = min(bounds[0], f.complete())
		}
	}
	var parts [2]*column.Batch
	var counts [2]int
	for _, f := range s.feeds {
		port := column.Bit(f.edge.Side)
		if part := f.take(bounds[port]); part != nil {
			if counts[port]++; counts[port] == 2 {
				s.mergers[port].Add(parts[port], 0, parts[port].Len())
			}
			if parts[port] = part; counts[port] >= 2 {
				s.mergers[port].Add(part, 0, part.Len())
			}
		}
	}
	if counts == [2]int{} {
		return false, nil
	}
	return true, s.push(parts, counts)
}

// push gives the chain each port's only part, or what its merger has.
func (s *shard) push(parts [2]*column.Batch, counts [2]int) error {
	if s.stage.Side == nil {
		if counts[0] == 1 {
			return s.head.Push(parts[0])
		}
		return s.mergers[0].Drain(s.head.Push)
	}
	for port, m := range s.mergers {
		if counts[port] != 1 {
			parts[port] = m.Merged()
			defer m.Reset()
		}
	}
	return s.head.(operator.Binary).PushBoth(parts[0], parts[1])
}

func (s *shard) Visit(v *state.Visitor) {
	state.Value(v, &s.told)
	for _, f := range s.feeds {
		f.Visit(v)
	}
	for _, op := range s.operators {
		op.Visit(v)
	}
	if s.outlet != nil {
		state.Value(v, &s.outlet.sent)
	}
}
