package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// scattered returns a view of shuffled rows and the matrix around it. Small
// integers make every sum exact, so results compare with ==.
func scattered[T Float](rng *rand.Rand, rows, cols int) (view, whole Matrix[T]) {
	whole = NewMatrix[T](2*rows+1, cols)
	for i := range 2*rows + 1 {
		for j := range cols {
			whole.Row(i)[j] = T(rng.IntN(15) - 7)
		}
	}
	return whole.Pick(rng.Perm(2*rows + 1)[:rows]), whole
}

func checkProducts[T Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, m := range []int{0, 1, 5, 6, 13} {
		for _, depth := range []int{0, 1, 33, 1030} {
			for _, n := range []int{0, 1, 16, 35} {
				for _, transposed := range []bool{false, true} {
					c, around := scattered[T](rng, m, n)
					b, _ := scattered[T](rng, depth, n)
					a, _ := scattered[T](rng, m, depth)
					multiply, at := AddProduct[T], func(i, k int) T { return a.Row(i)[k] }
					if transposed {
						a, _ = scattered[T](rng, depth, m)
						multiply, at = AddTransposedProduct[T], func(i, k int) T { return a.Row(k)[i] }
					}
					// The rows outside the view, and the padding, are the sentinels.
					want := slices.Clone(around.data)
					for i := range m {
						for k := range depth {
							for j := range n {
								want[c.rows[i]+j] += at(i, k) * b.Row(k)[j]
							}
						}
					}
					multiply(c, a, b)
					if !slices.Equal(around.data, want) {
						t.Errorf("%d×%d×%d, transposed %t: wrong product", m, depth, n, transposed)
					}
				}
			}
		}
	}
}

func TestProductsMatchTheDefinition(t *testing.T) {
	t.Run("float32", checkProducts[float32])
	t.Run("float64", checkProducts[float64])
}

func wholeStrip[T Float](c, a, b Matrix[T]) *strip[T] {
	s := &strip[T]{c: c.data, a: a.data, b: b.data, aCols: a.cols, bRows: b.rows, width: padded(len(c.cols))}
	for i := range stripRows {
		row := min(i, len(c.rows)-1)
		s.cRows[i], s.aRows[i] = c.rows[row], a.rows[row]
	}
	return s
}

func checkBits[T Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for depth := 1; depth <= 41; depth++ {
		rows, cols := 1+depth%stripRows, 1+depth*7%50
		a, wholeA := scattered[T](rng, rows, depth)
		b, wholeB := scattered[T](rng, depth, cols)
		for _, data := range [][]T{wholeA.data, wholeB.data} {
			for k := range data {
				data[k] *= T(rng.Float64()) // So that every sum rounds.
			}
		}
		fast, slow := NewMatrix[T](rows, cols), NewMatrix[T](rows, cols)
		wholeStrip(fast, a, b).add()
		stripPortable(wholeStrip(slow, a, b))
		if !slices.Equal(fast.data, slow.data) {
			t.Fatalf("%d×%d×%d: the kernel gives %v, its twin %v", rows, depth, cols, fast.data, slow.data)
		}
	}
}

func TestKernelHasTheBitsOfItsTwin(t *testing.T) {
	t.Run("float32", checkBits[float32])
	t.Run("float64", checkBits[float64])
}

func TestMismatchedShapesPanic(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	AddProduct(NewMatrix[float32](2, 3), NewMatrix[float32](2, 4), NewMatrix[float32](5, 3))
}

func BenchmarkStrip(b *testing.B) {
	s := wholeStrip(NewMatrix[float32](6, 96), NewMatrix[float32](6, 784), NewMatrix[float32](784, 96))
	for name, kernel := range map[string]func(*strip[float32]){"kernel": (*strip[float32]).add, "portable": stripPortable[float32]} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				kernel(s)
			}
			b.ReportMetric(2*6*784*96*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}
