package operator

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// Lifetime keeps each row from the latest of From through the earliest of Through, and never if one of them is NULL.
// It is a comparison with now(). If its input takes rows back, its output must be netted.
type Lifetime struct {
	From, Through []Bound
	Stop          Stop
}

type lifetime struct {
	Lifetime
	*agenda
	picked *column.Batch
	// For the changes that are due now, and for the later ones: their rows, times and diffs.
	rows         [2][]int32
	times, diffs [2][]int64
}

// Start implements Spec.
func (s Lifetime) Start(env Env, out Receiver) Operator {
	return &lifetime{Lifetime: s, agenda: newAgenda(env, s.Stop, out), picked: column.NewBatch(env.Input)}
}

func (l *lifetime) Push(b *column.Batch) error {
	for when := range l.rows {
		l.rows[when], l.times[when], l.diffs[when] = l.rows[when][:0], l.times[when][:0], l.diffs[when][:0]
	}
	for row, now := range b.Time {
		from, through := l.span(b, row)
		if from > through || from > column.MaxTime {
			continue
		}
		if l.note(column.Bit(from > now), row, from, b.DiffAt(row)); through < column.MaxTime {
			l.note(1, row, through+1, -b.DiffAt(row))
		}
	}
	if err := l.schedule(l.changes(b, 1)); err != nil || len(l.rows[0]) == 0 {
		return err
	}
	return l.agenda.Push(l.changes(b, 0))
}

func (l *lifetime) span(b *column.Batch, row int) (from, through column.Time) {
	from, through = b.Time[row], column.Never
	for end, bounds := range [2][]Bound{l.From, l.Through} {
		for i := range bounds {
			switch t := bounds[i].word(b.Cols, row, 0); {
			case b.Cols[bounds[i].Column].IsNull(row):
				return column.Never, column.Dawn
			case end == 0:
				from = max(from, t)
			default:
				through = min(through, t)
			}
		}
	}
	return from, through
}

func (l *lifetime) note(when, row int, t column.Time, diff int64) {
	l.rows[when], l.times[when], l.diffs[when] = append(l.rows[when], int32(row)), append(l.times[when], t), append(l.diffs[when], diff)
}

func (l *lifetime) changes(b *column.Batch, when int) *column.Batch {
	c := l.picked.Pick(b, l.rows[when])
	c.Time, c.Diff, c.Born = append(c.Time[:0], l.times[when]...), append(c.Diff[:0], l.diffs[when]...), c.Born[:0]
	return c
}

func (l *lifetime) Visit(v *state.Visitor) { l.agenda.Visit(v) }
