package source

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/feed"
	"github.com/weir-dsms/weir/internal/format"
)

// A Declaration is a source as the user described it.
type Declaration struct {
	Name  string
	Table bool
	// Columns is empty if they are to be inferred.
	Columns []column.Field
	NotNull []string
	// Feed, if not nil, has the rows in place of a path. The columns are then declared.
	Feed *feed.Feed
	Options
}

// A Source is a stream or table that has been found and looked into.
//
// Inferred types start as guesses from the first rows. On regular files Survey then makes those that a query uses
// right for every row, and the query is planned again if any changed.
type Source struct {
	Declaration
	Files []*File
	// Live is set unless the source is regular files.
	Live bool
	// Extensible says that any row may bring a new column.
	Extensible bool
	// Appended is the source's place in its Feed, if it has one.
	Appended *feed.Reader

	shape *format.Shape
	named map[string]*format.Shape // the fields of shape, since to search them for each of 10,000 takes seconds
	owned io.Closer                // the named pipe, if it is one
	fixed map[string]bool          // columns whose type the format dictates
	// follower, if not nil, has the files. Files are then only those that it had at first.
	follower *follower
	// sample is the first rows of the first file that has any.
	sample     []byte
	sampleFrom *File
	// What is known to be right for every row: some columns, the list of them, or everything.
	settled            map[string]bool
	listed, allSettled bool
	marked             *Timing // what the files' marks are the times of
	guesses            map[string]int
	timing             *Timing // the last one chosen
}

// Open finds a source's files and reads their first rows. On a live input it waits for them, or until ctx is done;
// only a read of stdin cannot be cut short.
func Open(ctx context.Context, d Declaration, stdin io.Reader) (*Source, error) {
	if d.Feed != nil {
		return openFeed(d), nil
	}
	s := &Source{
		Declaration: d, shape: &format.Shape{}, allSettled: true,
		fixed: map[string]bool{}, settled: map[string]bool{}, guesses: map[string]int{},
	}
	for _, c := range d.Columns {
		s.Layout.Declared = append(s.Layout.Declared, c.Name)
	}
	var err error
	if follows(d) {
		err = s.follow(ctx)
	} else {
		err = s.addFiles(ctx, stdin)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	// An input with nothing in it, such as the output of a grep that found nothing, lacks no column.
	s.Extensible = s.Extensible || len(s.shape.Fields) == 0
	s.index()
	return s, nil
}

func (s *Source) addFiles(ctx context.Context, stdin io.Reader) error {
	files, err := findFiles(ctx, s.Path, stdin)
	if err != nil {
		return err
	}
	s.Live, s.owned = files[0].live != nil, files[0].owned
	defer context.AfterFunc(ctx, s.Close)()
	for _, f := range files {
		rows, whole, err := f.examine(s.Options, len(s.Columns) == 0)
		if err != nil || ctx.Err() != nil {
			return cmp.Or(context.Cause(ctx), fmt.Errorf("%s: %w", f.Name, err))
		}
		s.learn(f, rows, whole)
	}
	return nil
}

func openFeed(d Declaration) *Source {
	s := &Source{Declaration: d, Files: []*File{{Name: d.Name}}, Live: true, Appended: d.Feed.NewReader(), shape: &format.Shape{}}
	s.owned, s.guesses = s.Appended, map[string]int{}
	for _, c := range d.Columns {
		s.Layout.Declared = append(s.Layout.Declared, c.Name)
	}
	return s
}

// Close lets go of a feed, followed files or a named pipe, and ends a read that waits on it. Standard input is left to its owner, and regular
// files are only open while a Reader has them. It may be called at any time, and more than once.
func (s *Source) Close() {
	if s.owned != nil {
		_ = s.owned.Close() // it was only read
	}
}

// Meter returns the size of the regular files as they are stored, and a function that any goroutine may ask how many
// of their bytes have been read, in all passes together.
func (s *Source) Meter() (read func() int64, size int64) {
	files := slices.Clone(s.Files)
	for _, f := range files {
		if f.found != nil {
			size += f.found.Size() - f.start
		}
	}
	return func() (n int64) {
		for _, f := range files {
			n += f.read.Load()
		}
		return n
	}, size
}

// index must follow every change of the shape.
func (s *Source) index() {
	s.named = make(map[string]*format.Shape, len(s.shape.Fields))
	for _, f := range s.shape.Fields {
		s.named[f.Name] = f
	}
}

// find returns the shape at path, or nil.
func (s *Source) find(path []string) *format.Shape {
	if len(path) > 0 && s.named[path[0]] != nil {
		return s.named[path[0]].Find(path[1:])
	}
	return s.shape.Find(path)
}

// learn takes in a file whose dialect is known, with its first rows. Whole says that they are all it has.
func (s *Source) learn(f *File, rows []byte, whole bool) {
	columns, extensible := f.Dialect.Columns()
	named := &format.Shape{}
	for _, c := range columns {
		named.Fields = append(named.Fields, &format.Shape{Name: c.Name, Type: c.Type})
		s.fixed[key([]string{c.Name})] = c.Type != column.Null
	}
	s.shape.Merge(named)
	s.Extensible, s.allSettled = s.Extensible || extensible, s.allSettled && whole
	if whole && len(bytes.TrimSpace(rows)) == 0 {
		return
	}
	if f.Dialect.Infer(rows, s.shape); s.sampleFrom == nil {
		s.sample, s.sampleFrom = rows, f
	}
	s.Files = append(s.Files, f)
}

func key(path []string) string { return strings.Join(path, "\x00") }

// Names returns the names of the columns known so far.
func (s *Source) Names() []string {
	if len(s.Columns) > 0 {
		return s.Layout.Declared
	}
	return s.shape.Names()
}

// Keys returns the keys seen so far in the objects at path.
func (s *Source) Keys(path []string) []string {
	if shape := s.find(path); shape != nil {
		return shape.Names()
	}
	return nil
}

// Unseen reports whether no value has been seen at path so far.
func (s *Source) Unseen(path []string) bool {
	shape := s.find(path)
	return shape == nil || shape.Type == column.Null
}

// Examples returns a field's values in the first rows.
func (s *Source) Examples(field format.Field) (*column.Vector, error) {
	const most = 1000
	request := format.Request{Fields: []format.Field{field}}
	rows := NewRows(request.Fields)
	if s.sampleFrom != nil {
		decoder, err := (&Decoders{Request: request}).For(s.sampleFrom)
		if err != nil {
			return nil, err
		}
		decoder.Decode(s.sample, 0, most, rows)
	}
	return &rows.Cols[0], nil
}

// Foreseeable reports whether all of s's columns are known before it runs.
func (s *Source) Foreseeable() bool {
	return len(s.Columns) > 0 || !s.Extensible || !s.Live && len(s.Files) > 0
}

// guessOrder is the types to try for a column of which no value has been seen, until the query makes sense.
var guessOrder = []column.Type{column.Text, column.Float, column.Bool, column.Timestamp}

// Field returns how to decode a column, or a value nested in one.
func (s *Source) Field(path ...string) format.Field {
	if i := format.IndexName(s.Layout.Declared, path[0]); i >= 0 && len(path) == 1 {
		return format.Field{Path: path, Type: s.Columns[i].Type}
	}
	if t, ok := s.Types[format.Fold(strings.Join(path, "."))]; ok {
		return format.Field{Path: path, Type: t}
	}
	shape := s.find(path)
	if shape == nil {
		shape = &format.Shape{}
	}
	switch {
	case s.fixed[key(path)]:
		return format.Field{Path: path, Type: shape.Type}
	case !s.Live:
		return shape.Field(path...)
	case shape.Type == column.Null || shape.Vacant:
		return format.Field{Path: path, Type: guessOrder[s.guesses[key(path)]]}
	case shape.Type == column.Int && !shape.Large && (s.timing == nil || !slices.Equal(s.timing.Field.Path, path)):
		return format.Field{Path: path, Type: column.Float}
	}
	return format.Field{Path: path, Type: shape.Type}
}

// Reconsider is called when a query made no sense with the type of the column at path or, if path is nil, with the
// list of columns. It reports whether it found out anything new.
func (s *Source) Reconsider(path []string, how Surveying) (changed bool, err error) {
	switch {
	case len(s.Columns) > 0 && len(path) < 2:
		return false, nil
	case !s.Live && path != nil:
		return s.Survey(format.Request{Fields: []format.Field{s.Field(path...)}}, nil, how)
	case !s.Live && s.Extensible:
		return s.Survey(s.Everything(), nil, how)
	case !s.Live || path == nil:
		return false, nil
	}
	before := s.Field(path...).Type
	s.guesses[key(path)] = min(s.guesses[key(path)]+1, len(guessOrder)-1)
	return s.Field(path...).Type != before, nil
}

// Everything returns the request for every column, which fails on a row that has another.
func (s *Source) Everything() format.Request {
	r := format.Request{Closed: len(s.Columns) == 0 && s.Extensible}
	for _, name := range s.Names() {
		r.Fields = append(r.Fields, s.Field(name))
	}
	return r
}

// NewRows returns room for what a decoder finds.
func NewRows(fields []format.Field) *format.Rows {
	rows := &format.Rows{Cols: make([]column.Vector, len(fields))}
	for i, f := range fields {
		rows.Cols[i].Type = f.Type
	}
	return rows
}

// Decoders keeps a decoder for the file at hand.
type Decoders struct {
	Request format.Request
	file    *File
	decoder format.Decoder
}

// For returns the decoder for f.
func (d *Decoders) For(f *File) (format.Decoder, error) {
	if f != d.file {
		decoder, err := f.Dialect.NewDecoder(d.Request)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		d.file, d.decoder = f, decoder
	}
	return d.decoder, nil
}
