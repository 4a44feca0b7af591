package operator

import (
	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/state"
)

// Session gives the rows of a stream when their session ends, with its start and end as two more columns.
// Rows of a partition that are at most Gap apart share a session, which ends Gap after the last of them.
type Session struct {
	Partition []int
	Gap       column.Time
	// Summed gives one row for each session in place of its rows: the partition, Calls, the start and the end.
	// No call may be holistic. Then a session keeps no rows, however long it lasts.
	Summed bool
	Calls  []aggregate.Call
}

type sessionState struct {
	start, last column.Time
	partition   state.Addr
	head, tail  state.Addr // its rows, linked through their tags
}

type sessions struct {
	Session
	out   Receiver
	limit int
	heap  state.Heap
	// Each partition has the address of its latest session. Sessions are laid out by a table, but not filed in it.
	partitions, shape   *state.Table
	latestAt, sessionAt state.Addr
	set                 *aggregate.Set
	rows                *state.Layout
	ending              state.Deadlines

	keys           column.Batch
	owners         []state.Addr // the session of each row at hand
	ended, records []state.Addr
	result         *column.Batch
}

// Start implements Spec.
func (spec Session) Start(env Env, out Receiver) Operator {
	s := &sessions{Session: spec, out: out, limit: env.BatchRows, result: column.NewBatch(env.Output)}
	s.partitions, s.shape = state.NewTable(&s.heap, column.Select(env.Input, spec.Partition), env.Seed), state.NewTable(&s.heap, nil, 0)
	s.latestAt, s.sessionAt = s.partitions.Reserve(1), s.shape.Reserve(state.WordsOf[sessionState]())
	s.set, s.rows = aggregate.NewSet(s.shape, spec.Calls, aggregate.Never, env.Seed), state.NewLayout(&s.heap, env.Input, 0)
	return s
}

func (s *sessions) state(session state.Addr) *sessionState {
	return state.At[sessionState](&s.heap, session+s.sessionAt)
}

func (s *sessions) latest(partition state.Addr) *state.Addr {
	return state.At[state.Addr](&s.heap, partition+s.latestAt)
}

func (s *sessions) Push(b *column.Batch) error {
	if b = s.withoutLate(b); b.Len() == 0 {
		return nil
	}
	partitions, _ := s.partitions.Upsert(pickColumns(&s.keys, b, s.Partition).Cols, b.Len())
	s.owners = column.Sized(s.owners, b.Len())
	for i, born := range b.Births() {
		latest := s.latest(partitions[i])
		if *latest == 0 || s.state(*latest).last+s.Gap < b.Time[i] {
			*latest = s.heap.Alloc(s.shape.Words())
			*s.state(*latest) = sessionState{start: born, last: born, partition: partitions[i]}
			s.ending.Add(born+s.Gap, *latest)
		}
		session := s.state(*latest)
		if s.owners[i], session.start, session.last = *latest, min(session.start, born), max(session.last, born); !s.Summed {
			s.keep(session, b, i)
		}
	}
	if err := s.set.Update(s.owners, b, nil, nil); err != nil {
		return err
	}
	return s.endBefore(b.Time[b.Len()-1])
}

// withoutLate leaves out each row whose session would have ended by now, unless it falls in one that is still open.
func (s *sessions) withoutLate(b *column.Batch) *column.Batch {
	if len(b.Born) == 0 {
		return b
	}
	var rows []int32
	for i, partition := range s.partitions.Find(pickColumns(&s.keys, b, s.Partition).Cols, b.Len()) {
		start, last := b.Born[i], b.Born[i]
		if partition != 0 && s.state(*s.latest(partition)).start <= start+s.Gap {
			last = max(last, s.state(*s.latest(partition)).last)
		}
		if last+s.Gap >= b.Time[i] {
			rows = append(rows, int32(i))
		}
	}
	return column.NewBatch(b.Types()).Pick(b, rows)
}

func (s *sessions) keep(session *sessionState, b *column.Batch, row int) {
	for range b.DiffAt(row) {
		record := s.heap.Alloc(s.rows.Words())
		if s.rows.Store(record, b.Cols, row); session.head == 0 {
			session.head = record
		} else {
			*s.rows.Tag(session.tail) = uint32(record)
		}
		session.tail = record
	}
}

// endBefore gives the sessions that end before an instant. One that has grown is only put back when its old end comes.
func (s *sessions) endBefore(now column.Time) error {
	for session, due := s.ending.Due(now); session != 0; session, due = s.ending.Due(now) {
		if end := s.state(session).last + s.Gap; end > due {
			s.ending.Add(end, session)
		} else if err := s.end(session); err != nil {
			return err
		}
	}
	return s.flush()
}

func (s *sessions) end(session state.Addr) (err error) {
	at := s.state(session)
	if s.Summed {
		s.ended = append(s.ended, session)
		return s.give(at.partition, at)
	}
	for record := at.head; record != 0 && err == nil; {
		next := state.Addr(*s.rows.Tag(record))
		record, err = next, s.give(record, at)
	}
	s.ended = append(s.ended, session)
	return err
}

// give adds a row of the result, whose first columns are in a record.
func (s *sessions) give(record state.Addr, session *sessionState) error {
	r, end := s.result, session.last+s.Gap
	starts, ends := &r.Cols[len(r.Cols)-2], &r.Cols[len(r.Cols)-1]
	s.records, r.Time, starts.Words, ends.Words = append(s.records, record), append(r.Time, end), append(starts.Words, session.start), append(ends.Words, end)
	if len(s.records) < s.limit {
		return nil
	}
	return s.flush()
}

func (s *sessions) flush() (err error) {
	if r := s.result; s.Summed {
		s.partitions.Keys().Load(s.records, r.Cols)
		err = s.set.Results(s.ended, r.Cols[len(s.Partition):][:len(s.Calls)])
	} else {
		s.rows.Load(s.records, r.Cols)
	}
	if err == nil && s.result.Len() > 0 {
		err = s.out.Push(s.result)
	}
	for _, record := range s.records[:len(s.records)*column.Bit(!s.Summed)] {
		s.rows.Release(record)
		s.heap.Free(record, s.rows.Words())
	}
	for _, session := range s.ended {
		if partition := s.state(session).partition; *s.latest(partition) == session {
			s.partitions.Delete(partition)
		}
		s.set.Release(session)
		s.heap.Free(session, s.shape.Words())
	}
	s.result.Reset(0)
	s.records, s.ended = s.records[:0], s.ended[:0]
	return err
}

func (s *sessions) Advance(h Heartbeat) error {
	if err := s.endBefore(h.Frontier); err != nil {
		return err
	}
	return s.out.Advance(h)
}

func (s *sessions) Visit(v *state.Visitor) {
	v.Heap(&s.heap)
	s.partitions.Visit(v)
	s.ending.Visit(v)
}
