package syntax

// MaxDepth is the most levels that a parsed tree has. Chains such as a + b + c, joins and set
// operations cost a level for each link; AND, OR and lists cost one in all.
const MaxDepth = 2000

// Walk calls visit for node and then, if that returned true, for everything under it, subqueries
// included. Identifiers and type names are parts of their node, and are not visited. A nil Expr,
// FromItem or other interface value is skipped.
func Walk(node Node, visit func(Node) bool) {
	if node != nil && visit(node) {
		children(node, func(child Node) { Walk(child, visit) })
	}
}

// tooDeep returns a node that lies more than levels down, or nil. It recurses no further than that itself.
func tooDeep(node Node, levels int) (found Node) {
	if levels == 0 {
		return node
	}
	children(node, func(child Node) {
		if found == nil {
			found = tooDeep(child, levels-1)
		}
	})
	return found
}

// children calls f for each node directly under node.
func children(node Node, f func(Node)) {
	switch n := node.(type) {
	case *Star:
		each(f, n.Exclude...)
	case *Call:
		each(f, n.Args...)
		each(f, n.Named...)
		each(f, n.OrderBy...)
		each(f, n.WithinGroup...)
		each(f, n.Filter)
		each(f, n.Over)
	case *NamedArg:
		f(n.Value)
	case *Cast:
		f(n.Expr)
	case *Case:
		each(f, n.Operand)
		each(f, n.Whens...)
		each(f, n.Else)
	case *When:
		each(f, n.Condition, n.Result)
	case *Row:
		each(f, n.Items...)
	case *Subquery:
		f(n.Query)
	case *Exists:
		f(n.Query)
	case *Quantified:
		f(n.Left)
		f(n.Query)
	case *OrderItem:
		f(n.Expr)
	case *Over:
		each(f, n.PartitionBy...)
		each(f, n.OrderBy...)
		each(f, n.Frame)
	case *Frame:
		each(f, n.Start.Offset, n.End.Offset)

	case *Query:
		each(f, n.With...)
		f(n.Body)
		each(f, n.OrderBy...)
		each(f, n.Limit, n.Offset, n.EmitEvery)
	case *CTE:
		f(n.Query)
	case *Select:
		each(f, n.DistinctOn...)
		each(f, n.Items...)
		each(f, n.From)
		each(f, n.Where)
		each(f, n.GroupBy...)
		each(f, n.Having)
		each(f, n.Windows...)
		each(f, n.Qualify)
	case *SelectItem:
		f(n.Expr)
	case *NamedWindow:
		f(n.Over)
	case *SetOp:
		each(f, n.Left, n.Right)
	case *Values:
		each(f, n.Rows...)
	case *ToStream:
		f(n.Query)
	case *Alert:
		each(f, n.For)
		f(n.Query)

	case *TableRef:
		f(n.Source)
		each(f, n.Window)
		each(f, n.Sample)
	case *Unnest:
		f(n.Expr)
	case *WindowTable:
		f(n.Input)
		each(f, n.PartitionBy...)
		each[Expr](f, n.Time, n.Slide, n.Size, n.Zone)
	case *Window:
		each(f, n.PartitionBy...)
		each(f, n.Size, n.Slide, n.Where)
	case *Join:
		each(f, n.Left, n.Right)
		each(f, n.On)

	case *CreateSource:
		each(f, n.Columns...)
		each(f, n.Watermark)
		each(f, n.Options...)
	case *Watermark:
		each[Expr](f, n.Column, n.Expr)
	case *Option:
		f(n.Value)
	case *CreateView:
		each(f, n.Options...)
		f(n.Query)
	case *CreateSink:
		f(n.From)
		each(f, n.Options...)
	case *Explain:
		f(n.Query)
	case *Describe:
		f(n.Source)
	}
}

// each calls f for the nodes that are present. It is generic so that a nil pointer is seen before
// it becomes an interface value that is not nil.
func each[T interface {
	Node
	comparable
}](f func(Node), nodes ...T) {
	var absent T
	for _, node := range nodes {
		if node != absent {
			f(node)
		}
	}
}
