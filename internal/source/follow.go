package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/tail"
)

// pollEvery is how often followed files are looked at, unless that would take more than a tenth of the time.
const pollEvery = 25 * time.Millisecond

// Unknown stands, among the partitions that are behind, for files that have yet to be looked into.
const Unknown = -1

// A follower cuts files into chunks as they grow. Each log is a partition: a live input with a dialect of its own.
type follower struct {
	options Options
	life    context.Context
	end     context.CancelFunc

	mu       sync.Mutex // keeps Close from the files while they are read
	watcher  tail.Watcher
	parts    map[*tail.Log]*partition
	nextPoll time.Time
	told     []int64 // the last chunk's Behind
}

type partition struct {
	*File
	log    *tail.Log
	reader Reader
	// seen is what has been read while the dialect is unknown. Buffered says that the reader may hold whole rows.
	seen              bytes.Buffer
	buffered, refused bool
}

func (p *partition) behind() bool { return p.buffered || p.log.Unread() }

// follows reports whether d is files that are to be followed. A pipe is live as it is.
func follows(d Declaration) bool {
	info, err := os.Stat(d.Path)
	return d.Follow && !d.Table && d.Path != Stdin && (err == nil && info.Mode().IsRegular() || err != nil && isGlob(d.Path))
}

// follow learns from the first rows of the files that there are. Unless the columns are declared, it waits for some.
func (s *Source) follow(ctx context.Context) error {
	f := &follower{options: s.Options, parts: map[*tail.Log]*partition{}}
	f.life, f.end = context.WithCancel(context.Background())
	f.watcher = tail.Watcher{List: func() ([]string, error) { return expand(s.Path) }, Unpack: unpack}
	s.follower, s.owned, s.Live = f, f, true
	for {
		if err := cmp.Or(f.poll(), f.watcher.Examine()); err != nil {
			return err
		}
		for _, p := range f.partitions() {
			for p.Dialect == nil && p.behind() {
				if rows, whole, err := p.identify(f.options); err == nil {
					s.learn(p.File, rows, whole)
				} else if !errors.Is(err, tail.ErrCaughtUp) {
					return fmt.Errorf("%s: %w", p.Name, err)
				}
			}
		}
		if len(s.Files)+len(s.Columns) > 0 {
			return nil
		}
		if err := f.wait(ctx); err != nil {
			return err
		}
	}
}

// unpack leaves any fault for the first read to report.
func unpack(r io.Reader) (_ io.Reader, packed bool) {
	buffered := peeker(r)
	c := compressionOf(buffered)
	if c == nil {
		return buffered, false
	}
	r, err := c.unpack(buffered)
	if err != nil {
		r = &unpacker{err: damage{err}}
	}
	return r, true
}

func (f *follower) poll() error {
	began := time.Now()
	err := f.watcher.Poll()
	f.nextPoll = time.Now().Add(max(pollEvery, 10*time.Since(began)))
	return err
}

func (f *follower) wait(ctx context.Context) error {
	select {
	case <-time.After(time.Until(f.nextPoll)):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// partitions returns one for each log, oldest first.
func (f *follower) partitions() (all []*partition) {
	for _, l := range f.watcher.Logs() {
		if f.parts[l] == nil {
			f.parts[l] = &partition{File: &File{Name: l.Name, live: l}, log: l}
			f.parts[l].reached.Store(column.Dawn)
		}
		all = append(all, f.parts[l])
	}
	if len(f.parts) > len(all) {
		f.parts = map[*tail.Log]*partition{}
		for _, p := range all {
			f.parts[p.log] = p
		}
	}
	return all
}

// identify works out the dialect, and returns the first rows and whether they are all; or tail.ErrCaughtUp if there are none yet.
func (p *partition) identify(o Options) (rows []byte, whole bool, err error) {
	if info, err := os.Stat(p.Name); err == nil {
		o.Layout.Written = info.ModTime()
	}
	again := func() io.Reader { return io.MultiReader(bytes.NewReader(p.seen.Bytes()), io.TeeReader(p.log, &p.seen)) }
	if input, binary := containerFormat(p.Name, peeker(again()), o); binary {
		return nil, false, fmt.Errorf("it is %s, and only text can be followed; leave out --follow, or pipe it in", input.Name)
	}
	if rows, whole, err = p.sample(again(), o, true); err != nil {
		p.Dialect = nil
		return nil, false, err
	}
	p.head, p.seen, p.buffered = append([]byte{}, p.seen.Bytes()...), bytes.Buffer{}, true
	p.reader.at.File = p.log.Number
	return rows, whole, nil
}

// next waits for rows, or for a change in which partitions are behind.
func (f *follower) next(c *Chunk, size int) error {
	for {
		f.mu.Lock()
		news, err := f.step(c, size)
		idle := len(f.told) == 0
		if f.mu.Unlock(); news || err != nil {
			return err
		}
		if idle && f.wait(f.life) != nil {
			return io.EOF
		}
	}
}

// step reads from the partition that is furthest behind in time or, failing that, is oldest.
func (f *follower) step(c *Chunk, size int) (news bool, err error) {
	if f.life.Err() != nil {
		return false, io.EOF
	}
	// To examine a file may take long, so ingest is told first that the quiet will mean nothing.
	if slices.Contains(f.told, Unknown) {
		err = f.watcher.Examine()
	}
	if err == nil && !time.Now().Before(f.nextPoll) {
		err = f.poll()
	}
	all := f.partitions()
	var least *partition
	for _, p := range all {
		if p.behind() && (least == nil || p.reached.Load() < least.reached.Load()) {
			least = p
		}
	}
	if c.Data, c.Fault, c.Behind = c.Data[:0], nil, []int64{}; err == nil && least != nil {
		err = least.read(c, f.options, size)
	}
	for _, p := range all {
		if p.behind() {
			c.Behind = append(c.Behind, p.log.Number)
		}
	}
	if f.watcher.Undecided() {
		c.Behind = append(c.Behind, Unknown)
	}
	news, f.told = len(c.Data) > 0 || c.Fault != nil || !slices.Equal(c.Behind, f.told), c.Behind
	return news, err
}

// read may leave c empty. A file that makes no sense is reported as a row is, since the others can go on.
func (p *partition) read(c *Chunk, o Options, size int) error {
	if c.File = p.File; p.refused {
		if _, err := io.CopyN(io.Discard, p.log, int64(size)); err != nil && !errors.Is(err, tail.ErrCaughtUp) {
			p.log.Settle()
		}
		return nil
	}
	if p.Dialect == nil {
		if _, _, err := p.identify(o); err != nil && !errors.Is(err, tail.ErrCaughtUp) {
			c.Start, c.End = Position{File: p.log.Number}, Position{File: p.log.Number}
			c.Fault, p.refused = damage{err}, true
		}
		return nil
	}
	r := &p.reader
	r.size = size
	if err := r.fill(p.File, c); err != nil {
		return fmt.Errorf("%s, line %d: %w", p.Name, r.at.Lines+1, err)
	}
	if errors.Is(r.end, io.EOF) {
		p.log.Settle()
	}
	c.End, r.end, p.buffered = r.at, nil, c.Fault != nil && len(r.rest) > 0
	return nil
}

// Close ends a call of next.
func (f *follower) Close() error {
	f.end()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watcher.Close()
	return nil
}

// Partitioned reports whether s is a live input with several sequences of rows, each in order of its own.
func (s *Source) Partitioned() bool { return s.follower != nil }

// Reached tells the reader of a partitioned source the newest time that has come from f.
func (f *File) Reached(t column.Time) { f.reached.Store(t) }

// WouldFollow reports whether s would read a file of the given name, were one to appear.
func (s *Source) WouldFollow(name string) bool {
	pattern, _ := filepath.Abs(s.Path)
	name, _ = filepath.Abs(name)
	matches, _ := doublestar.PathMatch(pattern, name)
	return s.follower != nil && (matches || pattern == name)
}
