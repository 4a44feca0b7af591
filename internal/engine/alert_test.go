package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// In plain CQL, a key is firing while it has a row but has not begun to have one within the delay.
func TestAlertsAgreeWithTheirDefinition(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "s.csv", manyRows(20))
	for _, delay := range []int{1, 7, 40} {
		const keys = "SELECT DISTINCT v % 60 AS id, nullif(k % 2, 0) AS odd FROM 's.csv' [RANGE 50]"
		alert := fmt.Sprintf("CREATE ALERT a KEY (id, odd) FOR %d AS %s; SELECT _time, _state, id, odd FROM a", delay, keys)
		definition := fmt.Sprintf(`CREATE VIEW keys AS %s; CREATE VIEW starts AS ISTREAM(SELECT * FROM keys);
			CREATE VIEW firing AS SELECT * FROM keys EXCEPT SELECT * FROM starts [RANGE %d];
			SELECT _time, 'firing' AS _state, * FROM (ISTREAM(SELECT * FROM firing))
			UNION ALL SELECT _time, 'resolved', * FROM (DSTREAM(SELECT * FROM firing))`, keys, delay)
		rows := func(script string, v variation) []string {
			r := &trial{t: t, script: script, config: configure(t, nil), inputs: []string{"s.csv"}}
			r.run(variations[0]) // which tells it where to suspend
			return slices.Sorted(strings.Lines(formatSections(r.run(v))))
		}
		want := rows(definition, variations[0])
		for _, v := range []variation{{workers: 1}, {workers: 3, batchRows: 7, chunkBytes: 500, suspendAt: 50}} {
			if got := rows(alert, v); len(want) < 1000 || !slices.Equal(got, want) {
				t.Errorf("a delay of %d with %+v gives %d lines, but its definition %d", delay, v, len(got), len(want))
			}
		}
	}
}
