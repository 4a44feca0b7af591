package kernel

import (
	"github.com/weir-dsms/weir/internal/column"
)

// Scalar is the Go form of one value. A BOOLEAN is an int64: see Truth.
type Scalar interface {
	int64 | float64 | string | column.Int128
}

// MaxText is the most bytes that a function may give for one row.
const MaxText = 64 << 20

// TooLong is the fault of a result above MaxText.
const TooLong Fault = "the result would be longer than 64 MB"

// maxBatchText is the most bytes that a call may build for one batch. Rows within MaxText could otherwise
// add up to more memory than any machine has.
const maxBatchText = 1 << 30

const batchTooLong Fault = "the results for one batch would be longer than 1 GB; lower --batch-rows"

// Truth returns b as a BOOLEAN's word.
func Truth(b bool) int64 { return int64(column.Bit(b)) }

// Values returns the slice of v that holds Ts.
func Values[T Scalar](v *column.Vector) []T {
	var values []T
	switch p := any(&values).(type) {
	case *[]int64:
		*p = v.Words
	case *[]float64:
		*p = v.Floats()
	case *[]string:
		*p = v.Texts
	case *[]column.Int128:
		*p = v.Wides
	}
	return values
}

// Map1 lifts a function that always has an answer.
func Map1[A, R Scalar](fn func(A) R) Kernel {
	return Kernel{Run: func(f *Frame) {
		out := Values[R](f.Out)
		for i, a := range Values[A](f.Args[0]) {
			if !f.Out.IsNull(i) {
				out[i] = fn(a)
			}
		}
	}}
}

// Map2 is Map1 for two arguments.
func Map2[A, B, R Scalar](fn func(A, B) R) Kernel {
	return Try2(func(a A, b B) (R, Fault) { return fn(a, b), OK }).Total()
}

// Test1 lifts a predicate.
func Test1[A Scalar](fn func(A) bool) Kernel {
	return Map1(func(a A) int64 { return Truth(fn(a)) })
}

// Test2 is Test1 for two arguments.
func Test2[A, B Scalar](fn func(A, B) bool) Kernel {
	return Try2(func(a A, b B) (int64, Fault) { return Truth(fn(a, b)), OK }).Total()
}

// Try1 lifts a function that may have no answer.
func Try1[A, R Scalar](fn func(A) (R, Fault)) Kernel {
	return Kernel{Fails: true, Run: func(f *Frame) {
		out := Values[R](f.Out)
		for i, a := range Values[A](f.Args[0]) {
			if !f.Out.IsNull(i) {
				var fault Fault
				if out[i], fault = fn(a); fault != OK {
					f.Fail(i, fault)
				}
			}
		}
	}}
}

// Try2 is Try1 for two arguments.
func Try2[A, B, R Scalar](fn func(A, B) (R, Fault)) Kernel {
	return Kernel{Fails: true, Run: func(f *Frame) {
		out, b := Values[R](f.Out), Values[B](f.Args[1])
		for i, a := range Values[A](f.Args[0]) {
			if !f.Out.IsNull(i) {
				var fault Fault
				if out[i], fault = fn(a, b[i]); fault != OK {
					f.Fail(i, fault)
				}
			}
		}
	}}
}

// Try3 is Try1 for three arguments.
func Try3[A, B, C, R Scalar](fn func(A, B, C) (R, Fault)) Kernel {
	return Kernel{Fails: true, Run: func(f *Frame) {
		out, b, c := Values[R](f.Out), Values[B](f.Args[1]), Values[C](f.Args[2])
		for i, a := range Values[A](f.Args[0]) {
			if !f.Out.IsNull(i) {
				var fault Fault
				if out[i], fault = fn(a, b[i], c[i]); fault != OK {
					f.Fail(i, fault)
				}
			}
		}
	}}
}

// TryRow lifts a function that reads row i of any number of arguments.
func TryRow[R Scalar](fn func(args []*column.Vector, i int) (R, Fault)) Kernel {
	return Kernel{Fails: true, Run: func(f *Frame) {
		out := Values[R](f.Out)
		for i := range out {
			if !f.Out.IsNull(i) {
				var fault Fault
				if out[i], fault = fn(f.Args, i); fault != OK {
					f.Fail(i, fault)
				}
			}
		}
	}}
}

// Build1 lifts a function that appends its text to an empty dst.
func Build1[A Scalar](fn func(dst []byte, a A) ([]byte, Fault)) Kernel {
	return Kernel{Fails: true, Run: func(f *Frame) {
		for i, a := range Values[A](f.Args[0]) {
			if !f.Out.IsNull(i) {
				text, fault := fn(f.Room(), a)
				f.SetText(i, text, fault)
			}
		}
	}}
}

// Build2 is Build1 for two arguments.
func Build2[A, B Scalar](fn func(dst []byte, a A, b B) ([]byte, Fault)) Kernel {
	return Kernel{Fails: true, Run: func(f *Frame) {
		b := Values[B](f.Args[1])
		for i, a := range Values[A](f.Args[0]) {
			if !f.Out.IsNull(i) {
				text, fault := fn(f.Room(), a, b[i])
				f.SetText(i, text, fault)
			}
		}
	}}
}

// Build3 is Build1 for three arguments.
func Build3[A, B, C Scalar](fn func(dst []byte, a A, b B, c C) ([]byte, Fault)) Kernel {
	return Kernel{Fails: true, Run: func(f *Frame) {
		b, c := Values[B](f.Args[1]), Values[C](f.Args[2])
		for i, a := range Values[A](f.Args[0]) {
			if !f.Out.IsNull(i) {
				text, fault := fn(f.Room(), a, b[i], c[i])
				f.SetText(i, text, fault)
			}
		}
	}}
}

// BuildRow is Build1 for a function that reads row i of any number of arguments.
func BuildRow(fn func(dst []byte, args []*column.Vector, i int) ([]byte, Fault)) Kernel {
	return Kernel{Fails: true, Run: func(f *Frame) {
		for i := range f.Out.Texts {
			if !f.Out.IsNull(i) {
				text, fault := fn(f.Room(), f.Args, i)
				f.SetText(i, text, fault)
			}
		}
	}}
}

// Room returns an empty slice in which to build a text for SetText. A text that outgrows it is copied,
// which grows the arena until it holds a whole batch.
func (f *Frame) Room() []byte { return f.Out.Arena.Room(256) }

// SetText gives row i the text, or else the fault.
func (f *Frame) SetText(i int, text []byte, fault Fault) {
	switch {
	case fault != OK:
		f.Fail(i, fault)
	case len(text) > MaxText:
		f.Fail(i, TooLong)
	case len(text) > maxBatchText-f.built:
		f.Fail(i, batchTooLong)
	default:
		f.Out.Texts[i], f.built = f.Out.Arena.Keep(text), f.built+len(text)
	}
}
