//go:build unix

package engine_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir-dsms/weir/internal/column/columntest"
)

func appendTo(t *testing.T, name, text string) {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(t, err)
	_, err = file.WriteString(text)
	must(t, errors.Join(err, file.Close()))
}

func readFile(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	must(t, err)
	return string(text)
}

func packed(t *testing.T, text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write([]byte(text))
	must(t, errors.Join(err, w.Close()))
	return b.String()
}

// following runs a script in a folder that starts with some files, given as names and contents.
func following(t *testing.T, script string, files []string, test func(*liveRun)) {
	t.Chdir(t.TempDir())
	for file := range slices.Chunk(files, 2) {
		appendTo(t, file[0], file[1])
	}
	live(t, "follow=true", script, test)
}

func (r *liveRun) later(seconds float64) *liveRun {
	return r.at(time.Since(r.start).Seconds() + seconds)
}

func TestFollowingAFileThroughRotation(t *testing.T) {
	following(t, "SELECT v, _line FROM 'a.csv'", []string{"a.csv", "k,v\nx,1\nx,2\nx,"}, func(r *liveRun) {
		r.later(1).prints("v,_line", "1,2", "2,3")
		appendTo(t, "a.csv", "3\n")
		must(t, os.Rename("a.csv", "old"))
		appendTo(t, "a.csv", "v;k\n4;y\n")
		r.later(1).prints("3,4", "4,2")
		appendTo(t, "old", "x,5\nx,6")
		r.later(1).prints("5,5")
		r.later(400).prints("6,6")

		// Emptied, and longer than before by the time that anyone looks.
		writeFile(t, "a.csv", []byte("v;k\n7;y\n8;y\n"))
		r.later(1).prints("7,2", "8,3")
		close(r.finish)
		must(t, <-r.ended)
	})
}

func TestFollowedFilesAreMergedByTime(t *testing.T) {
	var early, late strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&early, "{\"ts\": %d}\n", i)
		fmt.Fprintf(&late, "{\"ts\": %d, \"late\": true}\n", 25_000+i)
	}
	files := []string{"a.jsonl", late.String(), "b.jsonl.gz", packed(t, early.String())}
	following(t, "SELECT count(*) FROM '*.jsonl*' [RANGE 25000 SLIDE 25000]", files, func(r *liveRun) {
		r.later(2).prints("25000,25000", "50000,50000")
		appendTo(t, "c.jsonl", "{\"ts\": 74999}\n")
		r.later(0.1)
		appendTo(t, "a.jsonl", "{\"ts\": 80000}\n")
		r.later(0.5).prints() // c may have more
		appendTo(t, "c.jsonl", "{\"ts\": 74999, \"again\": true}\n")
		r.later(2).prints("75000,25002")
		close(r.finish)
		must(t, <-r.ended)
	})
}

func TestAFollowedFileThatMakesNoSenseIsReported(t *testing.T) {
	following(t, "SELECT v FROM 'in*'", []string{"in1", "{\"v\": 1}\n"}, func(r *liveRun) {
		r.later(1).prints("1")
		appendTo(t, "in2", "\xfd7zXZ and so on")
		must(t, os.Chtimes("in2", time.Now(), time.Now()))
		whole := packed(t, "{\"v\": 2}\n{\"v\": 3}\n")
		appendTo(t, "in3", whole[:len(whole)-4])
		r.later(1).prints("2", "3")
		r.later(400)
		close(r.finish)
		if err, notices := <-r.ended, r.take(&r.notices); err == nil || !strings.Contains(notices, "packed with xz") ||
			!strings.Contains(readFile(t, r.rejects), "cut off") {
			t.Errorf("ended with %v after\n%s", err, notices)
		}
	})
}

func TestFollowingOddFiles(t *testing.T) {
	utf16 := func(ascii string) string { return strings.Join(strings.Split(ascii, ""), "\x00") + "\x00" }
	files := []string{"a0.csv.gz", packed(t, ""), "a1.csv.gz", packed(t, "ts,v\n"), "a2.csv", "ts,v\n1767225600,a\n"}
	following(t, "CREATE STREAM s WITH (path = 'a*', lateness = '1s'); SELECT v FROM s WHERE _time > TIMESTAMP '2025-01-01'", files, func(r *liveRun) {
		r.later(1).prints("a")
		appendTo(t, "a3.csv", "\xff\xfe"+utf16("ts,v\n1767225601,b\n1767225602,c"))
		r.later(1).prints("b")
		appendTo(t, "a3.csv", utf16("d\n"))
		r.later(1).prints("cd")
		appendTo(t, "a4.csv", "other,names\n1,2\n")
		appendTo(t, "a2.csv", "1767225603,e\n")
		r.later(400).prints("e")
		close(r.finish)
		if err, kept := <-r.ended, readFile(t, r.rejects); err == nil || strings.Count(kept, "\n") != 1 || !strings.Contains(kept, "no column") {
			t.Errorf("ended with %v, and kept\n%s", err, kept)
		}
	})
}

func TestASinkCannotWriteWhatWouldBeFollowed(t *testing.T) {
	const script = "CREATE STREAM s (v BIGINT) WITH (path = '*.csv'); CREATE SINK out FROM s WITH (path = 'out.csv')"
	following(t, script, nil, func(r *liveRun) {
		if err := <-r.ended; err == nil || !strings.Contains(err.Error(), "would be read as a part of s") {
			t.Errorf("ended with %v", err)
		}
	})
}

// Whatever the ways of rotating, and however they fall between polls, every row comes once.
func TestRotationRepeatsAndLosesNoRow(t *testing.T) {
	columntest.Seeds(t, 30, func(t *testing.T, random *columntest.Rand) {
		header := "n," + strings.Repeat("x", columntest.Pick(random, 1, 5000)) + "\n"
		following(t, "CREATE STREAM s (n BIGINT) WITH (path = 'log*', format = 'csv'); SELECT n FROM s", nil, func(r *liveRun) {
			sometimes := func() { r.later(0.03 * float64(random.IntN(2))) }
			// inHalves lets a poll find a file half written.
			inHalves := func(name, text string) {
				half := random.IntN(len(text) + 1)
				appendTo(t, name, text[:half])
				sometimes()
				appendTo(t, name, text[half:])
			}
			want := []string{"n\n"}
			for round := range 12 {
				inHalves("log", header)
				for range 1 + random.IntN(3) {
					from := len(want)
					for range 1 + random.IntN(1+random.IntN(2000)) {
						want = append(want, fmt.Sprintln(len(want)))
					}
					inHalves("log", strings.ReplaceAll(strings.Join(want[from:], ""), "\n", ",padding\n"))
					sometimes()
				}
				old := fmt.Sprint("log.", round)
				if random.OneIn(2) {
					must(t, os.Rename("log", old))
				} else {
					inHalves(old, readFile(t, "log"))
					must(t, os.Truncate("log", 0))
				}
				if sometimes(); random.OneIn(2) {
					inHalves(old+".gz", packed(t, readFile(t, old)))
					must(t, os.Remove(old))
				}
			}
			r.later(5)
			close(r.finish)
			must(t, <-r.ended)
			got := slices.Sorted(strings.Lines(r.take(&r.printed)))
			if slices.Sort(want); !slices.Equal(got, want) {
				t.Errorf("got %d rows, of which %d differ, but wrote %d", len(got), len(slices.Compact(got)), len(want))
			}
		})
	})
}
