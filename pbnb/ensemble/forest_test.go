package ensemble

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// rings draws three classes by distance from the origin. A share of the labels
// is drawn at random instead.
func rings(rows int, noise float64, seed uint64) (e examples) {
	rng := rand.New(rand.NewPCG(seed, 9))
	for range rows {
		row := []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		class := min(int(1.2*math.Hypot(row[0], row[1])), 2)
		if rng.Float64() < noise {
			class = rng.IntN(3)
		}
		e.x, e.y = append(e.x, row), append(e.y, class)
	}
	return e
}

func TestForestDependsOnTheSeedAndNotTheCores(t *testing.T) {
	d := rings(300, 0.1, 1)
	grow := func(cores int, seed uint64) *Forest {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		return must(RandomForest().Trees(12).Seed(seed).Fit(t.Context(), d.x, d.y))
	}
	if !reflect.DeepEqual(grow(1, 3), grow(4, 3)) || reflect.DeepEqual(grow(1, 3), grow(1, 4)) {
		t.Error("want the same forest on 1 and 4 cores, and another for another seed")
	}
}

// Full trees fit random labels perfectly, so one in-bag row among those scored
// would pull the loss below chance.
func TestOutOfBagRowsAreUnseen(t *testing.T) {
	const rows, trees = 2000, 20
	d := rings(rows, 1, 2)
	for _, share := range []float64{1, 0.5} {
		forest := must(RandomForest().Trees(trees).SampleShare(share).Fit(t.Context(), d.x, d.y))
		s := must(count(t.Context(), forest.OutOfBag()))
		near(t, "mean loss", floats.Sum(s.loss)/trees, 2.0/3, 0.025)
		near(t, "a voter's share of rows", float64(s.n)/rows, math.Exp(-share), 0.03)
		near(t, "a pair's share of rows", float64(s.m)/rows, math.Exp(-2*share), 0.035)
	}
}

func TestFirstOrderWeightsSpoilTheVote(t *testing.T) {
	train, test := rings(2000, 0.1, 3), rings(3000, 0.1, 4)
	forest := must(RandomForest().Trees(40).FeaturesPerSplit(2).Fit(t.Context(), train.x, train.y))
	c := must(Majority().Compare(t.Context(), forest.OutOfBag(), must(forest.Ballots(test.x, test.y)), nil))
	near(t, "test error, against the noise alone", c.Equal.TestLoss, 0.1*2/3, 0.05)
	if ratios := must(c.RelativeLoss()); !(ratios[0] >= 1.1) || !(ratios[1] <= 1.05) {
		t.Errorf("relative test errors %.3f, want first order well above 1 and tandem near it", ratios)
	}
	if tandem := c.Optimised[1]; !(*tandem.Certificate.Upper < *c.Equal.Certificate.Upper) {
		t.Errorf("optimising gave %v, and equal weights %v", tandem.Certificate, c.Equal.Certificate)
	}
}

func TestBadForestsAreExplained(t *testing.T) {
	ctx, x, y := t.Context(), [][]float64{{1, 2}, {3, math.NaN()}}, []int{0, 1}
	forest := must(RandomForest().Trees(2).Fit(ctx, x, y))
	all := RandomForest().Trees(0).SampleShare(2).MinLeaf(0).FeaturesPerSplit(-1).Err()
	wantErrors(t, map[string]error{
		"Trees(0)": all, "SampleShare(2)": all, "MinLeaf(0)": all, "FeaturesPerSplit(-1)": all,
		"no data":                  second(RandomForest().Fit(ctx, nil, nil)),
		"2 rows and 1 labels":      second(RandomForest().Fit(ctx, x, y[:1])),
		"row 2 has 1 features":     second(RandomForest().Fit(ctx, [][]float64{{1, 2}, {3}}, y)),
		"row 1, feature 1 is +Inf": second(RandomForest().Fit(ctx, [][]float64{{math.Inf(1)}, {3}}, y)),
		"row 2 has the label -1":   second(RandomForest().Fit(ctx, x, []int{1, -1})),
		"row 1 has 3 features":     second(forest.Ballots([][]float64{{1, 2, 3}}, nil)),
		"no trees":                 second((*Forest)(nil).Ballots(x, y)),
	})
}
