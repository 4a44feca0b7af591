package weir

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/feed"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/native"
	"github.com/weir-dsms/weir/internal/source"
	"github.com/weir-dsms/weir/internal/suggest"
)

// ErrNoSubscriber is the error, wrapped, of an append to a stream that no query reads. A stream keeps no rows,
// so they would be lost. A program whose subscribers come and go can ignore it.
var ErrNoSubscriber = errors.New("no query reads it; Subscribe first")

// A Stream is the way to give rows to a stream or table that was created with no path. It is safe for concurrent use.
//
// A query sees the rows that are appended to a stream after it has started. A table keeps its rows, and a query sees
// those that it had when the query started.
type Stream struct {
	engine   *Engine
	declared *source.Declaration
	names    []string
	// loaders has the []loader for each type of struct that has been appended.
	loaders sync.Map
	batches sync.Pool
}

// Stream returns the stream or table that has the given name now.
func (e *Engine) Stream(name string) (*Stream, error) {
	d := e.core.Source(name)
	switch {
	case d == nil && len(e.core.Names()) == 0:
		return nil, fmt.Errorf("weir: there is no stream or table %q; create it with Exec", name)
	case d == nil:
		return nil, fmt.Errorf("weir: there is no stream or table %q; %s", name, suggest.Hint(name, e.core.Names()))
	case d.Feed == nil:
		return nil, fmt.Errorf("weir: %s reads %s; to append to it, create it with no path", d.Name, d.Path)
	}
	s := &Stream{engine: e, declared: d}
	s.batches.New = func() any { return column.NewBatch(column.Types(d.Columns)) }
	for _, c := range d.Columns {
		s.names = append(s.names, c.Name)
	}
	return s, nil
}

// Close ends the stream. Its queries close their open windows, give their last results and end.
// Later appends fail with [ErrClosed].
func (s *Stream) Close() error {
	s.declared.Feed.Close()
	return nil
}

// A loader fills one column from a field of each struct.
type loader struct {
	load   native.Loader
	offset uintptr
}

// Append adds structs to a stream, in order. It adds all of them or, if it fails, none. It waits while a subscriber
// is too far behind, and the caller may reuse rows once it returns.
//
// Many rows in a call are quicker than one: a few thousand is best.
func Append[T any](ctx context.Context, s *Stream, rows ...T) error {
	loaders, err := s.loadersOf(reflect.TypeFor[T]())
	if err != nil {
		return s.failure(err)
	}
	return s.append(ctx, len(rows), func(c int, v *column.Vector) error {
		return fill(v, loaders[c].load, unsafe.Pointer(unsafe.SliceData(rows)), loaders[c].offset, unsafe.Sizeof(rows[0]))
	})
}

func (s *Stream) loadersOf(t reflect.Type) ([]loader, error) {
	if known, ok := s.loaders.Load(t); ok {
		return known.([]loader), nil
	}
	if !native.IsRow(t) {
		return nil, fmt.Errorf("a row is a struct, not a %s; follow a slice of them with three dots", t)
	}
	fields, err := native.Match(t, s.names)
	if err != nil {
		return nil, err
	}
	loaders := make([]loader, len(fields))
	for c, f := range fields {
		loaders[c].offset = f.Offset
		if loaders[c].load, err = native.NewLoader(f.Type, s.declared.Columns[c].Type); err != nil {
			return nil, fmt.Errorf("column %s: %w", s.names[c], err)
		}
	}
	s.loaders.Store(t, loaders)
	return loaders, nil
}

type masked struct {
	values any
	nulls  []bool
}

// WithNulls returns a column for [Stream.AppendColumns] that is NULL wherever nulls is true, and values elsewhere.
func WithNulls[T any](values []T, nulls []bool) any { return masked{values, nulls} }

// AppendColumns is like [Append] for rows that are held by column. It takes a slice for each of the stream's columns,
// in their order, all of one length. A column with NULLs is a slice of pointers, or comes from [WithNulls].
func (s *Stream) AppendColumns(ctx context.Context, columns ...any) error {
	if len(columns) != len(s.names) {
		return s.failure(fmt.Errorf("it has %d columns, %v, but was given %d", len(s.names), s.names, len(columns)))
	}
	values, nulls := make([]reflect.Value, len(columns)), make([][]bool, len(columns))
	for c, given := range columns {
		if m, ok := given.(masked); ok {
			given, nulls[c] = m.values, m.nulls
		}
		switch values[c] = reflect.ValueOf(given); {
		case values[c].Kind() != reflect.Slice:
			return s.failure(fmt.Errorf("column %s is a %T, not a slice", s.names[c], given))
		case values[c].Len() != values[0].Len():
			return s.failure(fmt.Errorf("column %s has %d rows, but %s has %d", s.names[c], values[c].Len(), s.names[0], values[0].Len()))
		case nulls[c] != nil && len(nulls[c]) != values[c].Len():
			return s.failure(fmt.Errorf("column %s has %d values, but its nulls have %d", s.names[c], values[c].Len(), len(nulls[c])))
		}
	}
	return s.append(ctx, values[0].Len(), func(c int, v *column.Vector) error {
		v.Nulls = append(v.Nulls, nulls[c]...)
		if native.Copy(v, values[c].Interface()) {
			return nil
		}
		element := values[c].Type().Elem()
		load, err := native.NewLoader(element, v.Type)
		if err != nil {
			return err
		}
		return fill(v, load, values[c].UnsafePointer(), 0, element.Size())
	})
}

// fill loads each row of v that is not NULL already from an array whose elements have the given size.
func fill(v *column.Vector, load native.Loader, array unsafe.Pointer, offset, size uintptr) error {
	for i := range v.Len() {
		if v.IsNull(i) {
			continue
		}
		if err := load(v, i, unsafe.Add(array, uintptr(i)*size+offset)); err != nil {
			return fmt.Errorf("index %d: %w", i, err)
		}
	}
	return nil
}

// append has fill make each column of n rows, and gives them to the feed once all are good.
func (s *Stream) append(ctx context.Context, n int, fill func(c int, v *column.Vector) error) error {
	b := s.batches.Get().(*column.Batch)
	defer s.batches.Put(b)
	b.Reset(n)
	for c := range b.Cols {
		if err := fill(c, &b.Cols[c]); err != nil {
			return s.failure(fmt.Errorf("column %s: %w", s.names[c], err))
		}
	}
	for _, name := range s.declared.NotNull {
		if i := slices.Index(b.Cols[format.IndexName(s.names, name)].Nulls, true); i >= 0 {
			return s.failure(fmt.Errorf("column %s: index %d is NULL, but it was declared NOT NULL", name, i))
		}
	}
	err := context.Cause(s.engine.life)
	if err == nil {
		err = s.declared.Feed.Append(ctx, b)
	}
	switch {
	case err == nil:
		return nil
	case s.engine.life.Err() != nil: // which ends the readers, and so a wait for them
		return errEngineClosed
	case errors.Is(err, feed.ErrClosed):
		err = ErrClosed
	case errors.Is(err, feed.ErrNoReader):
		err = ErrNoSubscriber
	}
	return s.failure(err)
}

func (s *Stream) failure(err error) error {
	return fmt.Errorf("weir: appending to %s: %w", s.declared.Name, err)
}
