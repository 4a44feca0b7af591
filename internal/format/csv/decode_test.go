package csv

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/cell"
	"github.com/weir-dsms/weir/internal/format/formattest"
)

const clean = "day,city,sales\n2026-01-02,Köln,1.5\n2026-01-03,Bad Ems,20\n"

func TestSavedOtherwise(t *testing.T) {
	const want = "day DATE|city TEXT|sales DOUBLE\n2026-01-02|Köln|1.5\n2026-01-03|Bad Ems|20"
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for _, text := range []string{
		clean,
		strings.TrimSuffix(clean, "\n"),
		cell.BOM + replace("\n", "\r\n"),
		replace(",", ";", ".", ","),
		replace(",", ";"),
		replace(",", "\t"),
		replace(",", "|"),
		replace(",", ", "),
		replace(",", " | "),
		"sep=;\n" + replace(",", ";"),
		replace("\n", ",\n"),
		replace("\n", "\n\n,,\n \n,\n"),
		strings.TrimSuffix(`"`+replace(",", `","`, "\n", "\"\n\""), `"`),
		"Sales report\n\n" + clean,
		"Sales, by city\nMade on 2 January\n\n" + clean,
		"Sales report,,\n,,\n" + clean,
		"# exported\n# by ann\n" + clean,
		replace("5\n", "5\n"+cell.BOM+"day,city,sales\r\n"),
		replace("2026-01-02", "02.01.2026", "2026-01-03", `"Jan 3, 2026"`),
	} {
		formattest.Equal(t, text, formattest.MustOpen(t, "csv", text).Table(t), want)
	}
}

var tables = []struct{ text, want string }{
	{"1,x\n2,y\n", "column1 BIGINT|column2 TEXT\n1|x\n2|y"},
	{"a,a,,A,a_2\n1,2,3,4,5\n", "a BIGINT|a_3 BIGINT|column3 BIGINT|A BIGINT|a_2 BIGINT\n1|2|3|4|5"},
	{"place,2025,2026\nx,1,2\n", "place TEXT|2025 BIGINT|2026 BIGINT\nx|1|2"},
	{"Place,,Sales,\nland,city,net,tax\nx,y,1,2\n", "land TEXT|city TEXT|net BIGINT|tax BIGINT\nx|y|1|2"},
	{"a,b\n", "a NULL|b NULL\n"},
	{"a\nx y\n\nz\n", "a TEXT\nx y\nz"},
	{"n,s\nNA,NA\nNULL,\"\"\n-,\n\"\",-\n1,x\n", "n BIGINT|s TEXT\n<null>|NA\n<null>|\n<null>|<null>\n<null>|-\n1|x"},
	{"a,b,c,d\n007,+1,99999999999999999999,TRUE\n8,2,3,false\n", "a TEXT|b TEXT|c TEXT|d BOOLEAN\n007|+1|99999999999999999999|true\n8|2|3|false"},
	{"t,n\n2026-01-02,1\n2026-01-02T03:04:05Z,1e3\n", "t TIMESTAMP|n DOUBLE\n2026-01-02 00:00:00|1\n2026-01-02 03:04:05|1000"},
	{"a,b\n1,\"x\r\n2,\"\"y\"\"\"\n3,5\" disk\n", "a BIGINT|b TEXT\n1|x\r\n2,\"y\"\n3|5\" disk"},
	{"a,b\n1,2\n3\n4,5,6\n7,8\n", "a BIGINT|b BIGINT\n1|2\n! has 1 field, but the header has 2\n! has 3 fields, but the header has 2\n7|8"},
	{"a,b\n1,\"x\"y\n2,z\n", "a BIGINT|b TEXT\n! " + textAfterQuote + "\n2|z"},
	{"a,b\n1,\"x\n2,z\n", "a BIGINT|b TEXT\n! " + unclosedQuote + "\n2|z"},
	{"a,b\n1,K\xf6ln\n2\xa0,x\n3,y\n", "a BIGINT|b TEXT\n! \"K\\xf6ln\" " + cell.NotUTF8 + "\n! \"2\\xa0\" " + cell.NotUTF8 + "\n3|y"},
	{"a,b\n1, x \n", "a BIGINT|b TEXT\n1| x "},
	{"a, b\n1, \"x, y\"\n2, \n", "a BIGINT|b TEXT\n1|x, y\n2|<null>"},
}

func TestTables(t *testing.T) {
	for _, c := range tables {
		formattest.Equal(t, c.text, formattest.MustOpen(t, "csv", c.text).Table(t), c.want)
	}
}

func TestOptionsAndDeclaredTypes(t *testing.T) {
	no := false
	for _, c := range []struct {
		options    format.Options
		field      format.Field
		text, want string
	}{
		{format.Options{}, formattest.Declared("id", column.Int), "ID\n007\nNA\nx\n", "7\n<null>\n! \"x\" is not a BIGINT"},
		{format.Options{}, formattest.Declared("b", column.Decimal(4, 2)), "a;b\nx;1,5\n", "1.50"},
		{format.Options{}, formattest.Declared("a", column.JSON), "a\n\"{\"\"b\"\": 1}\"\n", `{"b":1}`},
		{format.Options{Declared: []string{"k", "v"}}, formattest.Declared("v", column.Int), "x,1\ny,2\n", "1\n2"},
		{format.Options{Declared: []string{"k", "v"}}, formattest.Declared("v", column.Text), "V,K\nx,y\n", "x"},
		{format.Options{Header: &no, Delimiter: ':'}, formattest.Declared("column2", column.Text), "a:b,c\n", "b,c"},
		{format.Options{Zone: time.FixedZone("", 3600)}, formattest.Declared("t", column.Timestamp), "t\n2026-01-02 03:00:00\n", "2026-01-02 02:00:00"},
	} {
		in, err := formattest.Open("csv", c.text, c.options)
		if err != nil {
			t.Fatal(err)
		}
		formattest.Equal(t, c.text, in.Text(t, format.Request{Fields: []format.Field{c.field}}), c.want)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"\xff\xfea\x00,\x00b\x00": "UTF-16",
		"a,b\r1,2\r3,4\r":         "carriage return",
		"\"a,b\n":                 "never closed",
		strings.Repeat("a,", format.MaxColumns) + "a": "the most is 10000",
	} {
		if _, err := formattest.Open("csv", text, format.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gave %v, want %q", text, err, want)
		}
	}
	for _, head := range []string{"", "a,b", "# note\n", "\"a\n"} {
		if _, err := open([]byte(head), false, format.Options{}); !errors.Is(err, format.ErrShortHead) {
			t.Errorf("the head %q gave %v", head, err)
		}
	}
}

func TestInferredFieldsTakeWhatDoesNotWidenThem(t *testing.T) {
	for _, separator := range []string{",", ";", ", "} {
		formattest.MustOpen(t, "csv", "a"+separator+"b\n").CheckInference(t, func(r *rand.Rand, kind int) string {
			field := formattest.Spelling(r, kind)
			if strings.Contains(field, separator[:1]) || r.IntN(4) == 0 {
				field = `"` + field + `"`
			}
			return "x" + separator + field + "\n"
		})
	}
}
