// Package tail follows files as they grow, are rotated, truncated or compressed, and as new ones appear.
//
// What it follows is content, not names. Each Log keeps its file open, so a rename changes nothing. A file that is not
// a log's is compared with what every log has given:
//
//	it differs from them all                          a new log
//	it has no more than one of them has given         a copy, as after gzip; looked at again if it changes
//	it has more, and that log's file is gone          the rest of that log, as after copytruncate
//	it has more, and that log's file is still there   a new log, since no copy is longer than its original
//
// It polls, which works on every system and on network mounts.
package tail

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	// Patience is how long a log stays quiet, once its file has been renamed or removed, before it is taken to have ended.
	// Its writer may not have turned to the new file yet.
	Patience = 5 * time.Minute
	// Rotation may make a file a moment before it lets us read it.
	openPatience = 10 * time.Second
	// mostEnded is how many logs are remembered after their end, in case copies of them turn up.
	mostEnded = 1000
	// A file that keeps changing is compared for at most one part in so many of the time.
	idleShare = 10
)

// A Watcher follows the files that have certain names. It is for one goroutine at a time.
type Watcher struct {
	// List returns the names to follow now.
	List func() ([]string, error)
	// Unpack returns the content of a file, and whether that is other than its bytes.
	Unpack func(io.Reader) (content io.Reader, packed bool)

	logs    []*Log
	found   int64
	others  map[identity]*other
	started bool
}

// An other is a listed file that no log reads.
type other struct {
	name string
	info fs.FileInfo
	// judged is its state when it was last compared, or nil if it is to be compared again.
	judged          fs.FileInfo
	seen, notBefore time.Time
}

// Logs returns those that are known, oldest first.
func (w *Watcher) Logs() []*Log { return w.logs }

// Poll looks at the names and the open files, but reads none. Files come after names, so what was written to an old file
// before a new one appeared is known no later.
func (w *Watcher) Poll() error {
	names, err := w.List()
	if err != nil {
		return err
	}
	listed := map[identity]*other{}
	for _, name := range names {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			o := cmp.Or(w.others[identify(name, info)], &other{seen: time.Now()})
			o.name, o.info, listed[identify(name, info)] = name, info, o
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, l := range w.logs {
		id := identify(l.Name, l.info)
		if err := l.poll(listed[id] != nil); err != nil {
			return err
		}
		if l.file != nil && l.unpacked == nil {
			delete(listed, id)
		}
	}
	w.others = listed
	w.forget()
	return nil
}

func (w *Watcher) forget() {
	ended := 0
	for i, l := range slices.Backward(w.logs) {
		if l.file == nil && l.ending == nil {
			if ended++; ended > mostEnded {
				w.logs = slices.Delete(w.logs, i, i+1)
			}
		}
	}
}

// Undecided reports whether Examine has files to look at.
func (w *Watcher) Undecided() bool { return len(w.due()) > 0 }

// due returns them, largest first, so that an original comes before a copy that is being made.
func (w *Watcher) due() (files []*other) {
	for _, o := range w.others {
		if o.info.Size() > 0 && (o.judged == nil || !unchanged(o.judged, o.info)) && !time.Now().Before(o.notBefore) {
			files = append(files, o)
		}
	}
	slices.SortFunc(files, func(a, b *other) int {
		return cmp.Or(cmp.Compare(b.info.Size(), a.info.Size()), cmp.Compare(a.name, b.name))
	})
	return files
}

// Examine decides what the new files are. It takes as long as reading a copy does.
func (w *Watcher) Examine() error {
	defer w.number(len(w.logs))
	for _, o := range w.due() {
		began := time.Now()
		err := w.examine(o)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) && w.started && time.Since(o.seen) < openPatience {
			o.notBefore = time.Now().Add(openPatience / 100)
		} else if err != nil {
			return err
		} else if o.judged != nil {
			o.notBefore = time.Now().Add(idleShare * time.Since(began))
		}
	}
	w.started = true
	return nil
}

// number puts the logs from the given one on in the order they were written.
func (w *Watcher) number(from int) {
	slices.SortFunc(w.logs[from:], func(a, b *Log) int {
		return cmp.Or(a.info.ModTime().Compare(b.info.ModTime()), cmp.Compare(a.Name, b.Name))
	})
	for _, l := range w.logs[from:] {
		l.Number, w.found = w.found, w.found+1
	}
}

func (w *Watcher) examine(o *other) error {
	file, err := os.Open(o.name)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	var l *Log
	var unpacked io.Reader
	// If the name has passed to another file since the poll, the next one will tell.
	if o.judged = o.info; err == nil && os.SameFile(info, o.info) {
		l, unpacked, err = w.logOf(o, file)
	} else {
		o.judged = nil
	}
	if l == nil {
		return errors.Join(err, file.Close())
	}
	l.lose(io.EOF)
	l.file, l.unpacked, l.info, l.unread = file, unpacked, info, true
	return nil
}

// logOf returns the log that a file continues or starts, if any, and the rest of its content if it is packed.
func (w *Watcher) logOf(o *other, file *os.File) (_ *Log, unpacked io.Reader, err error) {
	content := func() (io.Reader, bool) { return w.Unpack(io.NewSectionReader(file, 0, math.MaxInt64)) }
	first, packed := content()
	head, fault := headOf(first) // a fault comes again when the log is read
	switch ended := errors.Is(fault, io.EOF); {
	case len(head) > 0 || fault == nil || ended && packed:
	case ended:
		return nil, nil, nil // it has no whole line to be known by
	case !abandoned(o.info):
		o.judged, o.notBefore = nil, time.Now().Add(time.Second) // a compressor is still at work
		return nil, nil, nil
	}
	ifPacked := func(r io.Reader) io.Reader {
		if packed {
			return r
		}
		return nil
	}
	// A log that ended after its header is like every file, so the one that has given most of the content counts.
	var continued *Log
	for _, l := range w.logs {
		if !l.beginsLike(head) {
			continue
		}
		if len(head) < l.lines {
			return nil, nil, nil
		}
		likeness, rest, growing := beyond, io.Reader(nil), l.growing()
		if !growing {
			whole, _ := content()
			likeness, rest = l.compare(whole)
		}
		// The original may have grown, and been copied, since the last poll.
		if err := l.poll(true); err != nil {
			return nil, nil, err
		}
		switch {
		case likeness == unlike:
		case likeness == within:
			return nil, nil, nil
		case growing || l.growing():
			o.judged = nil // it is not known yet what the log will give
			return nil, nil, nil
		case (l.file == nil || removed(l.file)) && (continued == nil || l.offset > continued.offset):
			continued, unpacked = l, ifPacked(rest)
		}
	}
	if continued != nil {
		return continued, unpacked, nil
	}
	l := &Log{Name: o.name, past: past{head: head, hash: xxh3.New()}}
	w.logs = append(w.logs, l)
	whole, _ := content()
	return l, ifPacked(whole), nil
}

// Close lets go of every file.
func (w *Watcher) Close() {
	for _, l := range w.logs {
		l.lose(nil)
	}
}
