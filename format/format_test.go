package format_test

import (
	"fmt"
	"testing"

	"github.com/weir-dsms/weir"
	_ "github.com/weir-dsms/weir/format/arrow"
	_ "github.com/weir-dsms/weir/format/avro"
	_ "github.com/weir-dsms/weir/format/parquet"
	_ "github.com/weir-dsms/weir/format/pcap"
)

func TestImportedFormatsCanBeUsed(t *testing.T) {
	t.Chdir(t.TempDir())
	engine, err := weir.Open(weir.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = engine.Close() }()
	err = engine.Exec(t.Context(), `CREATE VIEW v(n) AS VALUES (1), (2);
		CREATE SINK a FROM v WITH (path = 'v.arrow'); CREATE SINK p FROM v WITH (path = 'v.parquet');
		CREATE STREAM records WITH (path = 'later', format = 'avro'); CREATE STREAM packets WITH (path = 'later', format = 'pcap')`)
	if err != nil {
		t.Fatal(err)
	}
	var sums []int
	for sum, err := range weir.Query[int](t.Context(), engine, "SELECT sum(a.n * p.n) FROM 'v.arrow' a JOIN 'v.parquet' p USING (n)") {
		if err != nil {
			t.Fatal(err)
		}
		sums = append(sums, sum)
	}
	if fmt.Sprint(sums) != "[5]" {
		t.Errorf("got %v", sums)
	}
}
