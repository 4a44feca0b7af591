package format

import (
	"strconv"

	"github.com/weir-dsms/weir/internal/column"
)

// DistinctNames returns a different name for each column, since most readers keep only one value of a repeated name.
// A second "count" becomes "count_2", or the next such name that no other column has.
func DistinctNames(columns []column.Field) []string {
	taken := make(map[string]bool, len(columns))
	for _, c := range columns {
		taken[c.Name] = true
	}
	names, uses := make([]string, len(columns)), map[string]int{}
	for i, c := range columns {
		name := c.Name
		if uses[c.Name] == 0 {
			uses[c.Name] = 1
		} else {
			for taken[name] {
				uses[c.Name]++
				name = c.Name + "_" + strconv.Itoa(uses[c.Name])
			}
		}
		names[i], taken[name] = name, true
	}
	return names
}
