package operator

import (
	"errors"
	"maps"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/state"
)

// Filter keeps the rows that satisfy a condition, and of them only some columns.
type Filter struct {
	Condition expr.Expr
	Columns   []int
	// Observed is set if rows may be taken back: then a failure counts only if it stands at one of these instants.
	Observed *Schedule
}

type filter struct {
	Filter
	faults
	condition *expr.Filter
	view      column.Batch
	picked    *column.Batch
}

// Start implements Spec.
func (f Filter) Start(env Env, out Receiver) Operator {
	return &filter{
		Filter: f, faults: newFaults(env, f.Observed, out),
		condition: expr.CompileFilter(f.Condition), picked: column.NewBatch(env.Output),
	}
}

func (f *filter) Push(b *column.Batch) error {
	rows, failures := f.condition.Select(b)
	if err := f.note(b, failures); err != nil || len(rows) == 0 {
		return err
	}
	if b = pickColumns(&f.view, b, f.Columns); len(rows) < b.Len() {
		b = f.picked.Pick(b, rows)
	}
	return f.out.Push(b)
}

// Pick keeps some columns, in a new order.
type Pick struct{ Columns []int }

type picker struct {
	Pick
	forward
	stateless
	view column.Batch
}

// Start implements Spec.
func (p Pick) Start(_ Env, out Receiver) Operator { return &picker{Pick: p, forward: forward{out}} }

func (p *picker) Push(b *column.Batch) error { return p.out.Push(pickColumns(&p.view, b, p.Columns)) }

// Project computes a column for each expression.
type Project struct {
	Exprs []expr.Expr
	// Observed is set if rows may be taken back: then a failure counts only if it stands at one of these instants.
	Observed *Schedule
}

type project struct {
	faults
	program *expr.Program
	view    column.Batch
	picked  *column.Batch
	rows    []int32
}

// Start implements Spec.
func (p Project) Start(env Env, out Receiver) Operator {
	return &project{faults: newFaults(env, p.Observed, out), program: expr.Compile(p.Exprs...), picked: column.NewBatch(env.Output)}
}

func (p *project) Push(b *column.Batch) error {
	cols, failures := p.program.Eval(b)
	if err := p.note(b, failures); err != nil || len(failures) == b.Len() {
		return err
	}
	p.view = column.Batch{Cols: cols, Time: b.Time, Diff: b.Diff, Born: b.Born}
	if len(failures) == 0 {
		return p.out.Push(&p.view)
	}
	p.rows = p.rows[:0]
	for row := range b.Len() {
		if len(failures) > 0 && failures[0].Row == row {
			failures = failures[1:]
		} else {
			p.rows = append(p.rows, int32(row))
		}
	}
	return p.out.Push(p.picked.Pick(&p.view, p.rows))
}

// faults reports the rows on which an expression failed. If rows may be taken back it waits for an observed instant
// to close, and reports only those that are still there, so a half-applied instant raises nothing.
type faults struct {
	out      Receiver
	report   func(born column.Time, err error) error
	observed *Schedule
	instant  column.Time
	// Each key is a message and then a hash of the row, which keeps one row's removal from cancelling another's failure.
	standing map[string]int64
}

func newFaults(env Env, observed *Schedule, out Receiver) faults {
	return faults{out: out, report: env.Fault, observed: observed, standing: map[string]int64{}}
}

func (f *faults) note(b *column.Batch, failures []expr.Failure) error {
	for _, failure := range failures {
		if err := f.noteRow(b, failure); err != nil {
			return err
		}
	}
	return f.settle(b.Time[b.Len()-1])
}

func (f *faults) noteRow(b *column.Batch, failure expr.Failure) error {
	if f.observed == nil {
		return f.report(b.Births()[failure.Row], failure.Err)
	}
	err := f.settle(b.Time[failure.Row])
	var hash [1]uint64
	column.Hash(hash[:], b.Slice(new(column.Batch), failure.Row, failure.Row+1).Cols, 0)
	key := failure.Err.Error() + string(column.AsBytes(&hash))
	if f.standing[key] += b.DiffAt(failure.Row); f.standing[key] == 0 {
		delete(f.standing, key)
	}
	if f.instant = b.Time[failure.Row]; f.observed.Next != nil {
		f.instant = f.observed.Next(f.instant)
	}
	return err
}

// settle reports what stands from an instant before now.
func (f *faults) settle(now column.Time) error {
	if len(f.standing) == 0 || now <= f.instant {
		return nil
	}
	defer clear(f.standing)
	const hashBytes = 8
	for _, key := range slices.Sorted(maps.Keys(f.standing)) {
		for range f.standing[key] {
			if err := f.report(f.instant, errors.New(key[:len(key)-hashBytes])); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *faults) Advance(h Heartbeat) error {
	if f.observed != nil {
		if err := f.settle(f.observed.Stop.horizon(h)); err != nil {
			return err
		}
	}
	return f.out.Advance(h)
}

func (f *faults) Visit(v *state.Visitor) {
	state.Value(v, &f.instant)
	messages := slices.Sorted(maps.Keys(f.standing))
	for _, message := range column.Sized(messages, v.Count(len(messages), 1)) {
		text, copies := []byte(message), f.standing[message]
		state.Slice(v, &text)
		state.Value(v, &copies)
		f.standing[string(text)] = copies
	}
}
