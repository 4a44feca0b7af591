package formattest

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/format"
)

// Spellings are values at the edges of the inferred types, by kind.
var Spellings = [][]string{
	{"0", "-0", "7", "-12", "12345678", "123456789", "9007199254740993", "9223372036854775807", "-9223372036854775808"},
	{"1.5", "-0.25", "1e3", "1E-4", "0.1234567890123456789", "12345678901234567890.5", "1e999", "9223372036854775808", "3"},
	{"true", "false", "TRUE", "t", "yes", "1"},
	{"2026-01-02", "2026/01/02", "31.12.2026", "2026-02-30", "2026.1.2", "Jan 2, 2026", "02-Jan-2026"},
	{"2026-01-02 03:04:05", "2026-01-02T03:04:05.678Z", "2026-01-02 03:04", "2026-01-02 03:04:65", "02/Jan/2026:03:04:05 +0100"},
	{"", "NA", "NULL", "null", "-", " "},
	{"007", "-01", "+5", " 5", "5 ", ".5", "5.", "1,5", "0x10", "1_000", "nan", "-inf", "abc", "é", "00.5", "1e"},
}

// Spelling returns one of Spellings, mostly of the given kind and now and then with one byte changed.
func Spelling(r *rand.Rand, kind int) string {
	if r.IntN(5) == 0 {
		kind = r.IntN(len(Spellings))
	}
	kinds := Spellings[kind%len(Spellings)]
	s := []byte(kinds[r.IntN(len(kinds))])
	if len(s) > 2 && r.IntN(8) == 0 {
		s[r.IntN(len(s))] = "0019-.:e "[r.IntN(9)]
	}
	return string(s)
}

// CheckInference tests the promise of Field.Inferred and Request.Closed: after some rows, one more is unreadable
// exactly if Infer would widen a requested field or add a column. Row returns a well-formed line, and is given the same
// number for rows that should be alike.
func (in Input) CheckInference(t *testing.T, row func(r *rand.Rand, kind int) string) {
	t.Helper()
	const trials = 4000
	widened := 0
	for seed := range uint64(trials) {
		r, sample := rand.New(rand.NewPCG(seed, 0)), ""
		kind := r.IntN(1000)
		for range 1 + r.IntN(3) {
			sample += row(r, kind)
		}
		next, before := row(r, kind), in.With(sample).Shape()
		after := before.Clone()
		in.Infer([]byte(next), after)
		request := format.Request{Fields: appendFields(nil, nil, before), Closed: true}
		widens := len(after.Fields) > len(before.Fields) || slices.ContainsFunc(request.Fields, func(f format.Field) bool {
			now := after.Find(f.Path)
			return now.Type != f.Type || now.Vacant != f.Vacant
		})
		// The padding takes the rows down the paths that need room after them.
		for _, got := range in.With(sample+next+strings.Repeat("\n", r.IntN(2)*80)).Rows(t, request) {
			if (got.Fault != "") != (widens && got.Start == len(sample)) {
				t.Fatalf("seed %d: after %q, %q widens: %v, but the row at %d is %q\n%v", seed, sample, next, widens, got.Start, got, request)
			}
		}
		if widens {
			widened++
		}
	}
	if widened < trials/10 || widened > trials*9/10 {
		t.Errorf("%d of %d rows widen, which is too one-sided to show much", widened, trials)
	}
}

// appendFields appends a field for everything below the shape at path.
func appendFields(fields []format.Field, path []string, shape *format.Shape) []format.Field {
	for _, f := range shape.Fields {
		below := append(slices.Clip(path), f.Name)
		fields = appendFields(append(fields, f.Field(below...)), below, f)
	}
	return fields
}
