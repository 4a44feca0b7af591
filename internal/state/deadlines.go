package state

import "github.com/weir-dsms/weir/internal/column"

// Deadlines is a priority queue of records by time. Most come in order and only pass through a line;
// the others go to a binary heap.
type Deadlines struct {
	line, heap []deadline
	served     int64 // of line
}

type deadline struct {
	at     column.Time
	record Addr
	_      uint32
}

// Add schedules a record.
func (d *Deadlines) Add(at column.Time, record Addr) {
	entry := deadline{at: at, record: record}
	if n := len(d.line); n == int(d.served) || d.line[n-1].at <= at {
		if 2*d.served > int64(n) {
			d.line, d.served = d.line[:copy(d.line, d.line[d.served:])], 0
		}
		d.line = append(d.line, entry)
		return
	}
	d.heap = append(d.heap, entry)
	for i := len(d.heap) - 1; i > 0 && d.heap[(i-1)/2].at > at; i = (i - 1) / 2 {
		d.heap[i], d.heap[(i-1)/2] = d.heap[(i-1)/2], entry
	}
}

// Due removes and returns the earliest record, if its time is before the given one. Otherwise it returns nil.
func (d *Deadlines) Due(before column.Time) (Addr, column.Time) {
	inLine := int(d.served) < len(d.line)
	switch {
	case len(d.heap) > 0 && d.heap[0].at < before && (!inLine || d.heap[0].at < d.line[d.served].at):
		first := d.heap[0]
		d.dropTop()
		return first.record, first.at
	case inLine && d.line[d.served].at < before:
		d.served++
		return d.line[d.served-1].record, d.line[d.served-1].at
	}
	return 0, 0
}

func (d *Deadlines) dropTop() {
	n := len(d.heap) - 1
	last, i := d.heap[n], 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child += column.Bit(d.heap[child+1].at < d.heap[child].at); d.heap[child].at >= last.at {
			break
		}
		d.heap[i] = d.heap[child]
	}
	d.heap[i], d.heap = last, d.heap[:n]
}

// Visit shows v the queue.
func (d *Deadlines) Visit(v *Visitor) {
	Slice(v, &d.line)
	Slice(v, &d.heap)
	Value(v, &d.served)
}
