// Package formattest reads inputs the way the engine does, for the tests and benchmarks of formats.
package formattest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/value"
)

// An Input is a whole input whose dialect is known.
type Input struct {
	format.Dialect
	// Data is what follows the preamble.
	Data []byte
}

// Open opens text in the named format.
func Open(name, text string, options format.Options) (Input, error) {
	f, _ := format.InputNamed(name)
	d, err := f.Open([]byte(text), true, options)
	if err != nil {
		return Input{}, err
	}
	return Input{d, slices.Clip([]byte(text[d.Preamble():]))}, nil
}

// MustOpen is Open with no options, for text that the format must take.
func MustOpen(t testing.TB, name, text string) Input {
	t.Helper()
	return MustOpenWith(t, name, text, format.Options{})
}

// MustOpenWith is MustOpen with options.
func MustOpenWith(t testing.TB, name, text string, options format.Options) Input {
	t.Helper()
	in, err := Open(name, text, options)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

// With returns other rows in the same dialect.
func (in Input) With(rows string) Input { return Input{in.Dialect, []byte(rows)} }

// Shape returns what inference makes of all the rows.
func (in Input) Shape() *format.Shape {
	shape := new(format.Shape)
	in.Infer(in.Data, shape)
	return shape
}

// Inferred returns the request for the fields with the given dotted paths, or for all columns, as they are inferred.
func (in Input) Inferred(paths ...string) (request format.Request) {
	shape := in.Shape()
	for _, path := range paths {
		keys := strings.Split(path, ".")
		request.Fields = append(request.Fields, shape.Find(keys).Field(keys...))
	}
	for i := 0; len(paths) == 0 && i < len(shape.Fields); i++ {
		request.Fields = append(request.Fields, shape.Fields[i].Field(shape.Fields[i].Name))
	}
	return request
}

// Declared returns a field with a dotted path and a declared type.
func Declared(path string, t column.Type) format.Field {
	return format.Field{Path: strings.Split(path, "."), Type: t}
}

func (in Input) prepare(t testing.TB, request format.Request) (format.Decoder, *format.Rows) {
	t.Helper()
	decoder, err := in.NewDecoder(request)
	if err != nil {
		t.Fatal(err)
	}
	return decoder, NewRows(request)
}

// NewRows returns room for what a decoder finds.
func NewRows(request format.Request) *format.Rows {
	out := &format.Rows{Cols: make([]column.Vector, len(request.Fields))}
	for i, f := range request.Fields {
		out.Cols[i].Type = f.Type
	}
	return out
}

// Null stands for NULL among a row's values.
const Null = "<null>"

// A Row is a row's values in their text forms, or why it is unreadable.
type Row struct {
	Start  int
	Values []string
	Fault  string
}

func (r Row) String() string {
	if r.Fault != "" {
		return "! " + r.Fault
	}
	return strings.Join(r.Values, "|")
}

// Rows decodes all the rows. It fails the test unless they are the same however the input is cut and batched.
func (in Input) Rows(t testing.TB, request format.Request) []Row {
	t.Helper()
	want := in.decode(t, request, len(in.Data), 1024)
	for _, sizes := range [][2]int{{1, 1}, {37, 2}, {700, 200}} {
		got := in.decode(t, request, sizes[0], sizes[1])
		if !slices.EqualFunc(got, want, func(a, b Row) bool { return a.Start == b.Start && a.String() == b.String() }) {
			t.Fatalf("%q in chunks of %d bytes and batches of %d rows:\n got %q\nwant %q", in.Data, sizes[0], sizes[1], got, want)
		}
	}
	return want
}

func (in Input) decode(t testing.TB, request format.Request, chunk, limit int) (rows []Row) {
	t.Helper()
	decoder, out := in.prepare(t, request)
	for base, size := 0, chunk; base < len(in.Data); size += chunk + size/8 {
		data := in.Data[base:]
		if size < len(data) {
			data = data[:in.Cut(data[:size])]
		}
		for at := 0; at < len(data); size = 0 {
			if at = decoder.Decode(data, at, limit, out); len(out.Starts)+len(out.Bad) > limit {
				t.Fatalf("%d good and %d bad rows exceed the limit of %d", len(out.Starts), len(out.Bad), limit)
			}
			rows = appendRows(rows, out, base)
		}
		base += len(data)
	}
	return inOrder(rows)
}

// RowsOf returns what one call of a decoder found.
func RowsOf(out *format.Rows) []Row { return inOrder(appendRows(nil, out, 0)) }

func inOrder(rows []Row) []Row {
	slices.SortFunc(rows, func(a, b Row) int { return a.Start - b.Start })
	return rows
}

func appendRows(rows []Row, out *format.Rows, base int) []Row {
	for i, start := range out.Starts {
		row := Row{Start: base + int(start)}
		for c := range out.Cols {
			text := Null
			if !out.Cols[c].IsNull(i) {
				text = string(value.Append(nil, &out.Cols[c], i))
			}
			row.Values = append(row.Values, text)
		}
		rows = append(rows, row)
	}
	for _, bad := range out.Bad {
		row := Row{Start: base + bad.Start, Fault: bad.Reason}
		if bad.Field >= 0 {
			row.Fault = fmt.Sprintf("%q %s", bad.Value, bad.Reason)
		}
		rows = append(rows, row)
	}
	return rows
}

// CheckLines fails the test unless each line that is not blank is one row, whose texts are UTF-8.
func (in Input) CheckLines(t testing.TB) {
	t.Helper()
	rows, want := in.Rows(t, in.Inferred()), 0
	for line := range strings.Lines(string(in.Data)) {
		want += column.Bit(strings.Trim(line, " \t\r\n") != "")
	}
	if len(rows) != want || slices.ContainsFunc(rows, func(r Row) bool { return !utf8.ValidString(r.String()) }) {
		t.Fatalf("%d lines gave %q", want, rows)
	}
}

// Text returns a line for each row: its values with bars between them, or "! " and why it is unreadable.
func (in Input) Text(t testing.TB, request format.Request) string {
	t.Helper()
	var lines []string
	for _, row := range in.Rows(t, request) {
		lines = append(lines, row.String())
	}
	return strings.Join(lines, "\n")
}

// Table returns a line with the inferred columns' names and types, and then Text.
func (in Input) Table(t testing.TB) string {
	t.Helper()
	request := in.Inferred()
	return Header(request) + "\n" + in.Text(t, request)
}

// Header returns the names and types of the requested fields, with bars between them.
func Header(request format.Request) string {
	var columns []string
	for _, f := range request.Fields {
		columns = append(columns, strings.Join(f.Path, ".")+" "+f.Type.String())
	}
	return strings.Join(columns, "|")
}

// Equal fails the test if got is not want.
func Equal(t testing.TB, input, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%q\n--- got\n%s\n--- want\n%s", input, got, want)
	}
}
