package encode

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/table"
)

func learn(t *testing.T, rows []int, o Options, columns ...*table.Column) (*Encoder, *table.Table) {
	t.Helper()
	data, err := table.New(columns...)
	if err != nil {
		t.Fatal(err)
	}
	e, err := Learn(data, data.Names(), rows, o)
	if err != nil {
		t.Fatal(err)
	}
	return e, data
}

func features(t *testing.T, e *Encoder, data *table.Table, b Basis, row int) []float64 {
	t.Helper()
	rows, err := e.Bind(data)
	if err != nil {
		t.Fatal(err)
	}
	return rows.Matrix(b, []int{row})
}

func TestEncodingWorkedByHand(t *testing.T) {
	// The first six rows have x = 0, 2, 2, 2, 6 and a gap, filled with 2.
	e, data := learn(t, []int{0, 1, 2, 3, 4, 5}, Options{Clip: 5},
		table.Numbers("x", []float64{0, 2, 2, 2, 6, math.NaN(), 1000}),
		table.Categories("k", []string{"b", "b", "b", "a", "a", "once", "new"}))
	b, _ := e.All().Polynomial(2)
	if got, want := b.Names(e), []string{"constant", "x", "x missing", "k = a", "x^2"}; !slices.Equal(got, want) {
		t.Fatalf("features %q, want %q", got, want)
	}
	z := (2 - 7.0/3) / math.Sqrt(29.0/9)
	for row, want := range map[int][]float64{
		5: {1, z, math.Sqrt(5), -math.Sqrt(0.5), z * z},
		6: {1, 5, -math.Sqrt(0.2), -math.Sqrt(0.5), 25},
	} {
		if got := features(t, e, data, b, row); !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("row %d: %v, want %v", row, got, want)
		}
	}
}

func TestPolynomialsHoldEachMonomialOnce(t *testing.T) {
	// Products of primes are equal only if their factors are.
	e, data := learn(t, []int{0}, Options{Raw: true}, table.Numbers("a", []float64{2}), table.Numbers("b", []float64{3}), table.Numbers("c", []float64{5}))
	for degree, want := range []int{1, 4, 10, 20, 35} {
		b, _ := e.All().Polynomial(degree)
		values := slices.Compact(slices.Sorted(slices.Values(features(t, e, data, b, 0))))
		if len(b) != want || len(values) != want || e.All().PolynomialTerms(degree) != float64(want) || slices.Max(values) != math.Pow(5, float64(degree)) {
			t.Errorf("degree %d: %d terms with the values %v, want %d", degree, len(b), values, want)
		}
	}
}

func TestStumpsAndBumpsSitWhereTheDataAre(t *testing.T) {
	x, rows := []float64{0, 1, 2, 3, 4, 5, 6, 7, 8}, []int{0, 1, 2, 3, 4, 5, 6, 7, 8}
	e, data := learn(t, rows, Options{}, table.Numbers("x", x), table.Numbers("y", x), table.Numbers("flag", []float64{1, 1, 1, 1, 1, 1, 1, 1, 0}))
	stumps, _ := e.All().AddStumps(data, rows, 2)
	if got, want := features(t, e, data, Linear(stumps), 4), []float64{1, 1, -1, 1, -1, 1}; !slices.Equal(got, want) {
		t.Errorf("stumps %q: %v, want %v", Linear(stumps).Names(e), got, want)
	}
	// Centres at 0, 4 and 8 for x and y, and none for the flag.
	side := math.Pow(1-1/(bumpRadius*bumpRadius), 4)
	for pairs, want := range map[bool][]float64{
		false: {side, 1, side, side, 1, side},
		true:  {side * side, side, side * side, side, 1, side, side * side, side, side * side},
	} {
		b, _ := e.All().Smooth(data, rows).Bumps(3, pairs)
		if got := features(t, e, data, b, 4); !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("bumps %q: %v, want %v", b.Names(e), got, want)
		}
	}
}

func TestBumpsFollowTheRanksOfASkewedColumn(t *testing.T) {
	for name, quantile := range map[string]func(u float64) float64{
		"even":      func(u float64) float64 { return u },
		"long tail": func(u float64) float64 { return math.Exp(20 * u) },
		"far code":  func(u float64) float64 { return map[bool]float64{false: u, true: 999999}[u > 0.95] },
	} {
		x, rows := make([]float64, 1000), make([]int, 1000)
		for i := range x {
			x[i], rows[i] = quantile(float64(i)/1000), i
		}
		e, data := learn(t, rows, Options{}, table.Numbers("x", x))
		b, _ := e.All().Smooth(data, rows).Bumps(3, false)
		for want, row := range []int{50, 500, 990} {
			if got := features(t, e, data, b, row); floats.MaxIdx(got) != want {
				t.Errorf("%s: row %d has the bumps %.2f, and should be on bump %d", name, row, got, want)
			}
		}
	}
}
