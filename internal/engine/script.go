package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weir-dsms/weir/internal/bind"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/syntax"
)

// An Engine keeps definitions and functions from one script to the next. Its zero value is ready, and any number of
// scripts can run on it at once: each sees what was defined when it began.
type Engine struct {
	// Appendable lets a stream or table have no path. Its rows are then appended to its feed.
	Appendable bool

	// changing is held by whoever is about to replace either of the values below, which are read without it.
	changing    sync.Mutex
	definitions atomic.Pointer[definition]
	functions   atomic.Pointer[bind.Functions]
}

// Functions returns those that have been added.
func (e *Engine) Functions() bind.Functions {
	if f := e.functions.Load(); f != nil {
		return *f
	}
	return nil
}

// AddFunction lets the scripts that begin from now on call a function by a lower-case name.
func (e *Engine) AddFunction(name string, f bind.Function) error {
	e.changing.Lock()
	defer e.changing.Unlock()
	more, err := e.Functions().With(name, f)
	if err == nil {
		e.functions.Store(&more)
	}
	return err
}

// Names returns those of the streams, tables and views, in order.
func (e *Engine) Names() []string { return e.definitions.Load().names() }

// Source returns the stream or table with a name, or nil.
func (e *Engine) Source(name string) *source.Declaration {
	if d := e.definitions.Load().lookUp(syntax.Ident{Name: name}); d != nil {
		return d.source
	}
	return nil
}

// Run runs a script on an engine of its own. Since nothing outlives it, the script must have some output.
func Run(ctx context.Context, c Config, name, script string) error {
	statements, err := syntax.Parse(name, script)
	if err != nil {
		return err
	}
	if err = new(Engine).run(ctx, c, statements); err == nil && !slices.ContainsFunc(statements, acts) {
		return errors.New("there is nothing to run: the script has no query and no sink")
	}
	return err
}

// Run runs the statements of a script in order, and then its sinks and its last query in one pass over the inputs.
// Its definitions are kept, all together, if it gets as far as that pass. Errors cite name, which may be empty,
// as the script's file.
func (e *Engine) Run(ctx context.Context, c Config, name, script string) error {
	statements, err := syntax.Parse(name, script)
	if err != nil {
		return err
	}
	return e.run(ctx, c, statements)
}

func defines(s syntax.Statement) bool {
	switch s.(type) {
	case *syntax.CreateSource, *syntax.CreateView:
		return true
	}
	return false
}

func acts(s syntax.Statement) bool { return !defines(s) }

func (e *Engine) run(ctx context.Context, c Config, statements []syntax.Statement) error {
	s := e.newSession(ctx, c)
	defer s.closeSources()
	p, err := s.load(ctx, statements)
	if err != nil {
		return err
	}
	return s.execute(ctx, p)
}

// load does all that comes before the pass over the inputs.
func (s *session) load(ctx context.Context, statements []syntax.Statement) (*program, error) {
	if slices.ContainsFunc(statements, defines) {
		s.engine.changing.Lock()
		defer s.engine.changing.Unlock()
	}
	inherited := s.engine.definitions.Load()
	c, outputs, err := s.walk(ctx, &catalog{s, inherited}, statements)
	if err != nil {
		return nil, err
	}
	p, err := s.prepare(outputs, false)
	if err == nil && s.hasten(p) {
		p, err = s.prepare(outputs, false)
	}
	for d := c.last; d != inherited && err == nil; d = d.before {
		if d.view != nil && !s.used[d] {
			err = s.check(d.view.Query, c.before(d))
		}
	}
	if err == nil {
		err = s.checkTypes()
	}
	if last := len(outputs) - 1; err == nil && last >= 0 && outputs[last].printed {
		err = s.connect(outputs[last].sink)
	}
	if err == nil && c.last != inherited {
		s.engine.definitions.Store(c.last)
	}
	return p, err
}

// walk makes the definitions, answers EXPLAIN and DESCRIBE, and returns the sinks followed by the last query.
func (s *session) walk(ctx context.Context, c *catalog, statements []syntax.Statement) (_ *catalog, outputs []*output, err error) {
	var printed *output
	for _, statement := range statements {
		switch statement := statement.(type) {
		case *syntax.CreateSource:
			c, err = c.defineSource(statement)
		case *syntax.CreateView:
			c, err = c.defineView(statement)
		case *syntax.CreateSink:
			var o *output
			o, err = newSinkOutput(statement, c)
			outputs = append(outputs, o)
		case *syntax.Query:
			if printed != nil {
				s.Notice("only the last query of a script is printed; CREATE SINK writes others to files")
				err = s.check(printed.query, printed.catalog)
			}
			printed = &output{query: statement, catalog: c, emit: s.Emit, format: s.Format, printed: true}
		case *syntax.Explain:
			err = s.explain(ctx, statement, c)
		case *syntax.Describe:
			err = s.describe(statement, c)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if printed != nil {
		outputs = append(outputs, printed)
	}
	return c, outputs, nil
}
