package weir

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/native"
)

// The columns that a result can have before its own.
const (
	timeColumn = "_time"
	diffColumn = "_diff"
)

// A rowReader turns n rows into Go values. With an error it returns the rows before the one at fault.
type rowReader[T any] func(cols []column.Vector, n int) ([]T, error)

// A place is where one column goes in a row.
type place struct {
	column int
	native.Field
	store native.Storer
}

func wantsChanges(t reflect.Type) bool {
	if !native.IsRow(t) {
		return false
	}
	_, ok := native.FieldsOf(t).Find(diffColumn)
	return ok
}

func newRowReader[T any](fields []column.Field) (rowReader[T], error) {
	places, err := placesIn(reflect.TypeFor[T](), fields)
	for i := 0; i < len(places) && err == nil; i++ {
		p := &places[i]
		if p.store, err = native.NewStorer(p.Type, fields[p.column].Type); err != nil {
			err = fmt.Errorf("column %s: %w", fields[p.column].Name, err)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("weir: %w", err)
	}
	scratch := make([]any, len(fields))
	return func(cols []column.Vector, n int) ([]T, error) {
		rows := make([]T, n)
		for i := range rows {
			row := unsafe.Pointer(&rows[i])
			list, isList := any(&rows[i]).(*[]any)
			object, isObject := any(&rows[i]).(*map[string]any)
			if isList || isObject {
				row = unsafe.Pointer(unsafe.SliceData(scratch))
			}
			for _, p := range places {
				if err := p.store(unsafe.Add(row, p.Offset), &cols[p.column], i); err != nil {
					return rows[:i], fmt.Errorf("weir: column %s: %w", fields[p.column].Name, err)
				}
			}
			if isList {
				*list = slices.Clone(scratch)
			} else if isObject {
				*object = make(map[string]any, len(fields))
				for c, f := range fields {
					(*object)[f.Name] = scratch[c]
				}
			}
		}
		return rows, nil
	}, nil
}

// placesIn finds a place in t for each column. Only _time may have none. A list or a map is filled by way of an array.
func placesIn(t reflect.Type, fields []column.Field) (places []place, err error) {
	dynamic := t == reflect.TypeFor[[]any]() || t == reflect.TypeFor[map[string]any]()
	var own native.Fields
	if native.IsRow(t) {
		own = native.FieldsOf(t)
	}
	var names []string
	for c, f := range fields {
		switch _, found := own.Find(f.Name); {
		case t.Kind() == reflect.Map && slices.Contains(names, f.Name):
			return nil, fmt.Errorf("the result has two columns named %s, and a map holds one; rename one with AS", f.Name)
		case dynamic || found:
		case f.Name == timeColumn && len(fields) > 1:
			continue
		case f.Name == diffColumn:
			return nil, fmt.Errorf("this result takes rows back, and a %s cannot say so; read it as a struct that embeds weir.Change, "+
				"or make it a stream with ISTREAM", t)
		}
		names = append(names, f.Name)
		places = append(places, place{column: c, Field: native.Field{Type: reflect.TypeFor[any](), Offset: uintptr(c) * unsafe.Sizeof(any(nil))}})
	}
	switch {
	case dynamic:
	case native.IsRow(t):
		own, err = native.Match(t, names)
		for i, f := range own {
			places[i].Field = f
		}
	case len(places) > 1:
		err = fmt.Errorf("the result has the columns %v, and a %s holds one; read it as a struct, a []any or a map[string]any", names, t)
	case len(places) == 1:
		places[0].Field = native.Field{Type: t}
	}
	return places, err
}
