package plan

import (
	"slices"

	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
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
	// Clock, for a static result, says when it starts.
	Clock *Clock
	// Boundaries says that it changes only at the boundaries of some period.
	Boundaries bool
	// Lags relates some columns of a stream to the instants of its rows.
	Lags map[Column]Lag
	// Buckets has, for some columns of a stream, an expression of the instant that gives them and never decreases.
	Buckets map[Column]expr.Expr
	// Nodes is the size of the plan. A part that is used twice counts twice, since it is also run twice.
	Nodes int
}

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
		p.Nodes = 1
		for _, input := range n.Inputs() {
			p.Nodes += a.Of(input).Nodes
		}
		a.known[n] = &p
	}
	return a.known[n]
}

// Forget is called when a scan has gained a column.
func (a *Analysis) Forget() { a.known = nil }

// WholeSessions returns the sessions that n's input is, if each group is one of them or what a filter leaves of it.
func (n *Aggregate) WholeSessions() *Session {
	s, _ := sessionsBelow(n.Input())
	if keys := SetOf(n.Keys...); s != nil && keys.HasAll(s.Partition) && (keys[s.Start] || keys[s.End]) {
		return s
	}
	return nil
}

// FiltersSessions reports whether a filter stands between n and its WholeSessions.
func (n *Aggregate) FiltersSessions() bool {
	_, filtered := sessionsBelow(n.Input())
	return filtered
}

func sessionsBelow(n Node) (s *Session, filtered bool) {
	switch n := n.(type) {
	case *Session:
		return n, false
	case *Compute:
		return sessionsBelow(n.Input())
	case *Filter:
		if !ReadsClock(n.Condition) {
			s, _ = sessionsBelow(n.Input())
		}
	}
	return s, s != nil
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
