// Package feed carries rows from the program that appends them to the queries that read them.
//
// Each reader has a queue of its own, so all see the same rows in the same order. Rows that come while a reader is busy
// join its last batch: single rows cost little under load, and wait for nothing otherwise.
package feed

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/weir-dsms/weir/internal/column"
)

const (
	// BatchRows is the most rows that a reader is given at once.
	BatchRows = 8192
	// An append waits while some reader is this many rows, or bytes of text, behind.
	backlogRows  = 4 * BatchRows
	backlogBytes = 16 << 20
)

// Why an append can be refused.
var (
	ErrClosed   = errors.New("it is closed")
	ErrNoReader = errors.New("no query reads it")
)

// A Feed is a stream or a table that is given its rows. A stream keeps none for later readers. A table keeps them all,
// and a reader gets those that it had when the reader started.
type Feed struct {
	types []column.Type
	table bool

	mu      sync.Mutex
	changed sync.Cond
	readers []*Reader
	kept    *column.Batch // a table's rows
	closed  bool
}

// New returns a feed of rows with the given types.
func New(types []column.Type, table bool) *Feed {
	f := &Feed{types: types, table: table, kept: column.NewBatch(types)}
	f.changed.L = &f.mu
	return f
}

// Append gives all the rows of b to every reader, or to none if it fails. It keeps the strings of TEXT columns, which
// must therefore never change, and copies everything else.
func (f *Feed) Append(ctx context.Context, b *column.Batch) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	err := f.refusal(ctx)
	if err == nil && f.full() {
		defer context.AfterFunc(ctx, f.wake)()
		for ; err == nil && f.full(); err = f.refusal(ctx) {
			f.changed.Wait()
		}
	}
	if err != nil {
		return err
	}
	if f.table {
		extend(f.kept, b)
	}
	for _, r := range f.readers {
		r.add(b)
	}
	f.changed.Broadcast()
	return nil
}

func (f *Feed) refusal(ctx context.Context) error {
	switch {
	case f.closed:
		return ErrClosed
	case len(f.readers) == 0 && !f.table:
		return ErrNoReader
	}
	return context.Cause(ctx)
}

func (f *Feed) full() bool {
	return slices.ContainsFunc(f.readers, func(r *Reader) bool { return r.rows >= backlogRows || r.bytes >= backlogBytes })
}

func (f *Feed) wake() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.changed.Broadcast()
}

// Close refuses any more rows. Each reader ends when it has had those that were appended.
func (f *Feed) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	f.changed.Broadcast()
}

func extend(dst, src *column.Batch) {
	at := dst.Len()
	dst.Append(src)
	for c := range dst.Cols {
		if v := &dst.Cols[c]; v.Type != column.Text {
			v.Own(at)
		}
	}
}

func textBytes(b *column.Batch) (n int) {
	for c := range b.Cols {
		for _, text := range b.Cols[c].Texts {
			n += len(text)
		}
	}
	return n
}

// A Reader is one query's place in a feed.
type Reader struct {
	feed        *Feed
	queue       []*column.Batch
	rows, bytes int // in the queue
	spare       []*column.Batch
	part        column.Batch
	closed      bool
}

// NewReader returns a reader that gets no rows, and so holds nobody up, until it is started.
func (f *Feed) NewReader() *Reader { return &Reader{feed: f} }

// Start makes r get every row that is appended to a stream from now on, or those that a table has now.
func (r *Reader) Start() {
	f := r.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.table {
		r.add(f.kept)
	} else {
		f.readers = append(f.readers, r)
	}
}

func (r *Reader) add(b *column.Batch) {
	for from := 0; from < b.Len(); from += r.part.Len() {
		if len(r.queue) == 0 || r.queue[len(r.queue)-1].Len() == BatchRows {
			r.queue = append(r.queue, r.emptyBatch())
		}
		last := r.queue[len(r.queue)-1]
		extend(last, b.Slice(&r.part, from, min(b.Len(), from+BatchRows-last.Len())))
	}
	r.rows, r.bytes = r.rows+b.Len(), r.bytes+textBytes(b)
}

func (r *Reader) emptyBatch() *column.Batch {
	if len(r.spare) == 0 {
		return column.NewBatch(r.feed.types)
	}
	b := r.spare[len(r.spare)-1]
	r.spare = r.spare[:len(r.spare)-1]
	return b
}

// Next waits for some rows, or returns io.EOF. Used, if not nil, is a batch that it gave before and may fill again.
func (r *Reader) Next(used *column.Batch) (*column.Batch, error) {
	f := r.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	if used != nil && len(r.spare) < 2*backlogRows/BatchRows {
		used.Reset(0)
		r.spare = append(r.spare, used)
	}
	for len(r.queue) == 0 {
		if r.closed || f.closed || f.table {
			return nil, io.EOF
		}
		f.changed.Wait()
	}
	b := r.queue[0]
	r.queue[0], r.queue = nil, r.queue[1:]
	r.rows, r.bytes = r.rows-b.Len(), r.bytes-textBytes(b)
	f.changed.Broadcast()
	return b, nil
}

// Close lets go of the rows that r has not read, and ends a call of Next. It may be called more than once.
func (r *Reader) Close() error {
	f := r.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	f.readers = slices.DeleteFunc(f.readers, func(other *Reader) bool { return other == r })
	r.closed, r.queue, r.rows, r.bytes = true, nil, 0, 0
	f.changed.Broadcast()
	return nil
}
