package bind

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/suggest"
	"github.com/weir-dsms/weir/internal/syntax"
)

// alert binds the stream of a relation's episodes. Where a key has several rows, the first of them speaks for it.
func (b *Binder) alert(a *syntax.Alert, c context) (*Relation, error) {
	r, err := b.query(a.Query, c)
	if err == nil {
		err = b.needStream(r, a, "an alert")
	}
	if err != nil {
		return nil, err
	}
	if b.Of(r.Node).Stream() {
		return nil, errorAt(a.Query, "give its stream a window in brackets, as in [RANGE 5 MINUTES] or [RANGE 5 MINUTES SLIDE 1 MINUTE]",
			"no row ever leaves this query's result, so the alert would never be resolved")
	}
	n := &plan.Alert{State: b.Columns.New("_state", column.Text), Since: b.Columns.New("_since", b.timeType), Clock: r.Clock}
	if n.Keys, err = keysOf(r, a.Keys); err == nil && a.For != nil {
		n.For, err = b.size(a.For)
	}
	if err != nil {
		return nil, err
	}
	first := &plan.Top{From: plan.On(r.Node), Ordering: plan.Ordering{Partition: n.Keys, Order: slices.Clone(r.Order)}, Limit: 1}
	for _, c := range r.Visible() {
		if !slices.Contains(n.Keys, c) {
			first.Order = append(first.Order, plan.SortKey{Column: c})
		}
	}
	n.From = plan.On(first)
	b.detach(r.Visible())
	columns := append([]Output{{n.State.Name, n.State}, {n.Since.Name, n.Since}}, r.Columns...)
	return &Relation{Node: n, Columns: columns, Clock: r.Clock, Converted: true}, nil
}

func keysOf(r *Relation, names []syntax.Ident) ([]plan.Column, error) {
	var known []string
	for _, c := range r.Columns {
		known = append(known, c.Name)
	}
	keys := plan.Set{}
	for _, name := range names {
		i := slices.IndexFunc(known, name.Matches)
		switch {
		case i < 0:
			return nil, errorAt(name, suggest.Hint(name.Name, known), "the alert's query gives no column %q", name.Name)
		case slices.ContainsFunc(known[i+1:], name.Matches):
			return nil, errorAt(name, "rename one with AS", "the alert's query gives two columns called %q", name.Name)
		}
		keys[r.Columns[i].Column] = true
	}
	return keys.Sorted(), nil
}
