package compile

import (
	"fmt"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/operator"
	"github.com/weir-dsms/weir/internal/plan"
)

// A band is a column of one side of a join, with bounds on it from the other.
type band struct {
	column  plan.Column
	ends    [2]*bound // low and high; either may be nil
	nearest int
}

type bound struct {
	column   plan.Column
	offset   int64
	fraction float64
}

func (b *bound) placed(f *flow) *operator.Bound {
	if b == nil {
		return nil
	}
	return &operator.Bound{Column: slices.Index(f.columns, b.column), Offset: b.offset, Fraction: b.fraction}
}

func (b *band) placed(own, other *flow) *operator.Band {
	if b == nil {
		return nil
	}
	return &operator.Band{Column: slices.Index(own.columns, b.column), Low: b.ends[0].placed(other), High: b.ends[1].placed(other), Nearest: b.nearest}
}

// A limit says that low is at most high plus a constant.
type limit struct {
	plan.Limit
	fraction float64
}

// limits returns what the residual says of how the two sides' values compare, in terms that cannot fail.
func (j *joiner) limits() (limits []limit) {
	rest := *j.Join
	rest.Condition = expr.And(j.residual...)
	for _, l := range j.Limits(&rest) {
		limits = append(limits, limit{Limit: l})
	}
	for _, condition := range j.residual {
		c, ok := condition.(*expr.Call)
		if !ok || !slices.Contains([]string{"<", "<=", ">", ">="}, c.Name) || plan.AtLeastZero(c) != nil {
			continue
		}
		at := column.Bit(c.Name[0] == '>')
		low, lowShift := shifted(c.Args[at])
		high, highShift := shifted(c.Args[1-at])
		l := limit{plan.Limit{Low: low, High: high, LowSide: j.SideOf(j.Join, low)}, highShift - lowShift}
		if (lowShift == 0 || highShift == 0) && l.LowSide >= 0 && j.SideOf(j.Join, high) == 1-l.LowSide {
			limits = append(limits, l)
		}
	}
	return slices.DeleteFunc(limits, func(l limit) bool { return expr.CanFail(l.Low) || expr.CanFail(l.High) })
}

// shifted takes a number that has a fraction apart into a DOUBLE and a constant that is added to it.
func shifted(e expr.Expr) (expr.Expr, float64) {
	if !e.Type().Numeric() {
		return e, 0
	}
	float := func(e expr.Expr) expr.Expr {
		for c, ok := e.(*expr.Call); ok && c.Name == "cast" && c.Args[0].Type() == column.Int; c, ok = e.(*expr.Call) {
			e = c.Args[0]
		}
		e, _ = expr.Cast(e, column.Float) // any number casts
		return e
	}
	if c, ok := e.(*expr.Call); ok && (c.Name == "+" || c.Name == "-") && len(c.Args) == 2 {
		if v, ok := expr.Constant(float(c.Args[1])); ok && !v.IsNull(0) {
			return float(c.Args[0]), v.Floats()[0] * float64(2*column.Bit(c.Name == "+")-1)
		}
	}
	return float(e), 0
}

// findBand orders a side's rows by the value that the other side bounds best, if that would spare visits.
func (j *joiner) findBand(side int) {
	var best expr.Expr
	var ends [2]*limit
	count := func(ends [2]*limit) int { return column.Bit(ends[0] != nil) + column.Bit(ends[1] != nil) }
	limits := j.limits()
	own := func(l limit) (e expr.Expr, end int) {
		if l.LowSide == side {
			return l.Low, 1
		}
		return l.High, 0
	}
	for _, candidate := range limits {
		value, _ := own(candidate)
		var found [2]*limit
		for _, l := range limits {
			if e, end := own(l); expr.Equal(e, value) && found[end] == nil {
				found[end] = &l
			}
		}
		if count(found) > count(ends) {
			best, ends = value, found
		}
	}
	s := &j.sides[side]
	if best == nil || s.grid != nil {
		return
	}
	// Rows that come in the band's order and leave as it passes are all within it, unless it leaves out the newest.
	if lag, ok := j.Of(s.node).LagOf(best); ok && lag.Fixes && len(s.deadlines) > 0 && (ends[1] == nil || ends[1].Slack >= -1) {
		return
	}
	s.band = &band{column: j.place(side, best)}
	if l := ends[0]; l != nil {
		s.band.ends[0] = &bound{j.place(1-side, l.Low), -l.Slack, -l.fraction}
	}
	if l := ends[1]; l != nil {
		s.band.ends[1] = &bound{j.place(1-side, l.High), l.Slack, l.fraction}
	}
	// The nearest key is only the nearest value if no two values share one.
	if _, plain := best.(plan.Column); plain && best.Type().Storage() == column.Word && side == 1 && j.sides[0].transient && !j.Momentary {
		s.band.nearest = j.Nearest
	}
}

// A grid turns a band of fixed width into a key. A left row goes in the cell of its value, and a right row in each of
// the two cells that its band can reach. Then rows are hashed, and can be sharded.
type grid struct {
	operator.Grid
	value, cell plan.Column
}

// findGrid gives a join that has no key one, if it has such a band.
func (j *joiner) findGrid() {
	waits := len(j.Deadlines(j.Join, 0)) + len(j.Deadlines(j.Join, 1))
	if len(j.nullSafe) > 0 || waits > 0 || j.sides[0].transient || j.Kind == operator.FullOuter {
		return
	}
	limits := j.limits()
	for _, above := range limits {
		for _, below := range limits {
			of, width := above.Low.Type(), above.Slack+below.Slack+1
			whole := of == column.Int || of == column.Timestamp || of == column.Interval
			if above.LowSide != 0 || !whole || width < 1 || !expr.Equal(above.Low, below.High) || !expr.Equal(above.High, below.Low) {
				continue
			}
			for side, value := range []expr.Expr{above.Low, above.High} {
				g := &grid{value: j.place(side, value), cell: j.Columns.New("cell", column.Int)}
				if g.Width = 2 * width; side == 1 {
					g.Below, g.Above = below.Slack, above.Slack
				}
				j.sides[side].grid, j.sides[side].keys = g, []plan.Column{g.cell}
			}
			j.nullSafe = []bool{false}
			return
		}
	}
}

// addTo adds the cell to a flow. G may be nil.
func (g *grid) addTo(f *flow) *flow {
	if g == nil {
		return f
	}
	g.Column = slices.Index(f.columns, g.value)
	return f.add(g.Grid, append(slices.Clip(f.columns), g.cell), Line{Title: fmt.Sprintf("Place %s in cells of %d", g.value.Name, g.Width)})
}
