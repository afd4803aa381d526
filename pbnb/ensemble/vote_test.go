package ensemble

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// A panel is a set of voters whose errors have a known law. A row is hard with
// probability hardShare, and then every voter errs more often, independently.
type panel struct{ easy, hard []float64 }

const hardShare = 0.15

func newPanel(voters int) panel {
	var p panel
	for i := range voters {
		skill := float64(i) / float64(voters)
		p.easy, p.hard = append(p.easy, 0.02+0.1*skill), append(p.hard, 0.55-0.2*skill*skill)
	}
	return p
}

type sample struct {
	labels      []int
	predictions [][]int
	outOfBag    [][]bool
	weights     []float64 // Hard rows cost 7 and easy ones 2.
}

func (p panel) draw(rows int, rng *rand.Rand) sample {
	s := sample{predictions: make([][]int, len(p.easy)), outOfBag: make([][]bool, len(p.easy))}
	for range rows {
		label, errs, weight := rng.IntN(3), p.easy, 2.0
		if rng.Float64() < hardShare {
			errs, weight = p.hard, 7
		}
		s.labels, s.weights = append(s.labels, label), append(s.weights, weight)
		for i, chance := range errs {
			class := label
			if rng.Float64() < chance {
				class = (label + 1) % 3
			}
			s.predictions[i], s.outOfBag[i] = append(s.predictions[i], class), append(s.outOfBag[i], rng.Float64() < 0.7)
		}
	}
	return s
}

func (s sample) ballots() *Ballots {
	return must(NewBallots([]int{0, 1, 2}, s.labels, s.predictions, s.outOfBag))
}

func lopsided(voters int) []float64 {
	theta := make([]float64, voters)
	for i := range theta {
		theta[i] = math.Sin(float64(3 * i))
	}
	return normalise(theta)
}

func TestPairStatisticsMatchPlainLoops(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, rows := range []int{63, 64, 65, 333} {
		const voters = 5
		d := newPanel(voters).draw(rows, rng)
		plain := must(count(t.Context(), d.ballots()))
		weighted := must(count(t.Context(), must(d.ballots().WithLossWeights(d.weights, 10))))
		for at := range voters * voters {
			a, b := at/voters, at%voters
			var common, both, one, cost float64
			for r, label := range d.labels {
				if !d.outOfBag[a][r] || !d.outOfBag[b][r] {
					continue
				}
				common++
				switch errA, errB := d.predictions[a][r] != label, d.predictions[b][r] != label; {
				case errA && errB:
					both, cost = both+1, cost+d.weights[r]/10
				case errA || errB:
					one++
				}
			}
			near(t, "common rows", float64(plain.common[at]), common, 0)
			near(t, "tandem", plain.tandem[at], both/common, 0)
			near(t, "exactly one", plain.exactlyOne[at], one/common, 0)
			near(t, "weighted tandem", weighted.tandem[at], cost/common, 1e-15)
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	const voters, step = 6, 1e-6
	s := must(count(t.Context(), newPanel(voters).draw(4000, rand.New(rand.NewPCG(3, 4))).ballots()))
	check := func(name string, d depth, f func(*calculator) limit) {
		at := func(rho []float64) (float64, []float64) {
			c := calculator{summary: s.summarise(rho, d), delta: 0.05}
			l := f(&c)
			return must(l.value, c.err), c.gradient(l.quantity)
		}
		_, gradient := at(lopsided(voters))
		for i, got := range gradient {
			up, down := lopsided(voters), lopsided(voters)
			up[i] += step
			down[i] -= step
			above, _ := at(up)
			below, _ := at(down)
			near(t, name+" gradient", got, (above-below)/(2*step), 1e-6)
		}
	}
	for _, m := range methods {
		if m.hasGradient() {
			check(string(m), m.depth(), func(c *calculator) limit { return c.limit(m) })
		}
	}
	for _, mu := range []float64{-0.2, 0.15} {
		check("CCTND at μ", tandemDepth, func(c *calculator) limit { return c.ccTandem().at(mu) })
		check("CCPBSkl at μ", pairDepth, func(c *calculator) limit { return c.ccSplit(0.01).at(mu) })
		check("CCPBB at μ", varianceDepth, func(c *calculator) limit { return c.atOffset(CCPBB, mu, 0.01) })
		check("CCPBUB at μ", pairDepth, func(c *calculator) limit { return c.atOffset(CCPBUB, mu, 0.01) })
	}
}

// The reported bounds must equal a scan over μ at the δ that pays for it.
func TestChoiceOfMuIsBestAndPaidFor(t *testing.T) {
	for _, moment := range [][moments]float64{
		{0.3, 0.2, 0.06, 0.28, 0.05, 0.2, -0.016},  // The best μ is positive.
		{0.3, 0.2, 0.15, 0.10, 0.12, 0.09, -0.015}, // It is negative.
	} {
		u := &summary{moment: moment, n: 90000, m: 60000}
		for m, delta := range map[Method]float64{CCTND: 0.05, CCPBSkl: 0.05 * 2 / 3, CCPBB: 0.05 / 400, CCPBUB: 0.05 / 400} {
			scan, want := calculator{summary: u, delta: delta}, 1.0
			for i := range 400 {
				want = min(want, scan.atFixedMu(m, float64(i)/400-0.5))
			}
			got := (&calculator{summary: u, delta: 0.05}).limit(m)
			if !(got.mu >= -0.5) || got.mu == 0 {
				t.Fatalf("%s: μ = %g, so the case tests nothing", m, got.mu)
			}
			near(t, string(m), got.value, want, 1e-5)
		}
	}
}

// truth returns the vote's exact loss, and the exact means of Z and Z².
func (p panel) truth(rho []float64, easyCost, hardCost float64) (loss, z1, z2 float64) {
	for _, kind := range []struct {
		errs []float64
		mass float64
	}{{p.easy, (1 - hardShare) * easyCost}, {p.hard, hardShare * hardCost}} {
		for set := range 1 << len(rho) {
			mass, z := kind.mass, 0.0
			for i, chance := range kind.errs {
				if set>>i&1 == 1 {
					mass, z = mass*chance, z+rho[i]
				} else {
					mass *= 1 - chance
				}
			}
			z1 += mass * z
			z2 += mass * z * z
			if z >= 0.5 {
				loss += mass
			}
		}
	}
	return loss, z1, z2
}

// The factors 2 and 4 would hide a fault, so each bound is held to the oracle
// inequality that it estimates: above it, and with many rows not far above.
func TestBoundsSitJustAboveTheirOracles(t *testing.T) {
	p := newPanel(7)
	d := p.draw(60000, rand.New(rand.NewPCG(5, 6)))
	vote := must(Majority().Fit(t.Context(), d.ballots()))
	loss, z1, z2 := p.truth(vote.Weights(), 1, 1)
	cantelli := (z2 - z1*z1) / (z2 - z1 + 0.25)
	oracles := map[Method]float64{FirstOrder: 2 * z1, Tandem: 4 * z2, Disagreement: 4 * z2}
	for _, m := range methods {
		oracle, listed := oracles[m]
		if !listed {
			oracle = cantelli
		}
		if got := *must(vote.Bound(m)).Certificate.Upper; !(loss < oracle && oracle < got && got < oracle+0.07) {
			t.Errorf("%s = %.4f, want a little above %.4f, and that above the loss %.4f", m, got, oracle, loss)
		}
	}

	costly := must(Majority().Fit(t.Context(), must(d.ballots().WithLossWeights(d.weights, 10))))
	_, z1, z2 = p.truth(costly.Weights(), 2, 7)
	certificates := costly.Certificates()
	if len(certificates) != 2 {
		t.Fatalf("%d certificates with loss weights, want tandem and first order", len(certificates))
	}
	for k, oracle := range []float64{4 * z2, 2 * z1} {
		if got := *certificates[k].Upper; !(oracle < got && got < 1.25*oracle) {
			t.Errorf("weighted %s = %.4f, want a little above %.4f", certificates[k].Method, got, oracle)
		}
	}
}

func TestPruningPaysUnderTheWholePrior(t *testing.T) {
	const voters = 8
	d := newPanel(voters).draw(3000, rand.New(rand.NewPCG(7, 8)))
	vote := must(Majority().Weights(lopsided(voters)...).Fit(t.Context(), d.ballots()))
	pruned := must(vote.Prune(1))
	heaviest := floats.MaxIdx(lopsided(voters))
	near(t, "the heaviest voter's weight", pruned.Weights()[heaviest], 1, 1e-15)
	b := must(pruned.Bound(Tandem))
	near(t, "KL", b.KL, math.Log(voters), 1e-12)
	near(t, "tandem loss", b.Tandem, vote.statistics.loss[heaviest], 1e-12)

	three := must(vote.Prune(3)).Weights()
	near(t, "sum", floats.Sum(three), 1, 1e-12)
	if kept := floats.Count(func(w float64) bool { return w > 0 }, three); kept != 3 || floats.Min(vote.Weights()) == 0 {
		t.Errorf("kept %d voters, want 3 and the first vote unchanged", kept)
	}
}

func TestPredictWeighsClassesAndBreaksTiesLow(t *testing.T) {
	b := must(NewBallots([]string{"a", "b", "c"}, []string{"c", "a", "a"}, [][]string{{"a", "c", "c"}, {"b", "b", "b"}, {"c", "b", "a"}}, nil))
	vote := must(Majority().Weights(0.25, 0.25, 0.5).Fit(t.Context(), b))
	if got := must(vote.Predict(b)); !slices.Equal(got, []int{2, 1, 0}) {
		t.Errorf("classes %v, want [2 1 0]", got)
	}
	near(t, "error rate", must(vote.Loss(b)), 1.0/3, 1e-15)
	near(t, "mean cost", must(vote.Loss(must(b.WithLossWeights([]float64{1, 6, 2}, 8)))), 2, 1e-15)
	if got := must(must(Majority().EqualWeights().Fit(t.Context(), b)).Predict(b)); !slices.Equal(got, []int{0, 1, 0}) {
		t.Errorf("with ties, classes %v, want [0 1 0]", got)
	}
}

func TestExtremeBallotsGiveBoundsInRange(t *testing.T) {
	for name, predictions := range map[string][][]int{
		"perfect":   {{0, 1, 1}, {0, 1, 1}},
		"all wrong": {{1, 0, 0}, {1, 0, 0}},
		"opposed":   {{0, 1, 1}, {1, 0, 0}},
		"lone":      {{0, 0, 1}},
	} {
		for _, copies := range []int{1, 700} {
			var repeated [][]int
			for _, p := range predictions {
				repeated = append(repeated, slices.Repeat(p, copies))
			}
			b := must(NewBallots(nil, slices.Repeat([]int{0, 1, 1}, copies), repeated, nil))
			for _, m := range []Method{FirstOrder, Tandem, Disagreement, CCTND, CCPBUB, CCPBSkl} {
				certificates := must(Majority().Bound(m).Fit(t.Context(), b)).Certificates()
				if len(certificates) != len(methods) || certificates[0].Method != string(m) {
					t.Errorf("%s, %s: %d certificates, led by %s", name, m, len(certificates), certificates[0].Method)
				}
				for _, c := range certificates {
					if !(*c.Upper > 0 && c.Estimate <= *c.Upper && *c.Upper <= 1) {
						t.Errorf("%s × %d, weights for %s: %v", name, copies, m, c)
					}
				}
			}
		}
	}
}

func second[T any](_ T, err error) error { return err }

func wantErrors(t *testing.T, cases map[string]error) {
	t.Helper()
	for want, err := range cases {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestBadInputIsExplained(t *testing.T) {
	ctx, labels, two := t.Context(), []int{0, 1}, [][]int{{0, 1}, {1, 1}}
	good := must(NewBallots(nil, labels, two, nil))
	apart := must(NewBallots(nil, labels, two, [][]bool{{true, false}, {false, true}}))
	idle := must(NewBallots(nil, labels, two, [][]bool{{true, true}, {false, false}}))
	vote := must(Majority().Fit(ctx, good))
	wantErrors(t, map[string]error{
		"voter 2 has 1 predictions for 2 rows":     second(NewBallots(nil, labels, [][]int{{0, 1}, {0}}, nil)),
		"mask of length 1 for 2 rows":              second(NewBallots(nil, labels, two, [][]bool{{true}, {true}})),
		"2 voters but 1 out-of-bag masks":          second(NewBallots(nil, labels, two, [][]bool{{true, true}})),
		`in row 2, voter 1 predicts "7"`:           second(NewBallots(nil, labels, [][]int{{0, 7}}, nil)),
		`row 1 has the label "0", which is not`:    second(NewBallots([]int{1, 2}, labels, two, nil)),
		"no predictions":                           second(NewBallots[int](nil, nil, nil, nil)),
		"the 2 weights sum to 1.1":                 second(Majority().Weights(0.5, 0.6).Fit(ctx, good)),
		"the 0 weights sum to 0":                   Majority().Weights().Err(),
		"weight 1 is NaN":                          Majority().Weights(math.NaN(), 1).Err(),
		"1 weights for 2 voters":                   second(Majority().Weights(1).Fit(ctx, good)),
		"voters 1 and 2 have no out-of-bag row in": second(Majority().Fit(ctx, apart)),
		"voter 2 has no out-of-bag row":            second(Majority().Bound(FirstOrder).Fit(ctx, idle)),
		"Confidence(95)":                           Majority().Confidence(95).Err(),
		`did you mean "tandem"`:                    Majority().Bound("Tandem").Err(),
		"not optimised for the C-bounds":           second(Majority().Compare(ctx, good, nil, []Method{C2})),
		"no ballots":                               second(Majority().Fit(ctx, nil)),
		"no labels":                                second(Majority().Fit(ctx, must(NewBallots(labels, nil, two, nil)))),
		"row 2 has the weight 9":                   second(good.WithLossWeights([]float64{1, 9}, 5)),
		"does not take loss weights":               second(Majority().Bound(CCTND).Fit(ctx, must(good.WithLossWeights([]float64{1, 2}, 5)))),
		"Prune(3)":                                 second(vote.Prune(3)),
		"voter 2 has no prediction for row 1":      second(vote.Loss(apart)),
		"the ballots have 1 voters":                second(vote.Predict(must(NewBallots(nil, labels, two[:1], nil)))),
		"the vote is empty":                        second(new(Vote).Bound(Tandem)),
		"no test rows":                             second(must(Majority().Compare(ctx, good, nil, nil)).RelativeLoss()),
	})
	if got := must(Majority().Bound(FirstOrder).Fit(ctx, apart)).Certificates(); len(got) != 1 {
		t.Errorf("%d certificates with no pair rows, want the first-order one alone", len(got))
	}
	stopped, stop := context.WithCancel(ctx)
	stop()
	if _, err := Majority().Fit(stopped, good); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v", err)
	}
}
