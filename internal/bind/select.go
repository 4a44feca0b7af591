package bind

import (
	"slices"

	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/syntax"
	"github.com/weir-dsms/weir/internal/value"
)

// A block is a SELECT being bound. Its parts are computed in this order:
//
//	FROM, WHERE | arguments of aggregates, GROUP BY | HAVING | OVER, QUALIFY | select list | DISTINCT | ORDER BY, LIMIT
//
// Expressions after the grouping are first bound as if they came before it, with a column for each aggregate.
// Then each part that equals a key is replaced by the key's column, and any other column of FROM is an error.
type block struct {
	*syntax.Select
	before, after *clause // the grouping
	items         []selected
	keys          []plan.Def
	calls         []plan.Call
	analytics     []*analytic
	inOver        bool
	expanding     []*syntax.SelectItem // the aliases being written out, which cannot refer to themselves
}

// A selected is an entry of the select list, after * has been expanded.
type selected struct {
	name string
	// item is nil for a column that came from a *.
	item *syntax.SelectItem
	expr expr.Expr
}

func (b *Binder) selectBlock(body *syntax.Select, q *syntax.Query, c context) (*Relation, error) {
	s, err := b.from(body.From, c)
	if err != nil {
		return nil, err
	}
	if body.Where != nil {
		if err := b.where(s, body.Where, c); err != nil {
			return nil, err
		}
	}
	return b.project(s, body, q, c)
}

func (b *Binder) where(s *scope, condition syntax.Expr, c context) error {
	k := b.newClause(s, c, "WHERE")
	bound, err := k.condition(condition)
	if err == nil {
		s.node, err = k.filter(s.node, bound)
	}
	return err
}

// project binds all of a SELECT that comes after WHERE.
func (b *Binder) project(s *scope, body *syntax.Select, q *syntax.Query, c context) (*Relation, error) {
	k := &block{Select: body, before: b.newClause(s, c, "an aggregate or GROUP BY"), after: b.newClause(s, c, "")}
	k.after.block, k.after.unnests = k, true
	var having, qualify expr.Expr
	var order, distinctOn []ordering
	steps := []func() error{
		k.bindItems,
		k.bindKeys,
		func() (err error) { having, err = k.bindHaving(); return err },
		func() (err error) { qualify, err = k.optionalCondition(body.Qualify); return err },
		func() (err error) { order, err = k.bindOrder(q.OrderBy); return err },
		func() (err error) { distinctOn, err = k.bindOrder(unordered(body.DistinctOn)); return err },
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	r := &Relation{Node: s.node, timeOrder: s.timeOrder}
	if len(k.keys)+len(k.calls) > 0 || body.GroupBy != nil || having != nil {
		exprs := append(k.lateExprs(order, distinctOn), &having, &qualify)
		if err := k.group(r, exprs); err != nil {
			return nil, err
		}
	}
	var err error
	if r.Node, err = k.after.filter(r.Node, having); err != nil {
		return nil, err
	}
	if err := k.attachAnalytics(r); err != nil {
		return nil, err
	}
	if r.Node, err = k.after.filter(r.Node, qualify); err != nil {
		return nil, err
	}
	for _, item := range k.items {
		r.Columns = append(r.Columns, Output{item.name, k.after.place(item.expr)})
	}
	r.Order = k.after.sortKeys(order)
	partition := plan.Sorted(k.after.sortKeys(distinctOn))
	if r.Node, err = k.after.attach(r.Node); err != nil {
		return nil, err
	}
	if err := k.distinct(r, order, partition); err != nil {
		return nil, err
	}
	return r, b.limit(r, q)
}

// lateExprs returns the places of the expressions that are computed after the grouping.
func (k *block) lateExprs(orders ...[]ordering) (exprs []*expr.Expr) {
	for i := range k.items {
		exprs = append(exprs, &k.items[i].expr)
	}
	for _, order := range orders {
		for i := range order {
			exprs = append(exprs, &order[i].expr)
		}
	}
	for _, a := range k.analytics {
		exprs = append(exprs, a.exprs()...)
	}
	return exprs
}

func (k *block) bindItems() error {
	for _, item := range k.Items {
		if star, ok := item.Expr.(*syntax.Star); ok {
			outputs, err := k.after.expand(k.after.scope, star)
			if err != nil {
				return err
			}
			for _, o := range outputs {
				k.items, k.after.mentions[o.Column] = append(k.items, selected{name: o.Name, expr: o.Column}), star
			}
			continue
		}
		e, err := k.rebind(k.after, item)
		if err != nil {
			return err
		}
		k.items = append(k.items, selected{name: k.nameOf(item, e), item: item, expr: e})
	}
	return nil
}

// nameOf names a plain column as its source spells it.
func (k *block) nameOf(item *syntax.SelectItem, e expr.Expr) string {
	if item.Alias != nil {
		return item.Alias.Name
	}
	name := syntax.ColumnName(item.Expr)
	for _, it := range k.after.scope.items {
		for _, o := range matching(it.columns, syntax.Ident{Name: name}) {
			if _, plain := item.Expr.(*syntax.Name); plain && e == expr.Expr(o.Column) {
				return o.Name
			}
		}
	}
	if c, ok := e.(plan.Column); ok && len(k.after.origins[c].path) > 1 {
		path := k.after.origins[c].path
		return path[len(path)-1]
	}
	return name
}

// aliased returns the item of the select list that has the given name for its alias, or nil.
func (k *block) aliased(name *syntax.Name) *syntax.SelectItem {
	for _, item := range k.Items {
		if len(name.Parts) == 1 && item.Alias != nil && name.Parts[0].Matches(item.Alias.Name) && !slices.Contains(k.expanding, item) {
			return item
		}
	}
	return nil
}

// rebind binds an item of the select list in some clause.
func (k *block) rebind(in *clause, item *syntax.SelectItem) (expr.Expr, error) {
	if i := slices.IndexFunc(k.items, func(s selected) bool { return s.item == item }); i >= 0 && in == k.after {
		return k.items[i].expr, nil
	}
	k.expanding = append(k.expanding, item)
	defer func() { k.expanding = k.expanding[:len(k.expanding)-1] }()
	return in.bind(item.Expr)
}

// positioned returns the item of the select list that e gives the position of, if it is a whole number.
func (k *block) positioned(e syntax.Expr) (*selected, error) {
	l, ok := e.(*syntax.Literal)
	if !ok || l.Kind != syntax.NumberLiteral {
		return nil, nil
	}
	n, ok := value.ParseInt(l.Value)
	if !ok || n < 1 || n > int64(len(k.items)) {
		return nil, errorAt(e, "", "there is no column %s: the select list has %s", l.Value, plural(len(k.items), "column"))
	}
	return &k.items[n-1], nil
}

func (k *block) bindHaving() (expr.Expr, error) {
	having, err := k.optionalCondition(k.Having)
	if err == nil && k.needsOver(having) {
		return nil, errorAt(k.Having, "use QUALIFY", "OVER cannot be used in HAVING")
	}
	return having, err
}

func (k *block) optionalCondition(e syntax.Expr) (expr.Expr, error) {
	if e == nil {
		return nil, nil
	}
	return k.after.condition(e)
}

func (k *block) distinct(r *Relation, order []ordering, on []plan.Column) error {
	if len(on) > 0 {
		k.after.keepFirst(r, on, 0, 1)
	}
	if !k.Distinct {
		return nil
	}
	shown := plan.SetOf(r.Visible()...)
	for i, key := range r.Order {
		if !shown[key.Column] {
			return errorAt(order[i], "", "with DISTINCT, ORDER BY can only use what is selected")
		}
	}
	k.after.deduplicate(r)
	return nil
}

func (b *Binder) deduplicate(r *Relation) {
	r.Node, r.timeOrder = &plan.Aggregate{From: plan.On(r.Node), Keys: plan.SetOf(r.Visible()...).Sorted()}, nil
	b.detach(r.Visible())
}
