package expr_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	_ "time/tzdata" // the cases name zones

	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/expr/library"
	"github.com/weir-dsms/weir/internal/syntax"
)

// A textCase is a line of a file in testdata:
//
//	expression => result    which PostgreSQL gives too
//	expression ~> result    which is weir's own
//
// The result is a text form, between « and » if it is empty or has blanks at its ends, or NULL, or "error: "
// and a part of the message.
type textCase struct {
	place, sql, want string
	portable         bool
}

func readCases(t *testing.T) (cases []textCase) {
	t.Helper()
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(text), "\n") {
			if line == "" || line[0] == '#' {
				continue
			}
			c := textCase{place: fmt.Sprintf("%s:%d", file, i+1)}
			if c.sql, c.want, c.portable = strings.Cut(line, " => "); !c.portable {
				c.sql, c.want, _ = strings.Cut(line, " ~> ")
			}
			c.want = strings.Trim(c.want, "«»")
			cases = append(cases, c)
		}
	}
	return cases
}

func (c textCase) accepts(got string) bool {
	part, fails := strings.CutPrefix(c.want, failed)
	return got == c.want || fails && strings.HasPrefix(got, failed) && strings.Contains(got, part)
}

// Each case runs folded, and then with its literals in columns, wherever that leaves the same call.
func TestCases(t *testing.T) {
	hoists := map[string]func(*syntax.Literal) bool{
		"numbers": func(l *syntax.Literal) bool { return l.Kind == syntax.NumberLiteral },
		"all":     func(l *syntax.Literal) bool { return !strings.Contains(l.Value, "month") },
	}
	for _, c := range readCases(t) {
		var b binder
		folded, err := b.parse(t, c.sql)
		if got := b.outcome(folded, err); !c.accepts(got) {
			t.Errorf("%s: %s gives «%s», want «%s»", c.place, c.sql, got, c.want)
		}
		for name, hoist := range hoists {
			b := binder{hoist: hoist}
			if e, unbound := b.parse(t, c.sql); err == nil && unbound == nil && e.Type() == folded.Type() {
				if got := b.outcome(e, nil); !c.accepts(got) {
					t.Errorf("%s: %s with %s in columns gives «%s», want «%s»", c.place, c.sql, name, got, c.want)
				}
			}
		}
	}
}

func TestEveryFunctionHasACase(t *testing.T) {
	called := map[*library.Function]bool{}
	for _, c := range readCases(t) {
		statements, err := syntax.Parse(c.place, "SELECT "+c.sql)
		if err != nil {
			t.Fatal(err)
		}
		syntax.Walk(statements[0], func(n syntax.Node) bool {
			if call, ok := n.(*syntax.Call); ok {
				called[library.Lookup(call.Name)] = true
			}
			return true
		})
	}
	for _, f := range expr.Functions() {
		if !called[f] {
			t.Errorf("no case calls %s", f.Name)
		}
	}
	if names := expr.FunctionNames(); len(slices.Compact(slices.Clone(names))) != len(names) {
		t.Errorf("a name is declared twice among %v", names)
	}
}
