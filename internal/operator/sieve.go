package operator

import (
	"math"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/state"
)

// Sieve passes, of each partition of a relation, only the rows up to some cutoff in the order of Key, and at least
// Least of them if there are so many. It stands before a Top whose rows may be taken back, which then orders a few rows
// while the rest lie in a hash table.
//
// The cutoff is reset, by a pass over the partition, when too few rows or too many are within it. It then lets through
// a fixed share of the rows, so at least that many changes pay for the next pass.
type Sieve struct {
	Partition []int
	Key       order.Key
	Least     int64
}

// sieveShare is the inverse of that share.
const sieveShare = 64

// A mesh is a partition of a sieve. Its members are a block of capacity entries, in no order.
type mesh struct {
	// cutoff is stored less math.MaxInt64, so that a new partition passes everything.
	cutoff                 int64
	copies, passing, limit int64 // limit is how many may pass before the cutoff is lowered
	members                state.Addr
	n, capacity            uint32
}

type member struct {
	prefix int64
	record state.Addr
}

// A grain is a distinct row in a sieve.
type grain struct {
	copies int64
	place  uint32 // among its partition's members
}

type sieve struct {
	Sieve
	forward
	limit            int
	heap             state.Heap
	partitions, rows *state.Table
	meshAt, grainAt  state.Addr
	// Rows and partitions that may be empty are only freed at the end of a batch.
	gone, idle []state.Addr
	prefixes   []int64
	records    []state.Addr // of changes
	changes    *column.Batch
	view       column.Batch
}

// Start implements Spec.
func (spec Sieve) Start(env Env, out Receiver) Operator {
	s := &sieve{Sieve: spec, forward: forward{out}, limit: env.BatchRows, changes: column.NewBatch(env.Input)}
	s.partitions, s.rows = state.NewTable(&s.heap, column.Select(env.Input, spec.Partition), env.Seed), state.NewTable(&s.heap, env.Input, env.Seed)
	s.meshAt, s.grainAt = s.partitions.Reserve(state.WordsOf[mesh]()), s.rows.Reserve(state.WordsOf[grain]())
	return s
}

func (s *sieve) mesh(partition state.Addr) *mesh { return state.At[mesh](&s.heap, partition+s.meshAt) }
func (s *sieve) grain(record state.Addr) *grain  { return state.At[grain](&s.heap, record+s.grainAt) }

func (s *sieve) members(m *mesh) []member {
	return column.Recast[member](s.heap.Words(m.members, 2*int(m.capacity)))[:m.n]
}

func (s *sieve) Push(b *column.Batch) error {
	partitions, _ := s.partitions.Upsert(pickColumns(&s.view, b, s.Partition).Cols, b.Len())
	records, _ := s.rows.Upsert(b.Cols, b.Len())
	for i, record := range records {
		m, diff, prefix := s.mesh(partitions[i]), b.DiffAt(i), order.Prefix(&b.Cols[s.Key.Column], i, s.Key)
		cutoff := m.cutoff + math.MaxInt64
		if s.count(m, member{prefix, record}, diff); m.copies == 0 {
			s.idle = append(s.idle, partitions[i])
		}
		if prefix <= cutoff {
			s.change(record, b.Time[i], diff)
			m.passing += diff
		}
		if m.passing < min(s.Least, m.copies) || m.passing > max(m.limit, 4*s.Least+sieveShare) {
			s.recut(m, b.Time[i])
		}
	}
	s.rows.Keys().Load(s.records, s.changes.Cols)
	err := PushAll(s.out, s.changes, &s.view, s.limit)
	s.tidy()
	return err
}

// count changes the copies of a row.
func (s *sieve) count(m *mesh, row member, diff int64) {
	g := s.grain(row.record)
	switch m.copies, g.copies = m.copies+diff, g.copies+diff; g.copies {
	case diff:
		if m.n == m.capacity {
			s.resize(m, max(2, 2*m.n))
		}
		g.place, m.n = m.n, m.n+1
		s.members(m)[g.place] = row
	case 0:
		members := s.members(m)
		members[g.place] = members[m.n-1]
		s.grain(members[g.place].record).place, s.gone = g.place, append(s.gone, row.record)
		if m.n--; m.n == 0 {
			s.resize(m, 0)
			m.cutoff, m.limit = 0, 0
		}
	}
}

func (s *sieve) resize(m *mesh, capacity uint32) {
	old := *m
	if m.capacity = capacity; capacity > 0 {
		m.members = s.heap.Alloc(2 * int(capacity))
		copy(s.members(m), s.members(&old))
	}
	if old.capacity > 0 {
		s.heap.Free(old.members, 2*int(old.capacity))
	}
}

// recut moves a partition's cutoff, and gives the rows that cross it.
func (s *sieve) recut(m *mesh, now column.Time) {
	members, before, cutoff := s.members(m), m.cutoff+math.MaxInt64, int64(math.MaxInt64)
	if wanted := 2*s.Least + int64(len(members)/sieveShare); wanted < int64(len(members)) {
		s.prefixes = s.prefixes[:0]
		for _, row := range members {
			s.prefixes = append(s.prefixes, row.prefix)
		}
		cutoff = order.Select(s.prefixes, int(wanted))
	}
	sign := int64(2*column.Bit(cutoff > before) - 1)
	for _, row := range members {
		if row.prefix > min(before, cutoff) && row.prefix <= max(before, cutoff) {
			diff := sign * s.grain(row.record).copies
			s.change(row.record, now, diff)
			m.passing += diff
		}
	}
	m.cutoff, m.limit = cutoff-math.MaxInt64, 2*m.passing
}

func (s *sieve) change(record state.Addr, now column.Time, diff int64) {
	s.records, s.changes.Time, s.changes.Diff = append(s.records, record), append(s.changes.Time, now), append(s.changes.Diff, diff)
}

func (s *sieve) tidy() {
	s.changes.Reset(0)
	s.rows.DeleteAll(distinctEmpty(s.gone, func(record state.Addr) *int64 { return &s.grain(record).copies }))
	s.partitions.DeleteAll(distinctEmpty(s.idle, func(partition state.Addr) *int64 { return &s.mesh(partition).copies }))
	s.records, s.gone, s.idle = s.records[:0], s.gone[:0], s.idle[:0]
}

// distinctEmpty keeps, once each, the records whose count is 0. It spoils those counts.
func distinctEmpty(records []state.Addr, count func(state.Addr) *int64) []state.Addr {
	return slices.DeleteFunc(records, func(record state.Addr) bool {
		n := count(record)
		if *n != 0 {
			return true
		}
		*n = -1
		return false
	})
}

func (s *sieve) Visit(v *state.Visitor) {
	v.Heap(&s.heap)
	s.partitions.Visit(v)
	s.rows.Visit(v)
}
