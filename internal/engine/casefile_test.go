package engine_test

// Each file in testdata holds SQL cases. Sections before the first case are input files that all of them share.
//
//	--- file calls.csv            an input; a name that ends in .gz or .zst is compressed
//	t,minutes
//	{300} 1,5                     this line 300 times
//	=== what the case shows
//	# A comment.
//	: emit=final time=t           emit, format, type=NAME=TYPE, or any option of a source
//	SELECT sum(minutes) FROM 'calls.csv'
//	--- file own.csv              an input of this case alone
//	--- stdin                     a live input
//	--- want                      all that is printed
//	--- notices                   what the user is told besides
//	--- error                     the error, if the run fails
//	--- wrote out.csv             a file that the run makes; rejected rows go to rejects.jsonl
//
// The last four are exact, and one that is left out must be empty. Blank lines at the end of a section do not count.
// Every case runs in each of the variations in cases_test.go, unless it has the option "once": a plan, for one, depends
// on the number of workers.
//
//	go test ./internal/engine -run 'TestCases/windows/range' -update
//
// rewrites the expectations of the cases that it runs. Check the difference against the language's definition.

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

type section struct{ kind, name, text string }

func (s section) isInput() bool { return s.kind == "file" || s.kind == "stdin" }

func (s section) String() string {
	return strings.TrimSpace("--- "+s.kind+" "+s.name) + "\n" + s.text
}

// A testCase with no name is the start of its file.
type testCase struct {
	name string
	// head is the comments, options and script.
	head     string
	sections []section
}

func parseCases(text string) []*testCase {
	c := &testCase{}
	cases, into := []*testCase{c}, &c.head
	for line := range strings.Lines(text) {
		if name, ok := strings.CutPrefix(line, "=== "); ok {
			c = &testCase{name: strings.TrimSpace(name)}
			cases, into = append(cases, c), &c.head
		} else if title, ok := strings.CutPrefix(line, "--- "); ok {
			kind, name, _ := strings.Cut(strings.TrimSpace(title), " ")
			c.sections = append(c.sections, section{kind: kind, name: name})
			into = &c.sections[len(c.sections)-1].text
		} else {
			*into += line
		}
	}
	return cases
}

func formatCases(cases []*testCase) string {
	var parts []string
	for _, c := range cases {
		text := endLine(c.head) + formatSections(c.sections)
		if c.name != "" {
			text = "=== " + c.name + "\n" + text
		}
		if text != "" {
			parts = append(parts, endLine(text))
		}
	}
	return strings.Join(parts, "\n")
}

func formatSections(sections []section) (text string) {
	for _, s := range sections {
		s.text = endLine(s.text)
		text += s.String()
	}
	return text
}

// endLine ends a text with exactly one line end, unless it is blank.
func endLine(text string) string {
	if text = strings.TrimRight(text, "\n"); text == "" {
		return ""
	}
	return text + "\n"
}

func (c *testCase) inputs() []section {
	return slices.DeleteFunc(slices.Clone(c.sections), func(s section) bool { return !s.isInput() })
}

func (c *testCase) expected() []section {
	return slices.DeleteFunc(slices.Clone(c.sections), section.isInput)
}

func (c *testCase) optionsAndScript() (options []string, script string) {
	for line := range strings.Lines(c.head) {
		if rest, ok := strings.CutPrefix(line, ": "); ok {
			options = append(options, strings.Fields(rest)...)
		} else if !strings.HasPrefix(line, "#") {
			script += line
		}
	}
	return options, strings.TrimSpace(script)
}

var repeatedLine = regexp.MustCompile(`(?m)^\{(\d+)\} (.*\n)`)

// content returns the bytes of an input.
func (s section) content(t *testing.T) []byte {
	text := repeatedLine.ReplaceAllStringFunc(endLine(s.text), func(line string) string {
		parts := repeatedLine.FindStringSubmatch(line)
		n, err := strconv.Atoi(parts[1])
		must(t, err)
		return strings.Repeat(parts[2], n)
	})
	return compress(t, filepath.Ext(s.name), text)
}

func compress(t *testing.T, extension, text string) []byte {
	var packed bytes.Buffer
	var w io.WriteCloser
	var err error
	switch extension {
	case ".gz":
		w = gzip.NewWriter(&packed)
	case ".zst":
		w, err = zstd.NewWriter(&packed, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<16))
		must(t, err)
	default:
		return []byte(text)
	}
	_, err = io.WriteString(w, text)
	must(t, err)
	must(t, w.Close())
	return packed.Bytes()
}

func writeFile(t *testing.T, name string, data []byte) {
	must(t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(t, os.WriteFile(name, data, 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
