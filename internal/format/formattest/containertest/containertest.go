// Package containertest reads binary inputs the way the engine does, for the tests of their formats.
package containertest

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/formattest"
	"github.com/weir-dsms/weir/internal/format/typed"
	"github.com/weir-dsms/weir/internal/value"
)

// A Binary is a whole input in a format that has a container.
type Binary struct {
	Format  string
	Data    []byte
	Options format.Options
	// Piped makes the data come a byte at a time, and only once.
	Piped bool
	// Fields are what to decode. Nil means all the columns, as they are stored.
	Fields []format.Field
}

// mostRows ends the reading of damaged data, which may claim any number.
const mostRows = 100_000

// read returns the columns and then the rows, as Table does. So many decoders take the parts in turn.
func (b Binary) read(size, limit, stride int) (lines []string, err error) {
	from := format.Bytes{Stream: iotest.OneByteReader(bytes.NewReader(b.Data))}
	if !b.Piped {
		from = format.Bytes{Stream: bytes.NewReader(b.Data), File: io.NewSectionReader(bytes.NewReader(b.Data), 0, int64(len(b.Data)))}
	}
	input, _ := format.InputNamed(b.Format)
	parts, err := input.OpenContainer(from, b.Options)
	if err != nil {
		return nil, err
	}
	request := format.Request{Fields: b.Fields}
	for i := 0; b.Fields == nil && i < len(parts.Columns()); i++ {
		request.Fields = append(request.Fields, format.Field{Path: []string{parts.Columns()[i].Name}, Type: parts.Columns()[i].Type})
	}
	decoders := make([]*typed.Decoder, stride)
	for i := range decoders {
		if decoders[i], err = typed.NewDecoder(parts.Columns(), b.Options, request); err != nil {
			return nil, err
		}
	}
	lines, out := []string{formattest.Header(request)}, formattest.NewRows(request)
	var part format.Part
	for turn := 0; len(lines) < mostRows; turn++ {
		if part, err = parts.Next(part, size); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return lines, err
		}
		for at, end := 0, min(part.Rows(), mostRows); at < end; {
			decoder := decoders[turn%stride]
			if stride > 1 && at == 0 { // as after a late row, which has its chunk decoded again
				decoder.Decode(part, 0, end/2, end, 1, out)
			}
			at = decoder.Decode(part, 0, at, end, limit, out)
			for _, row := range formattest.RowsOf(out) {
				lines = append(lines, row.String())
			}
		}
	}
	return lines, nil
}

// Table is formattest.Input.Table, with a last line for an error. It fails the test unless the rows are the same however they
// are cut into parts and batches, and shared among decoders.
func (b Binary) Table(t testing.TB) string {
	t.Helper()
	var tables []string
	for _, sizes := range [][3]int{{1 << 20, 2048, 1}, {1, 1, 1}, {100, 3, 2}, {5000, 100, 3}} {
		lines, err := b.read(sizes[0], sizes[1], sizes[2])
		if err != nil {
			lines = append(lines, "error: "+err.Error())
		}
		if tables = append(tables, strings.Join(lines, "\n")); tables[len(tables)-1] != tables[0] {
			t.Fatalf("with part size, batch size and decoders %v:\n%.2000s\n--- but otherwise\n%.2000s", sizes, tables[len(tables)-1], tables[0])
		}
	}
	return tables[0]
}

// Fuzz checks that changes to the data give only rows of UTF-8 and errors. Its seeds are the data with each byte changed.
func (b Binary) Fuzz(f *testing.F) {
	f.Add(b.Data, uint16(0), byte(0))
	for at := 0; at < len(b.Data); at += 1 + len(b.Data)/500 {
		f.Add(b.Data, uint16(at), byte(1<<(at%8)))
	}
	f.Fuzz(func(t *testing.T, data []byte, at uint16, flips byte) {
		changed := b
		if changed.Data = slices.Clone(data); int(at) < len(data) {
			changed.Data[at] ^= flips
		}
		var lines []string
		_ = typed.Guard(func() (err error) { // any error will do
			lines, err = changed.read(4096, 100, 1)
			return err
		})
		for _, line := range lines[min(1, len(lines)):] {
			if !utf8.ValidString(line) {
				t.Fatalf("the row %q is not UTF-8", line)
			}
		}
	})
}

// CheckCuts fails the test if any prefix of the data gives a wrong row, or reads to its end with no error and is not
// one of so many that end between two records.
func (b Binary) CheckCuts(t *testing.T, clean int) {
	t.Helper()
	want, err := b.read(4096, 100, 1)
	if err != nil {
		t.Fatal(err)
	}
	for cut := b; len(cut.Data) > 0; {
		cut.Data = cut.Data[:len(cut.Data)-1]
		got, err := cut.read(4096, 100, 1)
		if clean -= column.Bit(err == nil); clean < 0 || len(got) > len(want) || !slices.Equal(got, want[:len(got)]) {
			t.Fatalf("the first %d bytes of %d gave %q, %v", len(cut.Data), len(b.Data), got, err)
		}
	}
}

var everyType = []struct {
	column.Field
	values [2]string
}{
	{column.Field{Name: "z", Type: column.Bool}, [2]string{"true", "false"}},
	{column.Field{Name: "n", Type: column.Int}, [2]string{"-9223372036854775808", "7"}},
	{column.Field{Name: "n", Type: column.Float}, [2]string{"NaN", "-0.1"}},
	{column.Field{Name: "ts", Type: column.Timestamp}, [2]string{"0001-01-01 00:00:00", "2026-01-02 03:04:05.000006"}},
	{column.Field{Name: "day", Type: column.Date}, [2]string{"1969-12-31", "9999-12-31"}},
	{column.Field{Name: "span", Type: column.Interval}, [2]string{"-00:00:00.000001", "1 day 02:00:00"}},
	{column.Field{Name: "price", Type: column.Decimal(38, 2)}, [2]string{"-123456789012345678901234567890.12", "0.50"}},
	{column.Field{Name: "a.b", Type: column.Text}, [2]string{"", "é\n"}},
	{column.Field{Name: "raw", Type: column.Bytes}, [2]string{`\x00ff`, `\x`}},
	{column.Field{Name: "address", Type: column.Inet}, [2]string{"10.0.0.1", "2001:db8::/32"}},
	{column.Field{Name: "doc", Type: column.JSON}, [2]string{`{"a":[1,null]}`, `"x"`}},
}

// EveryType writes so many batches in a format, each with two rows of every type and one of NULLs. It returns them as
// an input in another, and the table that reading them as the same types should give.
func EveryType(t testing.TB, written, read string, batches int) (in Binary, want string) {
	t.Helper()
	var columns []column.Field
	var parser value.Parser
	var rows [3][]string
	cols := make([]column.Vector, len(everyType))
	for i, c := range everyType {
		columns, cols[i].Type = append(columns, c.Field), c.Type
		cols[i].Reset(3)
		cols[i].SetNull(2)
		for row, text := range c.values {
			if rows[row] = append(rows[row], text); !parser.Set(&cols[i], row, text) {
				t.Fatalf("%s is not a %s", text, c.Type)
			}
		}
		rows[2] = append(rows[2], formattest.Null)
	}
	in.Format = read
	for i, name := range format.DistinctNames(columns) {
		in.Fields = append(in.Fields, format.Field{Path: []string{name}, Type: columns[i].Type})
	}
	output, _ := format.OutputNamed(written)
	encoder, want := output.NewEncoder(columns), formattest.Header(format.Request{Fields: in.Fields})
	for range batches {
		in.Data = encoder.Flush(encoder.Encode(in.Data, cols, len(rows)))
		for _, row := range rows {
			want += "\n" + strings.Join(row, "|")
		}
	}
	in.Data = encoder.Close(in.Data)
	return in, want
}
