package native

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A Field is the place of a column's value in a Go struct.
type Field struct {
	Type   reflect.Type
	Offset uintptr
	// name is the tag's, or else the field's own.
	name   string
	tagged bool
}

// Fields are the exported fields of a struct, with those of the structs that it embeds.
type Fields []Field

// IsRow reports whether t is a struct with a field for each column, and not a single value such as a time.
func IsRow(t reflect.Type) bool {
	_, isValue := TypeOf(t)
	return t.Kind() == reflect.Struct && !isValue
}

// FieldsOf lists the fields of a struct, its own first, so that they hide those that it embeds.
func FieldsOf(t reflect.Type) (fields Fields) {
	var embedded Fields
	for f := range t.Fields() {
		switch tag := f.Tag.Get("weir"); {
		case tag == "-":
		case f.Anonymous && IsRow(f.Type):
			for _, inner := range FieldsOf(f.Type) {
				inner.Offset += f.Offset
				embedded = append(embedded, inner)
			}
		case !f.IsExported():
		case tag != "":
			fields = append(fields, Field{Type: f.Type, Offset: f.Offset, name: tag, tagged: true})
		default:
			fields = append(fields, Field{Type: f.Type, Offset: f.Offset, name: f.Name})
		}
	}
	return append(fields, embedded...)
}

// Find returns the field for a column: the one whose tag names it, or else the one with its name, but for letter case
// and the underscores between words. So UserID is user_id, and only a tag can name _time.
func (fields Fields) Find(name string) (Field, bool) {
	joined := name[:min(1, len(name))] + strings.ReplaceAll(name[min(1, len(name)):], "_", "")
	for _, matches := range []func(Field) bool{
		func(f Field) bool { return f.name == name },
		func(f Field) bool { return strings.EqualFold(f.name, name) },
		func(f Field) bool { return !f.tagged && strings.EqualFold(f.name, joined) },
	} {
		if i := slices.IndexFunc(fields, matches); i >= 0 {
			return fields[i], true
		}
	}
	return Field{}, false
}

// Match returns a different field of struct t for each name.
func Match(t reflect.Type, names []string) (Fields, error) {
	all, matched := FieldsOf(t), Fields{}
	for _, name := range names {
		f, ok := all.Find(name)
		if !ok {
			return nil, fmt.Errorf("%s has no field for the column %s; add an exported one with that name, or with the tag `weir:%q`", t, name, name)
		}
		if i := slices.Index(matched, f); i >= 0 {
			return nil, fmt.Errorf("the columns %s and %s both match the field %s of %s; rename one", names[i], name, f.name, t)
		}
		matched = append(matched, f)
	}
	return matched, nil
}
