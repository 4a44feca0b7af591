package decimal

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weir-dsms/weir/internal/column"
)

func exact(x column.Int128) *big.Int {
	n := big.NewInt(x.Hi)
	return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(x.Lo))
}

// shifted returns x * 10^n.
func shifted(x *big.Int, n int) *big.Rat {
	r, _ := new(big.Rat).SetString(fmt.Sprintf("%ve%d", x, n))
	return r
}

// rounded takes halves away from zero, as FloatString does.
func rounded(r *big.Rat) *big.Int {
	n, _ := new(big.Int).SetString(r.FloatString(0), 10)
	return n
}

// randomValue favours the edges: powers of ten and two, halves, and their neighbours.
func randomValue(random *rand.Rand) column.Int128 {
	var x column.Int128
	switch random.IntN(4) {
	case 0:
		x = Pow10(random.IntN(39))
	case 1:
		x = Pow10(random.IntN(38)).Times(5)
	case 2:
		x = magnitudeOfBig(new(big.Int).Lsh(big.NewInt(1), random.UintN(128)))
	default:
		n := exact(column.Int128{Lo: random.Uint64(), Hi: random.Int64()})
		x = magnitudeOfBig(n.Rsh(n, random.UintN(128)))
	}
	return negatedIf(random.IntN(2) == 0, x.Add(column.Widen(random.Int64N(3)-1)))
}

func digitsOf(x *big.Int) int { return len(strings.TrimLeft(x.String(), "-0")) }

func TestAgainstBig(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		a, b, scale, to := randomValue(random), randomValue(random), random.IntN(39), random.IntN(90)-10
		x, y := exact(a), exact(b)
		expect := func(name string, want *big.Int) func(column.Int128, bool) {
			return func(got column.Int128, ok bool) {
				if ok != (digitsOf(want) <= 38) || ok && exact(got).Cmp(want) != 0 {
					t.Fatalf("%s with %v, %v, scales %d, %d: got %v, %v; want %v", name, x, y, scale, to, exact(got), ok, want)
				}
			}
		}
		expect("Add", new(big.Int).Add(x, y))(Add(a, b))
		expect("Mul", new(big.Int).Mul(x, y))(Mul(a, b))
		expect("Rescale", rounded(shifted(x, to-scale)))(Rescale(a, scale, to))
		if y.Sign() != 0 && Fits(a, 38) {
			q, r := QuoRem(a, b)
			expect("quotient", new(big.Int).Quo(x, y))(q, true)
			expect("remainder", new(big.Int).Rem(x, y))(r, true)
		}
		if Fits(a, scale) != (digitsOf(x) <= scale) {
			t.Fatalf("Fits(%v, %d) is wrong", x, scale)
		}

		number := shifted(x, -scale)
		if want, _ := number.Float64(); Float(a, scale) != want {
			t.Fatalf("Float(%v, %d) = %v, want %v", x, scale, Float(a, scale), want)
		}
		text := string(Append(nil, a, scale))
		if want := number.FloatString(scale); text != want {
			t.Fatalf("Append gave %s, want %s", text, want)
		}
		expect("Parse", x)(Parse(text, scale))
		expect("Parse with an exponent", rounded(shifted(x, to-40)))(Parse(fmt.Sprintf("%se%d", text, to-40), scale))
	}
}

func format(x column.Int128, ok bool, scale int) string {
	if !ok {
		return "fails"
	}
	return string(Append(nil, x, scale))
}

func TestParse(t *testing.T) {
	zeros := strings.Repeat("0", 100)
	for text, want := range map[string]string{
		"+1": "1.00", ".5": "0.50", "5.": "5.00", "-0.005": "-0.01", "-0.0049": "0.00", "1E+2": "100.00",
		zeros + "1." + zeros: "1.00", "0e99999999999999999999": "0.00", "1e-99999999999999999999": "0.00",
		"1e99999999999999999999": "fails", strings.Repeat("9", 36) + ".995": "fails",
		"": "fails", ".": "fails", "-": "fails", "1e": "fails", "e1": "fails", "1.2.3": "fails", " 1": "fails", "NaN": "fails",
	} {
		if x, ok := Parse(text, 2); format(x, ok, 2) != want {
			t.Errorf("Parse(%q) gave %s, want %s", text, format(x, ok, 2), want)
		}
	}
}

func TestFromFloat(t *testing.T) {
	for _, c := range []struct {
		f     float64
		scale int
		want  string
	}{
		{0.1, 20, "0.10000000000000000000"},
		{1.005, 2, "1.01"},
		{-2.5, 0, "-3"},
		{1234567890123456789, 0, "1234567890123460000"},
		{5e-324, 2, "0.00"},
		{1e38, 0, "fails"},
		{math.NaN(), 0, "fails"},
		{math.Inf(-1), 0, "fails"},
	} {
		if x, ok := FromFloat(c.f, c.scale); format(x, ok, c.scale) != c.want {
			t.Errorf("FromFloat(%v, %d) gave %s, want %s", c.f, c.scale, format(x, ok, c.scale), c.want)
		}
	}
}
