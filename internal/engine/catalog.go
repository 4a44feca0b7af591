package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weir-dsms/weir/internal/bind"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/feed"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/suggest"
	"github.com/weir-dsms/weir/internal/syntax"
	"github.com/weir-dsms/weir/internal/value"
)

// A definition is a source or a view, linked to those made before it. It never changes, so runs can share it.
// A view sees only the definitions before it, so no later one changes it and none can refer to itself.
type definition struct {
	name   string
	source *source.Declaration
	view   *syntax.CreateView
	before *definition
}

// lookUp searches d, which may be nil, and those before it.
func (d *definition) lookUp(name syntax.Ident) *definition {
	for d != nil && !name.Matches(d.name) {
		d = d.before
	}
	return d
}

func (d *definition) names() (names []string) {
	for ; d != nil; d = d.before {
		names = append(names, d.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A catalog is the definitions made up to some point, as one script sees them.
type catalog struct {
	*session
	last *definition
}

func (c *catalog) before(d *definition) *catalog { return &catalog{c.session, d.before} }

func (c *catalog) Find(name syntax.Ident) (*source.Source, *syntax.CreateView, bind.Catalog, error) {
	found := c.last.lookUp(name)
	if found == nil {
		return nil, nil, nil, nil
	}
	if c.used[found] = true; found.view != nil {
		return nil, found.view, c.before(found), nil
	}
	s, err := c.open(found.source)
	return s, nil, nil, err
}

func (c *catalog) Open(path string) (*source.Source, error) {
	if c.paths[path] == nil {
		d := &source.Declaration{Name: path, Options: c.Source}
		if d.Path = path; path == source.Stdin {
			d.Name = "stdin"
		}
		c.paths[path] = d
	}
	return c.open(c.paths[path])
}

func (c *catalog) Names() []string { return c.last.names() }

// open looks into a source the first time that a query names it.
func (s *session) open(d *source.Declaration) (_ *source.Source, err error) {
	if s.sources[d] != nil {
		return s.sources[d], nil
	}
	for other, opened := range s.sources {
		if other.Path == d.Path && opened.Live && d.Feed == nil {
			return nil, fmt.Errorf("%s is already read as %s, and a live input can only be read once; use that name again", d.Name, other.Name)
		}
	}
	if d.Path == source.Stdin && s.Stdin == nil {
		return nil, errors.New("there is no stdin to read here; name a file or a named pipe")
	}
	if s.glancing {
		if err := checkAtHand(d); err != nil {
			return nil, err
		}
	}
	s.Monitor.opens(d)
	opened, err := source.Open(s.ctx, *d, s.Stdin)
	if s.Monitor.opened(opened); err == nil {
		s.sources[d] = opened
	}
	return opened, err
}

func (s *session) closeSources() {
	for _, opened := range s.sources {
		opened.Close()
	}
}

// checkTypes reports a column whose type was given, but that no source has.
func (s *session) checkTypes() error {
	var known []string
	for _, opened := range s.sources {
		if known = append(known, opened.Names()...); opened.Extensible {
			return nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Source.Types)) {
		if format.IndexName(known, name) < 0 {
			return fmt.Errorf("--type names the column %q, but no input has it; %s", name, suggest.Hint(name, known))
		}
	}
	return nil
}

// define returns c with one more definition.
func (c *catalog) define(name syntax.Ident, replace bool, entry definition) (*catalog, error) {
	if c.last.lookUp(name) != nil && !replace {
		return nil, syntax.Errorf(name.Pos, "%q exists already", name.Name).
			WithHint("CREATE OR REPLACE gives the name a new meaning from here on")
	}
	entry.name, entry.before = name.Name, c.last
	return &catalog{c.session, &entry}, nil
}

func (c *catalog) defineView(v *syntax.CreateView) (*catalog, error) {
	if len(v.Options) > 0 {
		return nil, syntax.Errorf(v.Options[0].Pos, "a view has no option %q", v.Options[0].Name)
	}
	return c.define(v.Name, v.OrReplace, definition{view: v})
}

func (c *catalog) defineSource(s *syntax.CreateSource) (*catalog, error) {
	d := &source.Declaration{Name: s.Name.Name, Table: s.Table, Options: c.Source}
	for _, def := range s.Columns {
		t, err := bind.Type(def.Type)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(d.Columns, func(f column.Field) bool { return f.Name == def.Name.Name }) {
			return nil, syntax.Errorf(def.Name.Pos, "the column %q is declared twice", def.Name.Name)
		}
		if d.Columns = append(d.Columns, column.Field{Name: def.Name.Name, Type: t}); def.NotNull {
			d.NotNull = append(d.NotNull, def.Name.Name)
		}
	}
	if err := setOptions(s.Options, d.Set); err != nil {
		return nil, err
	}
	switch {
	case d.Path != "":
	case c.engine.Appendable && len(d.Columns) > 0:
		d.Feed = feed.New(column.Types(d.Columns), d.Table)
	case c.engine.Appendable:
		return nil, syntax.Errorf(s.Name.Pos, "%s has neither columns nor a path", d.Name).
			WithHint("list the columns of the rows that will be appended, or add WITH (path = 'file.csv')")
	default:
		return nil, syntax.Errorf(s.Name.Pos, "%s has nothing to read", d.Name).
			WithHint("add WITH (path = 'file.csv'), or path = '-' for stdin")
	}
	if d.Path == "stdin" || d.Path == "/dev/stdin" {
		d.Path = source.Stdin
	}
	if s.Watermark != nil {
		if err := setWatermark(d, s.Watermark); err != nil {
			return nil, err
		}
	}
	return c.define(s.Name, s.OrReplace, definition{source: d})
}

func setOptions(options []*syntax.Option, set func(name, text string) error) error {
	for _, o := range options {
		e, err := bind.Constant(o.Value)
		if err != nil {
			return err
		}
		v, ok := expr.Constant(e)
		if !ok || v.IsNull(0) {
			return syntax.Errorf(o.Value.Span(), "%s needs a value", o.Name)
		}
		if err := set(o.Name, string(value.Append(nil, v, 0))); err != nil {
			return syntax.Errorf(o.Pos, "%v", err)
		}
	}
	return nil
}

// setWatermark reads WATERMARK FOR c AS c - lateness.
func setWatermark(d *source.Declaration, w *syntax.Watermark) (err error) {
	subject, lateness := w.Expr, source.Duration{}
	if minus, ok := subject.(*syntax.Call); ok && minus.Name == "-" && len(minus.Args) == 2 {
		subject = minus.Args[0]
		if lateness, err = bind.Duration(minus.Args[1]); err != nil {
			return err
		}
	}
	time := w.Column.String()
	if name, ok := subject.(*syntax.Name); !ok || !(syntax.Ident{Name: name.String()}).Matches(time) {
		return syntax.Errorf(w.Expr.Span(), "a watermark is its column, less a constant").
			WithHint(fmt.Sprintf("as in %s - INTERVAL '5 seconds'", time))
	}
	if d.Table {
		return syntax.Errorf(w.Pos, "a table has no watermark").WithHint("use CREATE STREAM")
	}
	var declared []string
	for _, c := range d.Columns {
		declared = append(declared, c.Name)
	}
	if first := w.Column.Parts[0]; len(declared) > 0 && !slices.ContainsFunc(declared, first.Matches) {
		return syntax.Errorf(first.Pos, "there is no column %q", first.Name).WithHint(suggest.Hint(first.Name, declared))
	}
	d.Time, d.Lateness = time, &lateness
	return nil
}
