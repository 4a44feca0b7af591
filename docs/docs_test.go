// Package docs_test runs the examples in the manual, and compares what they print with what it shows.
//
// A console block is commands, each after "$ " and before its output. An sql block is a script, and the text block
// after it is its output. A go block is a part of the library's examples. To rewrite the outputs:
//
//	go test ./docs -update
package docs_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/cli"
)

var update = flag.Bool("update", false, "rewrite the outputs of the examples")

// pages has the folder that each page's examples run in.
var pages = map[string]string{
	"../README.md":          ".",
	"../examples/README.md": ".",
	"language.md":           "examples",
	"cli.md":                "examples",
	"library.md":            ".",
}

// toolchain is all that an sh block may hold. These commands build or test weir, so they cannot run within a test.
var toolchain = []string{"go test ./...", "go install ./cmd/weir"}

var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```\n")

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestExamples(t *testing.T) {
	for page, folder := range pages {
		text, rewritten := read(t, page), ""
		t.Run(strings.TrimPrefix(page, "../"), func(t *testing.T) {
			scratch := t.TempDir()
			if err := os.CopyFS(filepath.Join(scratch, "examples"), os.DirFS("../examples")); err != nil {
				t.Fatal(err)
			}
			t.Chdir(filepath.Join(scratch, folder))
			rewritten = runPage(t, text)
		})
		if *update && rewritten != "" && rewritten != text {
			if err := os.WriteFile(page, []byte(rewritten), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// runPage returns a page with the outputs that its examples really have.
func runPage(t *testing.T, text string) string {
	var page strings.Builder
	var script string // an sql block that waits for its text block
	done := 0
	for _, at := range fence.FindAllStringSubmatchIndex(text, -1) {
		kind, shown := text[at[2]:at[3]], text[at[4]:at[5]]
		line, actual := 1+strings.Count(text[:at[0]], "\n"), shown
		var err error
		switch {
		case (script != "") != (kind == "text"):
			t.Fatalf("line %d: sql and text blocks come in pairs", line)
		case kind == "sql":
			script = shown
		case kind == "text":
			var status int
			if actual, status = weir(t, "", "run", script); status != 0 {
				err = fmt.Errorf("the script failed: %s", actual)
			}
			script = ""
		case kind == "console":
			actual, err = runConsole(t, shown)
		case kind == "go":
			err = checkExcerpt(shown)
		case kind != "sh" || !slices.Contains(toolchain, strings.TrimSpace(shown)):
			err = fmt.Errorf("nothing runs this %s block", kind)
		}
		if err != nil {
			t.Errorf("line %d: %v", line, err)
			actual = shown
		} else if actual != shown && !*update {
			t.Errorf("line %d shows:\n%s\nbut the output is:\n%s", line, shown, actual)
		}
		page.WriteString(text[done:at[4]] + actual)
		done = at[5]
	}
	if script != "" {
		t.Error("the last sql block has no text block")
	}
	return page.String() + text[done:]
}

// libraryExamples is read before any test changes the directory.
var libraryExamples, libraryErr = os.ReadFile("../example_test.go")

// checkExcerpt makes sure that Go code is, but for its spacing, a part of the examples that the library's tests run.
func checkExcerpt(code string) error {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	if libraryErr == nil && !strings.Contains(squeeze(string(libraryExamples)), squeeze(code)) {
		return errors.New("this code is not in example_test.go")
	}
	return libraryErr
}

// weir returns what a command prints on both of its streams, and its exit status.
func weir(t *testing.T, stdin string, args ...string) (string, int) {
	var out, messages strings.Builder
	status := cli.Main(t.Context(), args, cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: &messages})
	return out.String() + messages.String(), status
}

var (
	// A word is quoted or bare. Neither kind may have anything that a shell would expand.
	word    = regexp.MustCompile(`"[^"$\\!` + "`" + `]*"|'[^']*'|\$\?|\||[\w./=-]+`)
	command = regexp.MustCompile(`(?m)^\$((?: +(?:` + word.String() + `))+)\n`)
)

// runConsole returns a console block with its real outputs. A command may only fail if the next shows its status.
func runConsole(t *testing.T, block string) (string, error) {
	commands := command.FindAllStringSubmatch(block, -1)
	if len(commands) != strings.Count("\n"+block, "\n$") || !strings.HasPrefix(block, "$") {
		return "", fmt.Errorf("cannot tell the commands in:\n%s", block)
	}
	var actual strings.Builder
	status := 0
	for _, c := range commands {
		actual.WriteString(c[0])
		if c[1] == " echo $?" {
			fmt.Fprintln(&actual, status)
			status = 0
			continue
		} else if status != 0 {
			break
		}
		var out string
		out, status = runPipeline(t, word.FindAllString(c[1], -1))
		actual.WriteString(out)
	}
	if status != 0 {
		return "", fmt.Errorf("exit status %d after:\n%s", status, &actual)
	}
	return actual.String(), nil
}

func runPipeline(t *testing.T, words []string) (out string, status int) {
	if i := slices.Index(words, "|"); i >= 0 {
		out, _ = runPipeline(t, words[:i])
		words = words[i+1:]
	}
	for i, w := range words {
		if w[0] == '"' || w[0] == '\'' {
			words[i] = w[1 : len(w)-1]
		}
	}
	switch {
	case words[0] == "weir":
		return weir(t, out, words[1:]...)
	case len(words) > 3 && slices.Equal(words[:3], []string{"go", "run", "./cmd/weir"}):
		return weir(t, out, words[3:]...)
	case len(words) == 2 && words[0] == "cat":
		return read(t, words[1]), 0
	case len(words) == 2 && words[0] == "printf":
		return strings.ReplaceAll(words[1], `\n`, "\n"), 0
	}
	return "this test cannot run " + words[0] + "\n", 127
}

func TestEveryFlagIsDocumented(t *testing.T) {
	help, _ := weir(t, "", "run", "--help")
	flags := regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`).FindAllStringSubmatch(help, -1)
	if len(flags) == 0 {
		t.Fatalf("no flags in the help:\n%s", help)
	}
	page := read(t, "cli.md")
	for _, f := range flags {
		if !regexp.MustCompile("(?m)^\\| `" + f[1] + "[ `]").MatchString(page) {
			t.Errorf("cli.md has no row for %s", f[1])
		}
	}
}

func TestEveryScriptIsShown(t *testing.T) {
	scripts, _ := filepath.Glob("../examples/*.sql")
	page := read(t, "../examples/README.md")
	for _, script := range scripts {
		if name := filepath.Base(script); !strings.Contains(page, "weir run examples/"+name+"\n") {
			t.Errorf("examples/README.md does not run %s", name)
		}
	}
}
