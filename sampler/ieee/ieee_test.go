package ieee

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func exact(x float64) *big.Float { return new(big.Float).SetPrec(400).SetFloat64(x) }

// exactExp sums the series of exp(x/2²⁰), and squares it 20 times.
func exactExp(x float64) *big.Float {
	sum, small := exact(1), exact(x/(1<<20))
	for n := 14.0; n >= 1; n-- {
		sum.Mul(sum, small).Quo(sum, exact(n)).Add(sum, exact(1))
	}
	for range 20 {
		sum.Mul(sum, sum)
	}
	return sum
}

func unit(x float64) float64 { return math.Nextafter(math.Abs(x), math.Inf(1)) - math.Abs(x) }

func TestExpAndLogAreWithinOneUnit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for k := range 4000 {
		x := []float64{1454*rng.Float64() - 745, rng.NormFloat64(), 1e-6 * rng.NormFloat64()}[k%3]
		y, want := Exp(x), exactExp(x)
		if off, _ := want.Sub(want, exact(y)).Quo(want, exact(unit(y))).Float64(); !(math.Abs(off) < 1) {
			t.Fatalf("Exp(%g) = %g is off by %g units", x, y, off)
		}
		// An error d in ln y makes its exponential y·(1 + d).
		y *= 1 + rng.Float64()/8
		back := exactExp(Log(y))
		if off, _ := back.Quo(back, exact(y)).Sub(back, exact(1)).Float64(); !(math.Abs(off) < unit(Log(y))) {
			t.Fatalf("Log(%g) = %g is off by %g", y, Log(y), off)
		}
	}
}

func TestSpecialValues(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for k, c := range [][2]float64{
		{Exp(0), 1}, {Exp(inf), inf}, {Exp(-inf), 0}, {Exp(nan), nan}, {Exp(710), inf}, {Exp(1e300), inf}, {Exp(-746), 0}, {Exp(-745), 5e-324},
		{Log(1), 0}, {Log(2), math.Ln2}, {Log(0), -inf}, {Log(inf), inf}, {Log(-1), nan}, {Log(nan), nan},
		{Sum(nil), 0}, {Dot(nil, nil), 0}, {Dot([]float64{1}, nil), nan}, {Normal(nil), nan},
		{float64(FMA32(float32(inf), 1, 1)), inf}, {float64(FMA32(float32(inf), 0, 1)), nan}, {float64(FMA32(3e38, 2, -3e38)), float64(float32(3e38))},
	} {
		if c[0] != c[1] && !(math.IsNaN(c[0]) && math.IsNaN(c[1])) {
			t.Errorf("case %d: got %g, want %g", k, c[0], c[1])
		}
	}
}

func TestSumsAtEveryLength(t *testing.T) {
	var x, y []float64
	for n := 1.0; n < 20; n++ {
		x, y = append(x, n), append(y, n*n)
		if want := n * (n + 1) / 2; Sum(x) != want || Dot(x, y) != want*want {
			t.Errorf("%g terms: Sum = %g and Dot = %g, want %g and its square", n, Sum(x), Dot(x, y), want)
		}
	}
}

func TestFMA32RoundsOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	var traps int
	for k := range 20_000 {
		x, y, z := float32(rng.NormFloat64()), float32(rng.NormFloat64()), float32(rng.NormFloat64())
		switch k % 3 {
		case 1: // A product of 25 bits lies midway, and a tiny addend tips it.
			x, y, z = float32(rng.IntN(1<<13)-1<<12), float32(rng.IntN(1<<14)), z*1e-20
		case 2: // The same among the subnormal numbers: the product is just short of half a unit.
			x, y, z = 0x1p-75*(1+0x1p-23), float32(math.Copysign(0x1p-75*(1-0x1p-23), float64(y))), z*1e-39
		}
		sum := exact(float64(x))
		want, _ := sum.Mul(sum, exact(float64(y))).Add(sum, exact(float64(z))).Float32()
		if got := FMA32(x, y, z); got != want {
			t.Fatalf("FMA32(%x, %x, %x) = %x, want %x", x, y, z, got, want)
		}
		if float32(float64(x)*float64(y)+float64(z)) != want {
			traps++
		}
	}
	if traps < 1000 {
		t.Errorf("only %d cases are ones that rounding twice gets wrong", traps)
	}
}

func TestNormalDrawsWhatTheStandardLibraryDoes(t *testing.T) {
	ours, theirs := rand.New(rand.NewPCG(5, 6)), rand.New(rand.NewPCG(5, 6))
	for k := range 200_000 {
		if got, want := Normal(ours), theirs.NormFloat64(); !(math.Abs(got-want) < 1e-14) {
			t.Fatalf("draw %d = %g, want %g", k, got, want)
		}
	}
}
