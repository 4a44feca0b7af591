package syntax

import "strings"

const (
	arrayHint  = "an array is JSON, as in '[1, 2]' or json_build_array(a, b)"
	sampleHint = "write SAMPLE (10) after the stream, for 10%"
)

// foreignForms are those of other dialects that weir lacks, each known by some tokens in a row.
var foreignForms = []struct{ keys, name, hint string }{
	{"GROUPING SETS", "GROUPING SETS", "write one GROUP BY for each set, joined by UNION ALL"},
	{"BY ( )", "GROUP BY ()", "leave it out"},
	{"ORDER BY ALL", "ORDER BY ALL", "list the columns, or their positions"},
	{"BY NAME", "UNION BY NAME", "select the columns in the same order on both sides"},
	{"WITH TIES", "WITH TIES", "write QUALIFY rank() OVER (ORDER BY x) <= n"},
	{"* REPLACE (", "* REPLACE", "write * EXCLUDE (x), and then the new x"},
	{"IGNORE NULLS", "IGNORE NULLS", "write last(x) FILTER (WHERE x IS NOT NULL) OVER (...), or the same with first"},
	{"GROUPS BETWEEN", "a GROUPS frame", "use RANGE over a dense_rank()"},
	{"EXCLUDE CURRENT ROW", "EXCLUDE in a frame", "use one frame for the rows before and one for those after"},
	{"FOR SYSTEM_TIME", "FOR SYSTEM_TIME", "a plain JOIN sees a table as of each row; for a stream of versions, use ASOF JOIN"},
	{"CUMULATE (", "CUMULATE", "GROUP BY date_trunc('day', ts) with EMIT EVERY gives running totals"},
	{"TABLESAMPLE", "TABLESAMPLE", sampleHint},
	{"USING SAMPLE", "USING SAMPLE", sampleHint},
	{"ARRAY [", "ARRAY[...]", arrayHint},
	{"( [", "a list in brackets", arrayHint},
}

// unsupported returns an error if the token at which parsing failed is part of a foreign form, or follows a first
// word of one that was taken for an alias. Otherwise it returns nil.
func (p *parser) unsupported() *Error {
	for _, form := range foreignForms {
		keys := strings.Fields(form.keys)
		for back := 0; back <= p.cursor && (back < len(keys) || back == 1 && p.bareAlias == p.cursor); back++ {
			matched := 0
			for matched < len(keys) && p.peekAt(matched-back).key == keys[matched] {
				matched++
			}
			if matched == len(keys) {
				return Errorf(p.peekAt(-back).through(p.peekAt(matched-back-1).Pos), "%s is not supported", form.name).WithHint(form.hint)
			}
		}
	}
	return nil
}
