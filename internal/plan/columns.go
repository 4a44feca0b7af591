package plan

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
)

// A Column is a reference to a column by its number, which is its Index.
type Column = *expr.Column

// Columns hands out the columns of a plan.
type Columns struct{ all []Column }

// New returns a column with a new number.
func (c *Columns) New(name string, of column.Type) Column {
	c.all = append(c.all, &expr.Column{Index: len(c.all), Name: name, Of: of})
	return c.all[len(c.all)-1]
}

// Numbered returns the column with the given number.
func (c *Columns) Numbered(number int) Column { return c.all[number] }

// All returns the columns with the given numbers.
func (c *Columns) All(numbers []int) []Column { return column.Select(c.all, numbers) }
