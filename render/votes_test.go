package render

import (
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/ensemble"
	"github.com/pbnb/pbnb/pbnb/occam"
)

func fourVoters(name string, firstOrderLoss float64) *ensemble.Comparison {
	weighting := func(m ensemble.Method, loss float64, weights ...float64) ensemble.Weighting {
		c := bound.Certificate{Of: bound.VoteRegret, Method: string(m), Confidence: 0.95, Upper: new(0.61234)}
		return ensemble.Weighting{Method: m, Weights: weights, TestLoss: loss, Certificate: c}
	}
	return &ensemble.Comparison{Name: name, TestRows: 50, Equal: weighting(ensemble.Tandem, 0.1, 0.25, 0.25, 0.25, 0.25), Optimised: []ensemble.Weighting{
		weighting(ensemble.FirstOrder, firstOrderLoss, 0, 0.95, 0.05, 0), weighting(ensemble.Tandem, 0.08, 0.3, 0.05, 0.25, 0.4),
	}}
}

func threeCandidates() *occam.Selection {
	s, _ := occam.Razor().Select(1000, occam.Candidate{Name: "flat", Loss: 0.3, Complexity: 1},
		occam.Candidate{Name: "<short>", Loss: 0.12, Complexity: 8}, occam.Candidate{Name: "long", Loss: 0.08, Complexity: 90})
	return s
}

func TestVoteAndRazorFiguresStateTheirFindings(t *testing.T) {
	payoff := pbnb.Utility().Outcome("Status", "good", "bad").Actions("grant", "refuse").Pays("grant", "good", "1").Pays("grant", "bad", "-2")
	fit := func(l pbnb.Learner) *pbnb.Fit {
		f, err := l.Fit(t.Context(), datasets.Loans())
		if err != nil {
			t.Fatal(err)
		}
		return f
	}
	for want, item := range map[string]Item{
		"1 under the first order bound, 3 under the tandem":  VoteWeights(fourVoters("", 0.2)),
		"a: first order × 3.00; a: tandem × 0.80; &lt;b&gt;": VoteLosses(fourVoters("a", 0.2), fourVoters("<b>", 0.9), fourVoters("a", 0.4)),
		"0.613":                 Describe(fourVoters("", 0.2)),
		"chooses &lt;short&gt;": Describe(threeCandidates()),
		"Of 7 voters":           Weights(fit(pbnb.Forest(payoff).Trees(7))),
		"if Records = yes":      Describe(fit(pbnb.OccamTree(payoff).Predictors("Records"))),
	} {
		if item.Err() != nil || !strings.Contains(item.HTML(), want) {
			t.Errorf("%q is missing from %v", want, item)
		}
	}
}

func TestVoteAndRazorFiguresRefuseEmptyResults(t *testing.T) {
	untested := fourVoters("", 0)
	untested.TestRows = 0
	for i, item := range []Item{
		VoteWeights(nil), VoteLosses(), VoteLosses(untested), Describe(&ensemble.Comparison{}),
		Occam(), Occam(nil), Occam(&occam.Selection{}), Describe(&occam.TreeSelection{}),
	} {
		if item.Err() == nil {
			t.Errorf("case %d was drawn", i)
		}
	}
}
