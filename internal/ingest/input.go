package ingest

import (
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/dataflow"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/source"
)

// An input is a source with all its taps. It is decoded once for all of them.
type input struct {
	source *source.Source
	timing *source.Timing
	taps   []*Tap
	needs  Needs // the most of any tap
	// Rows are decoded into the request's fields followed by extraColumns. The rest are indexes into those.
	request      format.Request
	extraColumns []Extra
	columns      [][]int // for each tap
	required     []int   // those that may not be NULL
	timeColumn   int
	places       map[string]int // of the fields, by path

	settings dataflow.Settings
	jobs     sync.Pool
	buffers  column.Lender
	// Jobs go to the decoders in turn, and are collected in the same turns, so they keep their order.
	toDecode, decoded []*dataflow.Queue[*job]
	shared            *source.Reader // the decoders take turns at it; nil for a live input
	dealt, collected  int
	arrived           column.Time // the last job's
	judge             *decoder
	partitions        *partitions // nil unless the source has them, and their order matters
	progress
}

// progress is how far ingest has come through an input.
type progress struct {
	At    source.Position
	Rows  int64
	Ended bool
	Mark  watermark
	// First and Newest are the times of the first row to arrive and of the newest, whether late or not.
	First, Newest column.Time
}

// inputsOf groups the taps of queries by source.
func inputsOf(queries []Query) (inputs []*input) {
	for _, tap := range slices.Concat(queries...) {
		if tap.Source == nil {
			continue
		}
		i := slices.IndexFunc(inputs, func(in *input) bool { return in.source == tap.Source })
		if i < 0 {
			i, inputs = len(inputs), append(inputs, &input{source: tap.Source, timing: tap.Timing, timeColumn: -1})
		}
		inputs[i].taps, inputs[i].needs = append(inputs[i].taps, tap), max(inputs[i].needs, tap.Needs)
	}
	for _, in := range inputs {
		in.layOut()
	}
	return inputs
}

func (in *input) layOut() {
	in.places = map[string]int{}
	if in.needs > NoTime && in.timing.Clock == source.ByColumn {
		in.timeColumn = in.place(Column{Field: in.timing.Field})
	}
	for _, name := range in.source.NotNull {
		in.required = append(in.required, in.place(Column{Field: in.source.Field(name)}))
	}
	// Extras come after all the fields, so their places are only right the second time.
	for range 2 {
		in.columns = make([][]int, len(in.taps))
		for i, tap := range in.taps {
			for _, c := range tap.Columns {
				in.columns[i] = append(in.columns[i], in.place(c))
			}
		}
	}
}

func (in *input) place(c Column) int {
	if c.Extra != NoExtra {
		if !slices.Contains(in.extraColumns, c.Extra) {
			in.extraColumns = append(in.extraColumns, c.Extra)
		}
		return len(in.request.Fields) + slices.Index(in.extraColumns, c.Extra)
	}
	path := strings.Join(c.Field.Path, "\x00")
	if _, ok := in.places[path]; !ok {
		in.places[path] = len(in.request.Fields)
		in.request.Fields = append(in.request.Fields, c.Field)
	}
	return in.places[path]
}

// Survey makes sure of what queries have assumed about their regular files, and reports whether any of it was wrong.
func Survey(queries []Query, how source.Surveying) (changed bool, err error) {
	for _, in := range inputsOf(queries) {
		var timing *source.Timing
		if in.needs == Order {
			timing = in.timing
		}
		if changed, err = in.source.Survey(in.request, timing, how); changed || err != nil {
			break
		}
	}
	return changed, err
}

// start adds the tasks that read and decode the input.
func (in *input) start(s *dataflow.Scheduler, o Options) {
	in.buffers.Size = source.BufferBytes(o.ChunkBytes)
	in.jobs.New = func() any {
		j := &job{}
		for _, tap := range in.taps {
			j.parcels = append(j.parcels, tap.Edge.NewParcel())
		}
		return j
	}
	for range o.Workers {
		in.toDecode, in.decoded = append(in.toDecode, dataflow.NewQueue[*job](s, 2)), append(in.decoded, dataflow.NewQueue[*job](s, 2))
	}
	reader := in.source.NewReader(in.At, o.ChunkBytes)
	if in.source.Live {
		s.Serve(func(t *dataflow.Task) error { return in.follow(t, s, reader, o.Finish) })
	} else {
		in.shared = reader
		s.Serve(func(t *dataflow.Task) error { return in.deal(t, nil) })
	}
	for i := range o.Workers {
		s.Serve(func(t *dataflow.Task) error { return in.decode(t, i, reader) })
	}
}

// next returns a job with the reader's next chunk, or its end.
func (in *input) next(reader *source.Reader) *job { return in.newJob().read(reader) }

func (j *job) read(reader *source.Reader) *job {
	if j.err = reader.Next(&j.Chunk); j.err != nil {
		j.Data, j.ended = j.Data[:0], true
	}
	if errors.Is(j.err, io.EOF) {
		j.err = nil
	}
	return j
}

func (in *input) newJob() *job {
	j := in.jobs.Get().(*job)
	if j.loan != nil {
		j.loan.Release()
	}
	j.loan = in.buffers.Lend()
	j.Chunk, j.ended, j.err = source.Chunk{Data: j.loan.Buffer[:0], Part: j.Part}, false, nil
	return j
}

// deal hands a job to the decoder whose turn it is. A nil job is the turn to read one: a regular file's chunks are read
// by the decoders themselves, so that each is in the cache of the core that decodes it.
func (in *input) deal(t *dataflow.Task, j *job) error {
	in.dealt++
	return in.toDecode[(in.dealt-1)%len(in.toDecode)].Put(t, j)
}

// decode serves one decoder's queue until the scheduler stops it.
func (in *input) decode(t *dataflow.Task, turn int, reader *source.Reader) error {
	d := newDecoder(in)
	var forecast source.Forecast
	for {
		var own *job
		if !in.source.Live {
			own = in.newJob()
			own.ReadAhead(forecast)
		}
		j, err := in.toDecode[turn].Take(t)
		if j == nil && err == nil {
			if j = own.read(reader); !j.ended {
				j.arrival, forecast = in.stampArrival(), reader.Forecast(len(in.toDecode)-1)
				err = in.deal(t, nil)
			}
		}
		if err != nil {
			return err
		}
		if err := d.decode(j, nil); err != nil {
			j.err = err
		}
		if err := in.decoded[turn].Put(t, j); err != nil {
			return err
		}
	}
}

// frontier returns a time that no later row is before.
func (in *input) frontier() column.Time {
	switch {
	case in.Ended:
		return column.Never
	case in.needs < Order:
		return column.Dawn
	}
	return in.Mark.Promised
}
