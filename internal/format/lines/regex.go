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
	columns, groups, err := namedGroups(options.Pattern)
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
			return &matcher{re: re, groups: slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return !reads(g.slot, g.slot) })}
		},
	})
}

func namedGroups(text string) (columns []column.Field, groups []group, err error) {
	tree, err := syntax.Parse(text, syntax.Perl)
	if bad := (*syntax.Error)(nil); errors.As(err, &bad) {
		return nil, nil, fmt.Errorf("the pattern is not an RE2 regular expression: %s: %s", bad.Code, bad.Expr)
	} else if err != nil {
		return nil, nil, err
	}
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
	groups []group // those in use
}

func (m *matcher) Split(data string, at, end int, cells []cell.Cell) string {
	match := m.re.Find(data[at:end])
	if match == nil {
		return "does not match the pattern"
	}
	clear(cells)
	for _, g := range m.groups {
		if from := match[2*g.number]; from >= 0 {
			cells[g.slot] = logline.Optional(data, at+from, at+match[2*g.number+1])
		}
	}
	return ""
}
