// Package logfmt reads lines of key=value pairs.
package logfmt

import (
	"fmt"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/format/logline"
	"github.com/weir-dsms/weir/internal/value"
)

func init() {
	format.RegisterInput(format.Input{Name: "logfmt", Extensions: []string{".logfmt"}, Recognize: recognize, Open: open})
}

// recognize wants lines that open with a pair and are mostly pairs. Their first key must be a plain name, which the
// start of a row of CSV or JSON with an equals sign in it is not.
func recognize(head []byte) int {
	return cell.Score(column.View(head), func(line string) bool {
		pairs, ok := appendPairs(nil, line)
		if !ok || pairs[0].value.Form == flag || strings.ContainsAny(pairs[0].key, ",;|{[<:/?#") {
			return false
		}
		flags := 0
		for _, p := range pairs {
			flags += column.Bit(p.value.Form == flag)
		}
		isExcelHint := pairs[0].key == "sep" && len(pairs) == 1
		return 2*flags < len(pairs) && !isExcelHint && (len(pairs) > 1 || !strings.ContainsAny(line, ",;|"))
	})
}

type dialect struct {
	logline.Lines
	locale cell.Locale
}

func open(head []byte, whole bool, options format.Options) (format.Dialect, error) {
	lines, err := logline.OpenLines(head, whole)
	if err != nil {
		return nil, err
	}
	return &dialect{lines, cell.LocaleOf(column.View(head), options)}, nil
}

func (*dialect) Columns() ([]column.Field, bool) { return nil, true }

func (d *dialect) Infer(bytes []byte, shape *format.Shape) {
	parser, names := value.Parser{Zone: d.locale.Zone}, map[string]string{}
	var merger format.Merger
	var pairs []pair
	var ok bool
	for line := range strings.Lines(column.View(bytes)) {
		if pairs, ok = appendPairs(pairs[:0], line); !ok {
			continue
		}
		row, places := &format.Shape{}, make(map[string]int, len(pairs))
		for _, p := range pairs {
			field := new(format.Shape)
			if p.value.Form != cell.Null {
				*field = logline.ShapeOf(textOf(line, p.value, new(column.Arena)), &parser)
			}
			if _, known := names[p.key]; !known {
				name := strings.Clone(p.key) // shapes outlive the data
				names[name] = name
			}
			field.Name = names[p.key]
			if i, repeated := places[p.key]; repeated {
				row.Fields[i] = field
			} else {
				places[p.key], row.Fields = len(row.Fields), append(row.Fields, field)
			}
		}
		merger.Merge(shape, row)
	}
}

func (d *dialect) NewDecoder(r format.Request) (format.Decoder, error) {
	columns := make([]cell.Column, len(r.Fields))
	s := &splitter{closed: r.Closed, fields: map[string][]namedSlot{}, known: map[string]*key{}}
	for i, f := range r.Fields {
		if len(f.Path) > 1 {
			return nil, fmt.Errorf("logfmt has no nested fields; write a key that has a dot in double quotes, as in %q", strings.Join(f.Path, "."))
		}
		columns[i] = d.locale.Column(f, i, cell.Bare|cell.Quoted)
		folded := format.Fold(f.Path[0])
		s.fields[folded] = append(s.fields[folded], namedSlot{f.Path[0], i})
	}
	return cell.NewDecoder(logline.Syntax(s, false), columns, max(1, len(columns))), nil
}
