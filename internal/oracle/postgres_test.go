//go:build integration

package oracle

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/pgtest"
)

// TestPostgreSQLAgrees holds PostgreSQL and the engine to the same answer, which also checks the evaluator.
func TestPostgreSQLAgrees(t *testing.T) {
	server, folder := pgtest.Start(t, "jit=off"), t.TempDir()
	search(t, true, func(p *problem, seed uint64) error {
		statements := slices.Concat([]string{"ROLLBACK", "BEGIN"}, each(p.used, p.load), p.views, []string{p.query})
		records, err := server.Rows(t.Context(), strings.Join(statements, ";\n"))
		if err == nil {
			err = p.answers["final"].check(p.notation, records)
		}
		if err != nil {
			return fmt.Errorf("PostgreSQL: %w", err)
		}
		return p.check(folder, newSettings(newTape(seed, forSettings)))
	})
}

// load returns the statements that give PostgreSQL a table.
func (p *problem) load(f *file) string {
	rows := each(f.rows, func(r row) string {
		var cells []expr
		for i, c := range f.columns {
			cells = append(cells, p.constant(c.kind, r[i]))
		}
		return "(" + strings.Join(sqlOf(cells), ", ") + ")"
	})
	return "CREATE TABLE " + f.name + " (" + f.schema(p.notation) + ")" + clause("; INSERT INTO "+f.name+" VALUES ", ", ", rows)
}
