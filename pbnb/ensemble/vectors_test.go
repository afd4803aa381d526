package ensemble

import (
	"math"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/vectors"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// referenceNames maps the reference files' names to methods.
var referenceNames = map[string]Method{
	"FO": FirstOrder, "TND": Tandem, "DIS": Disagreement, "CTD": CTandem, "C1": C1, "C2": C2,
	"CCTND": CCTND, "CCPBB": CCPBB, "CCPBUB": CCPBUB, "CCPBSkl": CCPBSkl,
}

// atFixedMu evaluates a bound as the references do, for a μ fixed beforehand.
func (c *calculator) atFixedMu(m Method, mu float64) float64 {
	switch m {
	case CCTND:
		return rate(c.ccTandem().at(mu).value)
	case CCPBSkl:
		return rate(c.ccSplit(c.delta / 2).at(mu).value)
	case CCPBB, CCPBUB:
		return rate(c.atOffset(m, mu, c.delta).value)
	}
	return rate(c.limit(m).value)
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.12g, want %.12g ± %g", what, got, want, tolerance)
	}
}

// checkBounds compares each bound that the reference lists, and counts them.
func checkBounds(t *testing.T, c calculator, mu float64, expected map[string]any, tolerance float64) (checked int) {
	t.Helper()
	for name, m := range referenceNames {
		want, listed := expected[name].(float64)
		if !listed {
			continue
		}
		within := tolerance
		if m == C2 {
			within = 1e-5 // The reference is a search too.
		}
		near(t, name, c.atFixedMu(m, mu), want, within)
		checked++
	}
	if c.err != nil {
		t.Error(c.err)
	}
	return checked
}

func TestBoundsMatchVectors(t *testing.T) {
	type inputs struct {
		Gibbs, Tandem, Variance, KL, Delta, Mu float64
		ExactlyOne                             float64 `json:"exactly_one"`
		N, M                                   int
	}
	file := vectors.Read[inputs, map[string]any](t, "majority_vote_bounds.json")
	for i, tc := range file.Cases {
		in := tc.Inputs
		// The variance is given whole, so it is put down to the first of its three terms.
		u := &summary{n: in.N, m: in.M, moment: [moments]float64{in.KL, in.Gibbs, in.Tandem, in.ExactlyOne, in.Variance / math.Pow(1-2*in.Mu, 2)}}
		if checkBounds(t, calculator{summary: u, delta: in.Delta}, in.Mu, tc.Expected, file.Tolerance.Abs) < 8 {
			t.Errorf("case %d lists too few bounds", i)
		}
		paid, _ := tc.Expected["with_mu_grid_400"].(map[string]any)
		if checkBounds(t, calculator{summary: u, delta: in.Delta / gridSize}, in.Mu, paid, file.Tolerance.Abs) != 2 {
			t.Errorf("case %d lacks the bounds that pay for the grid", i)
		}
		e := bound.Evidence{Risk: in.Gibbs, KL: in.KL, N: in.N, MaxLoss: 1}
		lambda := must(bound.BestLambda(e, in.Delta))
		file.Check(t, i, "lambda", lambda, tc.Expected["lambda"].(float64))
		file.Check(t, i, "FO_lambda", rate(2*must(bound.PACBayesLambda(e, lambda, in.Delta))), tc.Expected["FO_lambda"].(float64))
	}
}

type forestInputs struct {
	Classes     int
	Delta       float64
	Labels      string
	Predictions []string
	Mask        []string `json:"oob_mask"`
}

func (in forestInputs) ballots() *Ballots {
	var predictions [][]byte
	var outOfBag [][]bool
	for i, digits := range in.Predictions {
		var mask []bool
		for _, digit := range in.Mask[i] {
			mask = append(mask, digit == '1')
		}
		predictions, outOfBag = append(predictions, []byte(digits)), append(outOfBag, mask)
	}
	return must(NewBallots([]byte("0123456789")[:in.Classes], []byte(in.Labels), predictions, outOfBag))
}

type forestExpected struct {
	N, M      int
	Losses    []float64   `json:"voter_losses"`
	Counts    [][]float64 `json:"pair_counts"`
	Tandem    [][]float64 `json:"tandem_matrix"`
	Uniform   map[string]any
	Optimised map[string]struct {
		Weights   []float64 `json:"authors_weights"`
		KL        float64
		Mu        float64  `json:"authors_mu"`
		Bound     float64  `json:"bound_at_authors_weights"`
		Paid      *float64 `json:"bound_with_selection_paid"`
		BestKnown *float64 `json:"best_known_bound"`
	}
}

const endToEnd = "majority_vote_end_to_end.json"

func TestStatisticsMatchVectors(t *testing.T) {
	file := vectors.Read[forestInputs, forestExpected](t, endToEnd)
	for i, tc := range file.Cases {
		want := tc.Expected
		vote := must(Majority().EqualWeights().Confidence(1-tc.Inputs.Delta).Fit(t.Context(), tc.Inputs.ballots()))
		s, voters := vote.statistics, len(want.Losses)
		if s.n != want.N || s.m != want.M {
			t.Errorf("case %d: n, m = %d, %d, want %d, %d", i, s.n, s.m, want.N, want.M)
		}
		for a := range voters {
			file.Check(t, i, "voter's loss", s.loss[a], want.Losses[a])
			for b := range voters {
				file.Check(t, i, "pair's rows", float64(s.common[a*voters+b]), want.Counts[a][b])
				file.Check(t, i, "tandem loss", s.tandem[a*voters+b], want.Tandem[a][b])
			}
		}
		u := s.summarise(vote.weights, varianceDepth)
		for k, name := range map[int]string{gibbs: "gibbs", tandem: "tandem", exactlyOne: "exactly_one"} {
			file.Check(t, i, name, u.moment[k], want.Uniform[name].(float64))
		}
		for _, name := range []string{"FO", "TND", "CTD"} {
			file.Check(t, i, name, *must(vote.Bound(referenceNames[name])).Certificate.Upper, want.Uniform[name].(float64))
		}
		for _, entry := range want.Uniform["at_fixed_mu"].([]any) {
			expected := entry.(map[string]any)
			if checkBounds(t, calculator{summary: u, delta: tc.Inputs.Delta}, expected["mu"].(float64), expected, file.Tolerance.Abs) != 4 {
				t.Errorf("case %d lacks a Chebyshev-Cantelli bound", i)
			}
		}
	}
}

func TestOptimisersMatchVectors(t *testing.T) {
	const slack = 1e-4
	file := vectors.Read[forestInputs, forestExpected](t, endToEnd)
	for i, tc := range file.Cases {
		ballots := tc.Inputs.ballots()
		for name, want := range tc.Expected.Optimised {
			m := referenceNames[name]
			vote := must(Majority().Bound(m).Confidence(1-tc.Inputs.Delta).Fit(t.Context(), ballots))
			c := calculator{summary: vote.statistics.summarise(want.Weights, varianceDepth), delta: tc.Inputs.Delta}
			file.Check(t, i, name+" KL", c.moment[divergence], want.KL)
			file.Check(t, i, name+" at the authors' weights", c.atFixedMu(m, want.Mu), want.Bound)

			got, most := *vote.Certificates()[0].Upper, want.Bound
			if strings.HasPrefix(name, "CCPB") {
				most = *want.Paid
			}
			t.Logf("case %d, %s: %.6f against the authors' %.6f", i, name, got, most)
			if !(got <= most+slack) {
				t.Errorf("case %d: %s reached %.6f, want at most %.6f", i, name, got, most)
			}
			if want.BestKnown != nil && !(got >= *want.BestKnown-slack) {
				t.Errorf("case %d: %s reached %.6f, below the least possible, %.6f", i, name, got, *want.BestKnown)
			}
		}
	}
}
