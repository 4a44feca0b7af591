package plan

import (
	"maps"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/source"
)

// A Pattern is how rows leave a relation (Golab and Özsu's update patterns). It decides what state can hold them.
type Pattern int

// The patterns, from the cheapest to the dearest.
const (
	Monotonic Pattern = iota // never
	FIFO                     // in the order they came
	Expiring                 // out of order, but at a time known when they came
	Arbitrary
)

func (p Pattern) String() string { return [...]string{"monotonic", "fifo", "expiring", "arbitrary"}[p] }

// Properties are what is known of a node's result.
type Properties struct {
	Columns Set
	Pattern Pattern
	// Static says that it reads no stream, so it never changes.
	Static bool
	// Boundaries says that it changes only at the boundaries of some period.
	Boundaries bool
	// Lags relates some columns of a stream to the instants of its rows.
	Lags map[Column]Lag
	// Buckets has, for some columns of a stream, an expression of the instant that gives them and never decreases.
	Buckets map[Column]expr.Expr
}

// A Lag bounds a row's instant less its value in some column.
type Lag struct {
	Min, Max column.Time
	// Fixes says that rows with the same value have the same instant.
	Fixes bool
}

// Exactly returns the lag of a column that is always that far behind the instant.
func Exactly(lag column.Time) Lag { return Lag{Min: lag, Max: lag, Fixes: true} }

// Stream reports whether the result is a stream.
func (p *Properties) Stream() bool { return p.Pattern == Monotonic && !p.Static }

// FixInstant reports whether rows that agree on columns always come at the same instant.
func (p *Properties) FixInstant(columns []Column) bool {
	return slices.ContainsFunc(columns, func(c Column) bool { return p.Lags[c].Fixes })
}

// Momentary reports whether no partition of a stream has rows at two instants.
func (p *Properties) Momentary(o Ordering) bool { return p.FixInstant(o.Partition) }

// InTimeOrder reports whether the rows of a stream come in the given order, but for those of one instant.
func (p *Properties) InTimeOrder(o Ordering) bool {
	return len(o.Order) > 0 && !o.Order[0].Descending && p.Lags[o.Order[0].Column].Fixes
}

// Analysis works out properties, once for each node.
type Analysis struct {
	Columns *Columns
	known   map[Node]*Properties
}

// Of returns n's properties.
func (a *Analysis) Of(n Node) *Properties {
	if a.known[n] == nil {
		if a.known == nil {
			a.known = map[Node]*Properties{}
		}
		var p Properties
		if inputs := n.Inputs(); len(inputs) > 0 {
			p = *a.Of(inputs[0])
		}
		if a.derive(n, &p); p.Static {
			p.Pattern = Monotonic
		}
		if !p.Stream() {
			p.Lags, p.Buckets = nil, nil
		}
		a.known[n] = &p
	}
	return a.known[n]
}

// Forget is called when a scan has gained a column.
func (a *Analysis) Forget() { a.known = nil }

// derive turns the properties of n's first input into n's own. It does not write to their maps.
func (a *Analysis) derive(n Node, p *Properties) {
	switch n := n.(type) {
	case *Scan:
		n.derive(p)
	case *Values:
		p.Columns, p.Static = SetOf(n.Columns...), true
	case *Filter:
		if ReadsClock(n.Condition) {
			p.Pattern = Arbitrary
		}
	case *Compute:
		n.derive(p)
	case *Range:
		p.Pattern, p.Boundaries = FIFO, false
	case *Rows:
		n.derive(p)
	case *Every:
		p.Pattern, p.Boundaries, p.Lags, p.Buckets = atMostInOrder(p.Pattern), true, nil, nil
	case *Earlier:
		p.Lags, p.Buckets, p.Boundaries = delayed(p.Lags, -n.By, -n.By), nil, false
	case *Aggregate:
		n.derive(p)
	case *Default:
		p.Pattern = Arbitrary
	case *Changes:
		if p.Columns, p.Pattern, p.Static = SetOf(n.Columns...), Monotonic, false; n.Removals {
			p.Lags, p.Buckets = nil, nil
		}
	case *Report:
		*p = Properties{Columns: p.Columns, Boundaries: len(n.Periods) > 0}
	case *Union:
		a.deriveUnion(n, p)
	case *Join:
		a.deriveJoin(n, p)
	case *Top:
		if n.Number != nil {
			p.Columns = p.Columns.With(n.Number)
		}
		if !p.Momentary(n.Ordering) && !p.InTimeOrder(n.Ordering) && !n.TakesFirst(p) {
			p.Pattern = Arbitrary
		}
	case *Over:
		n.derive(p)
	case *Session:
		p.Columns, p.Buckets, p.Boundaries = p.Columns.With(n.Start, n.End), nil, false
		p.Lags = delayed(p.Lags, n.Gap, Unlimited)
		p.Lags[n.Start], p.Lags[n.End] = Lag{Min: n.Gap, Max: Unlimited}, Exactly(0)
	case *Lifetime:
		n.derive(p)
	case *Unnest:
		p.Columns = p.Columns.With(n.Element, n.Number)
	}
}

// atMostInOrder returns the pattern of a relation whose changes have been shuffled within their instants.
func atMostInOrder(p Pattern) Pattern {
	if p == FIFO {
		return Expiring
	}
	return p
}

func (n *Scan) derive(p *Properties) {
	p.Columns, p.Static, p.Lags = Set{}, n.Timing == nil, map[Column]Lag{}
	for _, c := range n.Columns {
		p.Columns[c.As] = true
		if t := n.Timing; t != nil && t.Clock == source.ByColumn && t.Problem == nil && !n.Recent && c.As.Of == t.Type && slices.Equal(c.Field.Path, t.Field.Path) {
			p.Lags[c.As] = Exactly(0)
		}
	}
}

func (n *Compute) derive(p *Properties) {
	input := *p
	p.Columns, p.Lags, p.Buckets = p.Columns.With(Defined(n.Defs)...), map[Column]Lag{}, map[Column]expr.Expr{}
	maps.Copy(p.Lags, input.Lags)
	maps.Copy(p.Buckets, input.Buckets)
	for _, d := range n.Defs {
		if d.Lag != nil {
			p.Lags[d.As] = *d.Lag
		} else if lag, ok := input.LagOf(d.Expr); ok {
			p.Lags[d.As] = lag
		} else if bucket := input.bucketOf(d.Expr); bucket != nil {
			p.Buckets[d.As] = bucket
		}
	}
}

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

// delayed returns the lag once rows have been held for from least to most ticks.
func (l Lag) delayed(least, most column.Time) Lag {
	return Lag{Min: saturate(l.Min, least), Max: saturate(l.Max, most), Fixes: l.Fixes && least == most}
}

// Unlimited is the lag that stands for no bound, with either sign.
const Unlimited = column.MaxTime

func saturate(a, b column.Time) column.Time {
	for _, x := range []column.Time{a, b} {
		if x >= Unlimited || x <= -Unlimited {
			return max(-Unlimited, min(x, Unlimited))
		}
	}
	return max(-Unlimited, min(a+b, Unlimited))
}

func delayed(lags map[Column]Lag, least, most column.Time) map[Column]Lag {
	later := map[Column]Lag{}
	for c, lag := range lags {
		later[c] = lag.delayed(least, most)
	}
	return later
}

func (n *Rows) derive(p *Properties) {
	switch p.Boundaries, p.Lags, p.Buckets = false, nil, nil; {
	case n.Size == 0:
	case len(n.Partition) == 0:
		p.Pattern = FIFO
	default:
		p.Pattern = Arbitrary
	}
}

func (n *Aggregate) derive(p *Properties) {
	p.Columns = SetOf(n.Keys...)
	for _, c := range n.Calls {
		p.Columns[c.As] = true
	}
	switch {
	case p.Stream() && (p.FixInstant(n.Keys) || n.WholeSessions() != nil):
	case len(n.Calls) == 0:
		p.Pattern = atMostInOrder(p.Pattern)
	default:
		p.Pattern = Arbitrary
	}
}

func (a *Analysis) deriveUnion(n *Union, p *Properties) {
	*p = Properties{Columns: SetOf(n.Columns...), Static: true, Boundaries: true, Lags: map[Column]Lag{}}
	for i, input := range n.Inputs() {
		q := a.Of(input)
		p.Pattern, p.Static, p.Boundaries = max(p.Pattern, atMostInOrder(q.Pattern)), p.Static && q.Static, p.Boundaries && q.Boundaries
		for c, to := range n.Columns {
			lag, known := q.Lags[n.Sources[i][c]]
			if before, had := p.Lags[to]; known && i == 0 {
				p.Lags[to] = lag
			} else if known && had {
				p.Lags[to] = Lag{Min: min(lag.Min, before.Min), Max: max(lag.Max, before.Max), Fixes: lag.Fixes && lag == before}
			} else {
				delete(p.Lags, to)
			}
		}
	}
}

// WholeSessions returns the sessions that n's input is, if each group is one of them.
func (n *Aggregate) WholeSessions() *Session {
	below := n.Input()
	for c, ok := below.(*Compute); ok; c, ok = below.(*Compute) {
		below = c.Input()
	}
	s, ok := below.(*Session)
	if keys := SetOf(n.Keys...); ok && keys.HasAll(s.Partition) && (keys[s.Start] || keys[s.End]) {
		return s
	}
	return nil
}

// TakesFirst reports whether n is a LIMIT with no order on a stream, which keeps the rows that come first.
func (n *Top) TakesFirst(input *Properties) bool {
	return input.Stream() && len(n.Order)+len(n.Partition) == 0 && n.Number == nil && n.Numbering == operator.RowNumber
}

// Streaming reports whether a row's results are known as soon as its instant closes, because none looks ahead.
func (n *Over) Streaming(input *Properties) bool {
	return input.InTimeOrder(n.Ordering) && !slices.ContainsFunc(n.Functions, func(f WindowFunction) bool {
		return f.Kind != operator.Number && (f.Frame.End.Ahead() || !f.Frame.Start.Unbounded && f.Frame.Start.Ahead())
	})
}

func (n *Over) derive(p *Properties) {
	if !p.Momentary(n.Ordering) && !n.Streaming(p) {
		p.Pattern = Arbitrary
	}
	for _, f := range n.Functions {
		p.Columns = p.Columns.With(f.As)
	}
}

func (n *Lifetime) derive(p *Properties) {
	lags := delayed(p.Lags, 0, Unlimited)
	if len(n.Since) == 1 && p.Lags[n.Since[0].Column].Fixes {
		delay := max(0, n.Since[0].Offset-p.Lags[n.Since[0].Column].Min)
		lags = delayed(p.Lags, delay, delay)
	}
	if p.Static, p.Boundaries, p.Lags, p.Buckets = false, false, lags, nil; len(n.Through) > 0 {
		p.Pattern = max(p.Pattern, Expiring)
	}
}
