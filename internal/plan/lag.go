package plan

import (
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/value"
)

// A Lag bounds a row's instant less its value in some column.
type Lag struct {
	Min, Max column.Time
	// Fixes says that rows with the same value have the same instant.
	Fixes bool
}

// Unlimited is the lag that stands for no bound, with either sign.
const Unlimited = column.MaxTime

// Exactly returns the lag of a column that is always that far behind the instant.
func Exactly(lag column.Time) Lag { return Lag{Min: lag, Max: lag, Fixes: true} }

// LagOf returns the lag of an expression that is the instant, or a column with a lag, plus a constant.
func (p *Properties) LagOf(e expr.Expr) (lag Lag, ok bool) {
	sum := Linear(e)
	if len(sum.Terms) != 1 || sum.Terms[0].Sign != 1 || sum.Terms[0].Expr.Type() != e.Type() {
		return lag, false
	}
	switch term := sum.Terms[0].Expr.(type) {
	case *expr.Instant:
		lag, ok = Exactly(0), true
	case Column:
		lag, ok = p.Lags[term]
	case *expr.Call:
		if p.bucketOf(term) != nil {
			lag.Max, ok = widthOf(term)
		}
	}
	return lag.delayed(-sum.Constant, -sum.Constant), ok
}

// bucketOf returns e in terms of the instant, if it rounds the instant down.
func (p *Properties) bucketOf(e expr.Expr) expr.Expr {
	c, ok := e.(*expr.Call)
	if !ok {
		return nil
	}
	at, ok := map[string]int{"date_trunc": 1, "date_bin": 1, "time_bucket": 1, "cast": 0, "//": 0}[c.Name]
	if !ok || c.Name == "cast" && c.Type() != column.Date || len(Reads(e)) > len(Reads(c.Args[at])) {
		return nil
	}
	if lag, ok := p.LagOf(c.Args[at]); !ok || lag != Exactly(0) {
		return nil
	}
	return expr.Replace(e, func(part expr.Expr) expr.Expr {
		if part == c.Args[at] {
			return &expr.Instant{Of: part.Type()}
		}
		return nil
	})
}

// widthOf returns a length of time that no bucket exceeds, in any time zone.
func widthOf(bucket *expr.Call) (width column.Time, known bool) {
	const day = value.MicrosPerDay
	v, constant := expr.Constant(bucket.Args[0])
	switch {
	case !constant || v.IsNull(0) || expr.Check(bucket.Args[0]) != nil:
		return 0, false
	case v.Type == column.Interval:
		return v.Words[0], true
	case v.Type != column.Text:
		return 0, false
	}
	width, known = map[string]column.Time{
		"second": value.MicrosPerSecond, "minute": value.MicrosPerMinute, "hour": 2 * value.MicrosPerHour,
		"day": 2 * day, "week": 8 * day, "month": 32 * day, "quarter": 93 * day, "year": 367 * day,
	}[strings.ToLower(v.Texts[0])]
	return width, known
}

// delayed returns the lag once rows have been held for from least to most ticks.
func (l Lag) delayed(least, most column.Time) Lag {
	return Lag{Min: saturate(l.Min, least), Max: saturate(l.Max, most), Fixes: l.Fixes && least == most}
}

func delayed(lags map[Column]Lag, least, most column.Time) map[Column]Lag {
	later := map[Column]Lag{}
	for c, lag := range lags {
		later[c] = lag.delayed(least, most)
	}
	return later
}

func saturate(a, b column.Time) column.Time {
	for _, x := range []column.Time{a, b} {
		if x >= Unlimited || x <= -Unlimited {
			return max(-Unlimited, min(x, Unlimited))
		}
	}
	return max(-Unlimited, min(a+b, Unlimited))
}

// Exact reports whether the column is always the same distance behind the instant. The zero Lag is not.
func (l Lag) Exact() bool { return l == Exactly(l.Min) }
