package kernel

import (
	"slices"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
)

func TestTextsOfABatchAreBounded(t *testing.T) {
	k := Build1(func(dst []byte, s string) ([]byte, Fault) { return append(dst, s...), OK })
	in := &column.Vector{Type: column.Text, Texts: []string{"abc", "def"}}
	f := &Frame{Args: []*column.Vector{in}, Out: &column.Vector{Type: column.Text}, built: maxBatchText - 5}
	for _, want := range [][]Failure{{{Row: 1, Fault: batchTooLong}}, nil} {
		f.Out.Reset(2)
		if k.Run(f); !slices.Equal(f.Failures, want) || f.Out.Texts[0] != "abc" {
			t.Errorf("got %q and %v, want the failures %v", f.Out.Texts, f.Failures, want)
		}
		f.Reset()
	}
}
