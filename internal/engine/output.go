package engine

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/bind"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/compile"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/sink"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/suggest"
	"github.com/weir-dsms/weir/internal/syntax"
)

// The values of emit.
const (
	EmitChanges = "changes"
	EmitFinal   = "final"
)

// An output is a query whose result is written somewhere.
type output struct {
	query        *syntax.Query
	catalog      *catalog
	emit, format string
	// printed marks the last query of a script. Any other output has a path, or is discarded.
	printed bool
	path    string
	at      syntax.Pos

	final    bool // nothing is written until the input ends
	bound    *bind.Query
	sink     *sink.Sink
	compiled *compile.Query
	// board, if not nil, takes the changes, and the sink only what it holds in the end.
	board    *sink.Board
	hastened bool
}

// CheckEmit returns an error unless name is a way to emit a result.
func CheckEmit(name string) error {
	if name != EmitChanges && name != EmitFinal {
		return fmt.Errorf("emit cannot be %q: the choices are %s, %s", name, EmitChanges, EmitFinal)
	}
	return nil
}

// CheckFormat returns an error unless name is a format that can be written.
func CheckFormat(name string) error {
	if _, ok := format.OutputNamed(name); !ok {
		return fmt.Errorf("format cannot be %q: the choices are %s", name, strings.Join(format.OutputNames(), ", "))
	}
	return nil
}

// selectAll returns SELECT * FROM from.
func selectAll(at syntax.Pos, from syntax.Source) *syntax.Query {
	return &syntax.Query{Pos: at, Body: &syntax.Select{
		Pos: at, Items: []*syntax.SelectItem{{Pos: at, Expr: &syntax.Star{Pos: at}}}, From: &syntax.TableRef{Pos: at, Source: from},
	}}
}

func newSinkOutput(s *syntax.CreateSink, c *catalog) (*output, error) {
	o := &output{query: selectAll(s.Pos, s.From), catalog: c}
	if found := c.last.lookUp(s.From.Parts[0]); found != nil && found.view != nil && found.view.Columns == nil {
		o.query, o.catalog, c.used[found] = found.view.Query, c.before(found), true
	}
	err := setOptions(s.Options, func(name, text string) error {
		switch name {
		case "path":
			o.path = text
			return nil
		case "format":
			o.format = strings.ToLower(text)
			return CheckFormat(text)
		case "emit":
			o.emit = strings.ToLower(text)
			return CheckEmit(o.emit)
		}
		return fmt.Errorf("a sink has no option %q; %s", name, suggest.Hint(name, []string{"path", "format", "emit"}))
	})
	if err == nil && o.path == "" && o.format != "null" {
		err = syntax.Errorf(s.Name.Pos, "%s has nowhere to write", s.Name.Name).WithHint("add WITH (path = 'file.csv')")
	}
	for _, name := range format.OutputNames() {
		if f, _ := format.OutputNamed(name); slices.Contains(f.Extensions, strings.ToLower(filepath.Ext(o.path))) {
			o.format = cmp.Or(o.format, name)
		}
	}
	if extension := filepath.Ext(o.path); o.format == "" && err == nil && !slices.Contains([]string{"", ".txt", ".out"}, extension) {
		err = syntax.Errorf(s.Name.Pos, "weir cannot write a %s file", extension).
			WithHint("name one of " + strings.Join(format.OutputNames(), ", ") + " with the option format")
	}
	o.format, o.at = cmp.Or(o.format, "csv"), s.Name.Pos
	return o, err
}

// target chooses the form in which o's result is written, and makes its sink.
func (s *session) target(o *output) compile.Target {
	q := o.bound
	r, p := &q.Relation, s.binder.Of(q.Node)
	layout, delivery := sink.Layout{}, compile.Changes
	redrawn := false
	switch {
	case p.Static && o.emit != EmitChanges:
		delivery = compile.Final
	case o.emit == EmitChanges:
		layout.Time, layout.Diff = q.TimeType, true
	case p.Stream():
		delivery = streamDelivery(o, p)
		if r.Converted && o.emit == "" {
			layout.Time = q.TimeType
		}
	case o.emit == EmitFinal || !q.Windowed && q.Now == (syntax.Pos{}) && !slices.ContainsFunc(q.Sources, endless) && !o.hastened:
		delivery = compile.Final
	case s.redraws(o):
		redrawn = true
	case len(r.Clock.Periods()) > 0:
		s.binder.Report(r)
		layout.Time = q.TimeType
	default:
		layout.Time, layout.Diff = q.TimeType, true
	}
	if layout.Diff && !plan.SetOf(r.Visible()...).HasAll(plan.Sorted(r.Order)) {
		r.Order = nil // rows that look the same must cancel
	}
	for _, c := range r.Columns {
		layout.Columns = append(layout.Columns, column.Field{Name: c.Name, Type: c.Column.Of})
		if c.Name == "_time" && !layout.Diff {
			layout.Time = column.Null
		}
	}
	written, _ := format.OutputNamed(o.format)
	if len(layout.Columns) == 0 && layout.Time == column.Null {
		written, _ = format.OutputNamed("null") // an empty file has no columns, and a header of none would be a blank line
	}
	o.sink = sink.New(written, layout)
	label := "rows"
	if o.final = delivery == compile.Final; o.final {
		label = "the final result"
	} else if layout.Diff {
		label = "changes"
	}
	t := compile.Target{
		Node: r.Node, Columns: r.Visible(), Order: r.Order, Delivery: delivery, Sink: o.sink,
		Label: fmt.Sprintf("Write %s as %s", label, o.format),
	}
	if o.board = nil; redrawn {
		o.board = newBoard(o, layout.Columns)
		t.Sink = o.board
	}
	return t
}

// endless reports whether nobody expects a source to end.
func endless(s *source.Source) bool { return lasts(s) && s.Path != source.Stdin }

// lasts reports whether a source's rows may be yet to come. Those of a table that was appended to are all at hand.
func lasts(s *source.Source) bool { return s.Live && (s.Feed == nil || !s.Table) }

func streamDelivery(o *output, p *plan.Properties) compile.Delivery {
	q := o.bound
	switch order := q.Order; {
	case len(order) > 0 && !q.Converted && (order[0].Descending || !p.FixInstant(plan.Sorted(order[:1]))):
		return compile.Final // an order that is not that of time is only known at the end
	case len(order) > 0 || q.Converted:
		return compile.Changes
	case o.emit == EmitFinal:
		return compile.InTimeOrder
	}
	return compile.AsRead
}
