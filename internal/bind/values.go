package bind

import (
	"fmt"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

// values binds a VALUES list: as a table of constants, if it is one.
func (b *Binder) values(v *syntax.Values, c context) (*Relation, error) {
	varies := false
	syntax.Walk(v, func(n syntax.Node) bool {
		switch n.(type) {
		case *syntax.Name, *syntax.Query:
			varies = true
		}
		return !varies
	})
	if varies {
		return b.body(unionOfRows(v), c)
	}
	return b.constants(v, c)
}

// unionOfRows returns a SELECT for each row, joined by UNION ALL.
func unionOfRows(v *syntax.Values) (union syntax.QueryBody) {
	for _, row := range v.Rows {
		one := &syntax.Select{Pos: row.Pos}
		for i, e := range row.Items {
			one.Items = append(one.Items, &syntax.SelectItem{Pos: e.Span(), Expr: e, Alias: &syntax.Ident{Name: valuesName(i)}})
		}
		if union == nil {
			union = one
		} else {
			union = &syntax.SetOp{Pos: v.Pos, Kind: syntax.Union, All: true, Left: union, Right: one}
		}
	}
	return union
}

func valuesName(i int) string { return fmt.Sprintf("column%d", i+1) }

func (b *Binder) constants(v *syntax.Values, c context) (*Relation, error) {
	cells := make([][]expr.Expr, len(v.Rows[0].Items))
	for _, row := range v.Rows {
		for i, item := range row.Items {
			e, err := Constant(item)
			if err != nil {
				return nil, err
			}
			cells[i] = append(cells[i], e)
		}
	}
	r, rows := &Relation{}, &column.Batch{Time: make([]column.Time, len(v.Rows))}
	for i, values := range cells {
		common, err := expr.Common(values...)
		if err != nil {
			return nil, located(v, err)
		}
		vector := column.Vector{Type: common}
		for row, e := range values {
			if e, err = expr.Cast(e, common); err != nil {
				return nil, located(v.Rows[row].Items[i], err)
			}
			cols, failures := expr.Compile(e).Eval(&column.Batch{Time: []column.Time{0}})
			if len(failures) > 0 {
				return nil, located(v.Rows[row].Items[i], failures[0].Err)
			}
			vector.Append(&cols[0])
		}
		name := valuesName(i)
		rows.Cols, r.Columns = append(rows.Cols, vector), append(r.Columns, Output{name, b.Columns.New(name, common)})
	}
	r.Node = &plan.Values{Columns: r.Visible(), Rows: rows, Clock: c.clock}
	return r, nil
}
