package sink

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/weir-dsms/weir/internal/ingest"
)

// Rejects keeps the rows that a run goes on without, as JSON Lines, and tells the user of them.
type Rejects struct {
	// Path is the file to add to. If it is empty a temporary one is made for the first row.
	Path   string
	Notice func(string)

	mu       sync.Mutex
	file     *os.File
	count    int
	admitted int  // of those, the late rows that only missed some results
	unwanted bool // some row was left out that the user had not agreed to lose
	lastTold time.Time
}

type rejectRecord struct {
	File    string `json:"file,omitempty"`
	Line    int64  `json:"line,omitempty"`
	Problem string `json:"problem"`
	Row     string `json:"row,omitempty"`
	// Bytes stands in for a row that is not UTF-8.
	Bytes []byte `json:"row_base64,omitempty"`
}

// Add keeps a row. It reports the first few at once, and after those one a second.
func (r *Rejects) Add(reject *ingest.Reject) error {
	const first = 5
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.keep(reject); err != nil {
		return fmt.Errorf("keeping a rejected row: %w; --rejects says where\n  it was %w", err, reject)
	}
	r.count, r.unwanted = r.count+1, r.unwanted || !reject.Skipped
	if reject.Admitted {
		r.admitted++
	}
	// The count of rows would hide the loss of the rest of a file.
	if reject.Last || !reject.Skipped && (r.count <= first || time.Since(r.lastTold) >= time.Second) {
		kept := "the row is kept"
		if reject.File == "" { // it failed after a window or a grouping, so it is no row of the input
			kept = "a row of the result is left out, as noted"
		}
		r.Notice(fmt.Sprintf("%v\n  %s in %s (%d so far)", reject, kept, r.file.Name(), r.count))
		r.lastTold = time.Now()
	}
	return nil
}

func (r *Rejects) keep(reject *ingest.Reject) (err error) {
	switch {
	case r.file != nil:
	case r.Path == "":
		r.file, err = os.CreateTemp("", "weir-rejects-*.jsonl")
	default:
		r.file, err = os.OpenFile(r.Path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	}
	if err != nil {
		return err
	}
	record := rejectRecord{File: reject.File, Line: reject.Line, Problem: reject.Problem, Bytes: reject.Row}
	if utf8.Valid(reject.Row) {
		record.Row, record.Bytes = string(reject.Row), nil
	}
	encoder := json.NewEncoder(r.file)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(record)
}

// Close sums up. It is an error that rows were left out, unless the user chose that.
func (r *Rejects) Close() error {
	if r.file == nil {
		return nil
	}
	if err := r.file.Close(); err != nil {
		return err
	}
	if r.unwanted {
		return errors.New(r.summary())
	}
	r.Notice(r.summary())
	return nil
}

func (r *Rejects) summary() string {
	var parts []string
	add := func(n int, what string) {
		if n == 1 {
			parts = append(parts, "1 row was "+what)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d rows were %s", n, what))
		}
	}
	add(r.count-r.admitted, "left out")
	add(r.admitted, "too late for some results")
	where := "; they are in "
	if r.count == 1 {
		where = "; it is in "
	}
	return strings.Join(parts, " and ") + where + r.file.Name()
}
