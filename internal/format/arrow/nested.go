package arrow

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format/typed"
	"github.com/weir-dsms/weir/internal/value"
)

// convertNested is convert for a type whose values become JSON. Their parts are converted first, as columns would be.
func (c *converter) convertNested(a arrow.Array, from int, v *column.Vector) {
	var appendRow func(dst []byte, row int) []byte
	switch a := a.(type) {
	case *array.Struct:
		appendRow = c.objects(a, from, v.Len())
	case array.ListLike:
		appendRow = c.lists(a, from, v)
	case array.Union:
		appendRow = func(dst []byte, row int) []byte {
			child, i := a.ChildID(from+row), from+row
			if dense, ok := a.(*array.DenseUnion); ok {
				i = int(dense.ValueOffset(i))
			}
			return value.AppendJSON(dst, c.children[child].load(a.Field(child), i, 1), 0)
		}
	}
	for row := range v.Texts {
		if v.IsNull(row) {
			continue
		}
		if c.text = appendRow(c.text[:0], row); string(c.text) == "null" {
			v.SetNull(row)
		} else {
			v.Texts[row] = v.Arena.Keep(c.text)
		}
	}
}

func (c *converter) objects(a *array.Struct, from, n int) func([]byte, int) []byte {
	fields := a.DataType().(*arrow.StructType).Fields()
	for i, child := range c.children {
		child.load(a.Field(i), from, n)
	}
	return func(dst []byte, row int) []byte {
		if len(fields) == 0 {
			dst = append(dst, '{')
		}
		for i, child := range c.children {
			dst = value.AppendJSON(typed.AppendKey(dst, i, fields[i].Name), &child.values, row)
		}
		return append(dst, '}')
	}
}

// lists also takes maps, which are lists of keys with their values.
func (c *converter) lists(a array.ListLike, from int, v *column.Vector) func([]byte, int) []byte {
	least, most := int64(a.ListValues().Len()), int64(0)
	for row := range v.Texts {
		if start, end := a.ValueOffsets(from + row); !v.IsNull(row) && start < end {
			least, most = min(least, start), max(most, end)
		}
	}
	first, n := int(least), int(max(0, most-least))
	var keys, elements *column.Vector
	brackets := "[]"
	if m, ok := a.(*array.Map); ok {
		entry := c.children[0].children
		keys, elements, brackets = entry[0].load(m.Keys(), first, n), entry[1].load(m.Items(), first, n), "{}"
	} else {
		elements = c.children[0].load(a.ListValues(), first, n)
	}
	return func(dst []byte, row int) []byte {
		start, end := a.ValueOffsets(from + row)
		dst = append(dst, brackets[0])
		for i := start; i < end; i++ {
			if i > start {
				dst = append(dst, ',')
			}
			if keys != nil {
				dst = typed.AppendMapKey(dst, keys, int(i-least))
			}
			dst = value.AppendJSON(dst, elements, int(i-least))
		}
		return append(dst, brackets[1])
	}
}
