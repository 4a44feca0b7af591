package weir_test

import (
	"encoding/json"
	"math"
	"net/netip"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/weir-dsms/weir"
)

type level uint8

type inner struct{ Blob []byte }

type everything struct {
	OK      bool
	Level   level
	Ratio   float32
	Price   string
	Name    *string
	At, Day time.Time
	Took    time.Duration
	Host    netip.Addr
	Net     *netip.Prefix
	Doc     json.RawMessage `weir:"document"`
	Ignored chan int        `weir:"-"`
	inner
}

const everyType = `(ok BOOLEAN, level INT, ratio DOUBLE, price DECIMAL(30, 2), name TEXT, at TIMESTAMP, day DATE, took INTERVAL,
	host INET, net INET, document JSON, blob BYTEA)`

func TestEveryTypeComesBack(t *testing.T) {
	e, s := open(t, weir.Options{}, everyType)
	at, day := time.Date(1960, 1, 2, 3, 4, 5, 6000, time.UTC), time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	network := netip.MustParsePrefix("10.0.0.0/8")
	rows := []everything{
		{
			true, 200, 0.5, "12345678901234567890.25", new("né\x00"), at, day, -time.Hour, netip.IPv6Loopback(), &network,
			json.RawMessage(`{"a":{"b":1}}`), nil, inner{[]byte{}},
		},
		{Price: "0.00", Host: network.Addr()},
	}
	structs, lists := subscribe[everything](t, e, "SELECT * FROM s"), subscribe[[]any](t, e, "SELECT * FROM s LIMIT 1")
	maps := subscribe[map[string]any](t, e, "SELECT (document.a.b)::TEXT AS b, name IS NULL AS nameless FROM s")
	must(t, weir.Append(t.Context(), s, rows...))
	must(t, s.Close())
	equal(t, all(t, structs.All()), rows)
	equal(t, all(t, lists.All()), [][]any{{
		true, int64(200), 0.5, rows[0].Price, *rows[0].Name, at, day, -time.Hour, netip.MustParsePrefix("::1/128"), network, rows[0].Doc, []byte{},
	}})
	equal(t, all(t, maps.All()), []map[string]any{{"b": "1", "nameless": false}, {"b": nil, "nameless": true}})
	equal(t, maps.Columns(), []weir.Column{{Name: "b", Type: "TEXT"}, {Name: "nameless", Type: "BOOLEAN"}})
}

func TestBadAppendAddsNothing(t *testing.T) {
	e, s := open(t, weir.Options{}, "(n BIGINT NOT NULL, word TEXT)")
	sub := subscribe[int](t, e, "SELECT n FROM s")
	two := []string{"a", "b"}
	for message, columns := range map[string][]any{
		"it has 2 columns, [n word], but was given 1":     {two},
		"column n is a int, not a slice":                  {1, two},
		"column word has 2 rows, but n has 1":             {[]int{1}, two},
		"column n has 2 values, but its nulls have 1":     {weir.WithNulls([]int{1, 2}, []bool{true}), two},
		"column n: index 1 is NULL":                       {[]*int{new(1), nil}, two},
		"column n: it is BIGINT, which a Go float64":      {[]float64{1, 2}, two},
		"index 1: 18446744073709551615 is too large":      {[]uint64{1, math.MaxUint64}, two},
		`index 0: "a" is not a valid BIGINT`:              {two, two},
		`column word: index 1: "\xff" is not UTF-8`:       {[]int{1, 2}, []string{"a", "\xff"}},
		"column word: it is TEXT, which a Go interface {": {[]int{1, 2}, []any{"a", "b"}},
	} {
		failsWith(t, s.AppendColumns(t.Context(), columns...), message)
	}
	failsWith(t, weir.Append(t.Context(), s, number{1}), "has no field for the column word")
	failsWith(t, weir.Append(t.Context(), s, []number{{1}}), "follow a slice of them with three dots")
	must(t, s.Close())
	equal(t, len(all(t, sub.All())), 0)
}

func reading[T any](t *testing.T, e *weir.Engine, sql string) error {
	sub, err := weir.Subscribe[T](t.Context(), e, sql)
	if err == nil {
		_, err = collect(sub.All())
	}
	return err
}

func TestResultThatDoesNotFitIsAnError(t *testing.T) {
	e, _ := open(t, weir.Options{}, "(n BIGINT)")
	failsWith(t, reading[number](t, e, "SELECT count(*) AS n FROM s"), "embeds weir.Change")
	failsWith(t, reading[number](t, e, "SELECT 1 AS n, 2 AS m"), "no field for the column m")
	failsWith(t, reading[number](t, e, "SELECT 1 AS n, 2 AS n_"), "both match the field N")
	failsWith(t, reading[number](t, e, "SELECT NULL::BIGINT AS n"), "column n: it is NULL, which a Go int does not hold; use *int")
	failsWith(t, reading[number](t, e, "SELECT 1 / 2 AS n"), "0.5 does not fit")
	failsWith(t, reading[uint64](t, e, "SELECT -1"), "-1 does not fit a Go uint64")
	failsWith(t, reading[int8](t, e, "SELECT 300"), "300 does not fit a Go int8")
	failsWith(t, reading[bool](t, e, "SELECT 1"), "use int64")
	failsWith(t, reading[int](t, e, "SELECT 1, 2"), "holds one")
	failsWith(t, reading[netip.Addr](t, e, "SELECT '10.0.0.0/8'::INET"), "use netip.Prefix")
	failsWith(t, reading[map[string]any](t, e, "SELECT 1 AS a, 2 AS a"), "two columns named a")
	failsWith(t, reading[int](t, e, "CREATE VIEW v AS SELECT 1"), "use Exec")
}

func TestLinksNoConnectorOrHeavyFormat(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", ".").Output()
	must(t, err)
	for name := range strings.FieldsSeq(string(packages)) {
		for _, unwanted := range []string{"net/http", "crypto/tls", "parquet", "arrow", "avro", "gopacket", "cobra", "readline", "/connector"} {
			if strings.Contains(name, unwanted) {
				t.Errorf("the library links %s", name)
			}
		}
	}
}
