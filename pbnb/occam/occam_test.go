package occam

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func second[T any](_ T, err error) error { return err }

// coins returns rows of fair bits, and a test for each feature.
func coins(rows, features int, rng *rand.Rand) (x [][]float64, tests []Test) {
	for j := range features {
		tests = append(tests, Test{Feature: j, Threshold: 0.5})
	}
	for range rows {
		row := make([]float64, features)
		for j := range row {
			row[j] = float64(rng.IntN(2))
		}
		x = append(x, row)
	}
	return x, tests
}

// parity labels rows by whether two features differ, wrongly a tenth of the time.
func parity(x [][]float64, a, b int, rng *rand.Rand) (labels []bool) {
	for _, row := range x {
		labels = append(labels, (row[a] != row[b]) != (rng.IntN(10) == 0))
	}
	return labels
}

func TestTreePriorsSumToOne(t *testing.T) {
	// Each depth has 2^(2^d) labellings and 3^(2^d−1) choices of tests.
	for series, tail := range map[Series]float64{Geometric: 1.0 / 64, Quadratic: 1.0 / 7} {
		sum := tail
		for d := range 6 {
			leaves := math.Pow(2, float64(d))
			sum += math.Pow(2, leaves) * math.Pow(3, leaves-1) * math.Exp(-series.treeComplexity(d, 3))
		}
		if !(math.Abs(sum-1) < 1e-12) {
			t.Errorf("%s: the prior sums to %g", series, sum)
		}
	}
}

func TestTreesInOrderHaveTheSlidesBounds(t *testing.T) {
	const rows = 1000
	rng := rand.New(rand.NewPCG(1, 1))
	x, tests := coins(rows, 6, rng)
	labels := parity(x, 0, 2, rng)
	for series, nats := range map[Series]func(d float64) float64{
		Geometric: func(d float64) float64 { return (math.Pow(2, d) + d + 1) * math.Ln2 },
		Quadratic: func(d float64) float64 { return math.Pow(2, d)*math.Ln2 + math.Log((d+1)*(d+2)) },
	} {
		s := must(Tree(tests...).InOrder().DepthPrior(series).Razor(Razor().Bound(Hoeffding)).Fit(t.Context(), x, labels, nil))
		if s.Best != 3 || len(s.Bounds) != 7 {
			t.Errorf("%s: depth %d of %d tried, want 3 of 7", series, s.Best, len(s.Bounds))
		}
		for d, c := range s.Candidates {
			if want := c.Loss + math.Sqrt((nats(float64(d))+math.Log(20))/(2*rows)); !(math.Abs(s.Bounds[d]-want) < 1e-12) {
				t.Errorf("%s, depth %d: bound %g, want %g", series, d, s.Bounds[d], want)
			}
		}
	}
}

func TestTreeFindsParityAndPaysForItsTests(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	x, tests := coins(1500, 12, rng)
	labels := parity(x, 4, 9, rng)
	weights, cost := make([]float64, len(x)), 0.0
	for r := range weights {
		weights[r] = 1 + 2*x[r][0]
	}
	s := must(Tree(tests...).Razor(Razor().MaxLoss(4)).Fit(t.Context(), x, labels, weights))
	for r, row := range x {
		got := must(s.Root.Predict(row))
		if got != (row[4] != row[9]) {
			t.Fatalf("row %d is mislabelled by\n%s", r, s.Root.Outline("true", "false"))
		}
		if got != labels[r] {
			cost += weights[r] / float64(len(x))
		}
	}
	chosen := s.Candidates[s.Best]
	if want := 7*math.Ln2 + 3*math.Log(12); s.Best != 2 || !(math.Abs(chosen.Complexity-want) <= 1e-12) || !(math.Abs(chosen.Loss-cost) <= 1e-12) {
		t.Errorf("chose %+v, want depth 2 with loss %g and complexity %g", chosen, cost, want)
	}
}

// With fair-coin labels every tree's true loss is 1/2. The control charges for
// the leaves alone, as the slides do, and must be caught.
func TestUnpaidTestsBreakCoverage(t *testing.T) {
	const runs, rows = 40, 60
	rng := rand.New(rand.NewPCG(3, 3))
	var paidFails, unpaidFails int
	for range runs {
		x, tests := coins(rows, 61, rng)
		labels := make([]bool, rows)
		for r, row := range x {
			labels[r] = row[60] == 1
		}
		s := must(Tree(tests[:60]...).Fit(t.Context(), x, labels, nil))
		if !(*s.Certificate.Upper >= 0.5) {
			paidFails++
		}
		for d := range s.Candidates {
			s.Candidates[d].Complexity = Geometric.treeComplexity(d, 1)
		}
		if *must(Razor().Select(rows, s.Candidates...)).Certificate.Upper < 0.5 {
			unpaidFails++
		}
	}
	if paidFails > 2 || unpaidFails < runs/2 {
		t.Errorf("of %d runs, %d fail with the tests paid for and %d without: want at most 2, and most", runs, paidFails, unpaidFails)
	}
}

func TestSearchOfAnEndlessClassFindsItsBest(t *testing.T) {
	rule := func(k int) Candidate {
		return Candidate{Loss: 0.05 + 0.4/float64(1+k), Complexity: Geometric.Complexity(k)}
	}
	var many []Candidate
	for k := range 3000 {
		many = append(many, rule(k))
	}
	for _, inequality := range []Method{KL, Hoeffding, FastRate} {
		razor := Razor().Bound(inequality)
		got := must(razor.Search(t.Context(), 2000, func(yield func(Candidate) bool) {
			for k := 0; yield(rule(k)); {
				k++
			}
		}))
		if want := must(razor.Select(2000, many...)); got.Best != want.Best || got.Best == 0 || len(got.Bounds) > 500 {
			t.Errorf("%s: chose %d after %d, want %d after a few hundred at most", inequality, got.Best, len(got.Bounds), want.Best)
		}
	}
}

func TestBadInputIsExplained(t *testing.T) {
	ctx, x, labels, test := t.Context(), [][]float64{{0}, {1}}, []bool{false, true}, Test{Threshold: 0.5}
	unordered := func(yield func(Candidate) bool) {
		_ = yield(Candidate{Loss: 0.5, Complexity: 3}) && yield(Candidate{Complexity: 2})
	}
	for want, err := range map[string]error{
		"sum to 2":                    second(Razor().Select(9, Candidate{}, Candidate{})),
		`"big" has the loss 3`:        second(Razor().Select(9, Candidate{Name: "big", Loss: 3})),
		"the complexity NaN":          second(Razor().Select(9, Candidate{Complexity: Series("flat").Complexity(1)})),
		"no candidates":               second(Razor().Select(9)),
		"0 rows":                      second(Razor().Select(0, Candidate{})),
		"simpler than the one before": second(Razor().Search(ctx, 99, unordered)),
		"MaxLoss(0)":                  second(RazorBuilder{}.Select(9, Candidate{})),
		`DepthPrior("flat")`:          Tree().DepthPrior("flat").Err(),
		"MaxDepth(-1)":                Tree().MaxDepth(-1).Err(),
		"finite threshold":            Tree(Test{Threshold: math.NaN()}).Err(),
		"reads feature 1":             second(Tree(Test{Feature: 1}).Fit(ctx, x, labels, nil)),
		"2 rows, 1 labels":            second(Tree(test).Fit(ctx, x, labels[:1], nil)),
		"row 2 has 0 features":        second(Tree(test).Fit(ctx, [][]float64{{0}, {}}, labels, nil)),
		"row 2 has the loss weight 5": second(Tree(test).Fit(ctx, x, labels, []float64{1, 5})),
		"the row has 0":               second((&Node{No: &Node{}, Yes: &Node{}}).Predict(nil)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	stopped, stop := context.WithCancel(ctx)
	stop()
	if _, err := Tree(test).Fit(stopped, x, labels, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v", err)
	}
}
