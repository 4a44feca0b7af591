//go:build linux

package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"sync"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	_ "github.com/weir-dsms/weir/internal/format/csv"
	"github.com/weir-dsms/weir/internal/source"
)

// A parsed file names a CSV file on its first line, and then has a ticket for each of that one's rows: its number.
// To decode tickets is to slice the vectors that the rows were parsed into beforehand.
const (
	extension   = ".parsed"
	ticketBytes = 4
)

func init() {
	format.RegisterInput(format.Input{Name: "parsed", Extensions: []string{extension}, Recognize: func([]byte) int { return 0 }, Open: open})
}

// writeTickets takes each line of a CSV file but the first for a row.
func writeTickets(path, csv string) error {
	text, err := os.ReadFile(csv)
	if err != nil {
		return err
	}
	tickets := []byte(csv + "\n")
	for row := range source.CountLines(text) - 1 {
		tickets = binary.LittleEndian.AppendUint32(tickets, uint32(row))
	}
	return os.WriteFile(path, tickets, 0o600)
}

// A dialect is the path of the CSV file.
type dialect string

func open(head []byte, _ bool, _ format.Options) (format.Dialect, error) {
	path, _, _ := bytes.Cut(head, []byte{'\n'})
	return dialect(path), nil
}

func (d dialect) Preamble() int                 { return len(d) + 1 }
func (dialect) Columns() ([]column.Field, bool) { return nil, false }
func (dialect) Cut(data []byte) int             { return len(data) - len(data)%ticketBytes }
func (dialect) Infer([]byte, *format.Shape)     {}

var (
	parsing sync.Mutex
	parsed  = map[string]vectors{} // by file and request
)

func (d dialect) NewDecoder(request format.Request) (_ format.Decoder, err error) {
	parsing.Lock()
	defer parsing.Unlock()
	key := fmt.Sprint(d, request)
	if _, done := parsed[key]; !done {
		parsed[key], err = parse(string(d), request)
	}
	return parsed[key], err
}

func parse(path string, request format.Request) (vectors, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	csv, _ := format.InputNamed("csv")
	layout, err := csv.Open(text[:min(len(text), 1<<16)], false, format.Options{})
	if err != nil {
		return nil, err
	}
	decoder, err := layout.NewDecoder(request)
	if err != nil {
		return nil, err
	}
	all, rows := source.NewRows(request.Fields).Cols, source.NewRows(request.Fields)
	for text = text[layout.Preamble():]; len(text) > 0; {
		if text = text[decoder.Decode(text[:min(len(text), 1<<30)], 0, 1<<12, rows):]; len(rows.Bad) > 0 {
			return nil, fmt.Errorf("%s: a row %s", path, rows.Bad[0].Reason)
		}
		for c := range all {
			had := all[c].Len()
			all[c].Append(&rows.Cols[c])
			all[c].Own(had)
		}
	}
	return all, nil
}

type vectors []column.Vector

func (v vectors) Decode(data []byte, from, limit int, out *format.Rows) int {
	first, n := int(binary.LittleEndian.Uint32(data[from:])), min(limit, (len(data)-from)/ticketBytes)
	for c := range v {
		out.Cols[c] = v[c].Slice(first, first+n)
	}
	out.Starts = column.Sized(out.Starts, n)
	for i := range out.Starts {
		out.Starts[i] = int32(from + i*ticketBytes)
	}
	return from + n*ticketBytes
}
