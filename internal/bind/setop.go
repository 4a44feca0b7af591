package bind

import (
	"fmt"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

func (b *Binder) setOperation(op *syntax.SetOp, c context) (*Relation, error) {
	var parts []*Relation
	for _, body := range operands(op) {
		part, err := b.body(body, c)
		if err != nil {
			return nil, err
		}
		if parts = append(parts, part); len(part.Columns) != len(parts[0].Columns) {
			return nil, errorAt(body, "", "this side of %s has %s, but the first has %d",
				op.Kind, plural(len(part.Columns), "column"), len(parts[0].Columns))
		}
	}
	if err := b.unifyTypes(op, parts); err != nil {
		return nil, err
	}
	r := &Relation{Node: parts[0].Node, Columns: parts[0].Columns}
	switch {
	case op.Kind == syntax.Union:
		r = b.union(parts)
	case op.All:
		return b.countedDifference(op.Kind, parts), nil
	default:
		var same []expr.Expr
		for i, o := range r.Columns {
			same = append(same, plan.Same(o.Column, parts[1].Columns[i].Column))
		}
		kind := map[syntax.SetOpKind]operator.JoinKind{syntax.Intersect: operator.Semi, syntax.Except: operator.Anti}[op.Kind]
		b.deduplicate(r)
		r.Node = plan.NewJoin(kind, r.Node, parts[1].Node, same...)
		return r, nil
	}
	if !op.All {
		b.deduplicate(r)
	}
	return r, nil
}

// operands returns the two sides of op, or all the parts of a chain of UNIONs, which is one node however long it is.
func operands(op *syntax.SetOp) []syntax.QueryBody {
	if left, ok := op.Left.(*syntax.SetOp); ok && op.Kind == syntax.Union && left.Kind == op.Kind && left.All == op.All {
		return append(operands(left), op.Right)
	}
	return []syntax.QueryBody{op.Left, op.Right}
}

// unifyTypes casts the columns in each place to the type that they have in common.
func (b *Binder) unifyTypes(op *syntax.SetOp, parts []*Relation) error {
	for i, first := range parts[0].Columns {
		var values []expr.Expr
		for _, part := range parts {
			values = append(values, literalOr(part.Node, part.Columns[i].Column))
		}
		common, err := expr.Common(values...)
		for p := 0; err == nil && p < len(parts); p++ {
			if o := &parts[p].Columns[i]; o.Column.Of != common {
				def := plan.Def{As: b.Columns.New(o.Name, common)}
				def.Expr, err = expr.Cast(values[p], common)
				parts[p].Node, o.Column = plan.Extend(parts[p].Node, def), def.As
			}
		}
		if err != nil {
			return b.typeError(op, fmt.Errorf("in column %s of %s, %s", first.Name, op.Kind, err.Error()), values...)
		}
	}
	return nil
}

// literalOr returns the literal that n defines a column as, which can take any type that reads it, or else the column.
func literalOr(n plan.Node, c plan.Column) expr.Expr {
	if computed, ok := n.(*plan.Compute); ok {
		for _, def := range computed.Defs {
			if _, constant := expr.Constant(def.Expr); constant && def.As == c {
				return def.Expr
			}
		}
		return literalOr(computed.Input(), c)
	}
	return c
}

func (b *Binder) union(parts []*Relation) *Relation {
	u, r := &plan.Union{}, &Relation{}
	for i, o := range parts[0].Columns {
		r.Columns = append(r.Columns, Output{o.Name, b.Columns.New(o.Name, o.Column.Of)})
		b.inheritElements(r.Columns[i].Column, o.Column)
	}
	var inputs []plan.Node
	for _, part := range parts {
		inputs, u.Sources = append(inputs, part.Node), append(u.Sources, part.Visible())
	}
	u.Columns = r.Visible()
	r.Node = plan.With(u, inputs...)
	return r
}

// countedDifference is EXCEPT ALL or INTERSECT ALL: it counts each row's copies on both sides.
func (b *Binder) countedDifference(kind syntax.SetOpKind, parts []*Relation) *Relation {
	for side, part := range parts {
		tag := plan.Def{As: b.Columns.New("on the left", column.Bool), Expr: expr.Bool(side == 0)}
		part.Node, part.Columns = plan.Extend(part.Node, tag), append(part.Columns, Output{tag.As.Name, tag.As})
	}
	r := b.union(parts)
	onLeft := r.Columns[len(r.Columns)-1].Column
	r.Columns = r.Columns[:len(r.Columns)-1]
	all, left := aggregate.CountRows(), aggregate.CountRows()
	left.Filter = onLeft.Index
	calls := []plan.Call{
		{Call: all, As: b.Columns.New("copies", column.Int), Text: "copies"},
		{Call: left, As: b.Columns.New("left copies", column.Int), Text: "left copies"},
	}
	combine := map[syntax.SetOpKind]string{syntax.Except: "-", syntax.Intersect: "least"}[kind]
	right := plan.MustCall("-", calls[0].As, calls[1].As)
	copies := plan.Def{As: b.Columns.New("copies", column.Int), Expr: plan.MustCall(combine, calls[1].As, right)}
	counted := plan.Extend(&plan.Aggregate{From: plan.On(r.Node), Keys: r.Visible(), Calls: calls}, copies)
	r.Node = &plan.Repeat{From: plan.On(plan.Where(counted, plan.MustCall(">", copies.As, expr.Word(column.Int, 0)))), Times: copies.As}
	return r
}
