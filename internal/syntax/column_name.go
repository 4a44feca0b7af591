package syntax

// ColumnName returns the name of a result column that has no alias. It is PostgreSQL's, except that
// what PostgreSQL calls ?column? is named by its own text, and a cast always by its operand.
func ColumnName(e Expr) string {
	switch e := e.(type) {
	case *Name:
		return e.Parts[len(e.Parts)-1].Name
	case *Call:
		if e.label != "" {
			return e.label
		}
		if !e.Operator {
			return e.Name
		}
	case *Cast:
		return ColumnName(e.Expr)
	case *Case:
		return "case"
	case *Row:
		return "row"
	case *Exists:
		return "exists"
	case *Subquery:
		if name, ok := firstColumnName(e.Query); ok {
			return name
		}
	}
	return e.Span().Text()
}

// firstColumnName returns the name of body's first column, if the text alone decides it.
func firstColumnName(body QueryBody) (string, bool) {
	switch body := body.(type) {
	case *Query:
		return firstColumnName(body.Body)
	case *SetOp:
		return firstColumnName(body.Left)
	case *ToStream:
		return firstColumnName(body.Query)
	case *Select:
		first := body.Items[0]
		if first.Alias != nil {
			return first.Alias.Name, true
		}
		if _, star := first.Expr.(*Star); !star {
			return ColumnName(first.Expr), true
		}
	}
	return "", false
}
