// Package sink writes results, and the rows that were left out of them.
package sink

import (
	"io"
	"sync/atomic"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/state"
)

func init() {
	format.RegisterOutput(format.Output{Name: "null", NewEncoder: func([]column.Field) format.Encoder { return discard{} }})
}

type discard struct{}

func (discard) Encode(dst []byte, _ []column.Vector, _ int) []byte { return dst }
func (discard) Flush(dst []byte) []byte                            { return dst }
func (discard) Close(dst []byte) []byte                            { return dst }

// A Layout says which columns a result is written with.
type Layout struct {
	Columns []column.Field
	// Time, unless it is column.Null, is the type of a first column, _time. Diff adds _diff after it.
	Time column.Type
	Diff bool
}

// Fields returns all the columns that are written.
func (l Layout) Fields() (fields []column.Field) {
	if l.Time != column.Null {
		fields = append(fields, column.Field{Name: "_time", Type: l.Time})
	}
	if l.Diff {
		fields = append(fields, column.Field{Name: "_diff", Type: column.Int})
	}
	return append(fields, l.Columns...)
}

// A Receiver takes n rows, with a vector for each of a layout's Fields. It may not keep them.
type Receiver func(cols []column.Vector, n int) error

// A Sink encodes the batches of one result. Each of their rows is one copy.
type Sink struct {
	Layout
	// Prompt writes rows as soon as no more are at hand, not when a buffer is full.
	Prompt bool
	To     io.Writer
	// Deliver, if not nil, takes the rows in place of To.
	Deliver Receiver
	encoder format.Encoder
	buffer  []byte
	cols    []column.Vector
	ones    []int64
	started atomic.Bool
}

const bufferBytes = 64 << 10

// New returns a sink. Set To before it is used.
func New(output format.Output, l Layout) *Sink {
	return &Sink{Layout: l, encoder: output.NewEncoder(l.Fields())}
}

// Started reports whether the sink has had a row. Any goroutine may ask.
func (s *Sink) Started() bool { return s.started.Load() }

// Push implements operator.Receiver.
func (s *Sink) Push(b *column.Batch) error {
	s.started.Store(true)
	if s.cols = s.cols[:0]; s.Time != column.Null {
		s.cols = append(s.cols, column.Vector{Type: s.Time, Words: b.Time})
	}
	if diff := b.Diff; s.Diff {
		if len(diff) == 0 {
			s.ones = column.Ones(s.ones, b.Len())
			diff = s.ones
		}
		s.cols = append(s.cols, column.Vector{Type: column.Int, Words: diff})
	}
	if s.cols = append(s.cols, b.Cols[:len(s.Columns)]...); s.Deliver != nil {
		return s.Deliver(s.cols, b.Len())
	}
	if s.buffer = s.encoder.Encode(s.buffer, s.cols, b.Len()); len(s.buffer) < bufferBytes {
		return nil
	}
	return s.write()
}

// Advance implements operator.Receiver.
func (s *Sink) Advance(h operator.Heartbeat) error {
	if !s.Prompt || h.Ended {
		return nil
	}
	return s.Flush()
}

// Flush writes all the rows so far.
func (s *Sink) Flush() error {
	if s.cols == nil && !s.Prompt {
		return nil // a header alone would pass for an empty result
	}
	s.buffer = s.encoder.Flush(s.buffer)
	return s.write()
}

// Close ends the output.
func (s *Sink) Close() error {
	s.buffer = s.encoder.Close(s.buffer)
	return s.write()
}

func (s *Sink) write() error {
	if len(s.buffer) == 0 || s.Deliver != nil {
		return nil
	}
	_, err := s.To.Write(s.buffer)
	s.buffer = s.buffer[:0]
	return err
}

// Visit writes what is buffered before a snapshot, since a sink keeps nothing in one.
func (s *Sink) Visit(v *state.Visitor) {
	if v.Saving() {
		v.Fail(s.Flush())
	}
}
