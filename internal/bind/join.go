package bind

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
)

var joinKinds = map[syntax.JoinKind]operator.JoinKind{
	syntax.CrossJoin: operator.Inner, syntax.InnerJoin: operator.Inner, syntax.LeftJoin: operator.LeftOuter, syntax.RightJoin: operator.LeftOuter,
	syntax.FullJoin: operator.FullOuter, syntax.SemiJoin: operator.Semi, syntax.AntiJoin: operator.Anti,
}

func (b *Binder) join(j *syntax.Join, c context) (*scope, error) {
	left, err := b.from(j.Left, c)
	if err != nil {
		return nil, err
	}
	beside := c
	ref, _ := j.Right.(*syntax.TableRef)
	if ref != nil {
		if unnest, ok := ref.Source.(*syntax.Unnest); ok {
			return left, b.joinUnnest(left, j, ref, unnest, c)
		}
		if ref.Lateral {
			beside.outer = left
		}
	}
	right, err := b.from(j.Right, beside)
	if err != nil {
		return nil, err
	}
	for _, it := range right.items {
		if it.name != "" && len(left.itemsNamed(syntax.Ident{Name: it.name})) > 0 {
			return nil, errorAt(j.Right, "give one of them an alias", "%q is in FROM twice", it.name)
		}
	}
	s := &scope{
		node: plan.NewJoin(operator.Inner, left.node, right.node), outer: c.outer,
		items: slices.Concat(left.items, right.items), timeOrder: slices.Concat(left.timeOrder, right.timeOrder),
	}
	k := b.newClause(s, c, "ON")
	condition, merged, err := k.joinCondition(j, left, right)
	if err != nil {
		return nil, err
	}
	if s.node, err = k.combine(j, left, right, condition); err != nil {
		return nil, located(j, err)
	}
	if joinKinds[j.Kind] >= operator.Semi {
		s.items, s.timeOrder = left.items, left.timeOrder
	} else if err := k.merge(j, merged); err != nil {
		return nil, err
	}
	return s, nil
}

// combine returns the node of a join.
func (k *clause) combine(j *syntax.Join, left, right *scope, condition expr.Expr) (plan.Node, error) {
	kind, inputs := joinKinds[j.Kind], []plan.Node{left.node, right.node}
	if j.AsOf {
		return k.asOf(j, left, right, condition)
	}
	if kind == operator.Inner && (len(k.subqueries) > 0 || plan.ReadsClock(condition)) {
		joined, err := k.Apply(plan.NewJoin(kind, inputs[0], inputs[1]))
		if err != nil {
			return nil, err
		}
		return k.filter(joined, condition), k.err
	}
	// In an outer join a subquery goes with the side that it reads.
	for _, s := range k.subqueries {
		side := column.Bit(!k.Of(inputs[0]).Columns.HasAny(s.reads()))
		if side == 0 && k.Of(inputs[1]).Columns.HasAny(s.reads()) {
			return nil, errorAt(s.at, "move it to WHERE", "in an outer join's condition, a subquery can read only one side")
		}
		inputs[side] = k.attachSubquery(inputs[side], s, plainValue)
	}
	if k.subqueries = nil; plan.ReadsClock(condition) {
		return nil, errorAt(j.On, "filter that side in a subquery first", "now() cannot be used in an outer join's condition")
	}
	if j.Kind == syntax.RightJoin {
		slices.Reverse(inputs)
	}
	joined, err := k.Apply(plan.NewJoin(kind, inputs[0], inputs[1], condition))
	if k.err != nil {
		return nil, k.err
	}
	return joined, err
}

// joinCondition also returns, for each name of a USING, the two columns that it stands for.
func (k *clause) joinCondition(j *syntax.Join, left, right *scope) (condition expr.Expr, merged [][2]Output, err error) {
	if j.On != nil {
		condition, err = k.condition(j.On)
		return condition, nil, err
	}
	names := j.Using
	for _, it := range left.items[:len(left.items)*column.Bit(j.Natural)] {
		for _, o := range it.columns {
			name := syntax.Ident{Pos: j.Pos, Name: o.Name}
			if c, _ := lookUp(right.items, name, false); c != nil && !it.merged[o.Column] {
				names = append(names, name)
			}
		}
	}
	for i, name := range names {
		var pair [2]Output
		for side, s := range []*scope{left, right} {
			e, err := k.resolve(&scope{items: s.items}, &syntax.Name{Pos: name.Pos, Parts: []syntax.Ident{name}})
			if err != nil {
				return nil, nil, err
			}
			pair[side] = Output{name.Name, e.(plan.Column)}
		}
		comparison := "="
		if j.AsOf && i == len(names)-1 {
			comparison = ">="
		}
		equal, err := k.apply(name, comparison, pair[0].Column, pair[1].Column)
		if err != nil {
			return nil, nil, err
		}
		condition, merged = expr.And(condition, equal), append(merged, pair)
	}
	return condition, merged, nil
}

// merge makes each pair of a USING one column, which comes before the others.
func (k *clause) merge(j *syntax.Join, pairs [][2]Output) error {
	if len(pairs) == 0 {
		return nil
	}
	s, shared := k.scope, &item{}
	for _, pair := range pairs {
		var e expr.Expr = pair[column.Bit(j.Kind == syntax.RightJoin)].Column
		if j.Kind == syntax.FullJoin {
			var err error
			if e, err = k.apply(j, "coalesce", pair[0].Column, pair[1].Column); err != nil {
				return err
			}
		}
		shared.columns = append(shared.columns, Output{pair[0].Name, k.place(e)})
		for _, it := range s.items {
			it.merged = it.merged.With(pair[0].Column, pair[1].Column)
		}
	}
	s.node, s.items = k.attach(s.node), append([]*item{shared}, s.items...)
	return nil
}

// asOf joins each left row to the one right row that has the same keys and is nearest in the one inequality.
func (k *clause) asOf(j *syntax.Join, left, right *scope, condition expr.Expr) (plan.Node, error) {
	join := plan.NewJoin(joinKinds[j.Kind], left.node, right.node, condition)
	wrong := errorAt(j, "as in ON a.k = b.k AND a.ts >= b.ts", "an ASOF join's condition is equalities and one inequality, each between its two sides")
	var o plan.Ordering
	var inequality *expr.Call
	var own, others expr.Expr // the inequality's left and right sides
	var descending bool
	for _, part := range expr.Conjuncts(condition) {
		c, ok := part.(*expr.Call)
		if !ok || len(c.Args) != 2 || k.SideOf(join, c.Args[0])*k.SideOf(join, c.Args[1]) != 0 || k.SideOf(join, c.Args[0])+k.SideOf(join, c.Args[1]) != 1 {
			return nil, wrong
		}
		at := column.Bit(k.SideOf(join, c.Args[1]) == 1)
		switch {
		case c.Name == "=":
			o.Partition = append(o.Partition, k.place(c.Args[at]))
		case inequality == nil && slices.Contains([]string{"<", "<=", ">", ">="}, c.Name):
			inequality, own, others, descending = c, c.Args[1-at], c.Args[at], (c.Name[0] == '<') == (at == 1)
		default:
			return nil, wrong
		}
	}
	if inequality == nil || len(k.subqueries) > 0 {
		return nil, wrong
	}
	value := k.place(others)
	o.Order, o.Ties = []plan.SortKey{{Column: value, Descending: descending}}, ties(right, false)
	candidates := plan.Where(k.attach(right.node), plan.MustCall("not", plan.MustCall("is_null", value)))
	if latest := k.latest(candidates, o, left.node, own, len(inequality.Name) == 1); latest != nil {
		join.From, join.Momentary = plan.On(left.node, latest), true
		return join, nil
	}
	// Each right row reaches as far as the next one does not.
	next := plan.WindowFunction{As: k.Columns.New("next "+value.Name, value.Of)}
	next.WindowFunction = operator.WindowFunction{Kind: operator.Picked, Column: value.Index, Nth: 1, Frame: rowAt(1)}
	superseded := expr.Replace(inequality, func(e expr.Expr) expr.Expr {
		if e == others {
			return next.As
		}
		return nil
	})
	join.From = plan.On(left.node, &plan.Over{From: plan.On(candidates), Ordering: o, Functions: []plan.WindowFunction{next}})
	join.Condition, join.Nearest = expr.And(condition, plan.MustCall("not", plan.MustCall("is_true", superseded))), 2*column.Bit(descending)-1
	return join, nil
}

// latest returns, if both sides of an ASOF join are streams in the order of its inequality, the relation that has at
// each instant the right rows that a left row then would match. Otherwise it returns nil.
func (k *clause) latest(right plan.Node, o plan.Ordering, left plan.Node, own expr.Expr, strict bool) plan.Node {
	value := o.Order[0].Column
	ownLag, known := k.Of(left).LagOf(own)
	lag, wait := k.Of(right).Lags[value], ownLag.Min+int64(column.Bit(strict))
	if !known || !k.Of(left).Stream() || ownLag != plan.Exactly(ownLag.Min) || lag != plan.Exactly(lag.Min) || o.Order[0].Descending || wait < lag.Min {
		return nil
	}
	if wait > lag.Min {
		right = &plan.Lifetime{From: plan.On(right), Since: []plan.Bound{{Column: value, Offset: wait}}, Clock: k.context.clock}
	}
	o.Order, o.Ties = []plan.SortKey{{Column: value, Descending: true}}, slices.Clone(o.Ties)
	for i := range o.Ties {
		o.Ties[i].Descending = true
	}
	return &plan.Top{From: plan.On(right), Ordering: o, Limit: 1}
}
