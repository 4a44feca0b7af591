package source

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/decimal"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/suggest"
	"github.com/weir-dsms/weir/internal/value"
)

// A Clock is where a stream's rows get their time.
type Clock int

// The clocks.
const (
	ByColumn Clock = iota
	ByRowNumber
	ByArrival
)

// A Timing says how a stream's rows get their instants.
type Timing struct {
	Clock Clock
	Field format.Field // for ByColumn
	// Type is that of the instants: TIMESTAMP, or BIGINT for ticks.
	Type column.Type
	// unit is the name of a numeric column's unit, if it is epoch time.
	unit string
	// Lateness is how far a row may be behind the newest, or Unbounded.
	Lateness column.Time
	// Problem is why the stream has no usable time. It only matters to a query that needs one.
	Problem error
	// Timeless says that the problem is a lack of any time column.
	Timeless bool
	// Candidates are the columns whose types the choice rested on.
	Candidates [][]string
}

// Unbounded is the lateness of a regular file whose rows may be in any order.
const Unbounded = column.MaxTime

// liveLateness is the default on a live input.
const liveLateness = 5 * value.MicrosPerSecond

var nanosIn = map[string]int64{"s": 1e9, "ms": 1e6, "us": 1e3, "ns": 1}

func (t *Timing) String() string {
	switch {
	case t.Clock == ByRowNumber:
		return "the row number"
	case t.Clock == ByArrival:
		return "the arrival clock"
	case t.unit != "":
		return fmt.Sprintf("%s, in %s since 1970", strings.Join(t.Field.Path, "."), t.unit)
	}
	return strings.Join(t.Field.Path, ".")
}

// Duration returns a number of the stream's ticks as the user would write it.
func (t *Timing) Duration(ticks column.Time) Duration {
	return Duration{Ticks: ticks, Units: t.Type == column.Timestamp}
}

// ChooseTime picks the stream's time. Units says that the query measures time in seconds and the like.
// Hint, if not nil, is the column that the query treats as time.
func (s *Source) ChooseTime(units bool, hint []string) *Timing {
	t := &Timing{Type: column.Timestamp}
	s.timing = t
	units = units || s.Lateness != nil && s.Lateness.Units
	switch t.Field.Path, t.Problem = s.timeColumn(t, hint); {
	case t.Problem != nil:
	case t.Field.Path != nil:
		t.Field = s.Field(t.Field.Path...)
		t.Candidates = append(t.Candidates, t.Field.Path)
		t.Problem = s.readAs(t, units)
	case s.Live || s.Time != "":
		t.Clock = ByArrival
	case units && len(s.Files) > 0:
		t.Timeless = true
		t.Problem = fmt.Errorf("the query measures time, but %s has no TIMESTAMP column; name the column that holds the time with --time, "+
			"or count rows with a window such as [ROWS 100]", s.Name)
		for _, name := range s.Names() {
			t.Candidates = append(t.Candidates, []string{name})
		}
	case !units:
		t.Clock, t.Type = ByRowNumber, column.Int
	default:
		t.Clock = ByArrival // of no rows
	}
	s.chooseLateness(t)
	return t
}

func (s *Source) chooseLateness(t *Timing) {
	switch l := s.Lateness; {
	case t.Clock != ByColumn:
	case l != nil:
		if t.Lateness = l.Ticks; !l.Units && l.Ticks > 0 && t.Type == column.Timestamp && t.Problem == nil {
			t.Problem = fmt.Errorf("the time of %s is a TIMESTAMP, so its lateness needs a unit, as in %ds", s.Name, l.Ticks)
		}
	case !s.Live:
		t.Lateness = Unbounded
	case t.Type == column.Timestamp:
		t.Lateness = liveLateness
	}
}

// timeColumn returns the path of the time column, or nil if there is none.
func (s *Source) timeColumn(t *Timing, hint []string) ([]string, error) {
	names := s.Names()
	if i := format.IndexName(names, s.Time); i >= 0 && s.Time != "" {
		return names[i : i+1], nil
	}
	switch path := strings.Split(s.Time, "."); {
	case strings.EqualFold(s.Time, "arrival"):
		return nil, nil
	case s.Time == "" && hint != nil:
		return hint, nil
	case s.Time != "" && (s.find(path) != nil || !s.Foreseeable()):
		return path, nil
	case s.Time != "":
		t.Candidates = append(t.Candidates, nil)
		return nil, fmt.Errorf("%s has no column %q to be its time; %s", s.Name, s.Time, suggest.Hint(s.Time, names))
	}
	kinds := []func(name string, of column.Type) bool{
		func(_ string, of column.Type) bool { return of == column.Timestamp },
		func(name string, of column.Type) bool {
			return (of.Numeric() || of == column.Null) && slices.Contains([]string{"ts", "time", "timestamp"}, format.Fold(name))
		},
		func(_ string, of column.Type) bool { return of == column.Date },
	}
	for _, fits := range kinds {
		found := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !fits(name, s.Field(name).Type) })
		if len(found) == 1 {
			return found, nil
		}
		for _, name := range found {
			t.Candidates = append(t.Candidates, []string{name})
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("%s has several columns that could be its time: %s; choose one, as in --time %s",
				s.Name, strings.Join(found, ", "), ShellWord(found[0]))
		}
	}
	return nil, nil
}

// readAs settles how the values of the time column become instants.
func (s *Source) readAs(t *Timing, units bool) error {
	name := strings.Join(t.Field.Path, ".")
	switch of := t.Field.Type; {
	case of == column.Timestamp || of == column.Date:
	case of == column.Null && units:
	case of == column.Null || of.Numeric() && !units && s.TimeUnit == "":
		t.Type = column.Int
	case of.Numeric():
		if t.unit = s.TimeUnit; t.unit == "" {
			return s.findUnit(t, name)
		}
	case s.Live && of == column.Text && s.find(t.Field.Path) == nil:
		s.SetType(name, column.Timestamp)
		t.Field.Type = column.Timestamp
	default:
		return fmt.Errorf("the time of %s is %s, but that is %s, not a TIMESTAMP or a number; "+
			"--type %s finds the first value that is not a time", s.Name, name, of, ShellWord(name+"=TIMESTAMP"))
	}
	return nil
}

// findUnit picks the unit that puts the first time between 1980 and 2100.
func (s *Source) findUnit(t *Timing, name string) error {
	if t.unit = "s"; s.sampleFrom == nil {
		return nil
	}
	values, err := s.Examples(format.Field{Path: t.Field.Path, Type: column.Float})
	if err != nil {
		return err
	}
	const year1980, year2100 = 315532800, 4102444800
	var example string
	for i, x := range values.Floats() {
		if values.IsNull(i) {
			continue
		}
		for unit, nanos := range nanosIn {
			if seconds := x * float64(nanos) / 1e9; seconds >= year1980 && seconds < year2100 {
				t.unit = unit
				return nil
			}
		}
		example = cmp.Or(example, fmt.Sprintf(" (%s is in no unit a time from 1980 to 2100)", value.AppendFloat(nil, x)))
	}
	return fmt.Errorf("the query measures time, but the unit of %s in %s is not known%s; "+
		"give it with --time-unit or the option time_unit: s, ms, us or ns", name, s.Name, example)
}

// NoInstant stands for a value that is no time.
const NoInstant = column.Never

// Instants returns the instant of each value of the time column. It may use scratch.
func (t *Timing) Instants(v *column.Vector, scratch *[]column.Time) []column.Time {
	if t.unit == "" && !v.HasNulls() && (v.Type == column.Timestamp || v.Type == column.Int) {
		return v.Words
	}
	*scratch = column.Sized(*scratch, v.Len())
	times, micros, per := *scratch, int64(1), int64(1)
	switch {
	case v.Type == column.Date:
		micros = value.MicrosPerDay
	case t.unit != "":
		micros, per = max(1, nanosIn[t.unit]/1000), max(1, 1000/nanosIn[t.unit])
	}
	limit := column.MaxTime / micros
	for i := range times {
		switch {
		case v.IsNull(i):
			times[i] = NoInstant
		case v.Type == column.Float:
			times[i] = t.fractional(v.Floats()[i] * float64(micros) / float64(per))
		case v.Type.Kind == column.KindDecimal:
			times[i] = t.fractional(decimal.Float(v.Wides[i], int(v.Type.Scale)) * float64(micros) / float64(per))
		case per > 1:
			times[i] = value.FloorDiv(v.Words[i], per)
		case v.Words[i] > limit || v.Words[i] < -limit:
			times[i] = NoInstant
		default:
			times[i] = v.Words[i] * micros
		}
	}
	return times
}

// fractional rounds epoch time to the microsecond. Ticks must be whole.
func (t *Timing) fractional(ticks float64) column.Time {
	if whole := math.Round(ticks); math.Abs(whole) < float64(column.MaxTime) && (t.unit != "" || whole == ticks) {
		return int64(whole)
	}
	return NoInstant
}

// IsInstant reports whether t is in the range of rows' times.
func IsInstant(t column.Time) bool { return t >= -column.MaxTime && t <= column.MaxTime }
