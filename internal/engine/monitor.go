package engine

import (
	"fmt"
	"slices"
	"sync"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/ingest"
	"github.com/weir-dsms/weir/internal/sink"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/value"
)

// A Monitor lets another goroutine see how a run is going. The run tells it once for each chunk, never for a row.
type Monitor struct {
	// Redraws asks that a relation over a live input be kept on a board, and only printed when the run ends.
	Redraws bool

	mu      sync.Mutex
	opening string
	stdin   bool
	meters  []*meter
	moving  *meter   // the last that was seen to move
	program *program // while it runs
	reached ingest.Progress
	last    *sink.Board
}

// A meter follows the bytes that are read from a source's regular files, in all passes over them.
type meter struct {
	source *source.Source
	read   func() int64
	size   int64
	// before is what had been read when the passes at hand began, and seen what had at the last look.
	before, seen int64
}

// A Status is a run at one moment.
type Status struct {
	// Opening names the input whose first rows are awaited, and Surveying the one whose types and times are being checked.
	Opening, Surveying string
	// Stdin says that the run reads it.
	Stdin bool
	// Done and Total are the bytes of regular files in the pass at hand.
	Done, Total int64
	// Running says that rows are flowing, and Live that an input is no regular file.
	Running, Live bool
	Rows          int64
	// Silence says why a live run has given no result yet, or is empty if it has.
	Silence string
	// Board is nil unless the result is kept on one.
	Board *sink.Board
}

// Status may be called at any time.
func (m *Monitor) Status() Status {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := Status{Opening: m.opening, Stdin: m.stdin, Running: m.program != nil, Rows: m.reached.Rows}
	for _, each := range m.meters {
		read := each.read()
		if read != each.seen {
			m.moving, each.seen = each, read
		}
		if s.Running && m.program.reads(each.source) {
			s.Done, s.Total, s.Live = s.Done+min(read-each.before, each.size), s.Total+each.size, s.Live || each.source.Live
		}
	}
	switch {
	case s.Running:
		o := m.program.outputs[len(m.program.outputs)-1]
		if s.Board = o.board; s.Live && o.printed && !o.sink.Started() {
			s.Silence = silence(o, m.reached)
		}
	case m.moving != nil && m.moving.size > 0:
		s.Surveying, s.Done, s.Total = m.moving.source.Name, (m.moving.seen-m.moving.before)%m.moving.size, m.moving.size
	}
	return s
}

// Printed returns the board whose rows the run printed as it ended, or nil.
func (m *Monitor) Printed() (b *sink.Board) {
	m.note(func() { b = m.last })
	return b
}

// note changes the monitor, if there is one.
func (m *Monitor) note(change func()) {
	if m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		change()
	}
}

func (m *Monitor) opens(d *source.Declaration) {
	m.note(func() { m.opening, m.stdin = d.Name, m.stdin || d.Path == source.Stdin })
}

// opened follows a source, which is nil if it could not be opened.
func (m *Monitor) opened(s *source.Source) {
	m.note(func() {
		if m.opening = ""; s != nil {
			read, size := s.Meter()
			m.meters = append(m.meters, &meter{source: s, read: read, size: size, before: read(), seen: read()})
		}
	})
}

// runs marks the start of a program's pass or, with nil, its end.
func (m *Monitor) runs(p *program) {
	m.note(func() {
		m.program, m.reached, m.moving = p, ingest.Progress{}, nil
		for _, each := range m.meters {
			each.before = each.read()
			each.seen = each.before
		}
	})
}

func (m *Monitor) progress() func(ingest.Progress) {
	if m == nil {
		return nil
	}
	return func(p ingest.Progress) { m.note(func() { m.reached = p }) }
}

func (p *program) reads(s *source.Source) bool {
	return slices.ContainsFunc(slices.Concat(p.queries...), func(tap *ingest.Tap) bool { return tap.Source == s })
}

// silence says what an output that has had no row is waiting for.
func silence(o *output, p ingest.Progress) string {
	at := func(t column.Time) []byte {
		return value.Append(nil, &column.Vector{Type: o.bound.TimeType, Words: []int64{t}}, 0)
	}
	switch {
	case p.Rows == 0:
		return "waiting for the first row"
	case o.final:
		return "the result comes when the input ends, or at Ctrl-C; --emit changes prints it as it goes"
	case p.Slowest == nil:
		return "no row has passed the query so far"
	case p.Least == column.Never:
		return fmt.Sprintf("time cannot move on until %s has a row", p.Slowest.Source.Name)
	}
	due := p.Least
	if p.Slowest.Observed != nil {
		due = p.Slowest.Observed(due)
	}
	if p.Frontier > due || due > column.MaxTime {
		return fmt.Sprintf("the query has given no row up to %s", at(p.Frontier))
	}
	wait := fmt.Sprintf("the first result is due when %s reaches %s", p.Slowest.Source.Name, at(due+1))
	if lateness := p.Slowest.Timing.Lateness; lateness > 0 && lateness != source.Unbounded {
		wait += fmt.Sprintf(", plus %s for late rows", p.Slowest.Timing.Duration(lateness))
	}
	return wait
}
