package operator

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// Alert gives two rows for each episode that is longer than For: one when it gets that long, and one when it ends.
// An episode is a stretch of instants at which a key has a row; no key has two at once. A result is the key's latest row,
// and then the state and the episode's first instant.
type Alert struct {
	Keys []int
	For  column.Time
	Stop Stop
}

// An episode is what an alert knows of a key.
type episode struct {
	rows  int64
	since column.Time
	// Going and fired are as of the last closed instant. Touched says that the open one has changes, and
	// scheduled that the key is in the deadlines, perhaps for an earlier episode.
	going, fired, touched, scheduled bool
}

type alert struct {
	Alert
	out       Receiver
	limit     int
	heap      state.Heap
	table     *state.Table
	episodeAt state.Addr
	latest    *state.Layout
	deadlines state.Deadlines

	open          column.Time
	touched, idle []state.Addr
	given         *column.Batch
	view          column.Batch
}

// Start implements Spec.
func (s Alert) Start(env Env, out Receiver) Operator {
	a := &alert{Alert: s, out: out, limit: env.BatchRows, open: column.Dawn, given: column.NewBatch(env.Output)}
	a.table = state.NewTable(&a.heap, column.Select(env.Input, s.Keys), env.Seed)
	a.episodeAt, a.latest = a.table.Reserve(state.WordsOf[episode]()), a.table.ReserveRow(env.Input)
	return a
}

func (a *alert) episode(key state.Addr) *episode { return state.At[episode](&a.heap, key+a.episodeAt) }

func (a *alert) Push(b *column.Batch) error {
	keys, _ := a.table.Upsert(pickColumns(&a.view, b, a.Keys).Cols, b.Len())
	for row, key := range keys {
		a.closeBefore(b.Time[row])
		e := a.episode(key)
		if e.rows += b.DiffAt(row); b.DiffAt(row) > 0 {
			a.latest.Replace(key, b.Cols, row)
		}
		if !e.touched {
			e.touched, a.touched = true, append(a.touched, key)
		}
	}
	return a.flush()
}

// closeBefore settles every instant before t.
func (a *alert) closeBefore(t column.Time) {
	if t <= a.open {
		return
	}
	for _, key := range a.touched {
		e := a.episode(key)
		if e.touched = false; e.rows > 0 && !e.going {
			e.going, e.since = true, a.open
			a.schedule(key, e)
		} else if e.rows == 0 {
			if e.fired {
				a.give(key, "resolved", a.open)
			}
			e.going, e.fired, a.idle = false, false, append(a.idle, key)
		}
	}
	a.touched, a.open = a.touched[:0], t
	for key, due := a.deadlines.Due(t); key != 0; key, due = a.deadlines.Due(t) {
		e := a.episode(key)
		switch e.scheduled = false; {
		case !e.going:
			a.idle = append(a.idle, key)
		case due < e.since+a.For:
			a.schedule(key, e)
		default:
			e.fired = true
			a.give(key, "firing", due)
		}
	}
}

func (a *alert) schedule(key state.Addr, e *episode) {
	if !e.scheduled {
		e.scheduled = true
		a.deadlines.Add(e.since+a.For, key)
	}
}

func (a *alert) give(key state.Addr, status string, now column.Time) {
	b, last := a.given, len(a.given.Cols)-1
	a.latest.Load([]state.Addr{key}, b.Cols)
	b.Cols[last-1].Append(&column.Vector{Texts: []string{status}})
	b.Cols[last].Append(&column.Vector{Words: []int64{a.episode(key).since}})
	b.Own(b.Len())
	b.Time = append(b.Time, now)
}

// flush gives the rows so far, and forgets the keys that have no episode.
func (a *alert) flush() error {
	slices.Sort(a.idle)
	for _, key := range slices.Compact(a.idle) {
		if e := a.episode(key); !e.going && !e.touched && !e.scheduled {
			a.latest.Release(key)
			a.table.Delete(key)
		}
	}
	a.idle = a.idle[:0]
	defer a.given.Reset(0)
	return PushAll(a.out, a.given, &a.view, a.limit)
}

func (a *alert) Advance(h Heartbeat) error {
	a.closeBefore(a.Stop.horizon(h))
	if err := a.flush(); err != nil {
		return err
	}
	return a.out.Advance(h)
}

func (a *alert) Visit(v *state.Visitor) {
	v.Heap(&a.heap)
	a.table.Visit(v)
	a.deadlines.Visit(v)
	state.Value(v, &a.open)
	state.Slice(v, &a.touched)
}
