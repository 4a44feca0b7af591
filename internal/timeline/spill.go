package timeline

import (
	"container/heap"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
)

// fanIn is how many files of one level are merged into one of the next, which bounds the files that are open.
const fanIn = 64

// spill merges the runs in memory into one file. They are the youngest, so no order among ties is lost.
func (t *Timeline) spill() error {
	runs := byAge(t.queue.runs)
	for level := 0; ; level++ {
		from := len(runs)
		for from > 0 && runs[from-1].level() == level {
			from--
		}
		if level > 0 && len(runs)-from < fanIn {
			break
		}
		merged, err := t.mergeToFile(runs[from:], level+1)
		if err != nil {
			return fmt.Errorf("sorting rows on disk: %w; TMPDIR says where", err)
		}
		runs = append(runs[:from], merged)
	}
	t.queue.runs, t.newest = runs, nil
	heap.Init(&t.queue.runs)
	return nil
}

func (r *run) level() int {
	if r.file == nil {
		return 0
	}
	return r.file.level
}

func (t *Timeline) mergeToFile(runs []*run, level int) (*run, error) {
	file, err := os.CreateTemp("", "weir-sort-")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, nothing is left behind however the process ends.
	f := &runFile{file: file, level: level, named: os.Remove(file.Name()) != nil}
	t.files = append(slices.DeleteFunc(t.files, func(f *runFile) bool { return f.closed }), f)
	merged := &run{age: runs[0].age, batches: []*column.Batch{column.NewBatch(t.types)}, file: f}
	q := t.newQueue()
	q.runs, q.limit = runs, frameRows
	heap.Init(&q.runs)
	if err := drain(q.next, column.Never, f.writeBatch); err != nil {
		return nil, errors.Join(err, f.close())
	}
	return merged, f.readBatch(merged.batches[0])
}

const frameRows = 1024

// A runFile is frames, each after a word with its length. It lives no longer than the process.
type runFile struct {
	file          *os.File
	named, closed bool
	level         int
	read, size    int64
	words         []int64
}

func (f *runFile) writeBatch(b *column.Batch) error {
	f.words = b.AppendFrame(append(f.words[:0], 0))
	f.words[0] = int64(len(f.words) - 1)
	n, err := f.file.Write(column.Recast[byte](f.words))
	f.size += int64(n)
	return err
}

// readBatch makes b a view of the next frame, which lasts until the one after is read.
func (f *runFile) readBatch(b *column.Batch) error {
	var length int64
	if _, err := f.file.ReadAt(column.AsBytes(&length), f.read); err != nil {
		return err
	}
	f.words = column.Sized(f.words, int(length))
	if _, err := f.file.ReadAt(column.Recast[byte](f.words), f.read+8); err != nil {
		return err
	}
	f.read += 8 + 8*length
	return b.ViewFrame(f.words)
}

func (f *runFile) close() error {
	if f.closed {
		return nil
	}
	f.closed, f.words = true, nil
	err := f.file.Close()
	if f.named {
		err = errors.Join(err, os.Remove(f.file.Name()))
	}
	return err
}
