package oracle

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// A kind is the type of a value, which in Go is nil for NULL, or else an int64, a string, a float64 or a bool.
type kind int

const (
	integer kind = iota
	text
	instant // ticks, which are microseconds if time is a TIMESTAMP
	double  // a multiple of a quarter, so that sums are exact in any order
	decimal // likewise
	boolean
	ratio // any other DOUBLE; it is never added to another
)

type row []any

func number(v any) float64 {
	if i, ok := v.(int64); ok {
		return float64(i)
	}
	return v.(float64)
}

// compare orders two values that are not NULL.
func compare(a, b any) int {
	switch a := a.(type) {
	case string:
		return cmp.Compare(a, b.(string))
	case bool:
		return cmp.Compare(strconv.FormatBool(a), strconv.FormatBool(b.(bool)))
	}
	return cmp.Compare(number(a), number(b))
}

// add returns a + times * b, for two numbers of one Go type.
func add(a, b any, times int64) any {
	if a == nil || b == nil {
		return nil
	}
	if i, ok := a.(int64); ok {
		return i + times*b.(int64)
	}
	return a.(float64) + float64(times)*b.(float64)
}

// floor rounds t down to a multiple of step.
func floor(t, step int64) int64 { return t - (t%step+step)%step }

// key is the same for rows that SQL does not distinguish.
func (r row) key() string {
	var key []byte
	for _, v := range r {
		switch v := v.(type) {
		case nil:
		case int64:
			key = strconv.AppendInt(key, v, 10)
		case string:
			key = append(append(key, '\''), v...)
		default:
			key = fmt.Append(key, v)
		}
		key = append(key, 0)
	}
	return string(key)
}

// minus returns a without one copy of each element of b.
func minus[T any](a, b []T, key func(T) string) (rest []T) {
	copies := map[string]int{}
	for _, x := range b {
		copies[key(x)]++
	}
	for _, x := range a {
		k := key(x)
		if copies[k]--; copies[k] < 0 {
			rest = append(rest, x)
		}
	}
	return rest
}

// groupBy keeps the order of items, within each group and among the groups' first members.
func groupBy[T any](items []T, key func(T) string) (groups [][]T) {
	places := map[string]int{}
	for _, x := range items {
		k := key(x)
		if _, seen := places[k]; !seen {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], x)
	}
	return groups
}

func distinct[T any](items []T, key func(T) string) []T {
	return each(groupBy(items, key), func(group []T) T { return group[0] })
}

func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, x := range items {
		results[i] = f(x)
	}
	return results
}

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(x T) bool { return !wanted(x) })
}

// A notation writes values, in a script whose time is either a TIMESTAMP or a BIGINT.
type notation struct{ timestamps bool }

const null = "NULL"

func (n notation) format(k kind, v any) string {
	switch {
	case v == nil:
		return null
	case k == instant && n.timestamps:
		return time.UnixMicro(v.(int64)).UTC().Format("2006-01-02 15:04:05.999999")
	}
	return fmt.Sprint(v)
}

func (n notation) typeName(k kind) string {
	if k == instant && n.timestamps {
		return "TIMESTAMP"
	}
	return [...]string{"BIGINT", "TEXT", "BIGINT", "DOUBLE PRECISION", "DECIMAL(12, 2)", "BOOLEAN", "DOUBLE PRECISION"}[k]
}

// size writes a length of time for a window's brackets.
func (n notation) size(ticks int64) string {
	if n.timestamps {
		return fmt.Sprint(ticks, " MICROSECONDS")
	}
	return fmt.Sprint(ticks)
}

// interval writes a length of time for an expression.
func (n notation) interval(ticks int64) string {
	if n.timestamps {
		return "INTERVAL '" + n.size(ticks) + "'"
	}
	return n.size(ticks)
}
