package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/engine"
)

// repeated joins n copies of a format, in which %[1]d is the copy's number from 1 and %[2]d the one before.
func repeated(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i+1, i)
	}
	return strings.Join(parts, separator)
}

// Most of these would take exponential time if they were planned naively.
func TestLargeQueriesRunOrAreRefused(t *testing.T) {
	for name, c := range map[string]struct{ script, lastLine, refusal string }{
		"union": {script: "SELECT sum(n) FROM (" + repeated(1000, "SELECT %[1]d AS n", " UNION ALL ") + ")", lastLine: "500500"},
		"joins": {
			script: "SELECT count(*) FROM t t0 " + repeated(200, "JOIN t t%[1]d ON t%[1]d.n = t%[2]d.n", " "), lastLine: "2",
		},
		"correlated subqueries": {
			script:   "SELECT " + repeated(40, "(SELECT count(*) FROM t u WHERE u.n < t.n + %[1]d)", " + ") + " FROM t WHERE n = 2",
			lastLine: "80",
		},
		"nested subqueries": {
			script: strings.Repeat("SELECT n FROM (", 500) + "SELECT n FROM t" + strings.Repeat(")", 500), refusal: "levels deep",
		},
		"nested not in": {
			script:  strings.Repeat("SELECT n FROM t WHERE n NOT IN (", 40) + "SELECT 1" + strings.Repeat(")", 40),
			refusal: "with its subqueries written out",
		},
		"doubling aliases": {
			script: "SELECT n a0, " + repeated(60, "a%[2]d + a%[2]d a%[1]d", ", ") + " FROM t", refusal: "with its aliases written out",
		},
		"doubling views": {
			script:  "WITH v0 AS (SELECT 1), " + repeated(60, "v%[1]d AS (SELECT 1 FROM v%[2]d a, v%[2]d b)", ", ") + " SELECT * FROM v60",
			refusal: "with its views written out",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var printed strings.Builder
			err := engine.Run(t.Context(), engine.Config{Stdout: &printed, Workers: 1}, "", "CREATE VIEW t(n) AS VALUES (1), (2);"+c.script)
			if c.refusal != "" {
				if err == nil || !strings.Contains(err.Error(), c.refusal) {
					t.Fatalf("ended with %v, want %q", err, c.refusal)
				}
				return
			}
			must(t, err)
			if !strings.HasSuffix(printed.String(), "\n"+c.lastLine+"\n") {
				t.Errorf("printed %q, want it to end with %s", printed.String(), c.lastLine)
			}
		})
	}
}
