package oracle

import (
	"slices"
	"strings"
)

type sortKey struct {
	by         expr
	descending bool
	// otherEnd puts NULLs where they are not by default, which is after every value.
	otherEnd bool
}

type ordering []sortKey

func (k sortKey) sql() string {
	sql := k.by.sql
	if k.descending {
		sql += " DESC"
	}
	if k.otherEnd {
		sql += []string{" NULLS FIRST", " NULLS LAST"}[when(k.descending, 1)]
	}
	return sql
}

// sign is 1 for an ascending key, and -1 for a descending one.
func (k sortKey) sign() int { return 1 - when(k.descending, 2) }

func (k sortKey) compare(a, b any) int {
	if a != nil && b != nil {
		return k.sign() * compare(a, b)
	}
	return k.sign() * (1 - when(k.otherEnd, 2)) * (when(a == nil, 1) - when(b == nil, 1))
}

func (o ordering) sql() string { return "ORDER BY " + strings.Join(each(o, sortKey.sql), ", ") }

func (o ordering) compare(a, b env) int {
	for _, k := range o {
		if c := k.compare(k.by.eval(a), k.by.eval(b)); c != 0 {
			return c
		}
	}
	return 0
}

func (o ordering) sort(rows []env) []env {
	return slices.SortedStableFunc(slices.Values(rows), o.compare)
}

// sortKey chooses a column to order by, with a liking for time.
func (g *generator) sortKey(columns []expr) sortKey {
	if times := ofKind(columns, instant); len(times) > 0 && g.chance(50) {
		return sortKey{by: pick(g.tape, times...), descending: g.chance(25)}
	}
	return sortKey{by: pick(g.tape, columns...), descending: g.chance(50), otherEnd: g.chance(25)}
}

// totalOrder makes an order in which rows tie only if they agree on all the columns.
func (g *generator) totalOrder(columns []expr) ordering {
	o := ordering{g.sortKey(columns)}
	if i := slices.IndexFunc(columns, func(x expr) bool { return x.unique }); i >= 0 {
		columns = columns[i : i+1]
	}
	for _, x := range columns {
		if x.sql != o[0].by.sql {
			o = append(o, sortKey{by: x, descending: o[0].descending})
		}
	}
	return o
}
