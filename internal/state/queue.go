package state

import "github.com/weir-dsms/weir/internal/column"

// A Queue holds rows first in, first out, as frames in a chain of blocks. Rows go in and out at the speed of a copy.
//
//	block: queueBlock | length | frame | length | frame ...
type Queue struct {
	heap *Heap
	queueRoots
	front   *column.Batch // the first frame
	viewing bool          // whether front is up to date
	rest    column.Batch
	part    column.Batch
}

type queueRoots struct {
	Head, Tail Addr
	Offset     int32 // of the first frame in Head
	Dropped    int32 // rows of the first frame
}

type queueBlock struct {
	next       Addr
	used, size int32
	_          int32
}

const queueHeader = 2

// NewQueue returns an empty queue for rows of the given types.
func NewQueue(h *Heap, types []column.Type) *Queue {
	return &Queue{heap: h, front: column.NewBatch(types)}
}

// Append adds the rows of b.
func (q *Queue) Append(b *column.Batch) {
	// Rows come out a frame at a time, so frames are as large as a page allows. Each one's size tells how many rows to try next.
	const target = pageWords - queueHeader
	rows := max(1, (target-4)/(len(b.Cols)+1)-1)
	for from := 0; from < b.Len(); {
		n := min(rows, b.Len()-from)
		words := 1 + b.Slice(&q.part, from, from+n).FrameWords()
		if words > target && n > 1 {
			rows = max(1, n*target/words*15/16)
			continue
		}
		q.part.AppendFrame(append(q.room(words)[:0], int64(words)))
		from += n
	}
}

func (q *Queue) room(words int) []int64 {
	if q.Tail == 0 || int(q.block(q.Tail).size-q.block(q.Tail).used) < words {
		size := max(pageWords, queueHeader+words)
		a := q.heap.allocRaw(size)
		*q.block(a) = queueBlock{used: queueHeader, size: int32(size)}
		if q.Tail == 0 {
			q.Head, q.Offset = a, queueHeader
		} else {
			q.block(q.Tail).next = a
		}
		q.Tail = a
	}
	tail := q.block(q.Tail)
	tail.used += int32(words)
	return q.heap.Words(q.Tail+Addr(tail.used)-Addr(words), words)
}

func (q *Queue) block(a Addr) *queueBlock { return At[queueBlock](q.heap, a) }

func (q *Queue) frameAt(a Addr) []int64 { return q.heap.Words(a, int(*q.heap.Word(a))) }

func (q *Queue) firstFrame() []int64 { return q.frameAt(q.Head + Addr(q.Offset)) }

// Front returns a view of some of the oldest rows, or nil if there are none. It lasts until Drop.
func (q *Queue) Front() *column.Batch {
	if q.Head == 0 {
		return nil
	}
	if !q.viewing {
		_ = q.front.ViewFrame(q.firstFrame()[1:]) // Append wrote it
		q.viewing = true
	}
	return q.front.Slice(&q.rest, int(q.Dropped), q.front.Len())
}

// Frames yields a view of each frame, oldest first. None may be partly dropped. Its words may be changed in place.
func (q *Queue) Frames(yield func(*column.Batch) bool) {
	q.viewing = false
	for a, at := q.Head, q.Offset; a != 0; a, at = q.block(a).next, queueHeader {
		for at < q.block(a).used {
			frame := q.frameAt(a + Addr(at))
			if _ = q.front.ViewFrame(frame[1:]); !yield(q.front) {
				return
			}
			at += int32(len(frame))
		}
	}
}

// Drop removes the first n rows of Front.
func (q *Queue) Drop(n int) {
	if q.Dropped += int32(n); int(q.Dropped) < q.front.Len() {
		return
	}
	q.Offset += int32(len(q.firstFrame()))
	q.Dropped, q.viewing = 0, false
	if head := *q.block(q.Head); q.Offset == head.used {
		q.heap.Free(q.Head, int(head.size))
		if q.Head, q.Offset = head.next, queueHeader; q.Head == 0 {
			q.Tail = 0
		}
	}
}

// Visit shows v the queue, but not its heap.
func (q *Queue) Visit(v *Visitor) { Value(v, &q.queueRoots) }
