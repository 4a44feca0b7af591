package expr_test

import (
	"cmp"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/syntax"
	"github.com/weir-dsms/weir/internal/value"
)

// A binder is the least planner that turns the text of an expression into a tree.
type binder struct {
	// names are the columns of batch.
	names []string
	batch column.Batch
	// hoist says which literals to move into new columns of a batch of one row, so that they are not folded.
	hoist func(*syntax.Literal) bool
	err   error
}

func (b *binder) parse(tb testing.TB, sql string) (expr.Expr, error) {
	tb.Helper()
	statements, err := syntax.Parse("test", "SELECT "+sql)
	if err != nil {
		tb.Fatalf("%s: %v", sql, err)
	}
	b.err = nil
	e := b.bind(statements[0].(*syntax.Query).Body.(*syntax.Select).Items[0].Expr)
	return e, cmp.Or(b.err, expr.Check(e))
}

func (b *binder) mustParse(tb testing.TB, sql string) expr.Expr {
	tb.Helper()
	e, err := b.parse(tb, sql)
	if err != nil {
		tb.Fatalf("%s: %v", sql, err)
	}
	return e
}

// keep notes the first error, and goes on with a NULL.
func (b *binder) keep(e expr.Expr, err error) expr.Expr {
	if b.err = cmp.Or(b.err, err); err != nil {
		return expr.Null()
	}
	return e
}

func (b *binder) bind(node syntax.Expr) expr.Expr {
	switch n := node.(type) {
	case *syntax.Literal:
		e := b.literal(n)
		if b.hoist == nil || !b.hoist(n) {
			return e
		}
		v, _ := expr.Constant(e)
		return b.add("", *v)
	case *syntax.Name:
		for i, name := range b.names {
			if name == n.String() {
				return &expr.Column{Index: i, Name: name, Of: b.batch.Cols[i].Type}
			}
		}
	case *syntax.Call:
		var args []expr.Expr
		for _, arg := range n.Args {
			args = append(args, b.bind(arg))
		}
		return b.keep(expr.NewCall(n.Name, args...))
	case *syntax.Cast:
		to, err := expr.TypeNamed(n.Type.Name, n.Type.Args)
		switch {
		case err != nil:
			return b.keep(nil, err)
		case n.Try:
			return b.keep(expr.TryCast(b.bind(n.Expr), to))
		}
		return b.keep(expr.Cast(b.bind(n.Expr), to))
	case *syntax.Case:
		var conditions, results []expr.Expr
		for _, when := range n.Whens {
			conditions, results = append(conditions, b.bind(when.Condition)), append(results, b.bind(when.Result))
		}
		return b.keep(expr.Case(conditions, results, b.bind(n.Else)))
	case nil:
		return nil
	}
	return b.keep(nil, &expr.Error{Message: "the test cannot bind this"})
}

func (b *binder) literal(n *syntax.Literal) expr.Expr {
	switch n.Kind {
	case syntax.NumberLiteral:
		return b.keep(expr.Number(n.Value))
	case syntax.StringLiteral:
		return expr.String(n.Value)
	case syntax.BoolLiteral:
		return expr.Bool(n.Value == "true")
	}
	return expr.Null()
}

// add gives the batch another column.
func (b *binder) add(name string, v column.Vector) expr.Expr {
	b.names, b.batch.Cols = append(b.names, name), append(b.batch.Cols, v)
	b.batch.Time = make([]column.Time, v.Len())
	return &expr.Column{Index: len(b.names) - 1, Name: name, Of: v.Type}
}

// vectorOf reads each text as a value of type t, or as NULL.
func vectorOf(tb testing.TB, t column.Type, texts ...string) column.Vector {
	tb.Helper()
	v := column.Vector{Type: t}
	v.Reset(len(texts))
	for i, text := range texts {
		if text == "NULL" {
			v.SetNull(i)
		} else if !new(value.Parser).Set(&v, i, text) {
			tb.Fatalf("%q is not a %s", text, t)
		}
	}
	return v
}

const failed = "error: "

// outcomes returns the text of each row, or of its failure.
func outcomes(p *expr.Program, batch *column.Batch) []string {
	cols, failures := p.Eval(batch)
	texts := make([]string, batch.Len())
	for i := range texts {
		texts[i] = textOf(&cols[0], i)
	}
	for _, f := range failures {
		texts[f.Row] = failed + f.Err.Error()
	}
	return texts
}

func textOf(v *column.Vector, i int) string {
	if v.IsNull(i) {
		return "NULL"
	}
	return string(value.Append(nil, v, i))
}

// outcome evaluates an expression that reads at most one row.
func (b *binder) outcome(e expr.Expr, err error) string {
	if err != nil {
		return failed + err.Error()
	}
	return outcomes(expr.Compile(e), &column.Batch{Cols: b.batch.Cols, Time: []column.Time{0}})[0]
}
