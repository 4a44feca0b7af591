package parquet

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/formattest"
	"github.com/weir-dsms/weir/internal/format/formattest/containertest"
)

func write[T any](t testing.TB, rows []T, options ...parquet.WriterOption) containertest.Binary {
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return containertest.Binary{Format: "parquet", Data: file.Bytes()}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	for _, batches := range []int{0, 1, 50} {
		in, want := containertest.EveryType(t, "parquet", "parquet", batches)
		formattest.Equal(t, "", in.Table(t), want)
	}
}

type item struct {
	Name *string `parquet:"name,optional" json:"name"`
	Tags []int32 `parquet:"tags" json:"tags"`
}

type order struct {
	ID    int64            `parquet:"id,delta"`
	Note  *string          `parquet:"note,optional,plain"`
	Kind  string           `parquet:"kind,dict"`
	Price *float64         `parquet:"price,optional,split"`
	Paid  bool             `parquet:"paid"`
	Best  *item            `parquet:"best,optional"`
	Items []item           `parquet:"items,list"`
	Sizes map[string]int64 `parquet:"sizes"`
}

func maybe[T any](r *rand.Rand, x T) *T {
	if r.IntN(3) == 0 {
		return nil
	}
	return &x
}

func orders(n int) (rows []order, want string) {
	r := rand.New(rand.NewPCG(1, 2))
	newItem := func() item { return item{maybe(r, formattest.Letters(r, 0, 3)), []int32{1, 2}[:r.IntN(3)]} }
	text := func(x any) string {
		encoded, _ := json.Marshal(x)
		if string(encoded) == "null" {
			return formattest.Null
		}
		return strings.Trim(string(encoded), `"`)
	}
	want = "id BIGINT|note TEXT|kind TEXT|price DOUBLE|paid BOOLEAN|best JSON|items JSON|sizes JSON"
	for i := range n {
		o := order{int64(i * i), maybe(r, formattest.Letters(r, 0, 30)), formattest.Letters(r, 1, 1), maybe(r, float64(i)/4), i%19 < 11,
			maybe(r, newItem()), []item{newItem(), newItem()}[:r.IntN(3)], []map[string]int64{{}, {"s": int64(i)}}[r.IntN(2)]}
		rows = append(rows, o)
		want += fmt.Sprintf("\n%d|%s|%s|%s|%v|%s|%s|%s", o.ID, text(o.Note), o.Kind, text(o.Price), o.Paid, text(o.Best), text(o.Items), text(o.Sizes))
	}
	return rows, want
}

func TestPagesGroupsAndNesting(t *testing.T) {
	rows, want := orders(700)
	for name, options := range map[string][]parquet.WriterOption{
		"one page":       {parquet.DataPageVersion(1)},
		"first version":  {parquet.DataPageVersion(1), parquet.PageBufferSize(100), parquet.MaxRowsPerRowGroup(300), parquet.Compression(&parquet.Snappy)},
		"second version": {parquet.DataPageVersion(2), parquet.PageBufferSize(100), parquet.MaxRowsPerRowGroup(300), parquet.Compression(&parquet.Zstd)},
	} {
		formattest.Equal(t, name, write(t, rows, options...).Table(t), want)
	}
}

func TestAnnotations(t *testing.T) {
	type row struct {
		Small  uint32   `parquet:"small"`
		Large  uint64   `parquet:"large"`
		Cents  int32    `parquet:"cents,decimal(2:9)"`
		Millis int64    `parquet:"millis,timestamp(millisecond)"`
		Local  int64    `parquet:"local,timestamp(nanosecond:local)"`
		ID     [16]byte `parquet:"id,uuid"`
		Single float32  `parquet:"single"`
	}
	in := write(t, []row{{1<<32 - 1, 1<<64 - 1, -5, -1, 1999, [16]byte{0: 0xab, 15: 1}, 0.5}, {Millis: 1 << 62}})
	in.Options.Zone = time.FixedZone("", -3600)
	formattest.Equal(t, "", in.Table(t), "small BIGINT|large DECIMAL(20, 0)|cents DECIMAL(9, 2)|millis TIMESTAMP|local TIMESTAMP|id TEXT|single DOUBLE\n"+
		"4294967295|18446744073709551615|-0.05|1969-12-31 23:59:59.999|1970-01-01 01:00:00.000001|ab000000-0000-0000-0000-000000000001|0.5\n"+
		`! "-9223372036854775808" is not within the years 1 to 9999`)
}

func TestAValueThatDoesNotFitSpoilsOnlyItsRow(t *testing.T) {
	type row struct {
		Text string `parquet:"text"`
		Doc  string `parquet:"doc,json"`
	}
	in := write(t, []row{{"1", `{"a": {"b": 1}}`}, {"\xff", "{}"}, {"x", "{}"}, {"4", `{"a":{"b":"y"}}`}, {"5", "{"}, {"6", "[]"}})
	in.Fields = []format.Field{formattest.Declared("TEXT", column.Int), formattest.Declared("doc.a.b", column.Float)}
	formattest.Equal(t, "", in.Table(t), `TEXT BIGINT|doc.a.b DOUBLE
1|1
! "\xff" is not valid UTF-8; read the column as BYTEA
! "x" is not a BIGINT
! "y" is not a DOUBLE
! "{" is not valid JSON
6|<null>`)
}

func TestDamageIsOnlyFoundInTheColumnsInUse(t *testing.T) {
	type row struct {
		ID   int64  `parquet:"id"`
		Note string `parquet:"note,plain"`
	}
	in := write(t, []row{{7, "middle"}}, parquet.SkipPageBounds("note"), parquet.SkipPageStatistics("note"))
	in.CheckCuts(t, 0)
	in.Data = bytes.ReplaceAll(in.Data, []byte("middle"), []byte("muddle"))
	if got := in.Table(t); !strings.Contains(got, "column note: malformed page: its checksum is wrong") {
		t.Errorf("got %s", got)
	}
	in.Fields = []format.Field{formattest.Declared("id", column.Int)}
	formattest.Equal(t, "", in.Table(t), "id BIGINT\n7")
}

func TestARunOfBillionsIsRefused(t *testing.T) {
	if levels, err := decodeLevels(nil, []byte{0xfe, 0xff, 0xff, 0xff, 0x0f, 1}, 1, 10); err == nil {
		t.Errorf("got %d levels", len(levels))
	}
}

func FuzzFile(f *testing.F) {
	rows, _ := orders(20)
	write(f, rows, parquet.DataPageVersion(1)).Fuzz(f)
}
