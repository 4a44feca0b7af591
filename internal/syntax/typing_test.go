package syntax_test

import (
	"testing"

	"github.com/weir-dsms/weir/internal/syntax"
)

func TestFinished(t *testing.T) {
	for sql, want := range map[string]bool{
		"": true, "-- note": true, "SELECT 1; -- note": true, "SELECT 1\n;\n": true, "SELECT 1x": true,
		"SELECT 1": false, "SELECT ';": false, `SELECT ";`: false, "SELECT $$;": false, "SELECT 1 -- ;": false, "SELECT 1; /* ;": false,
	} {
		if got := syntax.Finished(sql); got != want {
			t.Errorf("%q: got %v", sql, got)
		}
	}
}
