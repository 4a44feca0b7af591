package library

import (
	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr/kernel"
)

func conditionalFunctions() []*Function {
	return []*Function{
		define("and", "`a AND b`: false if either is, even if the other is NULL or fails.",
			form("(a BOOLEAN, more BOOLEAN...) BOOLEAN", nil)),
		define("or", "`a OR b`: true if either is, even if the other is NULL or fails.",
			form("(a BOOLEAN, more BOOLEAN...) BOOLEAN", nil)),
		define("not", "`NOT a`: the opposite, or NULL for NULL.",
			form("(a BOOLEAN) BOOLEAN", kernel.Loop(not))),
		define("is_null", "`x IS NULL`.",
			form("(x ANY) BOOLEAN", kernel.Loop(isNull)).lenient()),
		define("is_true", "`a IS TRUE`: false for NULL.",
			form("(a BOOLEAN) BOOLEAN", isTruth(1)).lenient()),
		define("is_false", "`a IS FALSE`: false for NULL.",
			form("(a BOOLEAN) BOOLEAN", isTruth(0)).lenient()),
		define("if iff", "`CASE WHEN condition THEN a ELSE b END`.",
			form("(condition BOOLEAN, a T, b T) T", nil)),
		define("coalesce ifnull nvl", "The first value that is not NULL. Later ones raise no failure.",
			form("(values T...) T", nil)),
		define("sole_value", "The value, or a failure if there was more than one row. It is how a subquery becomes a value.",
			form("(value T, rows BIGINT) T", soleValue()).lenient()),
		define("nullif", "NULL if a equals b, and otherwise a.",
			form("(a T, b T) T", pick(unlessEqual)).lenient()),
		define("greatest", "The largest value that is not NULL.",
			form("(values T...) T", pick(extreme(1))).lenient()),
		define("least", "The smallest value that is not NULL.",
			form("(values T...) T", pick(extreme(-1))).lenient()),
	}
}

func not(f *kernel.Frame) {
	out := f.Out.Words
	for i, w := range f.Args[0].Words[:len(out)] {
		out[i] = w ^ 1
	}
}

func isNull(f *kernel.Frame) {
	clear(f.Out.Words)
	for i, null := range f.Args[0].Nulls {
		f.Out.Words[i] = kernel.Truth(null)
	}
}

func isTruth(want int64) kernel.Kernel {
	return kernel.Loop(func(f *kernel.Frame) {
		for i, w := range f.Args[0].Words {
			f.Out.Words[i] = kernel.Truth(w == want) & kernel.Truth(!f.Args[0].IsNull(i))
		}
	})
}

// pick lifts a function that answers with one of its arguments, or with nil for NULL.
func pick(choose func(args []*column.Vector, i int) *column.Vector) kernel.Binder {
	return kernel.Choose(func(site kernel.Site) kernel.Kernel {
		switch site.Result.Storage() {
		case column.Wide:
			return pickValues(choose, func(v *column.Vector, i int) column.Int128 { return v.Wides[i] })
		case column.Varying:
			return pickValues(choose, func(v *column.Vector, i int) string { return v.Texts[i] })
		}
		return pickValues(choose, func(v *column.Vector, i int) int64 { return v.Words[i] })
	})
}

func pickValues[T kernel.Scalar](choose func([]*column.Vector, int) *column.Vector, at func(*column.Vector, int) T) kernel.Kernel {
	return kernel.TryRow(func(args []*column.Vector, i int) (none T, _ kernel.Fault) {
		if v := choose(args, i); v != nil && !v.IsNull(i) {
			return at(v, i), kernel.OK
		}
		return none, kernel.Null
	}).Total()
}

func unlessEqual(args []*column.Vector, i int) *column.Vector {
	if column.Compare(args[0], i, args[1], i) == 0 {
		return nil
	}
	return args[0]
}

func extreme(direction int) func([]*column.Vector, int) *column.Vector {
	return func(args []*column.Vector, i int) (best *column.Vector) {
		for _, v := range args {
			if !v.IsNull(i) && (best == nil || column.Compare(v, i, best, i)*direction > 0) {
				best = v
			}
		}
		return best
	}
}

func soleValue() kernel.Binder {
	first := pick(func(args []*column.Vector, _ int) *column.Vector { return args[0] })
	return kernel.BindFunc(func(site kernel.Site) (kernel.Kernel, error) {
		k, err := first.Bind(site)
		return kernel.Checked(func(f *kernel.Frame) {
			for i, rows := range f.Args[1].Words {
				if rows > 1 && !f.Args[1].IsNull(i) {
					f.Fail(i, "a subquery that is used as a value gave $2 rows; aggregate them, or add LIMIT 1")
				}
			}
			k.Run(f)
		}), err
	})
}
