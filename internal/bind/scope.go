package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/ingest"
	"github.com/weir-dsms/weir/internal/plan"
	"github.com/weir-dsms/weir/internal/suggest"
	"github.com/weir-dsms/weir/internal/syntax"
)

const (
	timeName = "_time"
	// sequenceName is that of a column that grows from row to row of a source. No query can name it.
	sequenceName = "input order"
)

// A scope is the names that a FROM clause brings, with the relation that it is.
type scope struct {
	node      plan.Node
	items     []*item
	timeOrder []plan.Column
	outer     *scope
	// aggregates has the results of this query's aggregates that its subqueries read.
	aggregates plan.Set
}

// An item is one named source in a FROM clause.
type item struct {
	name string // or empty
	// hidden columns can be named, but * leaves them out. Those that are merged must be named with the item.
	columns, hidden []Output
	merged          plan.Set
	// view says that it is one. A view that is a stream keeps its own clock, where a subquery is part of the query.
	view bool
	// scan is the source itself, if the item is one. It may have columns that have not been seen yet.
	scan *plan.Scan
}

// matching returns the outputs that name refers to: those spelt exactly so, or else those in another letter case.
func matching(outputs []Output, name syntax.Ident) []Output {
	found := slices.DeleteFunc(slices.Clone(outputs), func(o Output) bool { return !name.Matches(o.Name) })
	if exact := slices.DeleteFunc(slices.Clone(found), func(o Output) bool { return o.Name != name.Name }); len(exact) > 0 {
		return exact
	}
	return found
}

// lookUp returns the column of items that name refers to, or nil.
func lookUp(items []*item, name syntax.Ident, qualified bool) (plan.Column, error) {
	var owners []string
	var found []Output
	for _, it := range items {
		own := matching(it.columns, name)
		if len(own) == 0 {
			own = matching(it.hidden, name)
		}
		for _, o := range own {
			if (qualified || !it.merged[o.Column]) && !slices.Contains(found, o) {
				found, owners = append(found, o), append(owners, it.name+"."+o.Name)
			}
		}
	}
	switch {
	case len(found) == 0:
		return nil, nil
	case len(found) == 1:
		return found[0].Column, nil
	case len(items) > 1 && !strings.HasPrefix(owners[0], "."):
		return nil, errorAt(name, "write "+strings.Join(owners, " or "), "the name %q is ambiguous", name.Name)
	}
	return nil, errorAt(name, "give the columns different names, or put the name in double quotes", "the name %q is ambiguous", name.Name)
}

func (s *scope) itemsNamed(name syntax.Ident) []*item {
	return slices.DeleteFunc(slices.Clone(s.items), func(it *item) bool { return it.name == "" || !name.Matches(it.name) })
}

// isOuter reports whether a column belongs to a query around this one.
func (s *scope) isOuter(b *Binder, c plan.Column) bool {
	for outer := s.outer; outer != nil; outer = outer.outer {
		if b.Of(outer.node).Columns[c] || outer.aggregates[c] {
			return true
		}
	}
	return false
}

// find returns the column that a dotted name starts with, and the rest of the name; or nil.
func (s *scope) find(parts []syntax.Ident) (plan.Column, []syntax.Ident, error) {
	for ; s != nil; s = s.outer {
		if items := s.itemsNamed(parts[0]); len(items) > 0 && len(parts) > 1 {
			if c, err := lookUp(items, parts[1], true); c != nil || err != nil {
				return c, parts[2:], err
			}
		}
		if c, err := lookUp(s.items, parts[0], false); c != nil || err != nil {
			return c, parts[1:], err
		}
	}
	return nil, nil, nil
}

// resolve binds a name: a column, or a field nested in one. A column that has had only NULLs so far is made sure of
// at once, because an expression on it folds to a constant, and then no survey would look at it.
func (b *Binder) resolve(s *scope, name *syntax.Name) (expr.Expr, error) {
	e, err := b.lookUp(s, name)
	if c, ok := e.(plan.Column); ok && err == nil && c.Of == column.Null && b.origins[c].path != nil {
		err = b.Reconsider(b.origins[c].scan.Source, b.origins[c].path)
	}
	return e, err
}

func (b *Binder) lookUp(s *scope, name *syntax.Name) (expr.Expr, error) {
	c, keys, err := s.find(name.Parts)
	if c == nil && err == nil {
		c, keys, err = b.unseen(s, name)
	}
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		return c, nil
	}
	from := b.origins[c]
	if from.attached() && from.scan.Source.Extensible && (c.Of == column.JSON || from.scan.Source.Unseen(from.path)) {
		path := slices.Clone(from.path)
		for _, key := range keys {
			known := from.scan.Source.Keys(path)
			if i := slices.IndexFunc(known, key.Matches); i >= 0 && !slices.Contains(known, key.Name) {
				key.Name = known[i]
			}
			path = append(path, key.Name)
		}
		return b.scanColumn(from.scan, path), nil
	}
	var e expr.Expr = c
	path := c.Name
	for _, key := range keys {
		path += "." + key.Name
		if e, err = expr.NewCall("->", e, expr.String(key.Name)); err != nil {
			return nil, b.typeError(name, fmt.Errorf("%s is %s, so it has no field %q", c.Name, c.Of, key.Name), c)
		}
	}
	return b.field(path, e), nil
}

// scanColumn returns the column of a scan that has the value at path, adding it if need be.
func (b *Binder) scanColumn(scan *plan.Scan, path []string) plan.Column {
	if i := slices.IndexFunc(scan.Columns, func(c plan.ScanColumn) bool { return slices.Equal(c.Field.Path, path) }); i >= 0 {
		return scan.Columns[i].As
	}
	b.Forget()
	return b.addField(scan, path)
}

func (b *Binder) addField(scan *plan.Scan, path []string) plan.Column {
	field := scan.Source.Field(path...)
	c := b.Columns.New(strings.Join(path, "."), field.Type)
	scan.Columns = append(scan.Columns, plan.ScanColumn{Column: ingest.Column{Field: field}, As: c})
	b.origins[c] = origin{scan, path}
	return c
}

// unseen deals with a name that no column has so far. A file may have it further on, and a live input may yet bring it.
func (b *Binder) unseen(s *scope, name *syntax.Name) (plan.Column, []syntax.Ident, error) {
	items, parts := s.items, name.Parts
	for outer := s; outer != nil && len(name.Parts) > 1 && len(parts) == len(name.Parts); outer = outer.outer {
		if named := outer.itemsNamed(parts[0]); len(named) > 0 {
			items, parts = named, parts[1:]
		}
	}
	var open []*item
	var known []string
	for _, it := range items {
		for _, o := range it.columns {
			known = append(known, o.Name)
		}
		if len(parts) > 1 && it.name != "" {
			known = append(known, it.name)
		}
		if it.scan == nil {
			continue
		}
		if err := b.Reconsider(it.scan.Source, nil); err != nil {
			return nil, nil, err
		}
		if !it.scan.Source.Foreseeable() {
			open = append(open, it)
		}
	}
	missing := parts[0]
	if _, near := suggest.Nearest(missing.Name, known); len(open) != 1 && len(parts) > 1 && (!near || len(missing.Name) < 3) {
		return nil, nil, errorAt(missing, "a file needs an alias, as in FROM 'a.csv' a, and a subquery needs LATERAL to see those before it",
			"there is no table or column %q here", missing.Name)
	}
	if len(open) != 1 {
		return nil, nil, errorAt(missing, missingHint(missing, known), "there is no column %q", missing.Name)
	}
	if near, ok := suggest.Nearest(missing.Name, known); ok {
		b.Notice(fmt.Sprintf("no row of %s has had %q so far; did you mean %q?", open[0].scan.Source.Name, missing.Name, near))
	}
	return b.scanColumn(open[0].scan, []string{missing.Name}), parts[1:], nil
}

func missingHint(name syntax.Ident, known []string) string {
	if _, near := suggest.Nearest(name.Name, known); name.Quoted && !near {
		return fmt.Sprintf("text goes in single quotes, as in '%s'; double quotes are for names", name.Name)
	}
	if strings.EqualFold(name.Name, timeName) {
		return "only the rows of a stream have a time; select it where the stream is read"
	}
	if strings.EqualFold(name.Name, "window_time") && slices.Contains(known, "window_end") {
		return "a window's rows are stamped with window_end"
	}
	return suggest.Hint(name.Name, known)
}

// expand returns the columns that a * stands for.
func (b *Binder) expand(s *scope, star *syntax.Star) (outputs []Output, err error) {
	items := s.items
	if n := len(star.Qualifier); n > 0 {
		if items = s.itemsNamed(star.Qualifier[n-1]); len(items) == 0 {
			return nil, errorAt(star, "", "there is no %q in FROM", star.Qualifier[n-1].Name)
		}
	}
	if len(items) == 0 {
		return nil, errorAt(star, "", "* needs a FROM")
	}
	excluded := plan.Set{}
	for _, name := range star.Exclude {
		e, err := b.resolve(s, name)
		if err != nil {
			return nil, err
		}
		excluded = excluded.Reading(e)
	}
	for _, it := range items {
		if it.scan != nil {
			if err := b.Reconsider(it.scan.Source, nil); err != nil {
				return nil, err
			}
		}
		for _, o := range it.columns {
			if !excluded[o.Column] && (len(star.Qualifier) > 0 || !it.merged[o.Column]) {
				outputs = append(outputs, o)
			}
		}
	}
	return outputs, nil
}
