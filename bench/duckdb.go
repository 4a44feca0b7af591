package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func findDuckDB() (string, error) {
	path, err := exec.LookPath(cmp.Or(os.Getenv("DUCKDB"), "duckdb"))
	if err != nil {
		return "", fmt.Errorf("%w\nput DuckDB on PATH or name it in $DUCKDB; to install it:\n"+
			"  micromamba create -y -p ~/peers -c conda-forge duckdb-cli=1.5.1 && export DUCKDB=~/peers/bin/duckdb", err)
	}
	return path, nil
}

// duckDBSource reads a file of events, with its column types given or left to be sniffed.
func duckDBSource(l layout, path string, declared bool) string {
	if !declared {
		return sqlText(path)
	}
	reader := "read_json(%s, format = 'newline_delimited', columns = {%s})"
	if l.extension == "csv" {
		reader = "read_csv(%s, header = true, auto_detect = false, columns = {%s})"
	}
	return fmt.Sprintf(reader, sqlText(path), listColumns("%s: '%s'", ", "))
}

func (b *bench) duckDB(binary string, statements ...string) *exec.Cmd {
	settings := fmt.Sprintf("SET threads = %d; SET preserve_insertion_order = false; SET autoinstall_known_extensions = false;", workers)
	command := []string{binary, "-bail", "-init", os.DevNull, "-c", settings}
	for _, statement := range statements {
		command = append(command, "-c", statement)
	}
	return b.pinned(workers, command...)
}

var duckDBTimer = regexp.MustCompile(`Run Time \(s\): real ([0-9.]+)`)

// duckDBTimed measures the query's own seconds, without the start of the process. EXPLAIN ANALYZE computes every row
// and column, and keeps none.
func (b *bench) duckDBTimed(binary, query string) sample {
	return func() (float64, error) {
		printed, err := b.output(b.duckDB(binary, ".timer on", "EXPLAIN ANALYZE "+query))
		if err != nil {
			return 0, err
		}
		match := duckDBTimer.FindSubmatch(printed)
		if match == nil {
			return 0, fmt.Errorf("DuckDB printed no time: %s", printed)
		}
		return strconv.ParseFloat(string(match[1]), 64)
	}
}

// againstDuckDB checks that a job and a query give the same answer, and then times them.
func (b *bench) againstDuckDB(j job, query string, speedup float64) ([]figure, error) {
	binary, err := findDuckDB()
	if err != nil {
		return nil, err
	}
	want, err := b.table(b.duckDB(binary, ".mode csv", query))
	if err != nil {
		return nil, fmt.Errorf("DuckDB: %w", err)
	}
	got, err := b.table(b.weir(j, "csv"))
	if err != nil {
		return nil, err
	}
	if err := sameAnswer(want, got); err != nil {
		return nil, fmt.Errorf("the answer is not DuckDB's: %w", err)
	}
	return b.ratio("speed against DuckDB", atLeast(speedup, "x"), b.duckDBTimed(binary, query), b.timed(j))
}

func (b *bench) table(cmd *exec.Cmd) ([][]string, error) {
	printed, err := b.output(cmd)
	if err != nil {
		return nil, err
	}
	return csv.NewReader(bytes.NewReader(printed)).ReadAll()
}

// sameAnswer compares two tables with headers as bags of rows, and sorts them. Their fractions may differ in the last
// bits, so the columns before the first of those must identify a row.
func sameAnswer(want, got [][]string) error {
	if len(want) < 2 {
		return fmt.Errorf("an answer of %d lines shows nothing; use more rows", len(want))
	}
	if len(got) != len(want) {
		return fmt.Errorf("want %d lines, got %d", len(want), len(got))
	}
	slices.SortFunc(want[1:], slices.Compare)
	slices.SortFunc(got[1:], slices.Compare)
	for i := range want {
		if !slices.EqualFunc(want[i], got[i], sameCell) {
			return fmt.Errorf("want %q, got %q", want[i], got[i])
		}
	}
	return nil
}

func sameCell(want, got string) bool {
	if want == got || !strings.Contains(want, ".") {
		return want == got
	}
	x, errX := strconv.ParseFloat(want, 64)
	y, errY := strconv.ParseFloat(got, 64)
	return errX == nil && errY == nil && math.Abs(x-y) <= 1e-9*math.Abs(x)
}
