package compile

import (
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
)

// A joinSide is what a join needs of one input.
type joinSide struct {
	node       plan.Node
	defs       []plan.Def
	keys, keep []plan.Column
	// reads has the columns that are only read when a row comes.
	reads     []plan.Column
	band      *band
	grid      *grid
	deadlines []bound
	transient bool
	flow      *flow
}

type joiner struct {
	*compiler
	*plan.Join
	sides    [2]joinSide
	nullSafe []bool
	residual []expr.Expr
}

func (c *compiler) join(n *plan.Join, d demand) *flow {
	// Of two streams, one whose rows need not wait goes on the left, where they need not be kept either.
	if n.Kind == operator.Inner && !n.Momentary && c.Patience(n, 0) > 0 && c.Patience(n, 1) == 0 {
		n = plan.NewJoin(operator.Inner, n.Inputs()[1], n.Input(), n.Condition)
	}
	j := &joiner{compiler: c, Join: n, sides: [2]joinSide{{node: n.Input()}, {node: n.Inputs()[1]}}}
	j.sides[0].transient = c.Patience(n, 0) == 0 && n.Kind != operator.FullOuter
	j.findKeys()
	j.findGrid()
	kept := d.columns.Reading(j.residual...)
	for side := range j.sides {
		s := &j.sides[side]
		if s.keep = kept.Within(c.Of(s.node).Columns).Sorted(); !s.transient {
			j.findDeadlines(side)
			j.findBand(side)
		}
	}
	f, lines := j.inputs(d)
	spec, columns := j.spec(d)
	// A right row that comes later takes back what a left row showed without it, unless that left row has been let go.
	onlyAdds := n.Kind == operator.Inner || n.Kind == operator.Semi || j.sides[0].transient
	monotonic := j.sides[0].flow.monotonic() && (n.Momentary || j.sides[1].flow.monotonic() && onlyAdds)
	if f.period = nil; !monotonic && !n.Momentary {
		schedule := d.when.schedule()
		spec.Observed = &schedule
	}
	line := j.line()
	line.Inputs = lines
	sequenced := f.sequenced && monotonic && j.sides[0].transient && j.sides[1].flow.sequenced
	if f.add(spec, columns, line); !monotonic && c.Of(n).Stream() && !f.timeless {
		// Rows that are padded and then matched within one instant never show.
		return f.add(operator.Net{Gives: operator.Insertions}, columns, Line{}).becomes(aggregate.Never)
	} else if !monotonic {
		return f.becomes(aggregate.Anytime)
	}
	f.becomes(aggregate.Never).sequenced = sequenced
	return f
}

// place returns a column of a side that has e's value.
func (j *joiner) place(side int, e expr.Expr) plan.Column {
	s := &j.sides[side]
	c, ok := e.(plan.Column)
	if i := slices.IndexFunc(s.defs, func(d plan.Def) bool { return expr.Equal(d.Expr, e) }); i >= 0 {
		c = s.defs[i].As
	} else if !ok {
		c = j.Columns.New(e.String(), e.Type())
		s.defs = append(s.defs, plan.Def{As: c, Expr: e})
	}
	s.reads = append(s.reads, c)
	return c
}

// findKeys splits the condition into equalities between the sides, and the rest.
func (j *joiner) findKeys() {
	for _, condition := range expr.Conjuncts(j.Condition) {
		operands, nullSafe := plan.Equality(condition)
		if operands == nil || j.SideOf(j.Join, operands[0]) < 0 || j.SideOf(j.Join, operands[1]) != 1-j.SideOf(j.Join, operands[0]) {
			j.residual = append(j.residual, condition)
			continue
		}
		for _, operand := range operands {
			side := j.SideOf(j.Join, operand)
			j.sides[side].keys = append(j.sides[side].keys, j.place(side, operand))
		}
		j.nullSafe = append(j.nullSafe, nullSafe)
	}
}

func (j *joiner) findDeadlines(side int) {
	for _, d := range j.Deadlines(j.Join, side) {
		computed := slices.ContainsFunc(j.sides[side].defs, func(def plan.Def) bool { return expr.Equal(def.Expr, d.Expr) })
		if computed || !expr.CanFail(d.Expr) {
			j.sides[side].deadlines = append(j.sides[side].deadlines, bound{column: j.place(side, d.Expr), offset: d.Offset})
		}
	}
}

// inputs builds both sides, and starts the stage in which they meet.
func (j *joiner) inputs(d demand) (*flow, []*Line) {
	left, right := &j.sides[0], &j.sides[1]
	lookup := j.Of(right.node).Static && left.transient
	// A join that goes by the instants of its rows needs them as they are.
	when := demand{when: d.when, seen: d.seen}
	if j.Momentary || !lookup && (left.transient || len(left.deadlines)+len(right.deadlines) > 0) {
		when = demand{}
	}
	shardBy := [2][]plan.Column{left.keys, right.keys}
	if lookup {
		// Every shard has the whole table, so the rows can go wherever suits what comes next, or stay in order.
		if shardBy = ([2][]plan.Column{d.keys, nil}); !j.Of(left.node).Columns.HasAll(d.keys) {
			shardBy[0] = nil
		}
	}
	for side := range j.sides {
		s := &j.sides[side]
		wanted := when.of(plan.SetOf(slices.Concat(s.keep, s.reads, shardBy[side])...))
		wanted.keys = shardBy[side]
		node := j.Rewrite(plan.Extend(s.node, s.defs...))
		if side == 1 && j.Kind >= operator.Semi && len(j.residual) == 0 && !lookup && !j.Of(node).Stream() {
			// Only whether a key has rows matters, and that changes far less often than which it has.
			node = &plan.Aggregate{From: plan.On(node), Keys: plan.SetOf(s.keys...).Sorted()}
		}
		if side == 1 && lookup {
			s.flow = j.table(node, wanted, left.flow.timeless)
		} else {
			s.flow = s.grid.addTo(j.narrow(j.build(node, wanted), wanted.columns))
		}
	}
	f, lines := j.pair(left.flow, right.flow, shardBy[0], shardBy[1])
	// In an inner join the keys of both sides have the same values, so either tells a row's shard.
	if f.stage.SideFirst = left.transient; j.Kind == operator.Inner && !lookup && plan.SetOf(d.keys...).HasAll(right.keys) {
		f.shardedBy = right.keys
	} else if j.Kind == operator.FullOuter && f.sharded() {
		// A padded row is in the shard of the key that it has, so neither side's keys tell.
		f.shardedBy = []plan.Column{j.Columns.New("either key", column.Int)}
	}
	return f, lines
}

// table builds the side of a lookup, which is complete before any row of the other side.
func (j *joiner) table(n plan.Node, d demand, timeless bool) *flow {
	d = demand{columns: d.columns, when: observation{atEnd: true}}
	f := j.narrow(j.build(n, d), d.columns)
	if !f.monotonic() {
		f = j.coalesce(f, d)
	}
	if f = j.sequence(j.gather(f, true)); !timeless {
		f.add(operator.Begin{At: func(column.Time) column.Time { return operator.Genesis }}, f.columns, Line{}).timeless = false
	}
	return f
}

// spec returns the operator, and the columns that it gives.
func (j *joiner) spec(d demand) (operator.Join, []plan.Column) {
	spec := operator.Join{Kind: j.Kind, NullSafe: j.nullSafe}
	for side, s := range j.sides {
		own, other := s.flow, j.sides[1-side].flow
		spec.Sides[side] = operator.JoinSide{
			Keys: own.positions(s.keys), Keep: own.positions(s.keep), Transient: s.transient, Band: s.band.placed(own, other),
		}
		// Rows that differ only in their keys are cheapest as one record with a count, unless they must expire.
		counted := len(s.keep) == 0 && len(s.deadlines) == 0 && (side == 0 || !j.sides[0].transient || j.Kind >= operator.Semi)
		spec.Sides[side].Retracts = !s.transient && (!own.monotonic() || counted)
		for _, b := range s.deadlines {
			spec.Sides[side].Deadlines = append(spec.Sides[side].Deadlines, *b.placed(own))
		}
	}
	both := slices.Concat(j.sides[0].keep, j.sides[1].keep)
	tested := plan.SetOf().Reading(j.residual...).Sorted()
	spec.Residual, spec.Tested = place(tested, expr.And(j.residual...)), positions(both, tested)
	columns := slices.DeleteFunc(slices.Clone(both), func(c plan.Column) bool { return !d.columns[c] })
	if spec.Output = positions(both, columns); j.Kind == operator.Mark {
		columns = append(columns, j.Mark)
	}
	return spec, columns
}

func (j *joiner) line() Line {
	line := Line{Title: [...]string{"Join", "Left join", "Full join", "Semi join", "Anti join", "Mark join"}[j.Kind]}
	if j.Condition != nil {
		line.Title += " on " + j.Condition.String()
	}
	var states []string
	for side, s := range j.sides {
		state := [2]string{"left", "right"}[side] + " rows"
		if s.band != nil {
			state += " in order of " + s.band.column.Name
		}
		switch {
		case s.transient:
			continue
		case len(s.deadlines) > 0:
			state += " until " + s.deadlines[0].column.Name
			if offset := s.deadlines[0].offset; offset != 0 {
				state += map[bool]string{true: " + ", false: " - "}[offset > 0] + j.duration(max(offset, -offset))
			}
		case grows(s.node):
			line.Unbounded = true
		}
		states = append(states, state)
	}
	line.State = strings.Join(states, ", and ")
	return line
}
