package ingest

import (
	"errors"
	"slices"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/dataflow"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/source"
)

// A job is a chunk on its way through, with what was made of it. One with no data or fault only tells the time, or the end.
type job struct {
	source.Chunk
	loan    *column.Loan // the buffer that Data is read into
	arrival column.Time
	ended   bool
	err     error
	// appended is the rows, if a program gave them as columns.
	appended *column.Batch

	parcels []*dataflow.Parcel // for each tap
	rows    int64              // readable ones
	span
	rejects []reject
}

// A span sums up the times of some rows.
type span struct {
	first, least, newest column.Time
	// lag is the furthest that a row was behind one before it.
	lag column.Time
}

var emptySpan = span{first: column.Never, least: column.Never, newest: column.Dawn}

func (s *span) extend(times []column.Time) {
	least, newest, lag := s.least, s.newest, s.lag
	for _, t := range times {
		least, newest = min(least, t), max(newest, t)
		lag = max(lag, newest-t)
	}
	if s.least, s.newest, s.lag = least, newest, lag; s.first == column.Never && len(times) > 0 {
		s.first = times[0]
	}
}

// A decoder decodes an input's jobs and runs its taps on them.
type decoder struct {
	*input
	decoders source.Decoders
	decoded  *format.Rows
	heads    []operator.Receiver
	job      *job

	// all is the rows at hand. Its Born is each row's index there, which is how a row is traced through the taps.
	all column.Batch
	// born is each row's own time; it is empty unless some came late.
	born          []column.Time
	extras        [Sequence + 1]column.Vector
	stamps        []column.Time
	newestBefore  column.Time // in the job, before the rows at hand
	indexes       []column.Time
	rows          []int32
	kept          [Order + 1]*column.Batch
	view, stamped column.Batch
	line, counted int64 // the line of the byte at that offset
}

func newDecoder(in *input) *decoder {
	d := &decoder{input: in, decoders: source.Decoders{Request: in.request}, decoded: source.NewRows(in.request.Fields)}
	d.extras[FileName].Type, d.extras[LineNumber].Type, d.extras[Sequence].Type = column.Text, column.Int, column.Int
	for i, tap := range in.taps {
		head, _ := tap.Start(in.settings, d.noteFault, &tapEnd{decoder: d, tap: i})
		d.heads = append(d.heads, head)
	}
	return d
}

// decode fills in a job. With no judge it takes every row to be on time, which the job's span lets ingest check.
func (d *decoder) decode(j *job, judge *watermark) error {
	d.job, j.rows, j.span, j.rejects = j, 0, emptySpan, j.rejects[:0]
	d.line, d.counted = j.Start.Lines+1, 0
	for _, p := range j.parcels {
		p.Discard()
		p.Borrow(j.loan)
		defer p.Settle()
	}
	if j.Fault != nil {
		d.noteUncut()
		return nil
	}
	if len(j.Data) == 0 {
		return nil
	}
	decoder, err := d.decoderOf(j)
	if err != nil && d.source.Partitioned() { // the other files can go on
		j.Fault = errors.Unwrap(err)
		d.noteUncut()
		return nil
	} else if err != nil {
		return err
	}
	for at := 0; at < len(j.Data); {
		began := d.stopwatch()
		at = decoder.Decode(j.Data, at, d.settings.BatchRows, d.decoded)
		d.account(began)
		for _, bad := range d.decoded.Bad {
			d.noteBad(bad)
		}
		if err := d.feedTaps(judge); err != nil {
			return err
		}
		j.rows += int64(len(d.decoded.Starts))
	}
	d.completeRejects(decoder)
	return nil
}

func (d *decoder) stopwatch() (now time.Time) {
	if d.settings.Analyze {
		now = time.Now()
	}
	return now
}

func (d *decoder) account(began time.Time) {
	for _, tap := range d.taps[:len(d.taps)*column.Bit(d.settings.Analyze)] {
		tap.Stats.Nanos.Add(int64(time.Since(began)) / int64(len(d.taps)))
	}
}

// feedTaps gives each tap the decoded rows that meet its needs.
func (d *decoder) feedTaps(judge *watermark) error {
	n := len(d.decoded.Starts)
	if n == 0 {
		return nil
	}
	for len(d.indexes) < n {
		d.indexes = append(d.indexes, int64(len(d.indexes)))
	}
	d.all.Cols = append(d.all.Cols[:0], d.decoded.Cols...)
	for _, extra := range d.extraColumns {
		d.all.Cols = append(d.all.Cols, *d.fill(extra))
	}
	d.all.Time, d.all.Born, d.born = d.indexes[:n], d.indexes[:n], d.born[:0]
	b := d.keep(NoTime, &d.all, d.withoutNulls)
	for needs := NoTime; needs <= d.needs; needs++ {
		switch {
		case needs == Stamps:
			b = d.stamp(b)
		case needs == Order && judge != nil:
			b = d.judge(b, judge)
		}
		if err := d.push(b, needs); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) push(b *column.Batch, needs Needs) error {
	for i, tap := range d.taps {
		if tap.Needs != needs || b.Len() == 0 {
			continue
		}
		if d.view.Cols, d.view.Time, d.view.Born = d.view.Cols[:0], b.Time, b.Born; needs == Recent {
			d.view.Time = runningMax(b.Time, d.newestBefore)
		}
		for _, c := range d.columns[i] {
			d.view.Cols = append(d.view.Cols, b.Cols[c])
		}
		if err := d.heads[i].Push(&d.view); err != nil {
			return err
		}
	}
	return nil
}

func runningMax(times []column.Time, newest column.Time) []column.Time {
	times = slices.Clone(times)
	for i, t := range times {
		newest = max(newest, t)
		times[i] = newest
	}
	return times
}

// fileBits leaves 16 TB for a row's offset in its sequence number.
const fileBits = 44

func (d *decoder) fill(extra Extra) *column.Vector {
	v, j := &d.extras[extra], d.job
	v.Reset(len(d.decoded.Starts))
	for i, start := range d.decoded.Starts {
		switch extra {
		case FileName:
			v.Texts[i] = j.File.Name
		case LineNumber:
			v.Words[i] = d.lineAt(int64(start))
		default:
			v.Words[i] = j.Start.File<<fileBits + j.Start.Offset + int64(start)
		}
	}
	return v
}

// lineAt takes offsets in ascending order.
func (d *decoder) lineAt(offset int64) int64 {
	d.line += source.CountLines(d.job.Data[d.counted:offset])
	d.counted = offset
	return d.line
}

// keep returns the rows of b that sift leaves in a list of them.
func (d *decoder) keep(stage Needs, b *column.Batch, sift func(b *column.Batch) (drop func(int32) bool)) *column.Batch {
	drop := sift(b)
	if drop == nil {
		return b
	}
	if d.kept[stage] == nil {
		d.kept[stage] = column.NewBatch(b.Types())
	}
	d.rows = slices.DeleteFunc(order.Identity(d.rows, b.Len()), drop)
	return d.kept[stage].Pick(b, d.rows)
}

func (d *decoder) withoutNulls(b *column.Batch) func(int32) bool {
	if !slices.ContainsFunc(d.required, func(c int) bool { return b.Cols[c].HasNulls() }) {
		return nil
	}
	return func(row int32) bool {
		i := slices.IndexFunc(d.required, func(c int) bool { return b.Cols[c].IsNull(int(row)) })
		if i >= 0 {
			d.noteNull(b.Born[row], d.required[i])
		}
		return i >= 0
	}
}

// stamp gives the rows their instants, and leaves out those that have none.
func (d *decoder) stamp(b *column.Batch) *column.Batch {
	stamped := &d.stamped
	stamped.Cols, stamped.Born = b.Cols, b.Born
	switch d.timing.Clock {
	case source.ByColumn:
		stamped.Time = d.timing.Instants(&b.Cols[d.timeColumn], &d.stamps)
	case source.ByArrival:
		d.stamps = column.Sized(d.stamps, b.Len())
		column.Fill(d.stamps, d.job.arrival)
		stamped.Time = d.stamps
	case source.ByRowNumber:
		// Ingest adds the rows of the chunks before.
		d.stamps = column.Sized(d.stamps, b.Len())
		for i, index := range b.Born {
			d.stamps[i] = d.job.rows + index + 1
		}
		stamped.Time = d.stamps
	}
	before := d.job.span
	d.newestBefore = before.newest
	if d.job.extend(stamped.Time); b.Len() == 0 || source.IsInstant(d.job.least) && source.IsInstant(d.job.newest) {
		return stamped
	}
	b = d.keep(Stamps, stamped, func(b *column.Batch) func(int32) bool {
		return func(row int32) bool { return !source.IsInstant(b.Time[row]) && d.noteTimeless(b, int(row)) }
	})
	d.job.span = before
	d.job.extend(b.Time)
	return b
}

// judge leaves out the rows that are too late or too early, and moves the late ones that are admitted up to the watermark.
func (d *decoder) judge(b *column.Batch, w *watermark) *column.Batch {
	d.born = append(d.born, d.indexes[:len(d.decoded.Starts)]...)
	times := slices.Clone(b.Time)
	for i, t := range times {
		d.born[b.Born[i]] = t
		w.arrive(t)
		switch now := w.now(); {
		case w.isWild(t):
			times[i] = source.NoInstant
			d.noteWild(b.Born[i], t)
		case t >= now:
			w.admit(t, t)
		case d.noteLate(b.Born[i], t, w):
			times[i] = now
			w.admit(now, column.Dawn)
		default:
			times[i] = source.NoInstant
		}
	}
	return d.keep(Order, &column.Batch{Cols: b.Cols, Time: times, Born: b.Born}, func(*column.Batch) func(int32) bool {
		return func(row int32) bool { return times[row] == source.NoInstant }
	})
}

// A tapEnd puts the rows that come out of a tap in the job's parcel, with their true Born.
type tapEnd struct {
	*decoder
	tap int
	out column.Batch
}

func (e *tapEnd) Push(b *column.Batch) error {
	e.out.Cols, e.out.Time, e.out.Born = b.Cols, b.Time, e.out.Born[:0]
	if len(e.born) > 0 {
		for _, index := range b.Born {
			e.out.Born = append(e.out.Born, e.born[index])
		}
	}
	e.job.parcels[e.tap].Add(&e.out)
	return nil
}

func (e *tapEnd) Advance(operator.Heartbeat) error { return nil }
