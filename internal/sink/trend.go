package sink

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/decimal"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/value"
)

const (
	// trendSamples is how far back a trend goes.
	trendSamples = 60
	// maxSeries is the most rows that are sorted, for each view, to draw a series.
	maxSeries = 10_000
)

// A Trend is a column's latest values, oldest first. NaN stands where it had none.
type Trend struct {
	Name   string
	Values []float64
}

// A history has, for each of the latest steps of time, the numbers of the relation's only row, or nil.
type history [][]float64

// reach moves the board's instant on to t. The steps that this completes are sampled as the relation is now.
func (b *Board) reach(t column.Time) {
	if t <= b.instant {
		return
	}
	if b.instant != column.Dawn && (b.rows == 1 || len(b.history) > 0) {
		if steps := value.FloorDiv(t, b.Step) - value.FloorDiv(b.instant, b.Step); steps > 0 {
			b.history = append(b.history, slices.Repeat(history{b.onlyRow()}, int(min(steps, trendSamples)))...)
			b.history = b.history[max(0, len(b.history)-trendSamples+1):]
		}
	}
	b.instant = t
}

func (b *Board) onlyRow() (numbers []float64) {
	if b.rows != 1 {
		return nil
	}
	row := b.unpack(slices.Collect(maps.Keys(b.copies)), 1)
	for c := range row.Cols {
		numbers = append(numbers, number(&row.Cols[c], 0))
	}
	return numbers
}

func number(v *column.Vector, i int) float64 {
	switch {
	case v.IsNull(i) || !v.Type.Numeric():
		return math.NaN()
	case v.Type == column.Int:
		return float64(v.Words[i])
	case v.Type == column.Float:
		return v.Floats()[i]
	}
	return decimal.Float(v.Wides[i], int(v.Type.Scale))
}

// trends returns the series if the relation is one: a time and a number. Otherwise, if it is one row, it returns how
// each of its numbers has moved.
func (b *Board) trends() (trends []Trend) {
	isTime := func(t column.Type) bool { return t == column.Timestamp || t == column.Date }
	if len(b.Columns) == 2 && isTime(b.Columns[0].Type) && b.Columns[1].Type.Numeric() && b.rows > 1 && b.rows <= maxSeries {
		return []Trend{b.series()}
	}
	now := b.onlyRow()
	for c, f := range b.Columns {
		if !f.Type.Numeric() || now == nil || len(b.history) == 0 {
			continue
		}
		t := Trend{Name: f.Name}
		for _, numbers := range append(slices.Clip(b.history), now) {
			if t.Values = append(t.Values, math.NaN()); numbers != nil {
				t.Values[len(t.Values)-1] = numbers[c]
			}
		}
		trends = append(trends, t)
	}
	return trends
}

func (b *Board) series() Trend {
	rows := b.unpack(slices.Sorted(maps.Keys(b.copies)), b.rows)
	byTime := slices.DeleteFunc(order.Identity(nil, rows.Len()), func(i int32) bool { return rows.Cols[0].IsNull(int(i)) })
	slices.SortStableFunc(byTime, func(i, j int32) int { return cmp.Compare(rows.Cols[0].Words[i], rows.Cols[0].Words[j]) })
	t := Trend{Name: b.Columns[1].Name}
	for _, i := range byTime[max(0, len(byTime)-trendSamples):] {
		t.Values = append(t.Values, number(&rows.Cols[1], int(i)))
	}
	return t
}
