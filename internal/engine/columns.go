package engine

import (
	"context"
	"errors"
	"os"

	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/syntax"
)

// Columns returns the names of the columns of a quoted path or a name, as far as a glance tells them. It takes no row
// from a live input, and reads only the start of a file.
func (e *Engine) Columns(ctx context.Context, from string) (names []string) {
	statements, err := syntax.Parse("", "SELECT * FROM "+from)
	if err != nil || len(statements) != 1 {
		return nil
	}
	s := e.newSession(ctx, Config{})
	defer s.closeSources()
	noSurvey, cancel := context.WithCancel(ctx)
	cancel()
	s.glancing, s.binder.Surveying.Context = true, noSurvey
	_ = s.retry(func() error { // what could not be bound still has the columns of its sources
		q, err := s.binder.Bind(statements[0].(*syntax.Query), &catalog{s, e.definitions.Load()})
		for i := 0; err == nil && i < len(q.Columns); i++ {
			names = append(names, q.Columns[i].Name)
		}
		return err
	})
	if names != nil {
		return names
	}
	for _, opened := range s.sources {
		names = append(names, opened.Names()...)
	}
	return names
}

// checkAtHand returns an error for a source that cannot be opened without waiting for rows, or taking them.
func checkAtHand(d *source.Declaration) error {
	if info, err := os.Stat(d.Path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is no regular file")
	}
	return nil
}
