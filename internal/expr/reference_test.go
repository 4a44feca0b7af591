package expr_test

import (
	"bytes"
	"flag"
	"os"
	"strings"
	"testing"
	"text/template"

	"github.com/weir-dsms/weir/internal/aggregate"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/expr/library"
)

var update = flag.Bool("update", false, "rewrite docs/functions.md")

type section struct {
	Title     string
	Functions []*library.Function
}

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/functions.md"
	var sections []section
	for _, f := range expr.Functions() {
		if len(sections) == 0 || sections[len(sections)-1].Title != f.Category {
			sections = append(sections, section{Title: f.Category})
		}
		last := &sections[len(sections)-1]
		last.Functions = append(last.Functions, f)
	}
	page := template.Must(template.New("functions.md.tmpl").Funcs(template.FuncMap{
		"cell":   strings.NewReplacer("|", `\|`).Replace,
		"anchor": func(title string) string { return strings.ReplaceAll(strings.ToLower(title), " ", "-") },
	}).ParseFiles("testdata/functions.md.tmpl"))
	var want bytes.Buffer
	if err := page.Execute(&want, map[string]any{"Sections": sections, "Aggregates": aggregate.Functions()}); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(path, want.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want.Bytes()) {
		t.Errorf("docs/functions.md is stale; run go test ./internal/expr -run Reference -update")
	}
}
