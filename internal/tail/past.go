package tail

import (
	"bytes"
	"io"
	"slices"

	"github.com/zeebo/xxh3"
)

const (
	headLines = 256
	// headBytes is enough for the first line of any input that is within the limits.
	headBytes = 64 << 20
	lastBytes = 256
	firstMark = 4 << 10
)

// A past is enough of what has been read to know it again: its hash, its hash so far at each of its first line ends and
// at each doubling of its size, and its last bytes. So a part of it can be recognised, and what only has the same header
// is told apart by its first row.
type past struct {
	offset int64
	hash   *xxh3.Hasher
	// head is for the line ends. It may reach past the offset, which is after so many lines.
	head  []uint64
	lines int
	marks []uint64
	last  []byte
}

// headOf returns the head of some content, and the error that ended it, if any.
func headOf(content io.Reader) (head []uint64, err error) {
	p, buffer := past{hash: xxh3.New()}, make([]byte, 8<<10)
	for err == nil && len(p.head) < headLines && p.offset < headBytes {
		var n int
		n, err = content.Read(buffer)
		p.extend(buffer[:n])
	}
	return p.head, err
}

func (p *past) extend(data []byte) {
	p.last = append(p.last, data[max(0, len(data)-lastBytes):]...)
	p.last = slices.Delete(p.last, 0, max(0, len(p.last)-lastBytes))
	for len(data) > 0 {
		mark := int64(firstMark) << len(p.marks)
		part, endsLine := data[:min(int64(len(data)), mark-p.offset)], false
		if p.lines < headLines {
			if i := bytes.IndexByte(part, '\n'); i >= 0 {
				part, endsLine = part[:i+1], true
			}
		}
		_, _ = p.hash.Write(part) // which cannot fail
		if data, p.offset = data[len(part):], p.offset+int64(len(part)); p.offset == mark {
			p.marks = append(p.marks, p.hash.Sum64())
		}
		if endsLine {
			p.noteLine(p.hash.Sum64())
		}
	}
}

func (p *past) noteLine(hash uint64) {
	if p.lines == len(p.head) || p.head[p.lines] != hash {
		p.head = append(p.head[:p.lines], hash)
	}
	p.lines++
}

// A likeness is how some content stands to a past.
type likeness int

const (
	unlike likeness = iota
	within          // all of it has been read, as far as can be told
	beyond          // it has all that has been read, and more
)

// beginsLike reports whether some content, given its head, is worth comparing.
func (p *past) beginsLike(head []uint64) bool {
	n := min(len(head), len(p.head))
	return n > 0 && slices.Equal(head[:n], p.head[:n])
}

// compare reads content as far as the offset, and returns what is left of it.
func (p *past) compare(content io.Reader) (_ likeness, rest io.Reader) {
	hash, at := xxh3.New(), int64(0)
	for i, want := range append(slices.Clip(p.marks), p.hash.Sum64()) {
		to := min(int64(firstMark)<<i, p.offset)
		if _, err := io.CopyN(hash, content, to-at); err != nil {
			return within, nil
		}
		if at = to; hash.Sum64() != want {
			return unlike, nil
		}
	}
	var next [1]byte
	if _, err := io.ReadFull(content, next[:]); err != nil {
		return within, nil
	}
	return beyond, io.MultiReader(bytes.NewReader(next[:]), content)
}
