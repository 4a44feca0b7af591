package tail

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// ErrCaughtUp is a Log's answer when it has nothing to give for now.
var ErrCaughtUp = errors.New("there is nothing more to read yet")

// A Log is some content that is being followed, in whichever file it is now.
type Log struct {
	// Number counts the logs in the order they were found, and Name is where this one was.
	Number int64
	Name   string

	past
	// file is nil once it no longer holds the content. Unless it is packed, it is read at offset.
	file     *os.File
	unpacked io.Reader
	info     fs.FileInfo // as of the last poll
	unread   bool        // it may have something to give
	changed  time.Time   // when it last gave something, or lost its file
	// ending is what the log ends with unless another file continues it. It is nil once that is settled.
	ending error
}

// Unread reports whether the log is known to have more to give.
func (l *Log) Unread() bool { return l.unread }

func (l *Log) growing() bool { return l.unread && l.file != nil }

// Read gives the next bytes, or ErrCaughtUp. Any other error means that no more are expected, so a row without its end
// will stay so; it is repeated until Settle.
func (l *Log) Read(p []byte) (n int, err error) {
	switch {
	case !l.unread:
	case l.file == nil:
		return 0, l.ending
	case l.unpacked != nil:
		n = l.readPacked(p)
	default:
		n, err = l.readPlain(p)
	}
	if n == 0 && err == nil {
		return 0, ErrCaughtUp
	}
	l.extend(p[:n])
	l.changed = time.Now()
	return n, err
}

// Settle says that the log's end has been dealt with. Even then a file may turn up that continues it.
func (l *Log) Settle() { l.ending, l.unread = nil, false }

func (l *Log) readPlain(p []byte) (int, error) {
	n, err := l.file.ReadAt(p, l.offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	if !l.intact() { // after the read, which it vouches for
		return 0, nil
	}
	l.unread = n == len(p)
	return n, nil
}

// intact lets go of a plain file that no longer has what was read, and reports whether it has. A file that was emptied
// may have grown past the offset again, so its size proves nothing.
func (l *Log) intact() bool {
	var room [lastBytes]byte
	had, _ := l.file.ReadAt(room[:len(l.last)], l.offset-int64(len(l.last)))
	if !bytes.Equal(room[:had], l.last) {
		l.lose(io.EOF)
	}
	return l.file != nil
}

func (l *Log) readPacked(p []byte) int {
	n, err := l.unpacked.Read(p)
	if err != nil {
		l.lose(err)
		l.unread = abandoned(l.info) // or else it may be still being written
	}
	return n
}

// lose lets go of the file.
func (l *Log) lose(ending error) {
	if l.file != nil {
		_ = l.file.Close() // it was only read
	}
	l.file, l.unpacked, l.ending, l.unread, l.changed = nil, nil, ending, false, time.Now()
}

// poll finds out whether the log has more. Listed says that its file still has a name that is followed.
func (l *Log) poll(listed bool) error {
	quiet := !l.unread && time.Since(l.changed) > Patience
	if l.file == nil {
		l.unread = l.unread || quiet && l.ending != nil
		return nil
	}
	info, err := l.file.Stat()
	if err != nil {
		return err
	}
	switch {
	case !unchanged(l.info, info):
		l.info, l.unread = info, l.unpacked != nil || l.intact()
	case quiet && !listed:
		l.lose(io.EOF)
		l.unread = true
	}
	return nil
}

func abandoned(info fs.FileInfo) bool { return time.Since(info.ModTime()) > Patience }

func unchanged(a, b fs.FileInfo) bool { return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) }
