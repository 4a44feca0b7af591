package ingest

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/feed"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/value"
)

// Rows that a program appends are columns already, and travel beside their job's data. That is a line end for each
// row, so a row's offset is its index and its line is its number, and the rest of ingest can treat it as any other.
var lineEnds = sync.OnceValue(func() []byte { return bytes.Repeat([]byte{'\n'}, feed.BatchRows) })

// appendedJobs returns a function that gives a job for each of a feed's batches, and then one for its end.
func (in *input) appendedJobs() func() *job {
	var at source.Position
	return func() *job {
		j := in.newJob()
		if j.appended, j.err = in.source.Appended.Next(j.appended); errors.Is(j.err, io.EOF) {
			j.ended, j.err = true, nil
			return j
		}
		j.File, j.Data, j.Start = in.source.Files[0], lineEnds()[:j.appended.Len()], at
		at.Offset += int64(len(j.Data))
		at.Lines, j.End = at.Offset, source.Position{Offset: at.Offset, Lines: at.Offset}
		return j
	}
}

// decoderOf returns what turns a job into columns.
func (d *decoder) decoderOf(j *job) (format.Decoder, error) {
	if j.appended == nil {
		return d.decoders.ForChunk(j.File, &j.Chunk)
	}
	return viewer{j.appended, d.input}, nil
}

// A viewer decodes appended rows by pointing at them.
type viewer struct {
	rows *column.Batch
	*input
}

func (v viewer) Decode(data []byte, from, limit int, out *format.Rows) (next int) {
	next = min(len(data), from+limit)
	for i, f := range v.request.Fields {
		out.Cols[i] = v.rows.Cols[format.IndexName(v.source.Names(), f.Path[0])].Slice(from, next)
	}
	out.Starts = column.Sized(out.Starts, next-from)
	for i := range out.Starts {
		out.Starts[i] = int32(from + i)
	}
	return next
}

// spellOut returns an appended row as a JSON object, which is the text that it never had.
func (in *input) spellOut(j *job, row int) []byte {
	text := []byte{'{'}
	for c, name := range in.source.Names() {
		text = append(value.AppendJSONString(text, name), ':')
		text = append(value.AppendJSON(text, &j.appended.Cols[c], row), ',')
	}
	return slices.Replace(text, len(text)-1, len(text), '}')
}
