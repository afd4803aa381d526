package study

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pbnb/pbnb/pbnb"
)

// stepRule is a rule on one covariate whose sign flips at each cut.
type stepRule struct {
	first   int // The sign below every cut.
	cuts    []float64
	utility int
}

// bestStepRule returns the rule with at most that many cuts that is right on the
// most rows, by dynamic programming. With a constant cutoff and constant stakes,
// this is the exact maximum utility polynomial of that degree.
func bestStepRule(x []float64, y []int, degree int) stepRule {
	order := make([]int, len(x))
	floats.Argsort(x, order)
	best := stepRule{}
	for _, first := range []int{-1, 1} {
		// Entry k is the best rule so far with k cuts.
		rules := []stepRule{{first: first}}
		for j, i := range order {
			for k := min(len(rules), degree); j > 0 && k > 0; k-- {
				flipped := rules[k-1]
				flipped.cuts = append(slices.Clip(flipped.cuts), (x[j-1]+x[j])/2)
				if k == len(rules) {
					rules = append(rules, flipped)
				} else if flipped.utility > rules[k].utility {
					rules[k] = flipped
				}
			}
			for k := range rules {
				rules[k].utility += y[i] * first * (1 - 2*(k%2))
			}
		}
		for _, r := range rules {
			if r.utility >= best.utility {
				best = r
			}
		}
	}
	return best
}

func exactRGEU(n, degree, replication int) float64 {
	d := Preference(1)
	train := must(d.draw(n, stream(1, d.name, n, replication, "train"))).data.Columns()
	test := must(d.draw(2000, stream(1, d.name, n, replication, "test")))
	x, y := make([]float64, n), slices.Repeat([]int{-1}, n)
	for i := range x {
		x[i] = train[0].Float(i)
		if train[1].Text(i) == positiveOutcome {
			y[i] = 1
		}
	}
	rule, fresh := bestStepRule(x, y, degree), test.data.Columns()[0]
	decisions := make([]pbnb.Decision, fresh.Len())
	for i := range decisions {
		passed, _ := slices.BinarySearch(rule.cuts, fresh.Float(i))
		decisions[i].Sign = rule.first * (1 - 2*(passed%2))
		decisions[i].VoteShare = float64(1+decisions[i].Sign) / 2
	}
	return must(test.rgeu(decisions))
}

// Our MU rows lie far above the paper's. In preference 1 the estimator can be
// computed exactly, which shows on which side the optimiser falls short.
func TestStoredMUMatchesTheExactEstimator(t *testing.T) {
	if testing.Short() {
		t.Skip("600 replications are too slow for -short")
	}
	checked := 0
	for _, s := range storedResults() {
		degree := 1 + slices.Index([]string{"mu1", "mu2", "mu3"}, s.Method)
		if s.Preference != 1 || degree == 0 {
			continue
		}
		scores := make([]float64, s.Reps)
		for r := range scores {
			scores[r] = exactRGEU(s.N, degree, r)
		}
		exact := stat.Mean(scores, nil)
		paper, _ := s.Published()
		line := fmt.Sprintf("n = %d, %s: exact %.1f, annealed %.1f ± %.1f, the paper %.1f", s.N, s.Method, exact, s.RGEU, *s.SE, paper)
		t.Log(line)
		if !(exact > s.RGEU-3**s.SE && exact < s.RGEU+3**s.SE) {
			t.Error("the annealer's RGEU is over three standard errors from the exact estimator's")
		}
		checked++
	}
	if checked != 6 {
		t.Errorf("found %d stored MU scores for preference 1, want 6", checked)
	}
}
