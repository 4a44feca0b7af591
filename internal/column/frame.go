package column

import (
	"errors"
	"unsafe"
)

// A frame is a batch as plain words, for state, spill files and snapshots. Each part starts on a word.
//
//	rows | has Diff | has Born | Time | Diff | Born | columns
//	column: has Nulls | Nulls, a byte each | Words, or Wides, or a uint32 length for each text and then their bytes

// ErrDamagedFrame reports words that are not a frame of the expected columns.
var ErrDamagedFrame = errors.New("damaged batch")

// AppendFrame appends b's frame to dst.
func (b *Batch) AppendFrame(dst []int64) []int64 {
	dst = append(dst, int64(b.Len()), int64(Bit(len(b.Diff) > 0)), int64(Bit(len(b.Born) > 0)))
	dst = append(append(append(dst, b.Time...), b.Diff...), b.Born...)
	for c := range b.Cols {
		v := &b.Cols[c]
		dst = append(dst, int64(Bit(v.HasNulls())))
		dst = appendRaw(appendRaw(appendRaw(dst, v.Nulls), v.Words), v.Wides)
		if len(v.Texts) > 0 {
			dst = v.appendTexts(dst)
		}
	}
	return dst
}

// FrameWords returns the size of b's frame.
func (b *Batch) FrameWords() int {
	words := 3 + len(b.Time) + len(b.Diff) + len(b.Born)
	for c := range b.Cols {
		v, bytes := &b.Cols[c], 0
		for i, s := range v.Texts {
			bytes += len(s) * Bit(!v.IsNull(i))
		}
		words += 1 + wordsFor[bool](len(v.Nulls)) + len(v.Words) + 2*len(v.Wides) + wordsFor[uint32](len(v.Texts)) + wordsFor[byte](bytes)
	}
	return words
}

func (v *Vector) appendTexts(dst []int64) []int64 {
	dst, lengths := extend[uint32](dst, len(v.Texts))
	total := 0
	for i, s := range v.Texts {
		lengths[i] = uint32(len(s) * Bit(!v.IsNull(i)))
		total += int(lengths[i])
	}
	dst, data := extend[byte](dst, total)
	if !v.HasNulls() {
		v.Warm(nil)
	}
	for i, n := range lengths {
		data = data[copy(data, v.Texts[i][:n]):]
	}
	return dst
}

// ViewFrame makes b, whose columns have their types, a read-only view of a frame.
func (b *Batch) ViewFrame(frame []int64) error {
	r := frameReader{rest: frame}
	head := take[int64](&r, 3)
	if r.short {
		return ErrDamagedFrame
	}
	n := int(head[0])
	b.Time, b.Diff, b.Born = take[int64](&r, n), take[int64](&r, n*Bit(head[1] != 0)), take[int64](&r, n*Bit(head[2] != 0))
	for c := range b.Cols {
		v := &b.Cols[c]
		flag := take[int64](&r, 1)
		if r.short {
			break
		}
		v.Nulls = take[bool](&r, n*Bit(flag[0] != 0))
		switch v.Type.Storage() {
		case Word:
			v.Words = take[int64](&r, n)
		case Wide:
			v.Wides = take[Int128](&r, n)
		case Varying:
			v.viewTexts(&r, n)
		}
	}
	if r.short || len(r.rest) > 0 {
		return ErrDamagedFrame
	}
	return nil
}

func (v *Vector) viewTexts(r *frameReader, n int) {
	lengths, total := take[uint32](r, n), 0
	for _, length := range lengths {
		total += int(length)
	}
	data := View(take[byte](r, total))
	if r.short {
		return
	}
	v.Texts = Sized(v.Texts, n)
	for i, length := range lengths {
		v.Texts[i], data = data[:length], data[length:]
	}
}

type frameReader struct {
	rest  []int64
	short bool
}

func take[T any](r *frameReader, n int) []T {
	if n < 0 || n > 8*len(r.rest) || wordsFor[T](n) > len(r.rest) {
		r.short = true
		return nil
	}
	part := r.rest[:wordsFor[T](n)]
	r.rest = r.rest[len(part):]
	return Recast[T](part)[:n:n]
}

// extend adds room for n elements to dst, padded with zeros to a word.
func extend[T any](dst []int64, n int) ([]int64, []T) {
	if n == 0 {
		return dst, nil
	}
	at := len(dst)
	dst = Sized(dst, at+wordsFor[T](n))
	dst[len(dst)-1] = 0
	return dst, Recast[T](dst[at:])[:n]
}

func appendRaw[T any](dst []int64, src []T) []int64 {
	dst, room := extend[T](dst, len(src))
	copy(room, src)
	return dst
}

func wordsFor[T any](n int) int { return (n*int(unsafe.Sizeof(*new(T))) + 7) / 8 }

// Recast returns the memory of words as elements of a pointer-free type.
func Recast[T any](words []int64) []T {
	if len(words) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&words[0])), 8*len(words)/int(unsafe.Sizeof(*new(T))))
}

// AsBytes returns the memory of *p, which holds no pointers.
func AsBytes[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }
