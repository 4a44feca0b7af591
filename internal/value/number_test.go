package value

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// mutated returns s with one byte replaced, added or removed, favouring bytes that mean something in a value.
func mutated(random *rand.Rand, s string) string {
	const likely = "0123456789+-./:, eTZ\"\\[]{}"
	b := likely[random.IntN(len(likely))]
	if random.IntN(4) == 0 {
		b = byte(random.Uint32())
	}
	at := random.IntN(len(s) + 1)
	return s[:at] + string([]byte{b}[:min(random.IntN(8), 1)]) + s[min(at+min(random.IntN(8), 1), len(s)):]
}

func checkNumbers(t *testing.T, s string) {
	wantInt, err := strconv.ParseInt(s, 10, 64)
	if got, ok := ParseInt(s); ok != (err == nil) || ok && got != wantInt {
		t.Fatalf("ParseInt(%q) = %d, %v", s, got, ok)
	}
	wantFloat, err := strconv.ParseFloat(s, 64)
	wantOK := err == nil && !strings.ContainsAny(s, "xX_")
	if got, ok := ParseFloat(s); ok != wantOK || ok && math.Float64bits(got) != math.Float64bits(wantFloat) {
		t.Fatalf("ParseFloat(%q) = %v, %v", s, got, ok)
	}
}

func randomInt(random *rand.Rand) int64 { return int64(random.Uint64()) >> random.IntN(64) }

func randomFloat(random *rand.Rand) float64 {
	if random.IntN(4) == 0 {
		return math.Float64frombits(random.Uint64())
	}
	return float64(randomInt(random)) / math.Pow10(random.IntN(12))
}

func TestNumbersAgainstStrconv(t *testing.T) {
	random := seeded()
	for range 100_000 {
		f, style := randomFloat(random), byte('f')
		if size := math.Abs(f); size >= 1e15 || size < 1e-4 && size != 0 {
			style = 'e'
		}
		text := strconv.FormatFloat(f, style, -1, 64)
		if got := string(AppendFloat(nil, f)); got != text {
			t.Fatalf("AppendFloat gave %s, want %s", got, text)
		}
		for _, s := range []string{text, strconv.FormatInt(randomInt(random), 10)} {
			checkNumbers(t, s)
			checkNumbers(t, mutated(random, s))
		}
	}
}
