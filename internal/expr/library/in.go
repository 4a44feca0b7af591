package library

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/kernel"
)

// shortList is the most items that are quicker to compare one by one than to hash.
const shortList = 8

// membership binds IN, whose items are all constants.
func membership(site kernel.Site) kernel.Kernel {
	items := column.Vector{Type: site.Args[0].Type}
	nullItem := false
	for _, arg := range site.Args[1:] {
		if arg.Constant.IsNull(0) {
			nullItem = true
		} else {
			items.Append(arg.Constant)
		}
	}
	var find func(out []int64, v *column.Vector)
	switch {
	case items.Type == column.Float:
		find = finder(rankValues(), &items)
	case items.Type.Storage() == column.Word:
		find = finder(kernel.Values[int64], &items)
	case items.Type.Storage() == column.Wide:
		find = finder(kernel.Values[column.Int128], &items)
	default:
		find = finder(kernel.Values[string], &items)
	}
	return kernel.Kernel{Cheap: items.Len() <= shortList, Reads: []int{0}, Run: func(f *kernel.Frame) {
		x := f.Args[0]
		find(f.Out.Words, x)
		if nullItem || x.HasNulls() {
			nulls := f.Out.NullMask()
			for i, found := range f.Out.Words {
				nulls[i] = nulls[i] || x.IsNull(i) || nullItem && found == 0
			}
		}
	}}
}

// finder returns a function that marks the rows of a vector whose keys are among those of items.
func finder[K comparable](keys func(*column.Vector) []K, items *column.Vector) func([]int64, *column.Vector) {
	list := slices.Clone(keys(items))
	if len(list) <= shortList {
		return func(out []int64, v *column.Vector) {
			clear(out)
			values := keys(v)[:len(out)]
			for _, item := range list {
				for i, x := range values {
					out[i] |= kernel.Truth(x == item)
				}
			}
		}
	}
	set := make(map[K]int64, len(list))
	for _, item := range list {
		set[item] = 1
	}
	return func(out []int64, v *column.Vector) {
		for i, x := range keys(v) {
			out[i] = set[x]
		}
	}
}

// rankValues returns a function that gives DOUBLEs as integers that are equal when they are.
func rankValues() func(*column.Vector) []int64 {
	var ranks []int64
	return func(v *column.Vector) []int64 {
		ranks = ranks[:0]
		for _, x := range v.Floats() {
			ranks = append(ranks, column.FloatRank(x))
		}
		return ranks
	}
}
