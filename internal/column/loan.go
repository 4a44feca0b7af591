package column

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/weir-dsms/weir/internal/invariants"
)

// A Loan is a buffer that batches on several threads may point into, to spare copying their texts.
// It goes back to its lender when the last holder lets go.
type Loan struct {
	Buffer  []byte
	holders atomic.Int32
	lender  *Lender
}

// A Lender lends buffers of one size.
type Lender struct {
	Size int
	free sync.Pool
}

// Lend returns a loan with one holder, and arbitrary contents.
func (l *Lender) Lend() *Loan {
	loan, ok := l.free.Get().(*Loan)
	if !ok {
		loan = &Loan{Buffer: make([]byte, l.Size), lender: l}
	}
	loan.holders.Store(1)
	return loan
}

// Release ends one holder's use of the buffer.
func (l *Loan) Release() {
	if l.holders.Add(-1) == 0 {
		invariants.Scribble(l.Buffer)
		l.lender.free.Put(l)
	}
}

func (l *Loan) has(s string) bool {
	return uintptr(unsafe.Pointer(unsafe.StringData(s)))-uintptr(unsafe.Pointer(unsafe.SliceData(l.Buffer))) < uintptr(len(l.Buffer))
}

// OwnOutside is like Own, but leaves the texts that are in l's buffer where they are. It returns their size.
func (b *Batch) OwnOutside(l *Loan, from int) (left int) {
	for c := range b.Cols {
		v := &b.Cols[c]
		for i := from; i < len(v.Texts); i++ {
			switch s := v.Texts[i]; {
			case v.IsNull(i):
				v.Texts[i] = ""
			case l.has(s):
				left += len(s)
			default:
				// A column is seldom mixed, so this is the time to copy the rest at once.
				v.Own(i)
				i = len(v.Texts)
			}
		}
	}
	return left
}

// OwnInside copies the texts that OwnOutside has left.
func (b *Batch) OwnInside(l *Loan) {
	for c := range b.Cols {
		if v := &b.Cols[c]; slices.ContainsFunc(v.Texts, l.has) {
			v.Own(0)
		}
	}
}

// Hold keeps l's buffer until b is reset, and counts so many of its bytes as b's.
func (b *Batch) Hold(l *Loan, share int) {
	l.holders.Add(1)
	b.loan, b.share = l, share
}

// TakeTexts moves from src to b all that keeps their texts alive. B must have none of its own.
func (b *Batch) TakeTexts(src *Batch) {
	for c := range b.Cols {
		b.Cols[c].Arena, src.Cols[c].Arena = src.Cols[c].Arena, b.Cols[c].Arena
	}
	b.loan, b.share, src.loan, src.share = src.loan, src.share, nil, 0
}
