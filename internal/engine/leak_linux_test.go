package engine_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/weir-dsms/weir/internal/engine"
)

// inScratch moves the test and its temporary files to a new folder. It returns a function that lists the files there
// that are open, removed or not. The collector is off, since it would close those that were forgotten.
func inScratch(t *testing.T) (open func() []string) {
	folder := t.TempDir()
	t.Chdir(folder)
	t.Setenv("TMPDIR", folder)
	percent := debug.SetGCPercent(-1)
	t.Cleanup(func() { debug.SetGCPercent(percent) })
	return func() (names []string) {
		links, err := filepath.Glob("/proc/self/fd/*")
		must(t, err)
		for _, link := range links {
			if name, _ := os.Readlink(link); strings.HasPrefix(name, folder+"/") {
				names = append(names, name)
			}
		}
		return names
	}
}

func TestRunsLeaveNothingOpen(t *testing.T) {
	var backwards strings.Builder
	for i := 3000; i > 0; i-- {
		fmt.Fprintf(&backwards, "%d,1\n", i)
	}
	for name, c := range map[string]struct {
		query, lastRow string
		// cancels does so once the given number of rows have been read.
		cancels, fails bool
		after          int64
	}{
		"ended after spilling":     {query: "SELECT sum(v) FROM 'a.csv.gz' [RANGE 5]"},
		"failed":                   {query: "SELECT v FROM 'a.csv.gz'", lastRow: "1\n" + backwards.String(), fails: true},
		"failed after spilling":    {query: "SELECT sum(v) FROM 'a.csv.gz' [RANGE 5]", lastRow: "1\n", fails: true},
		"failed while merging":     {query: "SELECT sum(v * 9223372036854775807) FROM 'a.csv.gz' [RANGE 5]", fails: true},
		"cancelled after spilling": {query: "SELECT sum(v) FROM 'a.csv.gz' [RANGE 5]", cancels: true, fails: true, after: 2000},
		"cancelled":                {query: "SELECT v FROM 'a.csv.gz'", cancels: true, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			open := inScratch(t)
			writeFile(t, "a.csv.gz", compress(t, ".gz", "ts,v\n"+backwards.String()+c.lastRow))
			// The bubble fails the test if a goroutine is left.
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				config := engine.Config{Stdout: io.Discard, Workers: 2, BatchRows: 64, ChunkBytes: 512, SortBudget: 1}
				config.Suspend = func(rows int64) *engine.Checkpoint {
					if c.cancels && rows >= c.after {
						cancel()
						synctest.Wait()
					}
					return nil
				}
				script := "CREATE VIEW v AS " + c.query + "; CREATE SINK s FROM v WITH (path = 'out.csv')"
				if err := engine.Run(ctx, config, "", script); (err != nil) != c.fails {
					t.Errorf("ended with %v", err)
				}
			})
			if names := open(); len(names) > 0 {
				t.Errorf("still open: %q", names)
			}
		})
	}
}

func TestANamedPipeIsClosedWhileItsWriterIsSilent(t *testing.T) {
	open := inScratch(t)
	must(t, syscall.Mkfifo("pipe", 0o600))
	writer, err := os.OpenFile("pipe", os.O_RDWR, 0)
	must(t, err)
	_, err = writer.WriteString("{\"v\": 1}\n")
	must(t, err)
	finish := make(chan struct{})
	config := engine.Config{Stdout: io.Discard, Finish: finish, Suspend: func(rows int64) *engine.Checkpoint {
		if rows > 0 && finish != nil {
			close(finish)
			finish = nil
		}
		return nil
	}}
	must(t, engine.Run(t.Context(), config, "", "SELECT v FROM 'pipe'"))
	if names := open(); len(names) != 1 {
		t.Errorf("only the writer should be open, but these are: %q", names)
	}
	must(t, writer.Close())
}
