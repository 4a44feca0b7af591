package operator

import (
	"slices"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// A WindowFunction is one call with OVER.
type WindowFunction struct {
	Kind      WindowFunctionKind
	Numbering Numbering      // of a Number
	Call      aggregate.Call // of an Aggregated
	Frame     Frame          // of an Aggregated or a Picked
	// Column is the value of a Picked, in its frame's row number Nth; 0 is the last. A lag has a frame of one row.
	Column int
	Nth    int64
}

// WindowFunctionKind says how a window function is computed.
type WindowFunctionKind int

// The kinds of window function.
const (
	Number WindowFunctionKind = iota
	Aggregated
	Picked
)

// reach sums up how far back the values are that a streaming row picks.
type reach struct {
	rowsBack int64
	// furthest is the start of the widest frame that is measured by value, if byValue says that there is one.
	furthest Edge
	byValue  bool
	// head is how many of a partition's first rows are always needed.
	head int64
}

// evaluations are rows whose results are being worked out.
type evaluations struct {
	records []state.Addr
	sources [][]state.Addr // for each function, the row that a Picked takes its value from
	results *column.Batch
	nulls   state.Addr // a row of them
	denseAt state.Addr // where each row has its dense rank
	asked   []int32
}

// prepare sets up the functions. Aggregates with the same frame share it.
func (o *over) prepare(env Env, results []column.Type) {
	o.pending = evaluations{sources: make([][]state.Addr, len(o.spec.Functions)), results: column.NewBatch(results), denseAt: o.reserve(1)}
	for c, fn := range o.spec.Functions {
		o.reach.extend(fn)
		if fn.Kind != Aggregated {
			continue
		}
		i := slices.IndexFunc(o.frames, func(f *frame) bool { return f.Frame == fn.Frame })
		if i < 0 {
			i, o.frames = len(o.frames), append(o.frames, &frame{Frame: fn.Frame, heap: &o.heap, steps: column.NewBatch(env.Input)})
		}
		f := o.frames[i]
		f.calls, f.columns, f.reads = append(f.calls, fn.Call), append(f.columns, c), append(f.reads, fn.Call.Reads()...)
	}
	for _, f := range o.frames {
		removal := aggregate.Anytime
		if o.spec.Streaming && f.Start.Unbounded {
			removal = aggregate.Never
		} else if o.spec.Streaming {
			removal = aggregate.InOrder
		}
		slices.Sort(f.reads)
		f.reads, f.results = slices.Compact(f.reads), column.NewBatch(column.Select(results, f.columns))
		f.coverAt, f.set = o.table.Reserve(state.WordsOf[cover]()), aggregate.NewSet(o.table, f.calls, removal, env.Seed)
	}
	o.addNulls()
}

func (o *over) addNulls() {
	o.pending.nulls = o.heap.Alloc(o.rowWords)
	o.rows.StoreNulls(o.pending.nulls)
}

// startAfresh follows a reset of the heap.
func (o *over) startAfresh() {
	for _, f := range o.frames {
		f.set.Reset()
	}
	o.addNulls()
}

func (r *reach) extend(fn WindowFunction) {
	if fn.Kind != Picked {
		return
	}
	if fn.Frame.Start.Unbounded {
		r.head = max(r.head, fn.Nth)
	}
	for _, e := range [2]Edge{fn.Frame.Start, fn.Frame.End} {
		switch {
		case e.Unbounded:
		case fn.Frame.Rows:
			r.rowsBack = max(r.rowsBack, -e.Offset)
		case e.Offset < r.furthest.Offset:
			r.furthest, r.byValue = e, true
		}
	}
}

// affected returns the rows whose results may depend on a row, or on one that was next to it.
func (o *over) affected(record state.Addr) stretch {
	partition, position := o.partitionOf(record), o.forest.Position(record)
	s, size := stretch{partition, position, position + 1}, o.size(partition)
	for _, fn := range o.spec.Functions {
		// A row is in the frames of those that its own frame, turned round, takes in.
		mirror := Frame{Rows: fn.Frame.Rows, Start: fn.Frame.End.negated(), End: fn.Frame.Start.negated()}
		if fn.Kind == Number {
			mirror = Frame{Rows: fn.Numbering == RowNumber, End: Edge{Unbounded: true}}
		}
		from, _ := o.span(Frame{Rows: mirror.Rows, Start: mirror.Start, End: Edge{Unbounded: true}}, record, position, size, cover{})
		_, to := o.span(Frame{Rows: mirror.Rows, Start: Edge{Unbounded: true}, End: mirror.End}, record, position, size, cover{})
		s.from, s.to = min(s.from, from), max(s.to, to)
	}
	return s
}

// evaluate works out the results of some rows.
func (o *over) evaluate(s stretch) error {
	size, p := o.size(s.partition), &o.pending
	var record state.Addr
	for position := s.from; position < s.to; position++ {
		record = o.following(s.partition, record, position)
		for c := range o.spec.Functions {
			switch fn := &o.spec.Functions[c]; fn.Kind {
			case Number:
				p.results.Cols[c].Words = append(p.results.Cols[c].Words, o.numberOf(fn.Numbering, record, position))
			case Picked:
				p.sources[c] = append(p.sources[c], o.picked(fn, record, position, size))
			}
		}
		steps := 0
		for _, f := range o.frames {
			from, to := o.span(f.Frame, record, position, size, *f.cover(s.partition))
			o.slide(f, s.partition, from, to)
			f.ask(s.partition, record)
			steps += len(f.want)
		}
		if p.add(record, o.open, 1); max(steps, len(p.records)) >= o.limit {
			if err := o.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *evaluations) add(record state.Addr, now column.Time, present int64) {
	last := &p.results.Cols[len(p.results.Cols)-1]
	p.records, p.results.Time, last.Words = append(p.records, record), append(p.results.Time, now), append(last.Words, present)
}

// numberOf is called in order, so the row before already has its dense rank.
func (o *over) numberOf(numbering Numbering, record state.Addr, position int64) int64 {
	switch numbering {
	case RowNumber:
		return position + 1
	case Rank:
		return o.seekValue(record, Edge{}, false, 0) + 1
	}
	dense := o.heap.Word(record + o.pending.denseAt)
	if *dense = 1; position > 0 {
		previous := o.at(o.partitionOf(record), position-1)
		*dense = *o.heap.Word(previous + o.pending.denseAt) + int64(column.Bit(!o.peers(previous, record)))
	}
	return *dense
}

func (o *over) picked(fn *WindowFunction, record state.Addr, position, size int64) state.Addr {
	from, to := o.span(fn.Frame, record, position, size, cover{})
	switch partition := o.partitionOf(record); {
	case to-from < max(1, fn.Nth):
		return o.pending.nulls
	case fn.Nth == 0:
		return o.at(partition, to-1)
	default:
		return o.at(partition, from+fn.Nth-1)
	}
}

// retire has a row that has gone evaluated as absent. Its other results are not looked at.
func (o *over) retire(record state.Addr) {
	p := &o.pending
	for c, fn := range o.spec.Functions {
		switch fn.Kind {
		case Number:
			p.results.Cols[c].Words = append(p.results.Cols[c].Words, 0)
		case Picked:
			p.sources[c] = append(p.sources[c], p.nulls)
		}
	}
	for _, f := range o.frames {
		f.ask(o.partitionOf(record), record)
	}
	p.add(record, o.open, 0)
}

func (o *over) flush() error {
	p := &o.pending
	for _, f := range o.frames {
		if err := f.apply(o.rows, p.results, &p.asked); err != nil {
			return err
		}
	}
	if len(p.records) == 0 {
		return nil
	}
	for c, fn := range o.spec.Functions {
		if fn.Kind == Picked {
			o.rows.LoadColumn(fn.Column, p.sources[c], &p.results.Cols[c])
			p.sources[c] = p.sources[c][:0]
		}
	}
	defer func() {
		p.results.Reset(0)
		p.records = p.records[:0]
	}()
	return o.revise(p.records, p.results)
}
