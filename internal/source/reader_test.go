package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/weir-dsms/weir/internal/format"
	_ "github.com/weir-dsms/weir/internal/format/csv"
	_ "github.com/weir-dsms/weir/internal/format/jsonl"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustFail(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want %q", err, want)
	}
}

// asFile opens data as the regular file "in", in a new current folder.
func asFile(t *testing.T, data []byte) (*Source, error) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("in", data, 0o600))
	return Open(context.Background(), Declaration{Options: Options{Path: "in"}}, nil)
}

func asPipe(r io.Reader) (*Source, error) {
	return Open(context.Background(), Declaration{Options: Options{Path: Stdin}}, r)
}

// bothWays runs a test on data as a regular file and as a live input.
func bothWays(t *testing.T, data []byte, test func(*testing.T, *Source)) {
	for _, way := range []string{"file", "pipe"} {
		t.Run(way, func(t *testing.T) {
			s, err := asPipe(bytes.NewReader(data))
			if way == "file" {
				s, err = asFile(t, data)
			}
			must(t, err)
			test(t, s)
		})
	}
}

// readAll returns the rows from some place on, and the chunks that have faults.
func readAll(s *Source, from Position, size int) (rows string, faults []Chunk, err error) {
	r := s.NewReader(from, size)
	defer r.Close()
	var all strings.Builder
	for {
		var c Chunk
		if err := r.Next(&c); errors.Is(err, io.EOF) {
			return all.String(), faults, nil
		} else if err != nil {
			return all.String(), faults, err
		}
		if c.Fault != nil {
			faults = append(faults, c)
		} else {
			all.Write(c.Data)
		}
	}
}

const header = "id,note\n"

// quotedRows returns n rows of two lines each.
func quotedRows(n int) string {
	var rows strings.Builder
	for i := range n {
		fmt.Fprintf(&rows, "%d,\"a\n%d\"\n", i, i*i)
	}
	return rows.String()
}

func gzipped(t *testing.T, text string) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	must(t, errors.Join(err, w.Close()))
	return packed.Bytes()
}

func zstded(t *testing.T, text string) []byte {
	w, err := zstd.NewWriter(nil)
	must(t, err)
	return w.EncodeAll([]byte(text), nil)
}

func TestReadingGoesOnFromTheEndOfAnyChunk(t *testing.T) {
	rows := quotedRows(30) + "30,no line end"
	for name, data := range map[string][]byte{
		"plain": []byte(header + rows),
		"gzip":  slices.Concat(gzipped(t, header+rows[:50]), gzipped(t, rows[50:])),
		"zstd":  slices.Concat([]byte("\x50\x2a\x4d\x18\x01\x00\x00\x00x"), zstded(t, header+rows)),
	} {
		t.Run(name, func(t *testing.T) {
			s, err := asFile(t, data)
			must(t, err)
			r, before := s.NewReader(Position{}, 25), ""
			defer r.Close()
			for c := (Chunk{}); r.Next(&c) == nil; {
				before += string(c.Data)
				after, _, err := readAll(s, c.End, 1)
				if must(t, err); before+after != rows || c.End.Lines != CountLines([]byte(header+before)) {
					t.Fatalf("at %+v, %q is followed by %q", c.End, before, after)
				}
			}
			s, err = asPipe(iotest.OneByteReader(bytes.NewReader(data)))
			must(t, err)
			if piped, _, err := readAll(s, Position{}, 25); before != rows || piped != rows {
				t.Fatalf("the file gave %q, and a pipe %q and %v", before, piped, err)
			}
			_, _, err = readAll(s, Position{}, 25)
			mustFail(t, err, "can only be read once")
		})
	}
}

func TestTheRowsBeforeDamageAreRead(t *testing.T) {
	rows := quotedRows(30_000)
	gz, zs := gzipped(t, header+rows), zstded(t, header+rows)
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"gzip cut in the sample": {gz[:500], "is cut off"},
		"gzip cut later":         {gz[:len(gz)/2], "is cut off"},
		"gzip with a wrong sum":  {slices.Concat(gz[:len(gz)-8], []byte("12345678")), "is damaged"},
		"zstd cut":               {zs[:len(zs)-100], "is cut off"},
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, c.data, func(t *testing.T, s *Source) {
				got, faults, err := readAll(s, Position{}, 1<<20)
				if must(t, err); len(faults) != 1 || !errors.Is(faults[0].Fault, ErrDamaged) {
					t.Fatalf("the faults are %v", faults)
				}
				mustFail(t, faults[0].Fault, c.want)
				if !strings.HasSuffix(got, "\"\n") || !strings.HasPrefix(rows, got+string(faults[0].Data)) || faults[0].Start.Lines != CountLines([]byte(header+got)) {
					t.Fatalf("%d bytes of rows, then %q at %+v", len(got), faults[0].Data, faults[0].Start)
				}
			})
		})
	}
}

func TestWhatCannotBeUnpackedIsNamed(t *testing.T) {
	for data, want := range map[string]string{
		"\x1f\x8b\x08": "in: the compressed data is cut off", "\xfd7zXZ\x00,\n": "xz -dc", "PK\x03\x04,\n": "unzip -p", "BZh91AY&SY,\n": "bzip2 -dc",
	} {
		_, err := asFile(t, []byte(data))
		mustFail(t, err, want)
	}
}

func TestReadingGoesOnAfterARowThatIsTooLong(t *testing.T) {
	const row = "{\"a\":1}\n"
	data := slices.Concat([]byte(row+`{"a":"`), bytes.Repeat([]byte("x"), format.MaxRowBytes), []byte("\"}\n"+row))
	bothWays(t, data, func(t *testing.T, s *Source) {
		got, faults, err := readAll(s, Position{}, 3<<20)
		if must(t, err); got != row+row || len(faults) != 1 {
			t.Fatalf("%d bytes of rows and %d faults", len(got), len(faults))
		}
		if c := faults[0]; c.Start.Lines != 1 || c.End != (Position{Offset: int64(len(data) - len(row)), Lines: 2}) {
			t.Fatalf("the fault is from %+v to %+v", c.Start, c.End)
		}
	})
}

func TestAnArrayOnOneLineIsCutIntoChunks(t *testing.T) {
	s, err := asFile(t, []byte("["+strings.Repeat(`{"a":1},`, 300_000)+`{"a":2}]`))
	must(t, err)
	r, c := s.NewReader(Position{}, 1000), Chunk{}
	defer r.Close()
	if must(t, r.Next(&c)); len(c.Data) > 1000 {
		t.Fatalf("the first chunk has %d bytes", len(c.Data))
	}
}

func TestAFileThatChangesAfterItIsFound(t *testing.T) {
	rows := quotedRows(10)
	grow := func() error { return os.WriteFile("in", []byte(header+rows+rows), 0o600) }
	for name, c := range map[string]struct {
		change func() error
		want   error
	}{
		"grows":      {grow, nil},
		"shrinks":    {func() error { return os.Truncate("in", 20) }, errChanged},
		"is rotated": {func() error { return errors.Join(os.Rename("in", "in.1"), grow()) }, errChanged},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := asFile(t, []byte(header+rows))
			must(t, errors.Join(err, c.change()))
			if got, _, err := readAll(s, Position{}, 16); !errors.Is(err, c.want) || err == nil && got != rows {
				t.Fatalf("read %q, and then %v", got, err)
			}
		})
	}
}

// A message suggests a lateness in this form, so the option must take it.
func TestALatenessReadsBackAsItIsPrinted(t *testing.T) {
	for _, d := range []Duration{{7, false}, {1, true}, {1500, true}, {61_000_001, true}, {400 * 86_400_000_000, true}} {
		var o Options
		if must(t, o.Set("lateness", d.String())); *o.Lateness != d {
			t.Errorf("%s reads as %+v", d, *o.Lateness)
		}
	}
}
