package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// wholeBlock returns q coordinates of small whole numbers, whose arithmetic is
// exact whether or not it is fused.
func wholeBlock(rng *rand.Rand, q int) []Lanes {
	block := make([]Lanes, q)
	for j := range block {
		for i := range Width {
			block[j][i] = float32(rng.IntN(41) - 20)
		}
	}
	return block
}

func randomStreams(rng *rand.Rand) (s Streams) {
	for k := range s {
		for i := range Width {
			s[k][i] = rng.Uint32()
		}
	}
	return s
}

func TestOperationsMatchPlainLoops(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for q := 2; q <= 32; q += 2 {
		x, y, ab := wholeBlock(rng, q), wholeBlock(rng, q), wholeBlock(rng, 2)
		centre, scale := ab[0][:q], ab[1][:q]
		matrix := make([]float64, q*q)
		for k := range matrix {
			matrix[k] = float64(rng.IntN(9) - 4)
		}
		triangle := NewTriangle(matrix, q)
		var mask Mask
		for i := range mask {
			mask[i] = -rng.Int32N(2)
		}
		for name, c := range map[string]struct {
			chosen, portable func(dst []Lanes)
			want             func(j, i int) float32
		}{
			"MulAdd": {
				func(dst []Lanes) { triangle.MulAdd(dst, y, x) },
				func(dst []Lanes) { mulAddGo(dst, y, x, triangle) },
				func(j, i int) float32 {
					sum := y[j][i]
					for c := range j + 1 {
						sum += float32(matrix[j*q+c]) * x[c][i]
					}
					return sum
				},
			},
			"Standardise": {
				func(dst []Lanes) { Standardise(dst, x, centre, scale) },
				func(dst []Lanes) { standardiseGo(dst, x, centre, scale) },
				func(j, i int) float32 { return (x[j][i] - centre[j]) * scale[j] },
			},
			"Mix": {
				func(dst []Lanes) { Mix(dst, x, y, &ab[0], &ab[1]) },
				func(dst []Lanes) { mixGo(dst, x, y, &ab[0], &ab[1]) },
				func(j, i int) float32 { return ab[0][i]*x[j][i] + ab[1][i]*y[j][i] },
			},
			"Take": {
				func(dst []Lanes) { copy(dst, y); Take(dst, x, &mask) },
				func(dst []Lanes) { copy(dst, y); takeGo(dst, x, &mask) },
				func(j, i int) float32 { return [][]Lanes{y, x}[-mask[i]][j][i] },
			},
			"SumSquares": {
				func(dst []Lanes) {
					for j := range dst {
						SumSquares(&dst[j], x[:j])
					}
				},
				func(dst []Lanes) {
					for j := range dst {
						sumSquaresGo(&dst[j], x[:j])
					}
				},
				func(j, i int) (sum float32) {
					for c := range j {
						sum += x[c][i] * x[c][i]
					}
					return sum
				},
			},
		} {
			for version, run := range []func([]Lanes){c.chosen, c.portable} {
				got := wholeBlock(rng, q+2) // With a sentinel at each end.
				want := slices.Clone(got)
				for k := range q * Width {
					want[1+k/Width][k%Width] = c.want(k/Width, k%Width)
				}
				run(got[1 : q+1])
				if !slices.Equal(got, want) {
					t.Errorf("%s, version %d, %d coordinates: wrong values or a sentinel overwritten", name, version, q)
				}
			}
		}
	}
}

func TestAssemblyHasTheBitsOfItsTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	block := func(q int) []Lanes {
		b := make([]Lanes, q)
		for k := range q * Width {
			b[k/Width][k%Width] = float32(rng.NormFloat64())
		}
		return b
	}
	for q := 1; q <= Width; q++ {
		even, blocks := q+q%2, 1+q%7
		x, y, ab, cloud, matrix := block(even), block(even), block(2), block(blocks*even), make([]float64, q*q)
		w := block(blocks * even)
		for k := range matrix {
			matrix[k] = rng.NormFloat64()
		}
		triangle := NewTriangle(matrix, q)
		for name, pair := range map[string][2]func(dst []Lanes){
			"MulAdd":      {func(d []Lanes) { triangle.MulAdd(d, y, x) }, func(d []Lanes) { mulAddGo(d, y, x, triangle) }},
			"Standardise": {func(d []Lanes) { Standardise(d, x, ab[0][:q], ab[1][:q]) }, func(d []Lanes) { standardiseGo(d, x, ab[0][:q], ab[1][:q]) }},
			"Mix":         {func(d []Lanes) { Mix(d[:q], x, y, &ab[0], &ab[1]) }, func(d []Lanes) { mixGo(d[:q], x, y, &ab[0], &ab[1]) }},
			"SumSquares":  {func(d []Lanes) { SumSquares(&d[0], x[:q]) }, func(d []Lanes) { sumSquaresGo(&d[0], x[:q]) }},
			"Dots":        {func(d []Lanes) { Dots(d[0][:q], w, cloud, blocks, even, even) }, func(d []Lanes) { dotsGo(d[0][:q], w, cloud, blocks, even, even) }},
		} {
			got := block(even + 2) // With a sentinel at each end.
			want := slices.Clone(got)
			pair[0](got[1 : even+1])
			pair[1](want[1 : even+1])
			if !slices.Equal(got, want) {
				t.Errorf("%s differs from its twin at %d coordinates", name, q)
			}
		}
	}
}

func TestDots(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for blocks := range 6 {
		for q := range 8 {
			const stride = 9
			w, x := wholeBlock(rng, blocks), wholeBlock(rng, blocks*stride)
			want := slices.Repeat([]float32{7}, q+2)
			got, portable := slices.Clone(want), slices.Clone(want)
			for j := range q {
				want[j+1] = 0
				for k := range blocks * Width {
					want[j+1] += w[k/Width][k%Width] * x[k/Width*stride+j][k%Width]
				}
			}
			Dots(got[1:q+1], w, x, blocks, 1, stride)
			dotsGo(portable[1:q+1], w, x, blocks, 1, stride)
			if !slices.Equal(got, want) || !slices.Equal(portable, want) {
				t.Errorf("%d blocks: got %v, portable %v, want %v", blocks, got, portable, want)
			}
		}
	}
}

func TestDecay(t *testing.T) {
	rng := rand.New(rand.NewPCG(13, 14))
	for n := range 70 {
		const lowest, step = 3, 1.7
		weights, energies := make([]float64, n+2), make([]float64, n+2) // With a sentinel at each end.
		for i := range weights {
			weights[i] = 1 + rng.Float64()
			energies[i] = lowest + []float64{0, -500, math.Inf(1), math.NaN(), rng.Float64(), 9 * rng.Float64(), 450 * rng.Float64()}[rng.IntN(7)]
		}
		got, twin := slices.Clone(weights), slices.Clone(weights)
		Decay(got[1:n+1], energies[1:], lowest, step)
		decayGo(twin[1:n+1], energies[1:n+1], lowest, step)
		if !slices.Equal(got, twin) {
			t.Fatalf("%d weights: got %v, twin %v", n, got, twin)
		}
		for i := 1; i <= n; i++ {
			var want float64
			if x := (lowest - energies[i]) * step; x > -708 {
				want = weights[i] * math.Exp(min(x, 0))
			}
			if !(math.Abs(got[i]-want) <= 1e-15*want) {
				t.Errorf("energy %g: weight %g, want %g", energies[i], got[i], want)
			}
		}
	}
}

func TestGeneratorMatchesPublishedOutput(t *testing.T) {
	state := [4]uint32{1, 2, 3, 4}
	for i, want := range []uint32{641, 1573767, 3222811527, 3517856514} {
		if got := next(&state); got != want {
			t.Fatalf("output %d = %d, want %d", i, got, want)
		}
	}
}

func TestBoxMullerMatchesLibraryFunctions(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for k := range 5000 {
		first, second := rng.Uint32()>>(k%32), rng.Uint32()
		if k == 0 {
			first = math.MaxUint32
		}
		radius := math.Sqrt(-2*math.Log(float64(float32(first>>1|1))/(1<<31))) * float64(1-2*int(second&1))
		sin, cos := math.Sincos(float64(int32(second)>>1) * math.Pi / (1 << 31))
		if x, y := boxMuller(first, second); !(math.Hypot(float64(x)-radius*cos, float64(y)-radius*sin) < 3e-6) {
			t.Fatalf("boxMuller(%d, %d) = %g, %g, want %g, %g", first, second, x, y, radius*cos, radius*sin)
		}
	}
}

func TestNormalsMatchTheirTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	sizes := []int{10_000} // Enough to reach the rare draws far out in the tails.
	for q := 0; q < 40; q += 2 {
		sizes = append(sizes, q)
	}
	for _, q := range sizes {
		streams, got := randomStreams(rng), wholeBlock(rng, q+2)
		twin, want := streams, slices.Clone(got)
		Normals(got[1:q+1], &streams)
		normalsGo(want[1:q+1], &twin)
		if streams != twin {
			t.Fatalf("%d coordinates: the generators differ", q)
		}
		for k := range len(got) * Width {
			if g, w := got[k/Width][k%Width], want[k/Width][k%Width]; g != w {
				t.Fatalf("%d coordinates, draw %d: got %g, want %g", q, k, g, w)
			}
		}
	}
}

func TestNormalsAreNormalAndIndependent(t *testing.T) {
	streams, block := randomStreams(rand.New(rand.NewPCG(9, 10))), make([]Lanes, 4000)
	Normals(block, &streams)
	var draws []float64
	for j := range block {
		for _, v := range block[j] {
			draws = append(draws, float64(v))
		}
	}
	n := float64(len(draws))
	for _, lag := range []int{1, Width, 2 * Width} {
		if r := stat.Correlation(draws[lag:], draws[:len(draws)-lag], nil); !(math.Abs(r) < 4/math.Sqrt(n)) {
			t.Errorf("correlation at lag %d = %g", lag, r)
		}
	}
	slices.Sort(draws)
	for i, v := range draws {
		// Kolmogorov's statistic exceeds 1.95/√n one time in a thousand.
		if gap := math.Abs(distuv.UnitNormal.CDF(v) - float64(i)/n); !(gap < 1.95/math.Sqrt(n)) {
			t.Fatalf("the distribution function is off by %g at %g", gap, v)
		}
	}
}
