package plan

import (
	"maps"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/source"
)

// derive turns the properties of n's first input into n's own. It does not write to their maps.
func (a *Analysis) derive(n Node, p *Properties) {
	switch n := n.(type) {
	case *Scan:
		n.derive(p)
	case *Values:
		p.Columns, p.Static, p.Clock = SetOf(n.Columns...), true, n.Clock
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
	case *Alert:
		*p = Properties{Columns: p.Columns.With(n.State, n.Since)}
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
	p.Columns, p.Static, p.Clock, p.Lags = Set{}, n.Timing == nil, n.Clock, map[Column]Lag{}
	t := n.Timing
	timed := t != nil && t.Clock == source.ByColumn && t.Problem == nil && !n.Recent
	for _, c := range n.Columns {
		p.Columns[c.As] = true
		if timed && c.As.Of == t.Type && slices.Equal(c.Field.Path, t.Field.Path) {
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
		}
		if bucket := input.bucketOf(d.Expr); bucket != nil {
			p.Buckets[d.As] = bucket
		}
	}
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
	*p = Properties{Columns: SetOf(n.Columns...), Static: true, Clock: p.Clock, Boundaries: true, Lags: map[Column]Lag{}}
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

func (a *Analysis) deriveJoin(n *Join, p *Properties) {
	left, right := *p, a.Of(n.Inputs()[1])
	waits := [2]column.Time{a.Patience(n, 0), a.Patience(n, 1)}
	switch {
	case n.Kind < operator.Semi:
		p.Columns = left.Columns.With(right.Columns.Sorted()...)
	case n.Kind == operator.Mark:
		p.Columns = left.Columns.With(n.Mark)
	}
	p.Static, p.Buckets = left.Static && right.Static, nil
	p.Boundaries = (left.Boundaries || left.Static) && (right.Boundaries || right.Static || n.Momentary)
	switch settled := waits[0] == 0 && (n.Kind != operator.FullOuter || waits[1] == 0); {
	case n.Momentary:
	case n.Kind == operator.Inner || n.Kind == operator.Semi || settled:
		p.Pattern = atMostInOrder(max(left.Pattern, right.Pattern))
	default:
		p.Pattern = Arbitrary
	}
	// A row that an outer join fills with NULLs says nothing of the instant.
	p.Lags = map[Column]Lag{}
	if n.Kind != operator.FullOuter {
		p.Lags = delayed(left.Lags, 0, waits[0])
	}
	if n.Kind == operator.Inner {
		for c, lag := range delayed(right.Lags, 0, waits[1]) {
			p.Lags[c] = lag
		}
	}
	if waits[0] == 0 && n.Kind != operator.FullOuter {
		p.Buckets = left.Buckets
	}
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
	if len(n.Since) == 1 && p.Lags[n.Since[0].Column].Exact() {
		delay := max(0, n.Since[0].Offset-p.Lags[n.Since[0].Column].Min)
		lags = delayed(p.Lags, delay, delay)
	}
	if p.Static, p.Boundaries, p.Lags, p.Buckets = false, false, lags, nil; len(n.Through) > 0 {
		p.Pattern = max(p.Pattern, Expiring)
	}
}
