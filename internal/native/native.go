// Package native moves values between Go variables and vectors. The types are matched once, so that a value then costs
// one call and no reflection.
package native

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"reflect"
	"time"
	"unsafe"

	"github.com/weir-dsms/weir/internal/column"
)

// A Loader sets row i of v, which is not NULL, from the Go variable at p. A TEXT is the variable's own string, and the
// bytes of other types go in v's arena.
type Loader func(v *column.Vector, i int, p unsafe.Pointer) error

// A Storer sets the Go variable at p from row i of v. The variable shares no memory with v.
type Storer func(p unsafe.Pointer, v *column.Vector, i int) error

// A codec is both directions, for values that are not NULL. Either may be nil.
type codec struct {
	load  Loader
	store Storer
}

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	addrType     = reflect.TypeFor[netip.Addr]()
	prefixType   = reflect.TypeFor[netip.Prefix]()
	jsonType     = reflect.TypeFor[json.RawMessage]()
	anyType      = reflect.TypeFor[any]()
)

// usual has the Go type that a value of each kind has in an interface.
var usual = [...]reflect.Type{
	column.KindNull: reflect.TypeFor[string](), column.KindBool: reflect.TypeFor[bool](), column.KindInt: reflect.TypeFor[int64](),
	column.KindFloat: reflect.TypeFor[float64](), column.KindTimestamp: timeType, column.KindDate: timeType,
	column.KindInterval: durationType, column.KindDecimal: reflect.TypeFor[string](), column.KindText: reflect.TypeFor[string](),
	column.KindBytes: reflect.TypeFor[[]byte](), column.KindInet: prefixType, column.KindJSON: jsonType,
}

// TypeOf returns the SQL type that a Go type stands for when nothing else says which.
func TypeOf(t reflect.Type) (_ column.Type, ok bool) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch zero := reflect.Zero(t); {
	case t == timeType:
		return column.Timestamp, true
	case t == durationType:
		return column.Interval, true
	case t == addrType || t == prefixType:
		return column.Inet, true
	case t == jsonType:
		return column.JSON, true
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return column.Bytes, true
	case t.Kind() == reflect.String:
		return column.Text, true
	case t.Kind() == reflect.Bool:
		return column.Bool, true
	case zero.CanInt() || zero.CanUint() && t.Kind() != reflect.Uintptr:
		return column.Int, true
	case zero.CanFloat():
		return column.Float, true
	}
	return column.Null, false
}

// Nullable reports whether a Go type can hold a NULL.
func Nullable(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t == anyType || t.Kind() == reflect.Slice
}

func mismatch(t reflect.Type, of column.Type) error {
	return fmt.Errorf("it is %s, which a Go %s does not hold; use %s", of, t, usual[of.Kind])
}

// NewLoader returns the way from a Go type to an SQL type. A nil pointer or slice is NULL.
func NewLoader(t reflect.Type, to column.Type) (Loader, error) {
	plain := t
	if t.Kind() == reflect.Pointer {
		plain = t.Elem()
	}
	load := codecOf(plain, to).load
	switch {
	case load == nil:
		return nil, mismatch(t, to)
	case plain == t:
		return load, nil
	}
	return func(v *column.Vector, i int, p unsafe.Pointer) error {
		if p = *(*unsafe.Pointer)(p); p != nil {
			return load(v, i, p)
		}
		v.SetNull(i)
		return nil
	}, nil
}

// NewStorer returns the way from an SQL type to a Go type. A NULL is nil, and an error for a type that has no nil.
func NewStorer(t reflect.Type, from column.Type) (Storer, error) {
	store := codecOf(t, from).store
	switch {
	case t == anyType:
		store = boxed(usual[from.Kind], from, func(p unsafe.Pointer, box reflect.Value) { *(*any)(p) = box.Elem().Interface() })
	case t.Kind() == reflect.Pointer:
		store = boxed(t.Elem(), from, func(p unsafe.Pointer, box reflect.Value) { *(*unsafe.Pointer)(p) = box.UnsafePointer() })
	}
	if store == nil && from != column.Null {
		return nil, mismatch(t, from)
	}
	return func(p unsafe.Pointer, v *column.Vector, i int) error {
		switch {
		case !v.IsNull(i):
			return store(p, v, i)
		case !Nullable(t):
			return fmt.Errorf("it is NULL, which a Go %s does not hold; use *%s, or coalesce in the query", t, t)
		}
		reflect.NewAt(t, p).Elem().SetZero()
		return nil
	}, nil
}

// boxed stores a value in a new variable of type t, and has set put that in its place.
func boxed(t reflect.Type, from column.Type, set func(p unsafe.Pointer, box reflect.Value)) Storer {
	store := codecOf(t, from).store
	if store == nil {
		return nil
	}
	return func(p unsafe.Pointer, v *column.Vector, i int) error {
		box := reflect.New(t)
		err := store(box.UnsafePointer(), v, i)
		set(p, box)
		return err
	}
}

// Copy fills v from a slice whose elements are already as a vector holds them, and reports whether it was one.
func Copy(v *column.Vector, slice any) bool {
	if words, ok := slice.([]int64); ok && v.Type == column.Int {
		copy(v.Words, words)
		return true
	}
	floats, ok := slice.([]float64)
	if ok = ok && v.Type == column.Float; ok {
		copy(v.Floats(), floats)
	}
	return ok
}
