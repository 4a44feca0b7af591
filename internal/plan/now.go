package plan

import (
	"slices"
	"strings"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/value"
)

// While returns the rows of n for as long as they satisfy a condition that may compare now() with their columns.
// Such a comparison holds for one span of time, which is known when the row comes, so it is a window.
func (a *Analysis) While(n Node, condition expr.Expr, clock *Clock) Node {
	timed, plain := split(expr.Conjuncts(condition), func(e expr.Expr) bool { return ReadsClock(e) })
	// What reads an outer query stays above the window.
	plain, above := split(plain, func(e expr.Expr) bool { return a.Of(n).Columns.HasAll(Reads(e)) })
	n = Where(n, plain...)
	life := &Lifetime{Clock: clock}
	var defs []Def
	for _, comparison := range timed {
		ends := endsOf(comparison)
		if ends == nil {
			above = append(above, comparison)
		}
		for _, end := range ends {
			c, ok := end.at.(Column)
			if !ok || !a.Of(n).Columns[c] {
				c = a.Columns.New(end.at.String(), end.at.Type())
				defs = append(defs, Def{As: c, Expr: end.at})
			}
			if end.since {
				life.Since = append(life.Since, Bound{c, end.offset})
			} else {
				life.Through = append(life.Through, Bound{c, end.offset})
			}
		}
	}
	return Where(a.simplest(life, Extend(n, defs...)), above...)
}

// An end is the first instant (since) or the last at which a comparison holds: at plus offset.
type end struct {
	since  bool
	at     expr.Expr
	offset int64
}

// endsOf returns the ends of the span in which a comparison with now() holds, or nil if it is not of that kind.
func endsOf(comparison expr.Expr) (ends []end) {
	for _, s := range AtLeastZero(datesAsTimes(comparison)) {
		clock, others := split(s.Terms, func(t Term) bool { return ReadsClock(t.Expr) })
		if len(clock) != 1 {
			return nil
		}
		// The sum is (now - at) * sign + constant.
		now := clock[0]
		e, step := end{since: now.Sign > 0, at: opposite(now, others), offset: -now.Sign * s.Constant}, stepOf(now.Expr)
		if e.at == nil || step == 0 {
			return nil
		}
		if step > 1 {
			e = e.rounded(now.Expr, step)
		}
		ends = append(ends, e)
	}
	return ends
}

// datesAsTimes returns a comparison of dates as one of their midnights, and anything else as it is.
func datesAsTimes(e expr.Expr) expr.Expr {
	c, ok := e.(*expr.Call)
	if !ok || !slices.Contains([]string{"=", "<", "<=", ">", ">="}, c.Name) || c.Args[0].Type() != column.Date {
		return e
	}
	left, _ := expr.Cast(c.Args[0], column.Timestamp) // any date casts
	right, _ := expr.Cast(c.Args[1], column.Timestamp)
	return MustCall(c.Name, left, right)
}

// opposite moves terms to the other side of a comparison from now, and returns their sum, or nil if it has no type.
func opposite(now Term, terms []Term) expr.Expr {
	// A time comes first, since an interval can be added to it.
	sum := expr.Word(now.Expr.Type(), 0)
	if i := slices.IndexFunc(terms, func(t Term) bool { return t.Expr.Type() == now.Expr.Type() && t.Sign != now.Sign }); i >= 0 {
		sum = terms[i].Expr
		terms = slices.Delete(terms, i, i+1)
	}
	for _, t := range terms {
		operation := "+"
		if t.Sign == now.Sign {
			operation = "-"
		}
		var err error
		if sum, err = expr.NewCall(operation, sum, t.Expr); err != nil {
			return nil
		}
	}
	if sum.Type() != now.Expr.Type() {
		return nil
	}
	return sum
}

// unitLengths has the units of date_trunc that are always equally long.
var unitLengths = map[string]time.Duration{
	"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour, "week": 7 * 24 * time.Hour,
}

// stepOf returns the number of ticks to which e rounds the instant down: 1 for now() itself, a day for current_date,
// and 0 if it is anything but such a rounding.
func stepOf(e expr.Expr) column.Time {
	c, ok := e.(*expr.Call)
	switch {
	case !ok:
		return 1
	case c.Name == "cast" && c.Type() == column.Timestamp && c.Args[0].Type() == column.Date:
		return stepOf(c.Args[0])
	case c.Name == "cast" && c.Type() == column.Date && stepOf(c.Args[0]) == 1:
		return value.MicrosPerDay
	case c.Name == "date_trunc" && len(c.Args) == 2 && stepOf(c.Args[1]) == 1:
		if unit, ok := expr.Constant(c.Args[0]); ok && !unit.IsNull(0) {
			return unitLengths[strings.ToLower(unit.Texts[0])].Microseconds()
		}
	}
	return 0
}

// rounded turns an end for a rounding of the instant into one for the instant itself. The rounding is at most x until
// the step that holds x is over, and so it is at least x from when the step that holds x - 1 is over.
func (e end) rounded(rounding expr.Expr, step column.Time) end {
	before := int64(column.Bit(e.since))
	x := MustCall("+", e.at, expr.Word(column.Interval, e.offset-before))
	e.at, e.offset = expr.Replace(rounding, func(part expr.Expr) expr.Expr {
		if _, is := part.(*expr.Instant); is {
			return x
		}
		return nil
	}), step-1+before
	return e
}

// simplest returns life over input, or a plain window if that is all it comes to.
func (a *Analysis) simplest(life *Lifetime, input Node) Node {
	lags := a.Of(input).Lags
	life.Since = slices.DeleteFunc(life.Since, func(b Bound) bool {
		lag, known := lags[b.Column]
		return known && b.Offset <= lag.Min
	})
	if len(life.Since) == 0 && len(life.Through) == 1 {
		b := life.Through[0]
		if lag := lags[b.Column]; lag.Exact() && b.Offset >= lag.Min {
			return &Range{From: On(input), Size: b.Offset - lag.Min + 1, Clock: life.Clock}
		}
	}
	if len(life.Since)+len(life.Through) == 0 {
		return input
	}
	return With(life, input)
}
