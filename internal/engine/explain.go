package engine

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/bind"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/sink"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/syntax"
)

// explain prints a query's plan. With ANALYZE it first runs the query, and discards the result.
func (s *session) explain(ctx context.Context, e *syntax.Explain, c *catalog) error {
	o := &output{query: e.Query, catalog: c, emit: s.Emit, format: "null"}
	if !e.Analyze {
		o.format = s.Format
	}
	p, err := s.prepare([]*output{o}, !e.Analyze)
	if err == nil && e.Analyze {
		p.graph.Analyze = true
		err = s.execute(ctx, p)
	}
	if err != nil {
		return err
	}
	text := o.compiled.Plan.Explain(e.Analyze)
	if s.Receive == nil {
		_, err = io.WriteString(s.Stdout, text)
		return err
	}
	lines := column.Vector{Type: column.Text, Texts: strings.Split(strings.TrimSuffix(text, "\n"), "\n")}
	return s.print([]column.Field{{Name: "plan", Type: column.Text}}, &column.Batch{Cols: []column.Vector{lines}, Time: make([]column.Time, lines.Len())})
}

// describe prints the columns of a source, view or query, with types that are right for all of a regular file.
func (s *session) describe(d *syntax.Describe, c *catalog) error {
	o := &output{query: selectAll(d.Pos, d.Source), catalog: c, format: "null"}
	var sources []*source.Source
	err := s.retry(func() (err error) {
		if o.bound, err = s.binder.Bind(o.query, c); err != nil {
			return err
		}
		sources = o.bound.Sources
		for _, read := range sources {
			if changed, err := read.Survey(read.Everything(), nil, s.binder.Surveying); changed || err != nil {
				return cmp.Or(err, bind.ErrRebind)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	fields := []column.Field{{Name: "column", Type: column.Text}, {Name: "type", Type: column.Text}, {Name: "note", Type: column.Text}}
	b := column.NewBatch(column.Types(fields))
	b.Reset(len(o.bound.Columns))
	for i, c := range o.bound.Columns {
		b.Cols[0].Texts[i], b.Cols[1].Texts[i], b.Cols[2].Texts[i] = c.Name, c.Column.Of.String(), "time"
		isTime := func(read *source.Source) bool {
			t := s.binder.Timing(read)
			return t != nil && t.Problem == nil && strings.Join(t.Field.Path, ".") == c.Column.Name
		}
		if !slices.ContainsFunc(sources, isTime) {
			b.Cols[2].SetNull(i)
		}
	}
	return s.print(fields, b)
}

// print gives out a result that is all at hand.
func (s *session) print(fields []column.Field, b *column.Batch) error {
	written, _ := format.OutputNamed(s.Format)
	out := sink.New(written, sink.Layout{Columns: fields})
	if err := s.connect(out); err != nil {
		return err
	}
	if err := out.Push(b); err != nil {
		return err
	}
	return out.Close()
}

// connect leads a sink to where printed results go.
func (s *session) connect(out *sink.Sink) (err error) {
	if out.To = s.Stdout; s.Receive != nil {
		out.Deliver, err = s.Receive(out.Fields())
	}
	return err
}
