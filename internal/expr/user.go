package expr

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/kernel"
	"github.com/weir-dsms/weir/internal/expr/library"
	"github.com/weir-dsms/weir/internal/native"
)

// A userFunction is a Go function that SQL can call.
type userFunction struct {
	native.Signature
	name     string
	function reflect.Value
	params   []reflect.Type
}

// NewFunction declares a Go function, whose results are a value and perhaps an error, under a lower-case name.
func NewFunction(name string, function any) (_ *library.Function, err error) {
	u := &userFunction{name: name, function: reflect.ValueOf(function)}
	if u.function.Kind() != reflect.Func || u.function.IsNil() {
		return nil, fmt.Errorf("it must be a function, not %#v", function)
	}
	t := u.function.Type()
	if t.IsVariadic() || t.NumOut() != 1 && (t.NumOut() != 2 || t.Out(1) != reflect.TypeFor[error]()) {
		return nil, errors.New("it must take a fixed number of arguments, and return a value, or a value and an error")
	}
	u.params = slices.Collect(t.Ins())
	if u.Signature, err = native.NewSignature(u.params, t.Out(0)); err != nil {
		return nil, err
	}
	var names []string
	for _, p := range u.Params {
		names = append(names, p.String())
	}
	o := library.NewOverload(fmt.Sprintf("(%s) %s", strings.Join(names, ", "), u.Result), kernel.Choose(u.newKernel))
	o.Lenient = true
	return &library.Function{Name: name, Overloads: []*library.Overload{o}}, nil
}

func (u *userFunction) newKernel(kernel.Site) kernel.Kernel {
	args, result := make([]reflect.Value, len(u.params)), reflect.New(u.function.Type().Out(0))
	for i, t := range u.params {
		args[i] = reflect.New(t).Elem()
	}
	return kernel.Kernel{Fails: true, Run: func(f *kernel.Frame) {
		for row := range f.Out.Len() {
			if f.Out.IsNull(row) {
				continue
			}
			if err := u.call(args, result, f.Args, f.Out, row); err != nil {
				f.Fail(row, kernel.FaultOf(fmt.Errorf("%s: %w", u.name, err)))
			}
		}
	}}
}

// call computes one row. A NULL makes the result NULL, unless the parameter can hold it.
func (u *userFunction) call(args []reflect.Value, result reflect.Value, in []*column.Vector, out *column.Vector, row int) (err error) {
	defer native.Recover(&err)
	for i, v := range in {
		if v.IsNull(row) && !native.Nullable(u.params[i]) {
			out.SetNull(row)
			return nil
		}
		if err := u.Storers[i](args[i].Addr().UnsafePointer(), v, row); err != nil {
			return err
		}
	}
	results := u.function.Call(args)
	if len(results) > 1 && !results[1].IsNil() {
		return results[1].Interface().(error)
	}
	result.Elem().Set(results[0])
	return u.Loader(out, row, result.UnsafePointer())
}
