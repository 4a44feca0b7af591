package column_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/column/columntest"
)

func TestBatchHoldsWhatWasAdded(t *testing.T) {
	columntest.Seeds(t, 100, func(t *testing.T, r *columntest.Rand) {
		types := r.Types(r.IntN(4))
		b := column.NewBatch(types)
		var want []string
		for range 20 {
			src := r.Batch(types, r.IntN(8))
			changes := columntest.Changes(src)
			from := r.IntN(src.Len() + 1)
			switch r.IntN(5) {
			case 0:
				b.Reset(0)
				want = nil
			case 1:
				b.Keep(src)
				want = append(want, changes...)
			case 2:
				b.Append(src.Slice(src, from, src.Len()))
				want = append(want, changes[from:]...)
			default:
				var rows []int32
				for _, i := range r.Perm(src.Len())[from:] {
					rows, want = append(rows, int32(i)), append(want, changes[i])
				}
				b.AppendRows(src, rows)
			}
			columntest.Equal(t, "batch", columntest.Changes(b), want)
		}
	})
}

func TestKeptTextsOutliveTheirSource(t *testing.T) {
	buffer := []byte("borrowed")
	src := &column.Batch{Time: []int64{1}, Cols: []column.Vector{{Type: column.Text, Texts: []string{column.View(buffer)}}}}
	kept := column.NewBatch(src.Types())
	kept.Keep(src)
	clear(buffer)
	columntest.Equal(t, "texts", kept.Cols[0].Texts, []string{"borrowed"})
}

func TestArenaKeepsStringsUntilReset(t *testing.T) {
	columntest.Seeds(t, 10, func(t *testing.T, r *columntest.Rand) {
		var a column.Arena
		for range 3 {
			var got, want []string
			for range 200 {
				s := r.Value(column.Text).(string)
				want = append(want, s)
				if r.OneIn(2) {
					got = append(got, a.Copy(s))
				} else {
					got = append(got, a.Keep(append(a.Room(r.IntN(20)), s...))) // the room is often too small
				}
			}
			columntest.Equal(t, "strings", got, want)
			if held := len(strings.Join(want, "")); a.Bytes() < held {
				t.Fatalf("an arena of %d bytes holds %d", a.Bytes(), held)
			}
			a.Reset()
		}
	})
}

func TestFrameRoundTrip(t *testing.T) {
	columntest.Seeds(t, 100, func(t *testing.T, r *columntest.Rand) {
		types := r.Types(r.IntN(5))
		view := column.NewBatch(types)
		for range 4 {
			b := r.Batch(types, r.IntN(20))
			frame := b.AppendFrame([]int64{7})[1:]
			if err := view.ViewFrame(frame); err != nil {
				t.Fatal(err)
			}
			columntest.Equal(t, "view", columntest.Changes(view), columntest.Changes(b))
		}
	})
}

func TestFrameOfTheWrongLengthIsRefused(t *testing.T) {
	columntest.Seeds(t, 30, func(t *testing.T, r *columntest.Rand) {
		b := r.Batch(r.Types(3), r.IntN(10))
		frame := b.AppendFrame(nil)
		longer := append(slices.Clone(frame), 0)
		for n := range len(longer) + 1 {
			err := column.NewBatch(b.Types()).ViewFrame(longer[:n])
			if errors.Is(err, column.ErrDamagedFrame) != (n != len(frame)) {
				t.Fatalf("%d words of a frame of %d: error %v", n, len(frame), err)
			}
		}
	})
}

func TestDamagedFrameIsRefusedOrWhole(t *testing.T) {
	columntest.Seeds(t, 30, func(t *testing.T, r *columntest.Rand) {
		b := r.Batch(r.Types(3), 1+r.IntN(10))
		for i := range b.AppendFrame(nil) {
			frame, view := b.AppendFrame(nil), column.NewBatch(b.Types())
			frame[i] ^= 1 << r.IntN(64)
			if view.ViewFrame(frame) != nil {
				continue
			}
			for c := range view.Cols {
				if n := view.Cols[c].Len(); n != view.Len() {
					t.Fatalf("with word %d damaged, column %d has %d of %d rows", i, c, n, view.Len())
				}
			}
		}
	})
}
