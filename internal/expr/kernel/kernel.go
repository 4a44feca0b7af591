// Package kernel is the contract between the evaluator and the loops that compute scalar functions,
// with adapters that make such a loop from a Go function of single values.
package kernel

import (
	"strings"

	"github.com/weir-dsms/weir/internal/column"
)

// A Kernel computes one call for a batch at a time. It serves one goroutine.
type Kernel struct {
	Run func(f *Frame)
	// Cheap says that Run computes a row in about the time that skipping it would take.
	Cheap bool
	// Fails says that Run may fail a row.
	Fails bool
	// Reads lists the arguments that Run finds in Frame.Args, when it does not need them all.
	Reads []int
}

// A Frame is what a kernel works on.
type Frame struct {
	Args []*column.Vector
	// Out has the batch's length and an empty arena. The rows that are already NULL in it need no answer,
	// and the arguments hold arbitrary values there.
	Out *column.Vector
	// Failures are in ascending order of row, so rows must be failed in that order.
	Failures []Failure
	// built counts the bytes of the texts given to SetText.
	built int
}

// Reset readies f for another batch.
func (f *Frame) Reset() { f.Failures, f.built = f.Failures[:0], 0 }

// A Failure is a row that has no answer, and why.
type Failure struct {
	Row   int32
	Fault Fault
}

// A Fault says why a row has no answer. It is a template, so that failing costs no allocation:
// $1 to $9 stand for the arguments' values, and $$ for a dollar sign.
type Fault string

const (
	// OK is the absence of a fault.
	OK Fault = ""
	// Null makes the answer NULL without failing the row.
	Null Fault = "NULL"
)

// FaultOf returns a fault that reads as err does.
func FaultOf(err error) Fault { return Fault(strings.ReplaceAll(err.Error(), "$", "$$")) }

// Fail makes row i NULL and records why, unless the row needed no answer.
func (f *Frame) Fail(i int, fault Fault) {
	if f.Out.IsNull(i) {
		return
	}
	f.Out.SetNull(i)
	if fault != Null {
		f.Failures = append(f.Failures, Failure{Row: int32(i), Fault: fault})
	}
}

// A Site is what is known about a call before any row is seen.
type Site struct {
	Args   []Arg
	Result column.Type
}

// An Arg is what is known about an argument before any row is seen.
type Arg struct {
	Type column.Type
	// Constant has one row if the argument is a literal. Only a lenient function sees a NULL here.
	Constant *column.Vector
	// Months is the part of an INTERVAL literal that has no fixed length.
	Months int64
}

// A Binder chooses the kernel for a call. An error means that a constant argument is bad.
type Binder interface {
	Bind(site Site) (Kernel, error)
}

// Bind returns k, which therefore must keep no state.
func (k Kernel) Bind(Site) (Kernel, error) { return k, nil }

// BindFunc is a Binder that makes a kernel for each call, which may therefore keep state.
type BindFunc func(site Site) (Kernel, error)

// Bind calls b.
func (b BindFunc) Bind(site Site) (Kernel, error) { return b(site) }

// Choose returns a Binder that makes a kernel for each call and finds no constant bad.
func Choose(choose func(site Site) Kernel) Binder {
	return BindFunc(func(site Site) (Kernel, error) { return choose(site), nil })
}

// Loop returns a cheap kernel that never fails.
func Loop(run func(f *Frame)) Kernel { return Kernel{Run: run, Cheap: true} }

// Checked returns a cheap kernel that may fail.
func Checked(run func(f *Frame)) Kernel { return Kernel{Run: run, Cheap: true, Fails: true} }

// Reading returns k, given only the listed arguments.
func (k Kernel) Reading(args ...int) Kernel {
	k.Reads = args
	return k
}

// Total returns k, with the promise that its only fault is Null.
func (k Kernel) Total() Kernel {
	k.Fails = false
	return k
}

// Forgiving returns a kernel that gives NULL where k fails.
func (k Kernel) Forgiving() Kernel {
	run := k.Run
	k.Run = func(f *Frame) {
		run(f)
		f.Failures = f.Failures[:0]
	}
	return k.Total()
}
