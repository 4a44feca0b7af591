package native

import (
	"fmt"
	"reflect"

	"github.com/weir-dsms/weir/internal/column"
)

// A Signature is a Go function's, in SQL's terms.
type Signature struct {
	Params []column.Type
	Result column.Type
	// Storers give the function its arguments, and Loader takes its result.
	Storers []Storer
	Loader  Loader
}

// NewSignature matches the Go types of a function's parameters and result with SQL's.
func NewSignature(params []reflect.Type, result reflect.Type) (s Signature, err error) {
	for _, t := range append(params[:len(params):len(params)], result) {
		of, ok := TypeOf(t)
		if !ok {
			return s, fmt.Errorf("SQL has no type for a Go %s", t)
		}
		s.Params = append(s.Params, of)
	}
	s.Params, s.Result, s.Storers = s.Params[:len(params)], s.Params[len(params)], make([]Storer, len(params))
	for i, t := range params {
		if s.Storers[i], err = NewStorer(t, s.Params[i]); err != nil {
			return s, err
		}
	}
	s.Loader, err = NewLoader(result, s.Result)
	return s, err
}

// Recover, when deferred, turns a panic in a user's function into its error.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
	}
}
