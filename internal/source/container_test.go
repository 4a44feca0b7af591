package source

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	_ "github.com/weir-dsms/weir/internal/format/arrow"
	_ "github.com/weir-dsms/weir/internal/format/parquet"
)

// counting returns the pieces of a file with the numbers from 0, ten in each piece but the last, which is its end.
func counting(name string, pieces int) (file [][]byte) {
	output, _ := format.OutputNamed(name)
	e, n := output.NewEncoder([]column.Field{{Name: "n", Type: column.Int}}), int64(0)
	for range pieces {
		v := column.Vector{Type: column.Int}
		for ; len(v.Words) < 10; n++ {
			v.Words = append(v.Words, n)
		}
		file = append(file, e.Flush(e.Encode(nil, []column.Vector{v}, 10)))
	}
	return append(file, e.Close(nil))
}

func numbersIn(t *testing.T, s *Source, c *Chunk) []int64 {
	request := s.Everything()
	decoder, err := (&Decoders{Request: request}).ForChunk(s.Files[0], c)
	must(t, err)
	rows := NewRows(request.Fields)
	decoder.Decode(c.Data, 0, len(c.Data), rows)
	return rows.Cols[0].Words
}

func TestAContainerIsReadOnFromAnyRow(t *testing.T) {
	const rows = 30
	for name, data := range map[string][]byte{
		"parquet": slices.Concat(counting("parquet", 3)...),
		"arrow":   slices.Concat(counting("arrow", 3)...),
		"gzip":    gzipped(t, string(slices.Concat(counting("arrows", 3)...))),
	} {
		t.Run(name, func(t *testing.T) {
			s, err := asFile(t, data)
			must(t, err)
			for from := range int64(rows + 1) {
				r, next := s.NewReader(Position{Offset: from, Lines: from}, 50), from
				for c := (Chunk{}); r.Next(&c) == nil; {
					for i, n := range numbersIn(t, s, &c) {
						if n != next || c.Start.Lines+int64(i) != n {
							t.Fatalf("from %d: got %d at %+v, want %d", from, n, c.Start, next)
						}
						next++
					}
				}
				if next != rows {
					t.Fatalf("from %d, the rows ended at %d", from, next)
				}
			}
		})
	}
}

func TestAContainerOnAPipeGivesRowsAsTheyCome(t *testing.T) {
	pieces := counting("arrows", 2)
	in, out := io.Pipe()
	go func() { _, _ = out.Write(pieces[0]) }()
	s, err := asPipe(in)
	must(t, err)
	examples, err := s.Examples(s.Field("n"))
	must(t, err)
	r, c := s.NewReader(Position{}, 1<<10), &Chunk{}
	if must(t, r.Next(c)); examples.Len() != 10 || !slices.Equal(numbersIn(t, s, c), examples.Words) {
		t.Fatalf("the sample is %v, and the first chunk %v", examples.Words, numbersIn(t, s, c))
	}
	go func() {
		_, _ = out.Write(pieces[1][:20])
		_ = out.Close()
	}()
	if must(t, r.Next(c)); !errors.Is(c.Fault, ErrDamaged) || c.Start.Lines != 10 || !errors.Is(r.Next(c), io.EOF) {
		t.Fatalf("a cut-off batch gave %+v", c)
	}
}

func TestAParquetFileThatIsReplacedIsNotMisread(t *testing.T) {
	data := slices.Concat(counting("parquet", 1)...)
	s, err := asFile(t, data)
	must(t, err)
	r, c := s.NewReader(Position{}, 1<<10), &Chunk{}
	must(t, r.Next(c))
	r.Close()
	must(t, errors.Join(os.WriteFile("new", data, 0o600), os.Rename("new", "in")))
	if got := numbersIn(t, s, c); len(got) > 0 {
		t.Errorf("got %v", got)
	}
	_, err = asPipe(bytes.NewReader(data))
	mustFail(t, err, "save it as a plain file")
}

func TestOtherEncodingsAndLineEnds(t *testing.T) {
	for name, data := range map[string]string{
		"little-endian":    "\xff\xfea\x00\n\x00\xe9\x00\n\x00",
		"big-endian":       "\xfe\xff\x00a\x00\n\x00\xe9\x00\n",
		"carriage returns": "a\ré\r",
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, []byte(data), func(t *testing.T, s *Source) {
				if rows, _, err := readAll(s, Position{}, 1); err != nil || rows != "é\n" || !slices.Equal(s.Names(), []string{"a"}) {
					t.Errorf("got %q with the columns %q, %v", rows, s.Names(), err)
				}
			})
		})
	}
}

func TestAPassOverAContainerIsMeteredAsItsSize(t *testing.T) {
	for _, name := range []string{"parquet", "arrow", "arrows"} {
		s, err := asFile(t, slices.Concat(counting(name, 200)...))
		must(t, err)
		read, size := s.Meter()
		before := read()
		_, _, err = readAll(s, Position{}, 1<<10)
		if must(t, err); read()-before < size*9/10 || read()-before > size*12/10 {
			t.Errorf("%s: %d bytes of %d", name, read()-before, size)
		}
	}
}
