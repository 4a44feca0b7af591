package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"reflect"
	"slices"
	"sync"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
)

// Surveying is how a survey is carried out.
type Surveying struct {
	Context    context.Context
	Workers    int
	ChunkBytes int
}

// A mark has the least time from some chunk on.
type mark struct {
	end   int64 // the chunk's
	least column.Time
}

// A finding is what a survey learnt from one chunk.
type finding struct {
	at           Position // its end
	least, most  column.Time
	widenedShape *format.Shape // or nil if the chunk fitted
}

// Survey makes a pass over regular files, unless it would learn nothing. It makes the requested inferred types right
// for every row and, if timing is not nil, finds how early the rows after each chunk can be. It reports whether
// a column or type changed.
//
// Inference is slow and types rarely change, so chunks are only decoded, strictly, and inferred if that fails.
func (s *Source) Survey(r format.Request, timing *Timing, how Surveying) (changed bool, err error) {
	if s.Live {
		return false, nil
	}
	if timing != nil && (timing.Clock != ByColumn || timing.Lateness != Unbounded && len(s.Files) < 2 || s.hasMarks(timing)) {
		timing = nil
	}
	r.Closed = r.Closed && !s.listed && !s.allSettled
	r.Fields = slices.DeleteFunc(slices.Clone(r.Fields), func(f format.Field) bool {
		isTime := timing != nil && slices.Equal(f.Path, timing.Field.Path)
		return !isTime && !r.Closed && (!f.Inferred || s.allSettled || s.settled[key(f.Path)])
	})
	if len(r.Fields) == 0 && !r.Closed {
		return false, nil
	}
	findings, err := s.scan(r, timing, how)
	if err != nil {
		return false, err
	}
	columns := len(s.Names())
	for _, f := range findings {
		if f.widenedShape != nil {
			s.shape.Merge(f.widenedShape)
		}
	}
	s.index()
	for _, f := range r.Fields {
		s.settled[key(f.Path)] = true
		changed = changed || s.Field(f.Path...).Type != f.Type || s.Field(f.Path...).Vacant != f.Vacant
	}
	if s.listed = s.listed || r.Closed; timing != nil && s.Field(timing.Field.Path...).Type == timing.Field.Type {
		s.mark(findings, timing)
	}
	return changed || r.Closed && len(s.Names()) != columns, nil
}

func (s *Source) hasMarks(t *Timing) bool {
	return s.marked != nil && s.marked.unit == t.unit && reflect.DeepEqual(s.marked.Field, t.Field)
}

// scan returns the findings for every chunk, in order.
func (s *Source) scan(r format.Request, timing *Timing, how Surveying) ([]finding, error) {
	reader := s.NewReader(Position{}, how.ChunkBytes)
	defer reader.Close()
	var mu sync.Mutex
	var findings []finding
	var failure error
	next := func(c *Chunk, found []finding, err error) bool {
		mu.Lock()
		defer mu.Unlock()
		if findings, failure = append(findings, found...), cmp.Or(failure, err, how.Context.Err()); failure == nil {
			if err = reader.Next(c); !errors.Is(err, io.EOF) {
				failure = err
			}
		}
		return err == nil && failure == nil
	}
	var group sync.WaitGroup
	for range how.Workers {
		group.Go(func() {
			w := newSurveyor(s, r, timing)
			var c Chunk
			for more := next(&c, nil, nil); more; {
				found, err := w.examine(&c)
				more = next(&c, []finding{found}, err)
			}
		})
	}
	group.Wait()
	slices.SortFunc(findings, func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.at.File, b.at.File), cmp.Compare(a.at.Offset, b.at.Offset))
	})
	return findings, failure
}

// A surveyor is one thread of a survey. It widens its own copy of the source's shape as it goes.
type surveyor struct {
	source   Source
	timing   *Timing
	decoders Decoders
	rows     *format.Rows
	times    []column.Time
}

func newSurveyor(s *Source, r format.Request, timing *Timing) *surveyor {
	w := &surveyor{source: *s, timing: timing, decoders: Decoders{Request: r}, rows: NewRows(r.Fields)}
	w.source.shape = s.shape.Clone()
	w.source.index()
	return w
}

func (w *surveyor) examine(c *Chunk) (finding, error) {
	if c.Fault != nil { // the run reports it
		return finding{at: c.End, least: column.Never, most: column.Dawn}, nil
	}
	found, fits, err := w.decode(c)
	if fits || err != nil {
		return found, err
	}
	shape := &format.Shape{}
	w.source.Files[c.Start.File].infer(c, shape)
	w.source.shape.Merge(shape)
	w.source.index()
	r := format.Request{}
	if w.decoders.Request.Closed {
		r = w.source.Everything()
	}
	for _, f := range w.decoders.Request.Fields {
		if !r.Closed || len(f.Path) > 1 {
			r.Fields = append(r.Fields, w.source.Field(f.Path...))
		}
	}
	w.decoders, w.rows = Decoders{Request: r}, NewRows(r.Fields)
	found, _, err = w.decode(c)
	found.widenedShape = shape
	return found, err
}

// decode reports whether every row that can be read at all has the types requested.
func (w *surveyor) decode(c *Chunk) (found finding, fits bool, err error) {
	const rowsAtOnce = 2048
	decoder, err := w.decoders.ForChunk(w.source.Files[c.Start.File], c)
	if err != nil {
		return found, false, err
	}
	r := w.decoders.Request
	clock := slices.IndexFunc(r.Fields, func(f format.Field) bool {
		return w.timing != nil && slices.Equal(f.Path, w.timing.Field.Path) && f.Type == w.timing.Field.Type
	})
	least, most, fits := column.Never, column.Dawn, true
	for at := 0; at < len(c.Data); {
		at = decoder.Decode(c.Data, at, rowsAtOnce, w.rows)
		// A row is only blamed for one field, so a fault in a declared one may hide another.
		fits = fits && !slices.ContainsFunc(w.rows.Bad, func(b format.BadRow) bool { return b.Field >= 0 || r.Closed })
		if clock >= 0 {
			for _, t := range w.timing.Instants(&w.rows.Cols[clock], &w.times) {
				if IsInstant(t) {
					least, most = min(least, t), max(most, t)
				}
			}
		}
	}
	return finding{at: c.End, least: least, most: most}, fits, nil
}

// mark puts the files in the order of their times, and turns each chunk's least time into the least from there on.
func (s *Source) mark(findings []finding, timing *Timing) {
	for _, f := range s.Files {
		f.marks, f.latest = nil, column.Dawn
	}
	for _, found := range findings {
		f := s.Files[found.at.File]
		f.marks, f.latest = append(f.marks, mark{end: found.at.Offset, least: found.least}), max(f.latest, found.most)
	}
	for _, f := range s.Files {
		f.lowerMarks(column.Never)
	}
	s.sortFiles()
	least := column.Never
	for _, f := range slices.Backward(s.Files) {
		least = f.lowerMarks(least)
	}
	s.marked = timing
}

func (f *File) lowerMarks(least column.Time) column.Time {
	for i := len(f.marks) - 1; i >= 0; i-- {
		least = min(least, f.marks[i].least)
		f.marks[i].least = least
	}
	return least
}

func (f *File) earliest() column.Time {
	if len(f.marks) == 0 {
		return column.Never
	}
	return f.marks[0].least
}

// sortFiles puts earlier files first. Files whose times overlap stay in the order of their names, which is the order
// of their rows within an instant.
func (s *Source) sortFiles() {
	slices.SortStableFunc(s.Files, func(a, b *File) int { return cmp.Compare(a.earliest(), b.earliest()) })
	for from, to := 0, 0; from < len(s.Files); from = to {
		latest := s.Files[from].latest
		for to = from + 1; to < len(s.Files) && s.Files[to].earliest() <= latest; to++ {
			latest = max(latest, s.Files[to].latest)
		}
		slices.SortFunc(s.Files[from:to], func(a, b *File) int { return cmp.Compare(a.Name, b.Name) })
	}
}

// LeastAfter returns a time that no row after p is before. It is column.Dawn if no survey has found that out,
// and column.Never if there are no such rows.
func (s *Source) LeastAfter(p Position) column.Time {
	if s.marked == nil {
		return column.Dawn
	}
	for _, f := range s.Files[min(int(p.File), len(s.Files)):] {
		i, _ := slices.BinarySearchFunc(f.marks, p.Offset+1, func(m mark, end int64) int { return cmp.Compare(m.end, end) })
		if p.Offset = 0; i < len(f.marks) {
			return f.marks[i].least
		}
	}
	return column.Never
}
