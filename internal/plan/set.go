package plan

import (
	"maps"
	"slices"

	"github.com/weir-dsms/weir/internal/expr"
)

// A Set is a set of columns. Its methods do not change it.
type Set map[Column]bool

// SetOf returns the set of the given columns.
func SetOf(columns ...Column) Set { return Set{}.With(columns...) }

// With returns s and the given columns.
func (s Set) With(columns ...Column) Set {
	t := make(Set, len(s)+len(columns))
	maps.Copy(t, s)
	for _, c := range columns {
		t[c] = true
	}
	return t
}

// Reading returns s and the columns that exprs read.
func (s Set) Reading(exprs ...expr.Expr) Set { return s.With(Reads(exprs...)...) }

// Within returns the columns of s that t has too.
func (s Set) Within(t Set) Set {
	both := Set{}
	for c := range s {
		if t[c] {
			both[c] = true
		}
	}
	return both
}

// HasAll reports whether s has every one of columns.
func (s Set) HasAll(columns []Column) bool {
	return !slices.ContainsFunc(columns, func(c Column) bool { return !s[c] })
}

// HasAny reports whether s has one of columns.
func (s Set) HasAny(columns []Column) bool {
	return slices.ContainsFunc(columns, func(c Column) bool { return s[c] })
}

// Sorted returns the columns by number.
func (s Set) Sorted() []Column {
	return slices.SortedFunc(maps.Keys(s), func(a, b Column) int { return a.Index - b.Index })
}

// Reads returns the columns that exprs read, perhaps with repeats.
func Reads(exprs ...expr.Expr) (columns []Column) {
	for _, e := range exprs {
		expr.Walk(e, func(e expr.Expr) bool {
			if c, ok := e.(Column); ok {
				columns = append(columns, c)
			}
			return true
		})
	}
	return columns
}

// ReadsClock reports whether any of exprs reads the current instant.
func ReadsClock(exprs ...expr.Expr) bool { return readsInstant(exprs, false) }

// ReadsNow reports whether any of exprs calls now().
func ReadsNow(exprs ...expr.Expr) bool { return readsInstant(exprs, true) }

func readsInstant(exprs []expr.Expr, onlyNow bool) (reads bool) {
	for _, e := range exprs {
		expr.Walk(e, func(e expr.Expr) bool {
			instant, is := e.(*expr.Instant)
			reads = reads || is && (instant.Now || !onlyNow)
			return !reads
		})
	}
	return reads
}

// Exprs returns the expression of each of defs.
func Exprs(defs []Def) []expr.Expr {
	exprs := make([]expr.Expr, len(defs))
	for i, d := range defs {
		exprs[i] = d.Expr
	}
	return exprs
}

// Defined returns the column of each of defs.
func Defined(defs []Def) []Column {
	columns := make([]Column, len(defs))
	for i, d := range defs {
		columns[i] = d.As
	}
	return columns
}

// Sorted returns the column of each of keys.
func Sorted(keys []SortKey) []Column {
	columns := make([]Column, len(keys))
	for i, k := range keys {
		columns[i] = k.Column
	}
	return columns
}
