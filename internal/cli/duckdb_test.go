//go:build integration

package cli_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/cli"
)

// DuckDB writes Parquet, weir reads it and writes it again, and DuckDB finds the same values in both files.
func TestParquetAgreesWithDuckDB(t *testing.T) {
	const (
		rows = `SELECT i, CASE WHEN i % 7 > 0 THEN md5(i::TEXT) END AS text, 'k' || i % 5 AS word, i % 3 = 0 AS flag, (4294967295 - i)::UINTEGER AS unsigned,
			i / 8 AS fraction, (i / 100 - 9)::DECIMAL(9, 2) AS cents, (i * 1e20)::DECIMAL(38, 3) AS huge, DATE '1960-01-01' + i::INT AS day,
			TIMESTAMPTZ '2026-01-01' + to_microseconds(i) AS ts, md5(i::TEXT)::UUID AS id, nullif(range(i % 4), [0]) AS list,
			{'a': nullif(i % 3, 0), 'b': [{'c': 'x'}, NULL][:i % 3]} AS object, MAP {'k': i} AS map FROM range(150000) t(i)`
		asRead = `SELECT * REPLACE (id::TEXT AS id, to_json(list) AS list, to_json(object) AS object, to_json(map) AS map) FROM 'in.parquet'`
	)
	duckDB := func(sql string) string {
		out, err := exec.Command(cmp.Or(os.Getenv("DUCKDB"), "duckdb"), "-csv", "-noheader", "-c", sql).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s\nput DuckDB on PATH or name it in $DUCKDB", err, out)
		}
		return strings.TrimSpace(string(out))
	}
	for _, options := range []string{"compression snappy", "compression zstd, parquet_version v2", "compression lz4_raw, row_group_size 10000"} {
		t.Chdir(t.TempDir())
		duckDB(fmt.Sprintf("COPY (%s) TO 'in.parquet' (%s)", rows, options))
		var said strings.Builder
		script := "CREATE VIEW v AS SELECT * FROM 'in.parquet'; CREATE SINK s FROM v WITH (path = 'out.parquet')"
		if cli.Main(t.Context(), []string{"run", script}, cli.Streams{Out: &said, Err: &said}) != 0 {
			t.Fatalf("%s: %s", options, &said)
		}
		got := duckDB("SELECT (SELECT count(*) FROM 'out.parquet'), count(*) FROM (" + asRead + " EXCEPT ALL FROM 'out.parquet')")
		if got != "150000,0" {
			t.Errorf("%s: the rows written, and those missing, are %s", options, got)
		}
	}
}
