package cell

import (
	"fmt"
	"strings"

	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/suggest"
)

// Columns pairs the requested fields with the cells of a format whose rows have one cell for each of the given names.
func Columns(names []string, fields []format.Field, usual Form, locale Locale) ([]Column, error) {
	columns := make([]Column, len(fields))
	for i, f := range fields {
		slot := format.IndexName(names, f.Path[0])
		switch {
		case slot < 0 && len(names) == 0:
			return nil, fmt.Errorf("the input is empty, so it has no column %q", f.Path[0])
		case slot < 0:
			return nil, fmt.Errorf("the input has no column %q; %s", f.Path[0], suggest.Hint(f.Path[0], names))
		case len(f.Path) > 1:
			return nil, fmt.Errorf("the input has no nested fields, so there is no %s", strings.Join(f.Path, "."))
		}
		columns[i] = locale.Column(f, slot, usual)
	}
	return columns, nil
}
