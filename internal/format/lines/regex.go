package lines

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/pattern"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/format/logline"
)

func init() { format.RegisterInput(format.Input{Name: "regex", Open: openRegex}) }

const examplePattern = `'^(?<ts>\S+) (?<level>\w+) (?<message>.*)'`

// A group is a named group of the pattern, and the column that it fills. Several may fill one, in different branches.
type group struct{ number, slot int }

func openRegex(head []byte, whole bool, options format.Options) (format.Dialect, error) {
	if options.Pattern == "" {
		return nil, errors.New("the format regex needs a pattern, as in --pattern " + examplePattern)
	}
	tree, err := syntax.Parse(options.Pattern, syntax.Perl)
	if bad := (*syntax.Error)(nil); errors.As(err, &bad) {
		return nil, fmt.Errorf("the pattern is not an RE2 regular expression: %s: %s", bad.Code, bad.Expr)
	} else if err != nil {
		return nil, err
	}
	columns, groups, err := namedGroups(tree)
	if err != nil {
		return nil, err
	}
	if _, err := pattern.Compile(options.Pattern, ""); err != nil {
		return nil, err
	}
	return logline.Open(head, whole, options, logline.Layout{
		Columns: columns,
		NewSplitter: func(reads func(int, int) bool) logline.Splitter {
			re, _ := pattern.Compile(options.Pattern, "") // it has been compiled before
			used := slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return !reads(g.slot, g.slot) })
			return &matcher{re: re, quick: newChain(tree), groups: used}
		},
	})
}

func namedGroups(tree *syntax.Regexp) (columns []column.Field, groups []group, err error) {
	for number, name := range tree.CapNames() {
		if name == "" {
			continue
		}
		slot := slices.Index(columns, column.Field{Name: name})
		if slot < 0 {
			slot, columns = len(columns), append(columns, column.Field{Name: name})
		}
		groups = append(groups, group{number, slot})
	}
	if len(columns) == 0 {
		return nil, nil, errors.New("the pattern has no named group to be a column; name some, as in " + examplePattern)
	}
	return columns, groups, nil
}

type matcher struct {
	logline.Plain
	re     *pattern.Regexp
	quick  *chain  // or nil
	groups []group // those in use
}

func (m *matcher) Split(data string, at, end int, cells []cell.Cell) string {
	var match pattern.Match
	if m.quick != nil {
		match = m.quick.find(data[at:end])
	}
	if match == nil {
		if match = m.re.Find(data[at:end]); match == nil {
			return "does not match the pattern"
		}
	}
	clear(cells)
	for _, g := range m.groups {
		if from := match[2*g.number]; from >= 0 {
			cells[g.slot] = logline.Optional(data, at+from, at+match[2*g.number+1])
		}
	}
	return ""
}
