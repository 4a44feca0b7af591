package avro

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/formattest"
	"github.com/weir-dsms/weir/internal/format/formattest/containertest"
)

const schema = `{"type": "record", "name": "event", "namespace": "shop", "fields": [
	{"name": "id", "type": "long"},
	{"name": "note", "type": ["null", "string"]},
	{"name": "kind", "type": {"type": "enum", "name": "kind", "symbols": ["buy", "sell"]}},
	{"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
	{"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 5, "scale": 2}},
	{"name": "mixed", "type": ["null", "boolean", "double"]},
	{"name": "kinds", "type": {"type": "map", "values": {"type": "array", "items": "kind"}}},
	{"name": "chain", "type": {"type": "record", "name": "link", "fields": [
		{"name": "f", "type": "float"}, {"name": "next", "type": ["null", "shop.link"]}]}}]}`

type object = map[string]any

func events(t testing.TB, n int, options ...ocf.WriterOpt) (in containertest.Binary, want string) {
	var file bytes.Buffer
	w, err := ocf.NewWriter(&file, avro.MustParse(schema), append(options, ocf.WithBlockCount(3))...)
	if err != nil {
		t.Fatal(err)
	}
	want = "id BIGINT|note TEXT|kind TEXT|at TIMESTAMP|price DECIMAL(5, 2)|mixed JSON|kinds JSON|chain JSON"
	for i := range n {
		err = errors.Join(err, w.Encode(object{
			"id": int64(-i), "note": []any{nil, "é"}[i%2], "kind": "sell", "at": time.UnixMilli(1500), "price": big.NewRat(-3, 2),
			"mixed": []any{nil, true, 0.25}[i%3], "kinds": object{"k": []string{"buy", "sell"}[:i%3]},
			"chain": object{"f": float32(1), "next": object{"f": float32(0.5), "next": nil}},
		}))
		want += fmt.Sprintf(`%c%d|%s|sell|1970-01-01 00:00:01.5|-1.50|%s|{"k":[%s]}|{"f":1,"next":{"f":0.5,"next":null}}`, '\n', -i,
			[]string{formattest.Null, "é"}[i%2], []string{formattest.Null, "true", "0.25"}[i%3], []string{"", `"buy"`, `"buy","sell"`}[i%3])
	}
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return containertest.Binary{Format: "avro", Data: file.Bytes()}, want
}

func TestFiles(t *testing.T) {
	for _, options := range [][]ocf.WriterOpt{nil, {ocf.WithCodec(ocf.DeflateCodec(1))}, {ocf.WithCodec(ocf.SnappyCodec())}, {ocf.WithCodec(ocf.MustZstdCodec(nil, nil))}} {
		in, want := events(t, 50, options...)
		formattest.Equal(t, "", in.Table(t), want)
		in.Piped = true
		formattest.Equal(t, "piped", in.Table(t), want)
	}
}

func TestOtherFieldsArePassedOver(t *testing.T) {
	in, _ := events(t, 2)
	in.Fields = []format.Field{formattest.Declared("chain.next.f", column.Float), formattest.Declared("id", column.Float)}
	formattest.Equal(t, "", in.Table(t), "chain.next.f DOUBLE|id DOUBLE\n0.5|0\n0.5|-1")
}

func longs(values ...int64) (b []byte) {
	for _, x := range values {
		b = binary.AppendVarint(b, x)
	}
	return b
}

// oneBlock returns a file whose block claims to hold one row.
func oneBlock(schema string, block []byte) containertest.Binary {
	sized := func(s string) []byte { return append(longs(int64(len(s))), s...) }
	marker := make([]byte, 16)
	return containertest.Binary{Format: "avro", Data: slices.Concat([]byte(magic), longs(1), sized("avro.schema"), sized(schema), longs(0), marker,
		longs(1), sized(string(block)), marker)}
}

func TestBlocks(t *testing.T) {
	const list, chain = `{"type": "array", "items": "long"}`, `{"type": "record", "name": "r", "fields": [{"name": "r", "type": ["null", "r"]}]}`
	for want, in := range map[string]containertest.Binary{
		"value JSON\n[7,8,9]":        oneBlock(list, longs(-2, 2, 7, 8, 1, 9, 0)),
		"it is longer than its rows": oneBlock(`"long"`, longs(1, 2)),
		"malformed value":            oneBlock(list, longs(1<<40, 1)),
		"nested more than 1000 deep": oneBlock(chain, bytes.Repeat(longs(1), 100_000)),
		"malformed schema":           oneBlock(`"nothing"`, nil),
	} {
		if got := in.Table(t); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCutOffFiles(t *testing.T) {
	in, _ := events(t, 6)
	in.CheckCuts(t, 2)
}

func FuzzFile(f *testing.F) {
	in, _ := events(f, 6)
	in.Fuzz(f)
}
