//go:build integration

package expr_test

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/expr"
	"github.com/weir-dsms/weir/internal/pgtest"
	"github.com/weir-dsms/weir/internal/value"
)

func ask(t *testing.T, server *pgtest.Server, sql string) string {
	rows, err := server.Rows(t.Context(), "SELECT "+sql)
	if err != nil {
		return failed + err.Error()
	}
	if len(rows) != 1 {
		return failed + "not one row"
	}
	return rows[0][0]
}

// same reports whether PostgreSQL's text is of the value that weir's is.
func same(of column.Type, ours, theirs string) bool {
	switch {
	case ours == theirs || strings.HasPrefix(ours, failed) && strings.HasPrefix(theirs, failed):
		return true
	case of.Numeric():
		x, _ := strconv.ParseFloat(ours, 64)
		y, err := strconv.ParseFloat(theirs, 64)
		return err == nil && ours != "NULL" && math.Abs(x-y) <= 1e-14*math.Abs(y)
	case of == column.Timestamp:
		return ours == strings.Replace(theirs, "+00", "", 1)
	case of == column.Interval:
		_, x, _ := value.ParseInterval(ours)
		_, y, ok := value.ParseInterval(theirs)
		return ok && x == y
	case of == column.JSON:
		var x, y any
		return json.Unmarshal([]byte(ours), &x) == nil && json.Unmarshal([]byte(theirs), &y) == nil && reflect.DeepEqual(x, y)
	}
	return false
}

// forPostgres makes arrays JSON, as they are in weir.
func forPostgres(sql string, of column.Type) string {
	if of == column.JSON {
		return "to_jsonb(" + sql + ")"
	}
	return sql
}

func TestAgainstPostgres(t *testing.T) {
	server := pgtest.Start(t)
	t.Run("cases", func(t *testing.T) {
		for _, c := range readCases(t) {
			e, _ := new(binder).parse(t, c.sql)
			if got := ask(t, server, forPostgres(c.sql, e.Type())); c.portable && !same(e.Type(), c.want, got) {
				t.Errorf("%s: PostgreSQL gives «%s» for %s, not «%s»", c.place, got, c.sql, c.want)
			}
		}
	})
	// Where both have an answer to a random call, and it is within weir's calendar, it is the same.
	eachOverload(t, func(t *testing.T, g generator) {
		reported := 0
		for trial := 0; trial < 150 && reported < 4; trial++ {
			args := g.arguments(t, 1, true)
			_, e, err := g.call(args, func(int) bool { return true })
			ours, sql := new(binder).outcome(e, err), postgresCall(g.name, args)
			if strings.HasPrefix(ours, failed) || knownToDiffer(g.name, args) {
				continue
			}
			theirs := ask(t, server, forPostgres(sql, e.Type()))
			if !strings.HasPrefix(theirs, failed) && !strings.HasSuffix(theirs, " BC") && !same(e.Type(), ours, theirs) {
				t.Errorf("%s is «%s», but «%s» in PostgreSQL", sql, ours, theirs)
				reported++
			}
		}
	})
}

// differences gives the types of argument for which functions depart from PostgreSQL on purpose.
// The cases in testdata cover them.
var differences = map[string][]column.Type{
	"= <> < <= > >= is_distinct_from nullif greatest least": {column.JSON}, // compared as text
	"|| concat concat_ws format quote_literal":              {column.JSON, column.Bool, column.Inet, column.Bytes},
	"to_json json_build_array json_build_object":            {column.Timestamp},         // ends in Z
	"regexp_matches json_object_keys":                       {column.Text, column.JSON}, // an array, not rows
	"to_char":                                               {column.Interval},
	"network":                                               {column.Inet}, // there is no CIDR type to print /32
}

func knownToDiffer(name string, args []column.Vector) bool {
	for i := range args {
		for names, types := range differences {
			if slices.Contains(strings.Fields(names), name) && slices.Contains(types, args[i].Type) {
				return true
			}
		}
		// At the extremes these lose digits, in one system or the other.
		text := textOf(&args[i], 0)
		extreme := strings.Contains(text, "e+300") || strings.Contains(text, "Infinity") || text == "100000000 days"
		if extreme && slices.Contains([]string{"/", "to_char", "width_bucket"}, name) {
			return true
		}
		if name == "quote_literal" && strings.Contains(text, `\`) { // PostgreSQL writes E''
			return true
		}
	}
	return false
}

func postgresCall(name string, args []column.Vector) string {
	texts := make([]string, len(args))
	for i := range args {
		of := strings.NewReplacer("DOUBLE", "float8", "JSON", "jsonb").Replace(args[i].Type.String())
		switch {
		case args[i].Type == column.Int && name != "to_hex" && name[0] >= 'a':
			of = "int" // most functions take no BIGINT
		case args[i].Type == column.Timestamp && (name == "timezone" || name == "date_trunc"):
			of = "timestamptz"
		}
		texts[i] = "NULL::" + of
		if !args[i].IsNull(0) {
			texts[i] = expr.String(textOf(&args[i], 0)).String() + "::" + of
		}
	}
	switch keyword := strings.ReplaceAll(name, "_", " "); {
	case len(args) == 2 && (name[0] < 'a' || name[0] > 'z' || name == "is_distinct_from"):
		return texts[0] + " " + keyword + " " + texts[1]
	case name == "like" || name == "ilike" || name == "similar_to":
		return texts[0] + " " + keyword + " " + texts[1] + " ESCAPE " + texts[2]
	}
	return strings.Replace(name, "json_", "jsonb_", 1) + "(" + strings.Join(texts, ", ") + ")"
}
