package render

import (
	"cmp"
	"errors"
	"slices"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
)

// certificationCard shows what new rows say about a rule and its baselines, or a backtest about a learner.
func certificationCard(result *pbnb.Certification) Card {
	terms, err := result.Utility().Terms()
	if err != nil {
		return Card{err: errors.New("Describe: the certification is empty: get one from Certify")}
	}
	rules := append([]pbnb.Baseline{{Name: cmp.Or(result.Name, "the rule"), Score: result.Scores.Vote}},
		result.Baselines...)
	c := Card{title: "Certified on " + count(result.Scores.Rows, "row")}
	backtested := len(result.Refits) > 0
	if backtested {
		c.title = "Backtest of " + result.Provenance().Learner + " on " + count(result.Scores.Rows, "row")
		c.from = originOfBacktest(result)
	}
	c.note(result.Notes)
	c.add(earnings(terms, result.Sampling(), result.Scores, rules))
	c.addComparisons(result)
	c.addGuarantees(result)
	if result.Monitor != nil {
		figure := Monitor
		if backtested {
			figure = Backtest
		}
		f := figure(result)
		f.chart.Notes = nil // The guarantees have just said them.
		c.add(f)
	}
	if backtested {
		c.add(fold{"Every refit", untitled(Refits(result))})
	}
	// They have said every caveat of a headline too.
	c.warn(slices.DeleteFunc(slices.Clone(result.Warnings), func(warning string) bool {
		return slices.ContainsFunc(result.Headlines(), func(h bound.Certificate) bool { return slices.Contains(h.Caveats, warning) })
	}))
	return c
}
