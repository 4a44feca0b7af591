package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// value is a number or a text. No generated text needs quoting or escaping.
type value struct {
	isText bool
	text   string
	number int64
}

func number(n int64) value { return value{number: n} }
func text(s string) value  { return value{isText: true, text: s} }

func (v value) appendTo(b []byte) []byte {
	if v.isText {
		return append(b, v.text...)
	}
	return strconv.AppendInt(b, v.number, 10)
}

// output owns the files of a data set. Errors are held back until close.
type output struct {
	dir     string
	formats []string
	closers []func() error
	err     error
}

func (o *output) create(name string) *bufio.Writer {
	path := filepath.Join(o.dir, name)
	dirErr := os.MkdirAll(filepath.Dir(path), 0o755)
	f, err := os.Create(path)
	w := bufio.NewWriterSize(f, 1<<20)
	if err == nil {
		o.closers = append(o.closers, w.Flush, f.Close)
	} else if o.err == nil {
		o.err = errors.Join(dirErr, err)
	}
	return w
}

func (o *output) close() error {
	for _, c := range o.closers {
		o.err = errors.Join(o.err, c())
	}
	return o.err
}

// table writes every row to NAME.FORMAT and, in rotation, to one of the
// headerless files shards/FORMAT/NAME/I.FORMAT.
type table struct {
	columns []string
	copies  []tableCopy
	rows    int
	line    []byte
}

type tableCopy struct {
	encode func(b []byte, columns []string, row []value) []byte
	whole  *bufio.Writer
	shards []*bufio.Writer
}

func (o *output) table(name string, shards int, columns ...string) *table {
	t := &table{columns: columns}
	for _, format := range o.formats {
		c := tableCopy{encode: appendJSON, whole: o.create(name + "." + format)}
		if format == "csv" {
			c.encode = appendCSV
			put(c.whole, []byte(strings.Join(columns, ",")+"\n"))
		}
		for i := range shards {
			c.shards = append(c.shards, o.create(fmt.Sprintf("shards/%s/%s/%d.%s", format, name, i, format)))
		}
		t.copies = append(t.copies, c)
	}
	return t
}

func (t *table) write(row ...value) {
	for _, c := range t.copies {
		t.line = c.encode(t.line[:0], t.columns, row)
		put(c.whole, t.line)
		if len(c.shards) > 0 {
			put(c.shards[t.rows%len(c.shards)], t.line)
		}
	}
	t.rows++
}

func put(w *bufio.Writer, line []byte) {
	_, _ = w.Write(line) // a failure resurfaces in Flush
}

func appendCSV(b []byte, _ []string, row []value) []byte {
	for _, v := range row {
		b = append(v.appendTo(b), ',')
	}
	b[len(b)-1] = '\n'
	return b
}

func appendJSON(b []byte, columns []string, row []value) []byte {
	b = append(b, '{')
	for i, v := range row {
		b = append(append(append(b, '"'), columns[i]...), `":`...)
		if v.isText {
			b = append(v.appendTo(append(b, '"')), '"')
		} else {
			b = v.appendTo(b)
		}
		b = append(b, ',')
	}
	b[len(b)-1] = '}'
	return append(b, '\n')
}
