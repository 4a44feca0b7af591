package source

import (
	"io"
	"os"
)

// A Reader works on one thread at a time, since each chunk starts where the last was cut. But most of its work is the
// kernel's copy, and in a plain file it is known which bytes each later chunk will add. So a thread can copy those
// before its turn, and leave room in front for the cut-off row that it will be handed:
//
//	buffer:  | unused | rest of the chunk before | bytes read ahead |
//	         <------------- headroom ----------->
const headroom = 8 << 10

const cacheLine = 64

// A Forecast is bytes of a file that a Reader expects to need. The zero value is none.
type Forecast struct {
	file   *os.File
	offset int64
	size   int
}

// place returns where in a buffer the bytes go. The kernel copies faster if they fall in cache lines as in the file.
func (f Forecast) place() int { return headroom + int(f.offset%cacheLine) }

// BufferBytes returns the size of a buffer that holds any usual chunk of about the given size.
func BufferBytes(size int) int { return headroom + cacheLine + size }

// Forecast returns what the reader will add to a chunk after so many more, if rows stay short.
func (r *Reader) Forecast(chunks int) Forecast {
	s, plain := r.input.(span)
	if !plain {
		return Forecast{}
	}
	_, start, length := s.Outer()
	at, _ := s.Seek(0, io.SeekCurrent) // which cannot fail
	if at += int64(chunks * r.size); at+int64(r.size) >= length {
		return Forecast{} // only the reader may find the end
	}
	return Forecast{s.file, start + at, r.size}
}

// ReadAhead fills the buffer of a chunk that has no data yet. It may run while another thread uses the reader.
// If it fails, or the forecast was wrong, the reader does the work itself.
func (c *Chunk) ReadAhead(f Forecast) {
	if f.file != nil && cap(c.Data) >= BufferBytes(f.size) {
		if _, err := f.file.ReadAt(c.Data[f.place():f.place()+f.size], f.offset); err == nil {
			c.ahead = f
		}
	}
}

// resume returns the bytes that start the next chunk, in c's buffer: the rest of the last, and any that were read ahead.
func (r *Reader) resume(c *Chunk) []byte {
	ahead := c.ahead
	if c.ahead = (Forecast{}); ahead.file == nil || ahead != r.Forecast(0) || len(r.rest) > headroom {
		return append(c.Data[:0], r.rest...)
	}
	_, _ = r.input.(span).Seek(int64(ahead.size), io.SeekCurrent)
	r.input.(span).read.Add(int64(ahead.size))
	data := c.Data[ahead.place()-len(r.rest) : ahead.place()+ahead.size]
	copy(data, r.rest)
	return data
}
