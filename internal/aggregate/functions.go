package aggregate

import (
	"slices"

	"github.com/weir-dsms/weir/internal/column"
)

// A Function is the declaration of an aggregate, from which binding, execution and the reference are all made.
type Function struct {
	Name      string
	Aliases   []string
	Arguments string
	Help      string

	bind func(*binding) error
	make func(base) accumulator
	// partialType is the type of a partial result. It is nil for a holistic function.
	partialType func(Call) column.Type
	// extreme marks a function that picks one value, so that copies of a value make no difference.
	extreme bool
	// keepsNulls marks a function for which NULL is a value like any other.
	keepsNulls bool
	// running, if not nil, reports whether a function that has no partial result can still do without its values.
	running func(Removal) bool
}

// Functions returns every aggregate, in the order of the reference.
func Functions() []Function { return functions }

// Names returns every name that calls an aggregate.
func Names() (names []string) {
	for _, f := range functions {
		names = append(append(names, f.Name), f.Aliases...)
	}
	return names
}

// Exists reports whether name, in lower case, calls an aggregate.
func Exists(name string) bool { return lookup(name) != nil }

func lookup(name string) *Function {
	for i := range functions {
		if f := &functions[i]; f.Name == name || slices.Contains(f.Aliases, name) {
			return f
		}
	}
	return nil
}

var functions = []Function{
	{
		Name: "count", Arguments: "* or x", Help: "The number of rows, or of values that are not NULL.",
		bind: bindCount, make: newCounter, partialType: func(Call) column.Type { return column.Int },
	},
	total("sum", false, "The sum. It is exact for BIGINT, DECIMAL and INTERVAL, and correctly rounded for DOUBLE."),
	total("avg", true, "The mean: a DOUBLE, or an INTERVAL."),
	extreme("min", "x", least, bindValue, "The least value.", "any_value"),
	extreme("max", "x", greatest, bindValue, "The greatest value."),
	extreme("bool_and", "condition", least, bindCondition, "Whether every value is true.", "every"),
	extreme("bool_or", "condition", greatest, bindCondition, "Whether any value is true."),
	extreme("first", "x [ORDER BY ...]", least, bindInOrder, "The first value, in time order unless another is given."),
	extreme("last", "x [ORDER BY ...]", greatest, bindInOrder, "The last value, in time order unless another is given."),
	extreme("arg_min", "x, by", least, bindBy, "`x` in the row with the least `by`. A tie goes to the least `x`.", "min_by"),
	extreme("arg_max", "x, by", greatest, bindBy, "`x` in the row with the greatest `by`. A tie goes to the greatest `x`.", "max_by"),
	statistic("var_pop", "x", spread(0, false), "The population variance."),
	statistic("var_samp", "x", spread(1, false), "The sample variance.", "variance"),
	statistic("stddev_pop", "x", spread(0, true), "The population standard deviation."),
	statistic("stddev_samp", "x", spread(1, true), "The sample standard deviation.", "stddev"),
	statistic("covar_pop", "y, x", covariance(0), "The population covariance."),
	statistic("covar_samp", "y, x", covariance(1), "The sample covariance."),
	statistic("corr", "y, x", correlation, "Pearson's correlation coefficient."),
	statistic("regr_slope", "y, x", slope, "The slope of the least-squares line."),
	{
		Name: "median", Arguments: "x", Help: "The middle value, or the mean of the two middle ones.",
		bind: bindMedian, make: ranked(interpolated),
	},
	{
		Name: "quantile", Aliases: []string{"percentile_disc", "quantile_disc"}, Arguments: "x, fraction",
		Help: "The first value at or past that fraction of the values. Also `percentile_disc(fraction) WITHIN GROUP (ORDER BY x)`.",
		bind: bindQuantile, make: ranked(discrete),
	},
	{
		Name: "percentile_cont", Aliases: []string{"quantile_cont"}, Arguments: "x, fraction",
		Help: "The value at that fraction, interpolated. Also `percentile_cont(fraction) WITHIN GROUP (ORDER BY x)`.",
		bind: bindInterpolated, make: ranked(interpolated),
	},
	{Name: "mode", Arguments: "x", Help: "The most frequent value. A tie goes to the least.", bind: bindRanked, make: ranked(mostFrequent)},
	{
		Name: "string_agg", Aliases: []string{"listagg"}, Arguments: "text, separator [ORDER BY ...]",
		Help: "The values joined, in time order unless another is given.", bind: bindJoined, make: ranked(joined),
	},
	{
		Name: "json_agg", Aliases: []string{"array_agg", "jsonb_agg"}, Arguments: "x [ORDER BY ...]",
		Help: "A JSON array of the values, NULLs too, in time order unless another is given.",
		bind: bindArray, make: ranked(jsonArray), keepsNulls: true,
	},
	{
		Name: "increase", Arguments: "counter", Help: "How much a counter rose. After a fall it counts from zero.",
		bind: bindCounter, make: counterRise(false),
	},
	{
		Name: "rate", Arguments: "counter", Help: "`increase` per second, or per tick, from the first value to the last.",
		bind: bindCounter, make: counterRise(true),
	},
}

func asBytes(Call) column.Type { return column.Bytes }

func total(name string, mean bool, help string) Function {
	return Function{
		Name: name, Arguments: "x", Help: help, partialType: asBytes,
		bind: func(b *binding) error { return bindTotal(b, mean) },
		make: func(b base) accumulator {
			if b.types[0] == column.Float {
				return newMoments(b, floatTotal(mean))
			}
			return newIntegerSum(b, mean)
		},
	}
}

func extreme(name, arguments string, end end, bind func(*binding) error, help string, aliases ...string) Function {
	return Function{
		Name: name, Aliases: aliases, Arguments: arguments, Help: help, bind: bind, extreme: true,
		make: func(b base) accumulator { return newExtreme(b, end) },
		partialType: func(c Call) column.Type {
			if packsKeys(c) {
				return column.Bytes
			}
			return c.Type
		},
	}
}

func statistic(name, arguments string, f formula, help string, aliases ...string) Function {
	return Function{
		Name: name, Aliases: aliases, Arguments: arguments, Help: help, partialType: asBytes,
		bind: func(b *binding) error { return bindStatistic(b, f) },
		make: func(b base) accumulator { return newMoments(b, f) },
	}
}
