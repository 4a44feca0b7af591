package syntax

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the parser's answers into testdata")

// A file of cases has blank lines between them. A case is SQL, then the arrow and its trees or its error.
const arrow = "\n=> "

type textCase struct{ sql, want string }

func readCases(t testing.TB) map[string][]textCase {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	files := map[string][]textCase{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for block := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
			sql, want, _ := strings.Cut(block, arrow)
			files[path] = append(files[path], textCase{sql, want})
		}
	}
	return files
}

// answer returns the trees of sql or its error, and checks what holds for every text.
func answer(t *testing.T, sql string) string {
	statements, err := Parse("", sql)
	if err != nil {
		if e, ok := errors.AsType[*Error](err); !ok || e.Pos.src == nil {
			t.Errorf("%q: the error has no place: %v", sql, err)
		}
		return err.Error()
	}
	var trees []string
	for _, statement := range statements {
		var p printer
		trees = append(trees, p.print(reflect.ValueOf(statement)))
		visits := map[Node]int{}
		Walk(statement, func(n Node) bool { visits[n]++; return true })
		for _, n := range p.nodes {
			if visits[n] != 1 || n.Span().Text() == "" {
				t.Errorf("%q: Walk visits the %T at %q %d times", sql, n, n.Span().Text(), visits[n])
			}
		}
	}
	return strings.Join(trees, "\n   ")
}

func TestCases(t *testing.T) {
	for path, cases := range readCases(t) {
		var blocks []string
		for _, c := range cases {
			got := answer(t, c.sql)
			if blocks = append(blocks, c.sql+arrow+got); got != c.want && !*update {
				t.Errorf("%s:\n%s\ngot  %s\nwant %s", path, c.sql, got, c.want)
			}
		}
		if *update {
			if err := os.WriteFile(path, []byte(strings.Join(blocks, "\n\n")+"\n"), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// Text that is cut short leaves each rule of the grammar at each of its steps.
func TestEveryPrefixParsesOrFailsAtAPlace(t *testing.T) {
	for _, cases := range readCases(t) {
		for _, c := range cases {
			for n := range len(c.sql) {
				answer(t, c.sql[:n])
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, cases := range readCases(f) {
		for _, c := range cases {
			f.Add(c.sql)
		}
	}
	f.Fuzz(func(t *testing.T, sql string) { answer(t, sql) })
}

func TestDepthIsLimited(t *testing.T) {
	const nested, chained = "nested more than 200 levels deep", "is more than 2000 long"
	for _, c := range []struct{ before, middle, after, want string }{
		{"(", "1", ")", nested},
		{"f(", "1", ")", nested},
		{"a[", "1", "]", nested},
		{"NOT ", "a", "", nested},
		{"- ", "a", "", nested},
		{"CASE WHEN a THEN ", "1", " END", nested},
		{"(SELECT ", "1", ")", nested},
		{"* FROM (SELECT ", "1", ")", nested},
		{"", "1", " + 1", chained},
		{"", "a", "::text", chained},
		{"", "* FROM t", ", t", chained},
		{"", "1", " UNION SELECT 1", chained},
	} {
		sql := func(n int) string {
			return "SELECT " + strings.Repeat(c.before, n) + c.middle + strings.Repeat(c.after, n)
		}
		if _, err := Parse("", sql(maxNesting)); err != nil {
			t.Errorf("%s, at the limit: %v", sql(2), err)
		}
		if _, err := Parse("", sql(2*MaxDepth)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, far deeper: got error %v, want %q", sql(2), err, c.want)
		}
	}
}

func TestColumnName(t *testing.T) {
	for sql, want := range map[string]string{
		"t.Price": "Price", "COUNT(*)": "count", "a  +  1": "a  +  1", "x::int": "x", "(a).b": "b", "current_date": "current_date",
		"extract(hour FROM ts)": "extract", "CASE WHEN a THEN 1 END": "case", "(SELECT max(v) AS top FROM t)": "top",
		"EXISTS (SELECT 1)": "exists", "(a + b) * 2": "(a + b) * 2", "a * (b + 2)": "a * (b + 2)",
	} {
		statements, err := Parse("", "SELECT "+sql)
		if err != nil {
			t.Fatal(err)
		}
		if got := ColumnName(statements[0].(*Query).Body.(*Select).Items[0].Expr); got != want {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}

func TestParseType(t *testing.T) {
	if got, err := ParseType("Decimal(10, 2)"); err != nil || got.Name != "decimal" || !reflect.DeepEqual(got.Args, []int{10, 2}) {
		t.Errorf("got %v and error %v", got, err)
	}
	for _, text := range []string{"", "int int", "decimal(a)", "'text"} {
		if _, err := ParseType(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
