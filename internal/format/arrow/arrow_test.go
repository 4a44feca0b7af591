package arrow

import (
	"bytes"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weir-dsms/weir/internal/format/formattest"
	"github.com/weir-dsms/weir/internal/format/formattest/containertest"
)

func TestWhatIsWrittenReadsBack(t *testing.T) {
	for _, written := range []string{"arrow", "arrows"} {
		for _, batches := range []int{0, 1, 20} {
			in, want := containertest.EveryType(t, written, "arrow", batches)
			formattest.Equal(t, written, in.Table(t), want)
			in.Piped = true
			formattest.Equal(t, written+" piped", in.Table(t), want)
		}
	}
}

// stream has a batch of one column for each JSON array of values.
func stream(t testing.TB, of arrow.DataType, batches ...string) containertest.Binary {
	var data bytes.Buffer
	schema := arrow.NewSchema([]arrow.Field{{Name: "v", Type: of, Nullable: true}}, nil)
	w := ipc.NewWriter(&data, ipc.WithSchema(schema), ipc.WithLZ4())
	for _, values := range batches {
		a, _, err := array.FromJSON(memory.DefaultAllocator, of, strings.NewReader(values))
		if err == nil {
			err = w.Write(array.NewRecordBatch(schema, []arrow.Array{a}, int64(a.Len())))
		}
		if err != nil {
			t.Fatal(of, err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return containertest.Binary{Format: "arrow", Data: data.Bytes()}
}

var (
	int8s, texts = arrow.PrimitiveTypes.Int8, arrow.BinaryTypes.String
	pairs        = []arrow.Field{{Name: "n", Type: int8s, Nullable: true}, {Name: "s", Type: texts, Nullable: true}}
	words        = &arrow.DictionaryType{IndexType: int8s, ValueType: texts}
	nested       = arrow.ListOf(arrow.StructOf(pairs[0], arrow.Field{Name: "m", Type: arrow.MapOf(int8s, texts), Nullable: true}))
)

const nestedValues = `[[{"n":1,"m":[{"key":2,"value":null},{"key":3,"value":"\""}]},null],null,[],[{"m":[]}]]`

func TestTypes(t *testing.T) {
	for _, c := range []struct {
		of           arrow.DataType
		values, want string
	}{
		{arrow.Null, `[null]`, "NULL <null>"},
		{int8s, `[-1,null]`, "BIGINT -1 <null>"},
		{arrow.PrimitiveTypes.Uint32, `[4294967295]`, "BIGINT 4294967295"},
		{arrow.PrimitiveTypes.Uint64, `[18446744073709551615]`, "DECIMAL(20, 0) 18446744073709551615"},
		{arrow.FixedWidthTypes.Float16, `[-1.5,0]`, "DOUBLE -1.5 0"},
		{arrow.FixedWidthTypes.Date64, `["1969-12-31"]`, "DATE 1969-12-31"},
		{arrow.FixedWidthTypes.Timestamp_s, `[86400]`, "TIMESTAMP 1970-01-02 00:00:00"},
		{arrow.FixedWidthTypes.Time32ms, `["01:02:03.5"]`, "INTERVAL 01:02:03.5"},
		{arrow.FixedWidthTypes.MonthDayNanoInterval, `[{"days":1,"nanoseconds":1000},{"months":1}]`,
			`INTERVAL 1 day 00:00:00.000001 ! "-9223372036854775808" stands for an interval that has months or is too long`},
		{&arrow.Decimal256Type{Precision: 20, Scale: 1}, `["-1.5"]`, "DECIMAL(20, 1) -1.5"},
		{&arrow.Decimal256Type{Precision: 50, Scale: 1}, `["-1234567890123456789012345678901234567890.5"]`, "TEXT -1234567890123456789012345678901234567890.5"},
		{arrow.BinaryTypes.StringView, `["short","more than twelve bytes",null]`, "TEXT short more than twelve bytes <null>"},
		{&arrow.FixedSizeBinaryType{ByteWidth: 1}, `["/w=="]`, `BYTEA \xff`},
		{words, `["a",null,"b","a"]`, "TEXT a <null> b a"},
		{arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int32, texts), `["a","a",null,"b"]`, "TEXT a a <null> b"},
		{arrow.FixedSizeListOf(2, int8s), `[[1,2],null,[3,null]]`, "JSON [1,2] <null> [3,null]"},
		{arrow.DenseUnionOf(pairs, []int8{0, 1}), `[[0,1],[1,"x"],[0,null]]`, `JSON 1 "x" <null>`},
		{nested, nestedValues, `JSON [{"n":1,"m":{"2":null,"3":"\""}},null] <null> [] [{"n":null,"m":{}}]`},
	} {
		formattest.Equal(t, c.of.String(), strings.ReplaceAll(stream(t, c.of, c.values).Table(t), "\n", " "), "v "+c.want)
	}
}

func TestADictionaryMayChangeBetweenBatches(t *testing.T) {
	formattest.Equal(t, "", stream(t, words, `["a","b"]`, `[]`, `["c","a"]`).Table(t), "v TEXT\na\nb\nc\na")
}

func TestCutOffInputs(t *testing.T) {
	stream(t, int8s, `[1]`, `[2]`).CheckCuts(t, 3)
	file, _ := containertest.EveryType(t, "arrow", "arrow", 1)
	file.CheckCuts(t, 0)
}

func FuzzStream(f *testing.F) { stream(f, nested, nestedValues).Fuzz(f) }

func FuzzFile(f *testing.F) {
	file, _ := containertest.EveryType(f, "arrow", "arrow", 1)
	file.Fields = nil
	file.Fuzz(f)
}
