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
	syntax.CrossJoin: operator.Inner, syntax.InnerJoin: operator.Inner, syntax.LeftJoin: operator.LeftOuter,
	syntax.RightJoin: operator.LeftOuter, syntax.FullJoin: operator.FullOuter,
	syntax.SemiJoin: operator.Semi, syntax.AntiJoin: operator.Anti,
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
			beside.outer, beside.around = left, nil
		}
	}
	right, err := b.from(j.Right, beside)
	if err != nil {
		return nil, err
	}
	lateral := beside.outer == left && b.Of(left.node).Columns.HasAny(plan.ReadsBelow(right.node))
	if lateral && (j.AsOf || j.Kind == syntax.RightJoin || j.Kind == syntax.FullJoin) {
		return nil, errorAt(j.Right, "use JOIN or LEFT JOIN", "a LATERAL subquery cannot read the left side of a RIGHT, FULL or ASOF join")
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
	return s, b.checkSize(s.node, j)
}

// combine returns the node of a join.
func (k *clause) combine(j *syntax.Join, left, right *scope, condition expr.Expr) (_ plan.Node, err error) {
	kind, inputs := joinKinds[j.Kind], []plan.Node{left.node, right.node}
	if j.AsOf {
		return k.asOf(j, left, right, condition)
	}
	if kind == operator.Inner && (len(k.subqueries) > 0 || plan.ReadsClock(condition)) {
		joined, err := k.Apply(plan.NewJoin(kind, inputs[0], inputs[1]))
		if err != nil {
			return nil, err
		}
		return k.filter(joined, condition)
	}
	// In an outer join a subquery goes with the side that it reads.
	for _, s := range k.subqueries {
		side := column.Bit(!k.Of(inputs[0]).Columns.HasAny(s.reads()))
		if side == 0 && k.Of(inputs[1]).Columns.HasAny(s.reads()) {
			return nil, errorAt(s.at, "move it to WHERE", "in an outer join's condition, a subquery can read only one side")
		}
		if inputs[side], err = k.attachSubquery(inputs[side], s, plainValue); err != nil {
			return nil, err
		}
	}
	if plan.ReadsClock(condition) {
		return nil, errorAt(j.On, "filter that side in a subquery first", "now() cannot be used in an outer join's condition")
	}
	if j.Kind == syntax.RightJoin {
		slices.Reverse(inputs)
	}
	return k.Apply(plan.NewJoin(kind, inputs[0], inputs[1], condition))
}

// joinCondition also returns, for each name of a USING, the two columns that it stands for.
func (k *clause) joinCondition(j *syntax.Join, left, right *scope) (condition expr.Expr, merged [][2]Output, err error) {
	if j.On != nil {
		condition, err = k.condition(j.On)
		return condition, nil, err
	}
	names := j.Using
	if j.Natural {
		names = sharedNames(j.Pos, left, right)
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

// sharedNames returns the names of left's columns that right has too.
func sharedNames(at syntax.Pos, left, right *scope) (names []syntax.Ident) {
	for _, it := range left.items {
		for _, o := range it.columns {
			name := syntax.Ident{Pos: at, Name: o.Name}
			// A name that is ambiguous is shared all the same, and is reported when it is resolved.
			if c, err := lookUp(right.items, name, false); (c != nil || err != nil) && !it.merged[o.Column] {
				names = append(names, name)
			}
		}
	}
	return names
}

// merge makes each pair of a USING one column, which comes before the others.
func (k *clause) merge(j *syntax.Join, pairs [][2]Output) (err error) {
	if len(pairs) == 0 {
		return nil
	}
	s, shared := k.scope, &item{}
	for _, pair := range pairs {
		var e expr.Expr = pair[column.Bit(j.Kind == syntax.RightJoin)].Column
		if j.Kind == syntax.FullJoin {
			if e, err = k.apply(j, "coalesce", pair[0].Column, pair[1].Column); err != nil {
				return err
			}
		}
		shared.columns = append(shared.columns, Output{pair[0].Name, k.place(e)})
		for _, it := range s.items {
			it.merged = it.merged.With(pair[0].Column, pair[1].Column)
		}
	}
	s.items = append([]*item{shared}, s.items...)
	s.node, err = k.attach(s.node)
	return err
}
